"""What a seat cannot see: the cards of other hands that have not been counted."""

from gamecore.compiler import Record, compiled, inlined
from gamecore.compiling.lanes import Lanes, lane_numbers, lanes, where


@compiled
def cards_seen(state: Record, rules: Record, viewer: int, seat: int, color: int) -> int:
    """Give the fewest cards of a colour that the viewer knows a seat to hold."""
    return state.hand[seat, color] if seat == viewer or rules.open_hands else state.known[seat, color]


@inlined
def cards_unseen(state: Record, rules: Record, viewer: int) -> Lanes:
    """By colour. The bank and the charity pile are public, so the viewer can count these but not place them."""
    cards = rules.cards_per_color - lanes(state.bank) - lanes(state.charity)
    cards = cards - (lanes(state.hand[viewer]) - lanes(state.known[viewer]))
    for seat in range(rules.players):
        cards = cards - lanes(state.known[seat])
    return where((lane_numbers() < rules.colors) & (not rules.open_hands), cards, 0)
