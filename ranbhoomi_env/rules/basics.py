"""The words that the other rules use."""

from gamecore.bits import bit
from gamecore.compiler import Record, compiled
from ranbhoomi_env.state import NO_PLACE, NONE, START


@compiled
def wait_for(state: Record, actor: int, phase: int) -> None:
    state.actor = actor
    state.phase = phase


@compiled
def is_racing(state: Record, seat: int) -> bool:
    """A seat races until it dies or has reached the throne."""
    return state.place[seat] == NO_PLACE


@compiled
def is_living_enemy(state: Record, seat: int, other: int) -> bool:
    return state.side[other] != state.side[seat] and is_racing(state, other)


@compiled
def is_plain(rules: Record, block: int) -> bool:
    return START < block < rules.throne and rules.favoured[block] == NONE


@compiled
def cards_held(state: Record, rules: Record, seat: int) -> int:
    """Give the set of cards of which a seat holds at least one."""
    cards = 0
    for card in range(rules.kinds):
        cards |= bit(card) * (state.hand[seat, card] > 0)
    return cards


@compiled
def discard(state: Record, seat: int, card: int) -> None:
    state.hand[seat, card] -= 1
    state.hand_size[seat] -= 1
    state.discard[card] += 1
