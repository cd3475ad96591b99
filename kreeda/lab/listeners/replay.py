"""Playing finished games again from their actions, so that a listener hears every step."""

import numpy as np

from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, dispatched, kernel, local_array, record
from gamecore.contract import CHANCE_STREAMS, MAX_ACTIONS, MAX_SEATS

NOBODY = -1

COURSE = record(
    real_decisions=np.int32,  # those with two choices or more, once the first turn has begun
    choices=np.int32,
    lead_changes=np.int32,
    behind_at_half_time=(np.int8, MAX_SEATS),
)
TURNS = record(turns=np.int32, mover=np.int32)


@dispatched
def hear(state: Record, rules: Record, choice: int, tally: Record) -> None:
    """Note the action or outcome that is about to be played. Every tally counts `turns`."""


@dispatched
def standing(state: Record, rules: Record, seat: int) -> int:
    """Say how near a seat is to winning."""
    raise NotImplementedError


@compiled
def hear_turns(state: Record, rules: Record, choice: int, tally: Record) -> None:
    """For a game that we know nothing about, a turn is one seat's run of actions."""
    if state.actor >= 0 and (tally.turns == 0 or state.actor != tally.mover):
        tally.turns += 1
        tally.mover = state.actor


@compiled
def no_standing(state: Record, rules: Record, seat: int) -> int:
    return 0


@kernel
def replay(
    states: Array,
    rules: Array,
    seed: np.uint64,
    deals: Array,
    actions: Array,
    starts: Array,
    rounds: Array,
    courses: Array,
    tallies: Array,
) -> None:
    """Play each opening state to its end. Game i has `rounds[i]` rounds, and its actions begin at `starts[i]`."""
    luck = local_array(CHANCE_STREAMS, np.uint64)
    for game in range(len(states)):
        driver.seed_luck(luck, seed, deals[game])
        own_actions = actions[starts[game] : starts[game + 1]]
        _replay_one(states[game], rules[0], luck, own_actions, rounds[game] // 2, courses[game], tallies[game])


@compiled
def _replay_one(
    state: Record, rules: Record, luck: Array, actions: Array, half_time: int, course: Record, tally: Record
) -> None:
    legal = local_array(MAX_ACTIONS, np.int64)
    played, leader = 0, NOBODY
    while not driver.is_over(state.actor) and (state.actor < 0 or played < len(actions)):
        is_action = state.actor >= 0
        choice = int(actions[played]) if is_action else driver.draw_outcome(state, rules, luck)
        played += is_action
        hear(state, rules, choice, tally)
        if is_action and tally.turns > 0:
            choices = contract.legal_actions(state, rules, legal)
            if choices > 1:
                course.real_decisions += 1
                course.choices += choices
        last_round = state.round_number
        contract.apply(state, rules, choice)
        if state.round_number != last_round or driver.is_over(state.actor):
            ahead, best = _sole_leader(state, rules)
            if ahead != NOBODY:
                course.lead_changes += leader != NOBODY and ahead != leader
                leader = ahead
            if last_round <= half_time < state.round_number:
                for seat in range(rules.players):
                    course.behind_at_half_time[seat] = standing(state, rules, seat) < best


@compiled
def _sole_leader(state: Record, rules: Record) -> tuple[int, int]:
    """Give the seat that is ahead of all others, if there is one, and the best standing."""
    leader, best = NOBODY, -(2**62)
    for seat in range(rules.players):
        own = standing(state, rules, seat)
        if own >= best:
            leader, best = seat if own > best else NOBODY, own
    return leader, best
