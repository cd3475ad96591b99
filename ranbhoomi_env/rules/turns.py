"""A turn: whose it is, the throw, and what kind of block the token has landed on."""

from gamecore.compiler import Record, compiled
from gamecore.contract import CAPPED
from ranbhoomi_env.rules import ending, events, fights
from ranbhoomi_env.rules.basics import is_racing, wait_for
from ranbhoomi_env.state import ATTACK, LANDING, NEXT_TURN, NONE, OVER, TURN, TURN_END


@compiled
def begin_turn(state: Record) -> None:
    seat = state.turn
    if not is_racing(state, seat):
        state.phase = TURN_END
    elif state.skip[seat]:
        state.skip[seat] = False
        state.phase = TURN_END
    else:
        wait_for(state, seat, TURN)


@compiled
def block_after_throw(rules: Record, block: int, throw: int) -> int:
    if block + throw <= rules.throne:
        return block + throw
    return block if rules.exact_finish else rules.throne


@compiled
def move(state: Record, rules: Record, throw: int) -> None:
    block = state.block[state.turn]
    reached = block_after_throw(rules, block, throw)
    state.block[state.turn] = reached
    wait_for(state, state.turn, TURN_END if reached == block else LANDING)


@compiled
def land(state: Record, rules: Record) -> None:
    seat = state.turn
    block = state.block[seat]
    if block == rules.throne:
        ending.reach_throne(state, rules, seat)
    elif rules.favoured[block] != NONE:
        events.meet_event(state, rules)
    elif state.hand_size[seat] and fights.enemies_met(state, rules):
        wait_for(state, seat, ATTACK)
    else:
        state.phase = TURN_END


@compiled
def end_turn(state: Record, rules: Record) -> None:
    if state.turn + 1 < rules.players:
        state.turn += 1
    elif state.round_number < rules.max_rounds:
        state.turn = 0
        state.round_number += 1
    else:
        wait_for(state, CAPPED, OVER)
        return
    wait_for(state, state.turn, NEXT_TURN)
