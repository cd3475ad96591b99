"""A game's side of house rules: the fields that its records need, and the calls that its rules make.

At a *moment* the game notes the call in its state, and makes it as a step of its own. The rule's
function runs to its end or not at all: if it asks a question or throws a die, its changes are
undone, the game waits, and the function runs again from the top with all the answers so far.
So a game in progress is still one record, which can be copied and searched at any point.
"""

from typing import Any

import numpy as np

from gamecore.bits import count_of, has, lowest
from gamecore.compiler import Array, Record, compiled, local_array, record
from gamecore.compiling.branches import seldom_run
from gamecore.contract import DICE, DRAW, FINISHED, MAX_ACTIONS
from gamecore.driver import seat_after
from gamecore.house.entry_points import copy_of, invoke, overwrite, raise_fault

__all__ = [
    "ACTION", "DONE", "FIRST_OWN_MOMENT", "NOBODY", "NO_MOMENT", "ROUND_ENDS", "RULES_FIELDS", "SETUP_ENDS",
    "TURN_BEGINS", "TURN_ENDS", "begin_call", "begin_call_before", "count_step", "declared_winner", "end_call",
    "give_answer", "is_endless", "keep_allowed", "observe_house_rule", "run", "share_win", "state_fields",
]  # fmt: skip

NO_MOMENT, SETUP_ENDS, TURN_BEGINS, TURN_ENDS, ROUND_ENDS, FORBIDS, WINNER, ACTION, WHEN, FIRST_OWN_MOMENT = range(10)
BROKEN = -1  # in place of a moment, once a fault has stopped the game
NOBODY = -1
DONE = -100  # in place of whom a call waits for

MOST_ARGUMENTS = 4
MOST_ANSWERS = 16
MOST_QUESTIONS = 16
MOST_OPTIONS = 64  # of a question or an action
MOST_NEW_ACTIONS = 8
LARGEST_AMOUNT = 1000
DEEPEST_CALL = 16
MOST_CONSTANTS = 32
MOST_COUNTERS = 4
HIGHEST_COUNT = 255
MOST_STEPS_IN_ROUND = 10_000
MOST_LOOPS = 100_000  # in one call

RUNNING, ASKS, THROWS, DRAWS, FAILED = range(5)
(
    STOPPED_EARLIER, ENDLESS_ROUND, FORBIDS_ALL, NOBODY_PLAYED, WRONG_WINNER, ENDLESS_LOOP, RAISED, TOO_MANY_ANSWERS,
    WRONG_AMOUNT, OUT_OF_RANGE, FRACTIONAL_POWER, ENDLESS_DEEDS, NARROW_LIST, LONG_LIST, FIRST_OWN_CAUSE,
) = range(15)  # fmt: skip

RULES_FIELDS = {
    "house_key": np.int64,  # 0 without a house rule
    "house_moments": np.int64,  # the set of those that it has a function for
    "house_constants": (np.float64, MOST_CONSTANTS),
    "questions_used": np.int64,
    "seat_counters_used": np.int64,
    "table_counters_used": np.int64,
    "grants_turns": np.bool_,
    "shows_amount": np.bool_,
    # Where the actions and outcomes that it needs begin.
    "declining": np.int16,
    "accepting": np.int16,
    "first_answer": (np.int16, MOST_QUESTIONS),
    "first_shown_card": np.int16,
    "first_of_kind": (np.int16, MAX_ACTIONS),  # for each action that it adds, the first with the same verb and noun
    "option_kind": (np.int8, MAX_ACTIONS),  # its noun's place among the table's `choosable`, from 1
    "new_actions": np.int16,
    "first_new_action": (np.int16, MOST_NEW_ACTIONS),
    "new_action_options": (np.int16, MOST_NEW_ACTIONS),  # how many this table has; 1 for an action without any
}

CALL = record(
    moment=np.int64,
    arguments=(np.int64, MOST_ARGUMENTS),
    amount=np.int64,  # of the effect that it comes before: 1, if that has none
    result=np.int64,  # whether it forbids or allows, or the set of winners
    line=np.int64,
    loops=np.int64,
    answers_used=np.int64,
    status=np.int64,
    # If it asks.
    seat=np.int64,
    question=np.int64,
    options=np.int64,  # the set of possible answers; a yes is the first
    may_decline=np.bool_,
    # If it draws.
    weights=(np.int16, MOST_OPTIONS),
    # If it does one of the book's deeds.
    depth=np.int64,  # of moments within moments
    following_moment=np.int64,
    following_seat=np.int64,
    # If it has failed.
    cause=np.int64,
    value=np.int64,
    # The list that `keep_allowed` thins out.
    action_count=np.int64,
    actions=(np.int16, MAX_ACTIONS),
)


def state_fields(seats: int) -> dict[str, Any]:
    """Give the fields that a state record needs for house rules. All are public, and 0 without one."""
    return {
        "round_steps": np.int16,
        # The call in progress.
        "pending": np.int16,  # the game's own note of calls that are still to come, such as one for each target
        "awaited": np.int16,  # likewise, of the effects that are still to come
        "arguments": (np.int16, MOST_ARGUMENTS),
        "amount": np.int16,  # of the effect that the call comes before, by the book
        "verdict": np.int16,  # what the rule has made of that: 0 if it is cancelled
        "moment": np.int8,
        "has_run": np.bool_,
        "answers": (np.int8, MOST_ANSWERS),
        "answered": np.int8,
        "question": np.int8,
        "turn_cut_short": np.bool_,
        # What lasts.
        "winners": np.uint8,  # the set of them, where the rule has named several
        "begun": np.bool_,  # a seat has had a decision
        "extra_turns": (np.int8, seats),
        "seat_counters": (np.uint8, (seats, MOST_COUNTERS)),
        "table_counters": (np.uint8, MOST_COUNTERS),
    }


@compiled
def begin_call(state: Record, moment: int, first: int, second: int, third: int, fourth: int) -> None:
    state.moment = moment
    state.arguments[0], state.arguments[1], state.arguments[2], state.arguments[3] = first, second, third, fourth


@compiled
def begin_call_before(state: Record, moment: int, first: int, second: int, third: int, amount: int) -> None:
    """Begin a call before an effect. Once it has run, `state.verdict` is the amount to go on with."""
    begin_call(state, moment, first, second, third, 0)
    state.amount = amount


@compiled
def run(state: Record, rules: Record) -> int:
    """Make the call that the state holds. Give the seat that it asks, DICE, DRAW, or DONE."""
    call, before = local_array(1, CALL)[0], copy_of(state)
    call_noted_moment(state, rules, call)
    if call.status == RUNNING:
        state.verdict, state.has_run = call.amount, True
        return DONE
    overwrite(state, before)
    stop_if_failed(state, rules, call)
    state.question = call.question
    return call.seat if call.status == ASKS else DICE if call.status == THROWS else DRAW


@compiled
def give_answer(state: Record, answer: int) -> None:
    """Note 0 for no, 1 for yes, or a face or an option, from 1. The game then runs the call again."""
    state.answers[state.answered] = answer
    state.answered += 1
    state.question = 0


@compiled
def end_call(state: Record) -> None:
    begin_call(state, NO_MOMENT, 0, 0, 0, 0)
    for index in range(state.answered):
        state.answers[index] = 0
    state.answered = state.question = state.amount = state.verdict = 0
    state.turn_cut_short = state.has_run = False


@compiled
def keep_allowed(state: Record, rules: Record, actions: Array, count: int) -> int:
    """Take the forbidden actions out of the list of legal ones; return its new length."""
    if state.moment == BROKEN:
        fail(state, rules, STOPPED_EARLIER, 0, 0)
    kept = count_allowed(state, rules, actions, count)
    if kept == 0:
        fail(state, rules, FORBIDS_ALL, 0, state.actor)
    return kept


@compiled
def count_allowed(state: Record, rules: Record, actions: Array, count: int) -> int:
    """As `keep_allowed`, for a list that may be left empty."""
    if not has(rules.house_moments, FORBIDS):
        return count
    call = local_array(1, CALL)[0]
    prepare(call, FORBIDS)
    call.action_count = count
    for index in range(count):
        call.actions[index] = actions[index]
    if not invoke(rules.house_key + 1, state, rules, call):  # the game's `drop_forbidden`
        call.status = FAILED
    stop_if_failed(state, rules, call)
    for index in range(call.action_count):
        actions[index] = call.actions[index]
    return call.action_count


@compiled
def is_forbidden(state: Record, rules: Record, call: Record, action: int) -> bool:
    """Ask the rule about one action of the acting seat. A fault stays in `call`, for `keep_allowed` to raise."""
    if call.status != RUNNING:
        return False
    prepare(call, FORBIDS)
    call.arguments[0], call.arguments[1] = state.actor, action
    invoke(rules.house_key, state, rules, call)
    return call.result > 0


@compiled
def drop_forbidden(state: Record, rules: Record, call: Record) -> None:
    """Thin out the call's list. A game whose actions can lead into a dead end brings its own way to."""
    kept = 0
    for index in range(call.action_count):
        if not is_forbidden(state, rules, call, call.actions[index]):
            call.actions[kept] = call.actions[index]
            kept += 1
    call.action_count = kept


@compiled
def declared_winner(state: Record, rules: Record) -> int:
    """Give the first seat that the rule's `winner` names, or NOBODY. It has no say in setup, or in an open call."""
    is_in_play = state.round_number > 0 and state.actor > FINISHED and state.moment == NO_MOMENT
    if not (is_in_play and has(rules.house_moments, WINNER)):
        return NOBODY
    call = local_array(1, CALL)[0]
    prepare(call, WINNER)
    make(state, rules, call)
    stop_if_failed(state, rules, call)
    if count_of(call.result) > 1:
        state.winners = call.result
    return lowest(call.result) if call.result else NOBODY


@compiled
def partners_of(state: Record, rules: Record, seat: int) -> int:
    """For a state in which a seat has won by the book, give the set of those whom `winner` names with it, if any."""
    if not has(rules.house_moments, WINNER):
        return 0
    call = local_array(1, CALL)[0]
    prepare(call, WINNER)
    make(state, rules, call)
    is_shared = call.status == RUNNING and has(call.result, seat) and count_of(call.result) > 1
    return call.result if is_shared else 0


@compiled
def share_win(state: Record, rules: Record, seat: int) -> None:
    """Call it once a seat has won."""
    if state.winners == 0:
        state.winners = partners_of(state, rules, seat)


@compiled
def is_endless(state: Record) -> bool:
    """A game should then stop as capped."""
    return state.round_steps >= MOST_STEPS_IN_ROUND


@compiled
def count_step(state: Record, rules: Record) -> None:
    """Call it before each step of a game with a house rule, and set `round_steps` to 0 as a round begins."""
    if state.moment == BROKEN:
        fail(state, rules, STOPPED_EARLIER, 0, 0)
    if is_endless(state):
        fail(state, rules, ENDLESS_ROUND, 0, state.round_number)
    state.round_steps += 1


@compiled
def check_begun(state: Record, rules: Record, waits_for_a_seat: bool) -> None:
    """Envs need a first decision. A game whose setup has none calls this after each step."""
    if waits_for_a_seat:
        state.begun = True
    elif state.actor <= FINISHED and not state.begun:
        fail(state, rules, NOBODY_PLAYED, 0, 0)


@compiled
def prepare(call: Record, moment: int) -> None:
    call.moment = moment
    call.status, call.depth, call.following_moment = RUNNING, 0, NO_MOMENT
    call.result = call.amount = call.line = call.loops = call.answers_used = call.question = call.cause = call.value = 0


@compiled
def make(state: Record, rules: Record, call: Record) -> None:
    if not invoke(rules.house_key, state, rules, call):
        call.status = FAILED


@compiled
def call_noted_moment(state: Record, rules: Record, call: Record) -> None:
    prepare(call, np.int64(state.moment))  # type: ignore[arg-type]
    for index in range(MOST_ARGUMENTS):
        call.arguments[index] = state.arguments[index]
    call.amount = state.amount
    make(state, rules, call)


@compiled
def stop_if_failed(state: Record, rules: Record, call: Record) -> None:
    if call.status == FAILED:
        fail(state, rules, call.cause, call.line, call.value)


@compiled
def fail(state: Record, rules: Record, cause: int, line: int, value: int) -> None:
    """The game has stopped in the middle of a step, so it must refuse all further ones."""
    state.moment = BROKEN
    raise_fault(rules.house_key, np.int64(cause), np.int64(line), np.int64(value))  # type: ignore[arg-type]


@compiled
def observe_house_rule(state: Record, rules: Record, viewer: int, is_asking: bool, row: Array) -> None:
    """Write the features that `HouseRules.feature_names` names into zeros."""
    seldom_run()
    seats = len(state.extra_turns)
    if is_asking:
        row[state.question] = 1
    at = rules.questions_used
    if rules.shows_amount:
        row[at] = is_asking * min(state.amount, 64) * 0.125
        at += 1
    for counter in range(rules.table_counters_used):
        row[at + counter] = state.table_counters[counter] * 0.25
    at += rules.table_counters_used
    for places in range(rules.players):
        seat = seat_after(viewer, places, rules.players)
        for counter in range(rules.seat_counters_used):
            row[at + counter * seats + places] = state.seat_counters[seat, counter] * 0.25
        if rules.grants_turns:
            row[at + rules.seat_counters_used * seats + places] = state.extra_turns[seat]
