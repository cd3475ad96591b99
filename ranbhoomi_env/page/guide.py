"""Ranbhoomi's rules panel and card texts, worded for the options in force."""

from typing import Any

from gamecore.bits import has
from gamecore.showing.plain import listed
from ranbhoomi_env.data import Card
from ranbhoomi_env.game import Ranbhoomi
from ranbhoomi_env.options import Options
from ranbhoomi_env.rendering import symbols
from ranbhoomi_env.rendering.scene import card_title
from ranbhoomi_env.rules.fights import counters_of

CREDIT = (
    "Ranbhoomi: Kurukshetra is a game by Sutradhar (Sampatra Technologies Pvt Ltd), with whom Kreeda is not"
    " affiliated. The wording and the pictures are our own."
)
VICTORIES = {
    "first": "The first there wins, as does the last one alive.",
    "team": "The first there wins for their whole side.",
    "ranking": "Play goes on until everyone has a place.",
}


def guide(game: Ranbhoomi, in_force: list[tuple[str, str]]) -> dict[str, Any]:
    options = game.options
    cards = {card.name: _card(game, card) for card in options.cards.cards}
    shapes = {"outlines": symbols.OUTLINES, "colors": symbols.BRIGHT, "marks": symbols.MARKS}
    rules = [
        *in_force[:-1],
        *_rules(options, game.house_rules is not None),
        in_force[-1],
        ("Credit", CREDIT),
    ]  # the round limit matters least
    return {"rules": rules, "cards": cards, "symbols": shapes, "goal": options.board.throne}


def _card(game: Ranbhoomi, card: Card) -> dict[str, Any]:
    deck = game.options.cards
    strikes_all = card.area and game.options.area_attacks == "board"
    power = {"back": f"{card.steps} back", "skip": "Lose a turn", "defensive": "Defends only"}[card.impact]
    whom = "every enemy on a plain block" if strikes_all else "the enemies on your block"
    attack = {"back": f"Sends {whom} {card.steps} back.", "skip": f"Costs {whom} a turn.", "defensive": ""}
    weapons = [other for other in deck.cards if other.impact != "defensive"]
    beaten = [other for other in weapons if card.name in counters_of(deck, other.name)]
    stops = [card_title(other.name) for other in beaten if other.level <= card.level]
    weaker = sorted({other.level for other in beaten if other.level > card.level})
    stops += [f"any weapon of level {' or '.join(map(str, weaker))}"] if weaker else []
    text = " ".join([attack[card.impact], f"Counters {listed(stops) or 'nothing'}.", *_exceptions(game, card)]).strip()
    return {"title": card_title(card.name), "level": card.level, "power": power + ", all" * strikes_all, "text": text}


def _exceptions(game: Ranbhoomi, card: Card) -> list[str]:
    """Name the blocks whose own list of counters overrules the card."""
    deck, sentences = game.options.cards, []
    for event in game.options.board.events:
        counters = bool(has(game.rules[0].block_counters[event.block], deck.number_of(card.name)))
        if event.weapon and counters != (card.name in counters_of(deck, event.weapon)):
            verb = "also counters" if counters else "does not counter"
            sentences.append(f"It {verb} the {card_title(event.weapon)} of block {event.block}.")
    return sentences


def _rules(options: Options, has_house_rule: bool) -> list[tuple[str, str]]:
    exact = " You need the exact throw." * options.exact_finish
    whose = "your own side's" if options.back_jump == "own" else "the enemy's"
    throw = "Throw the die and move."
    if options.dice_per_throw > 1:
        fewer = " Close to the throne you throw fewer, so that you can still reach it." * options.exact_finish
        throw = f"Throw {options.dice_per_throw} dice and move by their sum.{fewer}"
    saving = "Keep some" if has_house_rule else "You never draw more, so keep some"
    rules = {
        "Goal": f"Reach the throne on block {options.board.throne}.{exact} {VICTORIES[options.victory]}",
        "Your turn": f"{throw} Red blocks favour the Kauravas, and blue ones the Pandavas.",
        "Your side's block": "Jump along the arrow to your side's next block.",
        "The enemy's block": (
            f"Fall back to {whose} previous block, or to Start. An hourglass costs you a turn instead, and a skull"
            " puts you out of the game."
        ),
    }
    if options.cards_dealt or has_house_rule:
        rules |= {
            "Countering": "Where an enemy's block names a weapon, play a card that counters it and stay unharmed.",
            "Attacking": "Land on a plain block with an enemy, and you may play a weapon. They may counter it.",
            "Cards": (
                "A weapon is countered by itself, by any card of a stronger level (1 is the strongest), and by"
                f" the cards that name it. {saving} for the long setbacks."
            ),
            "What others see": "Every hand is open." if options.open_hands else (
                "Everyone sees how many cards you hold and each card that you play, but not your hand. You are asked"
                " to counter even when you cannot, so that being asked gives nothing away."
            ),
        }  # fmt: skip
    return list(rules.items())
