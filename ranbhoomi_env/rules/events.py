"""The board's events: a jump for the favoured side; a setback, a lost turn or death for its enemy."""

from gamecore.compiler import Record, compiled
from ranbhoomi_env.rules import ending
from ranbhoomi_env.rules.basics import discard, wait_for
from ranbhoomi_env.state import DEATH, DEFENCE, JUMP, NONE, SKIP, STRIKE, TURN_END


@compiled
def meet_event(state: Record, rules: Record) -> None:
    seat = state.turn
    side, block = state.side[seat], state.block[seat]
    if rules.favoured[block] == side:
        state.phase = TURN_END if rules.leads_to[side, block] == block else JUMP
    elif rules.weapon[block] != NONE and state.hand_size[seat]:  # even if no card fits: being asked tells nothing
        wait_for(state, seat, DEFENCE)
    else:
        state.phase = STRIKE


@compiled
def counter_event(state: Record, card: int) -> None:
    discard(state, state.turn, card)
    state.phase = TURN_END


@compiled
def follow_event(state: Record, rules: Record) -> None:
    """Jump forward or fall back. The block so reached triggers nothing."""
    seat = state.turn
    state.block[seat] = rules.leads_to[state.side[seat], state.block[seat]]
    state.phase = TURN_END


@compiled
def suffer_event(state: Record, rules: Record) -> None:
    seat = state.turn
    special = rules.special[state.block[seat]]
    if special == DEATH:
        ending.die(state, rules, seat)
    elif special == SKIP:
        state.skip[seat] = True
        state.phase = TURN_END
    else:
        follow_event(state, rules)
