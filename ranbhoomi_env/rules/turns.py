"""A turn: whose it is, the throw, and what kind of block the token has landed on."""

from gamecore.compiler import Record, compiled
from gamecore.contract import CAPPED
from ranbhoomi_env.rules import ending, events, fights
from ranbhoomi_env.rules.basics import ask, is_racing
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
        ask(state, TURN, seat)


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
    ask(state, TURN_END if reached == block else LANDING, state.turn)


@compiled
def land(state: Record, rules: Record) -> None:
    seat = state.turn
    block = state.block[seat]
    if block == rules.throne:
        ending.reach_throne(state, rules, seat)
    elif rules.favoured[block] != NONE:
        events.meet_event(state, rules)
    elif state.hand_size[seat] and fights.enemies_met(state, rules):
        ask(state, ATTACK, seat)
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
        ask(state, OVER, CAPPED)
        return
    ask(state, NEXT_TURN, state.turn)
