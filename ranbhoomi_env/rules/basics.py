"""The words that the other rules use."""

from gamecore.bits import bit, has
from gamecore.compiler import Record, compiled
from gamecore.house import calls
from ranbhoomi_env.state import HOUSE_RULE, NO_PLACE, NONE, START


@compiled
def wait_for(state: Record, actor: int, phase: int) -> None:
    state.actor = actor
    state.phase = phase


@compiled
def call_house_rule(state: Record, rules: Record, moment: int, seat: int, detail: int, more: int) -> bool:
    """Make the house rule's function for this moment the next step, if it has one.

    `house_calls.resume` then takes over what would have followed.
    """
    if not has(rules.house_moments, moment):
        return False
    calls.begin_call(state, moment, seat, detail, more, 0)
    wait_for(state, state.turn, HOUSE_RULE)
    return True


@compiled
def call_before(state: Record, rules: Record, moment: int, seat: int, detail: int, more: int, amount: int) -> bool:
    """Likewise before an effect of so much, which `house_calls.carry_out` then lets happen."""
    if not has(rules.house_moments, moment):
        return False
    calls.begin_call_before(state, moment, seat, detail, more, amount)
    wait_for(state, state.turn, HOUSE_RULE)
    return True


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
