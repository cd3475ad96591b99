"""A turn: whose it is, the throw, and what kind of block the token has landed on."""

from gamecore.compiler import Record, compiled
from gamecore.contract import CAPPED
from gamecore.house.calls import ROUND_ENDS, TURN_BEGINS, TURN_ENDS
from ranbhoomi_env.moments import AFTER_LANDING, AFTER_THROW, MOVE_SIZE, THROW_SIZE
from ranbhoomi_env.rules import ending, events, fights
from ranbhoomi_env.rules.basics import call_before, call_house_rule, is_racing, wait_for
from ranbhoomi_env.state import ATTACK, LANDING, NEXT_TURN, NONE, OVER, START, TURN, TURN_END


@compiled
def begin_turn(state: Record, rules: Record) -> None:
    seat = state.turn
    if not is_racing(state, seat):
        pass_turn(state, rules)
    elif state.skip[seat]:
        state.skip[seat] = False
        pass_turn(state, rules)
    elif not call_house_rule(state, rules, TURN_BEGINS, seat, 0, 0):
        wait_for(state, seat, TURN)


@compiled
def dice_to_throw(rules: Record, block: int) -> int:
    """Where the throne needs an exact throw, a seat throws no more dice than it has blocks to go."""
    return min(rules.dice_per_throw, rules.throne - block) if rules.exact_finish else rules.dice_per_throw


@compiled
def throw_die(state: Record, rules: Record, face: int) -> None:
    if rules.dice_per_throw == 1:
        return read_dice(state, rules, face)
    state.dice_thrown += 1
    state.throw += face
    if state.dice_thrown >= dice_to_throw(rules, state.block[state.turn]):
        throw = state.throw
        state.dice_thrown = state.throw = 0
        read_dice(state, rules, throw)
    return None


@compiled
def read_dice(state: Record, rules: Record, throw: int) -> None:
    if not call_before(state, rules, THROW_SIZE, state.turn, 0, 0, throw):
        accept_throw(state, rules, throw)


@compiled
def accept_throw(state: Record, rules: Record, throw: int) -> None:
    if throw == 0:
        wait_for(state, state.turn, TURN_END)
    elif not call_house_rule(state, rules, AFTER_THROW, state.turn, throw, 0):
        count_steps(state, rules, throw)


@compiled
def block_after_throw(rules: Record, block: int, throw: int) -> int:
    if block + throw <= rules.throne:
        return block + throw
    return block if rules.exact_finish else rules.throne


@compiled
def count_steps(state: Record, rules: Record, throw: int) -> None:
    block = state.block[state.turn]
    steps = block_after_throw(rules, block, throw) - block
    if not call_before(state, rules, MOVE_SIZE, state.turn, throw, 0, steps):
        move(state, rules, throw, steps)


@compiled
def move(state: Record, rules: Record, throw: int, steps: int) -> None:
    block = state.block[state.turn]
    reached = max(START, min(block + steps, rules.throne))
    state.block[state.turn] = reached
    has_landed = reached != block and reached != START
    wait_for(state, state.turn, LANDING if has_landed else TURN_END)
    if has_landed:
        call_house_rule(state, rules, AFTER_LANDING, state.turn, reached, throw)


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
    if not call_house_rule(state, rules, TURN_ENDS, state.turn, 0, 0):
        pass_turn(state, rules)


@compiled
def pass_turn(state: Record, rules: Record) -> None:
    if state.extra_turns[state.turn] > 0 and not is_racing(state, state.turn):
        state.extra_turns[state.turn] = 0
    if state.extra_turns[state.turn] > 0:
        state.extra_turns[state.turn] -= 1
        wait_for(state, state.turn, NEXT_TURN)
    elif state.turn + 1 < rules.players:
        state.turn += 1
        wait_for(state, state.turn, NEXT_TURN)
    elif state.round_number >= rules.max_rounds:
        wait_for(state, CAPPED, OVER)
    elif not call_house_rule(state, rules, ROUND_ENDS, 0, 0, 0):
        begin_round(state)


@compiled
def begin_round(state: Record) -> None:
    state.round_number += 1
    state.round_steps = state.turn = 0
    wait_for(state, state.turn, NEXT_TURN)
