"""Ranbhoomi's decisions as a person meets them, its card texts and its rules panel."""

from pathlib import Path
from typing import Any

from gamecore.bits import members
from gamecore.compiler import Array
from gamecore.showing.plain import listed
from kreeda.presenter import Actions, Presenter
from ranbhoomi_env import state as codes
from ranbhoomi_env.data import Card
from ranbhoomi_env.game import Ranbhoomi
from ranbhoomi_env.rendering import symbols
from ranbhoomi_env.rendering.scene import card_title
from ranbhoomi_env.rules.fights import enemies_met

CREDIT = (
    "Ranbhoomi: Kurukshetra is a game by Sutradhar (Sampatra Technologies Pvt Ltd), with whom Kreeda is not"
    " affiliated. The wording and the pictures are our own."
)
VICTORIES = {
    "first": "The first there wins, as does the last one alive.",
    "team": "The first there wins for their whole side.",
    "ranking": "Play goes on until everyone has a place.",
}


class RanbhoomiPresenter(Presenter):
    static = Path(__file__).with_name("static")
    summary = "Race through the war of Kurukshetra to the throne, with divine weapons to strike and to counter."
    rule_summaries = {"easy": "No cards: a race that the die decides.", "hard": "Everyone holds weapon cards."}

    game: Ranbhoomi

    def guide(self) -> dict[str, Any]:
        cards = {card.name: self._card(card) for card in self.game.options.cards.cards}
        shapes = {"outlines": symbols.OUTLINES, "colors": symbols.BRIGHT, "marks": symbols.MARKS}
        return {"rules": self._rules(), "cards": cards, "symbols": shapes, "goal": self.game.options.board.throne}

    def _card(self, card: Card) -> dict[str, Any]:
        deck = self.game.options.cards
        power = {"back": f"{card.steps} back", "skip": "Lose a turn", "defensive": "Defends only"}[card.impact]
        whom = "every enemy on a plain block" if card.area else "the enemies on your block"
        whom = "the enemies on your block" if self.game.options.area_attacks == "block" else whom
        attack = {"back": f"Sends {whom} {card.steps} back.", "skip": f"Costs {whom} a turn.", "defensive": ""}
        weapons = [other for other in deck.cards if other.impact != "defensive"]
        beaten = [other for other in weapons if card.name in deck.counters(other.name)]
        stops = [card_title(other.name) for other in beaten if other.level <= card.level]
        weaker = sorted({other.level for other in beaten if other.level > card.level})
        stops += [f"any weapon of level {' or '.join(map(str, weaker))}"] * bool(weaker)
        text = f"{attack[card.impact]} Counters {listed(stops) or 'nothing'}.".strip()
        return {"title": card_title(card.name), "level": card.level, "power": power + ", all" * card.area, "text": text}

    def _rules(self) -> list[tuple[str, str]]:
        options = self.game.options
        exact = " You need the exact throw." * options.exact_finish
        whose = "your own side's" if options.back_jump == "own" else "the enemy's"
        rules = [
            ("Goal", f"Reach the throne on block {options.board.throne}.{exact} {VICTORIES[options.victory]}"),
            ("Your turn", "Throw the die and move. Red blocks favour the Kauravas, and blue ones the Pandavas."),
            ("Your side's block", "Jump along the arrow to your side's next block."),
            (
                "The enemy's block",
                f"Fall back to {whose} previous block, or to Start. An hourglass costs you a turn instead, and a skull"
                " puts you out of the game.",
            ),
        ]
        if options.cards_dealt:
            rules += [
                (
                    "Countering",
                    "Where an enemy's block names a weapon, play a card that counters it and stay unharmed.",
                ),
                ("Attacking", "Land on a plain block with an enemy, and you may play a weapon. They may counter it."),
                (
                    "Cards",
                    "A weapon is countered by itself, by any card of a stronger level (1 is the strongest), and by"
                    " the cards that name it. You never draw more, so keep some for the long setbacks.",
                ),
            ]
        return [*rules, ("Credit", CREDIT)]

    def hides_cards(self, state: Array) -> bool:
        return bool(state["hand_size"].any()) and super().hides_cards(state)

    def is_public(self, state: Array) -> bool:
        return bool(state[0].phase == codes.TURN) or super().is_public(state)

    def details(self, state: Array, plan: Actions, after: Array) -> dict[str, Any]:
        verb, _, card = self.named(plan)[0].partition(" ")
        return {"verb": verb, "card": card} if card else {"verb": verb}

    def label(self, state: Array, plan: Actions) -> str:
        verb, _, card = self.named(plan)[0].partition(" ")
        deed = "attack" if state[0].phase == codes.ATTACK else "counter"
        return {"roll": "Throw the die", "pass": f"Don't {deed}"}.get(verb, f"{deed.title()} with {card_title(card)}")

    def prompt(self, state: Array) -> str:
        now, options = state[0], self.game.options
        if now.phase == codes.TURN:
            return "Your throw."
        has_card = len(self.game.legal_actions(state)) > 1
        if now.phase == codes.ATTACK:
            enemies = listed([self.name_of(state, seat) for seat in members(enemies_met(now, self.game.rules[0]))])
            return f"You meet {enemies}. " + ("Pick a weapon, or let them be." if has_card else "You have no weapon.")
        if now.phase == codes.COUNTER:
            weapon = options.cards.cards[now.weapon]
            threat = f"{self.name_of(state, now.turn)} attacks you with {card_title(weapon.name)}"
            harm = "lose a turn" if weapon.impact == "skip" else f"go {weapon.steps} back"
        else:
            event = options.board.event_at[int(now.block[now.turn])]
            threat = f"{card_title(event.weapon or '')} is fired at you"
            end = self.game.rules[0].leads_to[now.side[now.turn], event.block]
            harm = {"skip": "lose a turn", "death": "die"}.get(event.special or "", f"fall back to {end or 'Start'}")
        return f"{threat}. " + (f"Counter it, or {harm}." if has_card else f"No card of yours counters it: you {harm}.")
