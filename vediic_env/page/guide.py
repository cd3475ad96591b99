"""Vediic's rules panel and card texts, worded for the options in force."""

from typing import Any

from gamecore.showing.plain import counted, listed
from vediic_env.options import Options
from vediic_env.rendering import symbols
from vediic_env.rendering.scene import PLANET_OF
from vediic_env.state import ASCENSION_COST, LONGEST_OFFER_SIDE, MOST_ENLIGHTENMENT

CREDIT = (
    "Vediic is a game by Yasantha Rajakarunanayake, with whom Kreeda is not affiliated. The wording and the pictures"
    " are our own, and the built-in boards are reconstructions."
)
CHARITIES = {
    "open": "to charity, and",
    "after_turn": "to charity, where nobody can take them until your turn ends, and",
    "none": "to the bank, and",
}


def guide(options: Options, in_force: list[tuple[str, str]]) -> dict[str, Any]:
    from_where = "from a gray spot" if options.gray_from_gray else "from anywhere"
    victims = "one opponent" if options.victims_per_purple == 1 else f"each of {options.victims_per_purple} opponents"
    powers = {
        "yellow": ("Stay or repeat", "Before your move, stay where you are. After it, start over and move again."),
        "purple": ("Steal", f"Take one random card from {victims}."),
        "blue": ("Share a spot", "End your move on an occupied spot and share it."),
        "green": ("Long move", f"Move up to {counted(options.green_range, 'step')}, over any pawn."),
        "red": ("Displace", "End your move on an opponent and send them to the spot you left: one red for each pawn."),
        "gray": ("Jump", f"Jump {from_where} to a gray spot: one that the Moon lights from some house."),
        "orange": ("Shield", "When a retrograde planet strikes you, get one of its cards instead of losing one."),
    }
    for color, most in options.plays_per_turn.items():
        power, text = powers[color]
        limited = f"{text} You may play {most} a {'round' if color == 'orange' else 'turn'}."
        powers[color] = (power, limited) if most else ("No power", "It cannot be played, only paid, donated or traded.")
    cards = {
        color: {"title": PLANET_OF[color], "power": powers[color][0], "text": powers[color][1]}
        for color in options.colors_in_play
    }
    shapes = {"glyphs": symbols.GLYPHS, "colors": symbols.BRIGHT, "lotus": symbols.LOTUS, "pawn": symbols.PAWN}
    goal = MOST_ENLIGHTENMENT if options.ascension else options.win_cards
    rules = [*in_force[:-1], *_rules(options), in_force[-1], ("Credit", CREDIT)]  # the round limit matters least
    return {"rules": rules, "cards": cards, "symbols": shapes, "goal": goal}


def _rules(options: Options) -> list[tuple[str, str]]:
    goal = f"Be the first to hold {counted(options.win_cards, 'Enlightenment card')}."
    if options.ascension:
        goal = (
            f"Be the first to ascend both pawns. A pawn ascends for {ASCENSION_COST} Enlightenment cards, from a spot"
            " lit by your own planet or by Justice. For the last pawn you must hold no coloured card. You can hold"
            f" {MOST_ENLIGHTENMENT} Enlightenment, but then they can be stolen."
        )
    colors = listed([f"{PLANET_OF[color]} is {color}" for color in options.colors_in_play])
    starter = "Each round begins one seat further on." if options.rotate_starter else "Seat 0 begins each round."
    donations = f", and {options.donations_per_turn} in a turn" if options.donations_per_turn else ""
    exchanges = "" if options.exchanges_per_turn is None else f" You may make {options.exchanges_per_turn} a turn."
    rules = {
        "Goal": goal,
        "Once a pawn has ascended": options.ascension and (
            "You may then stay put instead of moving, and you may refuse each card that a planet would pay you. That"
            " helps you to empty your hand for the last pawn."
        ),
        "Enlightenment": (
            f"With a pawn on a spot lit by Justice (the scales), donate {counted(options.donation_size, 'card')}"
            f"{' of different colours' if options.donation_size > 1 else ''} {CHARITIES[options.charity]} take one"
            " Enlightenment card. Justice travels with one of the planets. You may make"
            f" {counted(options.donations_per_sequence, 'donation')} in a sequence{donations}."
        ),
        "Your turn": (
            f"{'You may first take a card from charity. ' if options.charity != 'none' else ''}"
            "You must move one pawn up to"
            f" {counted(options.move_range, 'step')} along the lines, not through an opponent. Before or after the"
            " move, use your cards as you like. All that is one sequence, and a yellow card after the move begins"
            f" another. {starter}"
        ),
        "Hand limit": options.hand_limit is not None and (
            f"As your turn ends, discard cards of your choice until you hold no more than {options.hand_limit}."
        ),
        "The planets": f"{colors}. The planet of your pawns' colour is your own.",
        "The planets pay": (
            "A planet lights the spots that touch its own colour in the house where it stands. After each round every"
            f" planet moves on {counted(options.planet_step, 'house')}, and only then pays: one card for each pawn on a"
            " spot that it lights, or"
            f" {options.favoritism} if it is your own, as long as the bank has any. So aim for the spots marked with"
            " little cards."
        ),
        "Exchange": options.exchanges_per_turn != 0 and (
            f"With a pawn on a spot that is lit now, pay that planet any {options.exchange_cost} cards for one of its"
            f" colour.{exchanges}"
        ),
        "Trade": options.offers_per_turn > 0 and (
            f"Make up to {counted(options.offers_per_turn, 'offer')} a turn: one card for up to {LONGEST_OFFER_SIDE},"
            " or the other way round."
        ),
        "Retrograde": options.retrograde and (
            "A planet in its R house turns into a diamond and strikes its spots in every house. Each pawn there costs"
            " you a card, or your next turn if you have none. Your own planet pays you instead. A retrograde planet"
            " makes no exchange, and while Justice rides one, nobody can donate. It leaves by a die."
        ),
        "What others see": "Every hand is open." if options.open_hands else (
            "Every card that is taken, paid, played or traded is public, so each player's box shows the cards that"
            " anyone could have counted. Only the thief and the victim see a stolen card; ? stands for the cards that"
            " this has made uncertain."
        ),
    }  # fmt: skip
    return [(heading, text) for heading, text in rules.items() if text]
