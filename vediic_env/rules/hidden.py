"""What a seat cannot see: the cards of other hands that have not been counted."""

from gamecore.compiler import Record, compiled


@compiled
def cards_seen(state: Record, rules: Record, viewer: int, seat: int, color: int) -> int:
    """Give the fewest cards of a colour that the viewer knows a seat to hold."""
    return state.hand[seat, color] if seat == viewer or rules.open_hands else state.known[seat, color]


@compiled
def cards_unseen(state: Record, rules: Record, viewer: int, color: int) -> int:
    """The bank and the charity pile are public, so the viewer can count these cards but not place them."""
    cards = rules.cards_per_color[color] - state.bank[color] - state.charity[color]
    for seat in range(rules.players):
        cards -= cards_seen(state, rules, viewer, seat, color)
    return cards
