"""Vediic's rules panel and card texts, worded for the options in force."""

from typing import Any

from gamecore.showing.plain import counted
from vediic_env.options import Options
from vediic_env.rendering import symbols
from vediic_env.rendering.scene import PLANET_OF
from vediic_env.state import ASCENSION_COST, DONATION_SIZE, LONGEST_OFFER_SIDE, MOST_ENLIGHTENMENT

CREDIT = (
    "Vediic is a game by Yasantha Rajakarunanayake, with whom Kreeda is not affiliated. The wording and the pictures"
    " are our own, and the built-in boards are reconstructions."
)


def guide(options: Options) -> dict[str, Any]:
    from_where = "from a gray spot" if options.gray_from_gray else "from anywhere"
    powers = {
        "yellow": ("Stay or repeat", "Before your move, stay where you are. After it, start over and move again."),
        "purple": ("Steal", "Take one random card from each of two opponents."),
        "blue": ("Share a spot", "End your move on an occupied spot and share it."),
        "green": ("Long move", f"Move up to {counted(options.green_range, 'step')}, over any pawn."),
        "red": ("Displace", "End your move on an opponent and send them to the spot you left: one red for each pawn."),
        "gray": ("Jump", f"Jump {from_where} to a gray spot: a corner with a gray tile, or an edge of a gray house."),
        "orange": ("Shield", "When a retrograde planet strikes you, get one of its cards instead of losing one."),
    }
    cards = {
        color: {"title": PLANET_OF[color], "power": powers[color][0], "text": powers[color][1]}
        for color in options.colors_in_play
    }
    shapes = {"glyphs": symbols.GLYPHS, "colors": symbols.BRIGHT, "lotus": symbols.LOTUS, "pawn": symbols.PAWN}
    goal = MOST_ENLIGHTENMENT if options.ascension else options.win_cards
    return {"rules": _rules(options), "cards": cards, "symbols": shapes, "goal": goal}


def _rules(options: Options) -> list[tuple[str, str]]:
    goal = f"Be the first to hold {counted(options.win_cards, 'Enlightenment card')}."
    if options.ascension:
        goal = (
            f"Be the first to ascend both pawns. A pawn ascends for {ASCENSION_COST} Enlightenment cards, from a spot"
            " lit by your own planet or by Justice. For the last pawn you must hold no coloured card. You can hold"
            f" {MOST_ENLIGHTENMENT} Enlightenment, but then they can be stolen."
        )
    rules = {
        "Goal": goal,
        "Enlightenment": (
            f"With a pawn on a spot lit by Justice (the scales), donate {DONATION_SIZE} cards of different colours"
            " to charity, and take one Enlightenment card. Justice travels with one of the planets."
        ),
        "Your turn": (
            "You may first take a card from charity. You must move one pawn up to"
            f" {counted(options.move_range, 'step')} along the lines, not through an opponent. Before or after the"
            " move, use your cards as you like."
        ),
        "The planets pay": (
            "A planet lights the spots that touch its own colour in the house where it stands. After each round every"
            " planet moves on one house, and only then pays: one card for each pawn on a spot that it lights, or"
            f" {options.favoritism} if it is your colour. So aim for the spots marked with little cards."
        ),
        "Exchange": (
            f"With a pawn on a spot that is lit now, pay that planet any {options.exchange_cost} cards for one of its"
            " colour."
        ),
        "Trade": options.offers_per_turn > 0 and (
            f"Make up to {counted(options.offers_per_turn, 'offer')} a turn: one card for up to {LONGEST_OFFER_SIDE},"
            " or the other way round."
        ),
        "Retrograde": options.retrograde and (
            "A planet in its R house turns into a diamond and strikes its spots in every house. Each pawn there costs"
            " you a card, or your next turn if you have none. Your own planet pays you instead. It leaves by a die."
        ),
        "Credit": CREDIT,
    }  # fmt: skip
    return [(heading, text) for heading, text in rules.items() if text]
