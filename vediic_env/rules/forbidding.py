"""Which actions a house rule leaves. As under the book's rules, one is legal only if it can be finished."""

import numpy as np

from gamecore.bits import has
from gamecore.compiler import Record, compiled, local_array
from gamecore.house.calls import is_forbidden
from gamecore.house.entry_points import overwrite
from vediic_env.moments import BEFORE_AN_EFFECT
from vediic_env.rules.basics import opposing_spots, spots_of
from vediic_env.rules.flow import UNFINISHED, legal_by_the_book, perform_action
from vediic_env.rules.house_calls import resume
from vediic_env.state import END, MOST_ACTIONS, MOVE, OF_HOUSE_RULE, PASS, STATE, TURN

LONGEST_DEED = 12  # an exchange and its ten payments, with one to spare
LISTED = LONGEST_DEED * MOST_ACTIONS


@compiled
def drop_forbidden(state: Record, rules: Record, call: Record) -> None:
    kept, can_walk = 0, False
    for index in range(call.action_count):
        action = np.int64(call.actions[index])
        if is_allowed(state, rules, call, action):  # type: ignore[arg-type]
            call.actions[kept] = action
            kept += 1
            can_walk |= rules.verb[action] == PASS or is_move_to_empty_spot(state, rules, action)  # type: ignore[arg-type]
    # A seat may pass if the rule has left it no plain move to an empty spot.
    passing = rules.first_action[PASS]
    if state.phase == TURN and not state.moved and not can_walk and not is_forbidden(state, rules, call, passing):
        call.actions[kept] = passing
        kept += 1
    call.action_count = kept


@compiled
def is_move_to_empty_spot(state: Record, rules: Record, action: int) -> bool:
    if rules.verb[action] != MOVE:
        return False
    spot = action - rules.first_action[MOVE]
    occupied = spots_of(state, state.turn) | opposing_spots(state, rules, state.turn)
    return not has(occupied, spot if spot < rules.spots else spot - rules.spots)


@compiled
def is_allowed(state: Record, rules: Record, call: Record, action: int) -> bool:
    if is_forbidden(state, rules, call, action):
        return False
    is_whole = rules.verb[action] in (END, OF_HOUSE_RULE) or is_move_to_empty_spot(state, rules, action)
    return is_whole or not (state.phase == TURN or state.phase in UNFINISHED) or can_finish(state, rules, call, action)


@compiled
def can_finish(state: Record, rules: Record, call: Record, action: int) -> bool:
    """Search depth first, on copies, for allowed actions that finish the deed which this one belongs to."""
    states, untried = local_array(LONGEST_DEED, STATE), local_array(LONGEST_DEED, np.int64)
    lists = local_array(LISTED, np.int64)
    overwrite(states[0], state)
    depth = 0
    while True:
        verb = rules.verb[action]
        perform_action(states[depth], rules, verb, action - rules.first_action[verb])
        while has(BEFORE_AN_EFFECT, states[depth].moment):  # it is taken to leave the effect alone
            states[depth].verdict = states[depth].amount
            resume(states[depth], rules)
        if states[depth].phase not in UNFINISHED:
            return True
        untried[depth] = legal_by_the_book(states[depth], rules, lists[depth * MOST_ACTIONS :])
        while True:
            if untried[depth] > 0:
                untried[depth] -= 1
                action = lists[depth * MOST_ACTIONS + untried[depth]]
                if not is_forbidden(states[depth], rules, call, action):
                    break
            elif depth == 0:
                return False
            else:
                depth -= 1
        overwrite(states[depth + 1], states[depth])
        depth += 1
