"""Playing finished games again from their actions, so that a listener hears every step."""

from typing import Any, NamedTuple

import numpy as np

from agents.play.restrictions import phase_of
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, dispatched, kernel, local_array, record
from gamecore.contract import CHANCE_STREAMS, MAX_ACTIONS, MAX_SEATS

NOBODY = -1
NO_DEED = 0  # a listener's deeds are numbered from 1
MAX_PHASES = 64
MOST_DEEDS_KEPT = 40

# What is noted of every game, whatever its listener.
COURSE = record(
    real_decisions=np.int32,  # those with two choices or more, once the first turn has begun
    choices=np.int32,
    seats_moved=np.int32,  # the set of seats that have had a turn
    # The lead, by standing at each round's end.
    lead_changes=np.int32,
    first_leader=np.int32,
    latest_leader=np.int32,
    behind_at_half_time=(np.int8, MAX_SEATS),
    longest_standstill=np.int32,  # rounds in a row in which no seat got further than it had been
    # Turns in which a scoring deed was legal, and those in which one was done.
    could_score=np.int32,
    did_score=np.int32,
    # The latest turn.
    last_mover=np.int32,
    last_turn_began=np.int32,  # after so many actions
    began_with_nothing=np.int32,  # its mover stood no higher than the lowest seat did when the first turn began
    last_deeds=(np.int16, MOST_DEEDS_KEPT),  # the newest last
)


class Played(NamedTuple):
    """Finished games. Game i has `rounds[i]` rounds, and its actions begin at `starts[i]`."""

    deals: Array
    actions: Array
    starts: Array
    rounds: Array


class Deeds(NamedTuple):
    """For each [phase, action]: the deed that it is, and whether that raises a seat's standing."""

    numbers: Array
    scoring: Array


def tally_record(**counters: Any) -> np.dtype[Any]:
    """Make the record of one game's counters, such as `doubles=np.int32`, with those that `hear_turns` needs."""
    return record(turns=np.int32, mover=np.int32, **counters)


@dispatched
def hear(state: Record, rules: Record, choice: int, tally: Record) -> None:
    """Note the action or outcome that is about to be played. Every tally counts `turns`."""


@dispatched
def standing(state: Record, rules: Record, seat: int) -> int:
    """Say how near a seat is to winning."""
    raise NotImplementedError


@compiled
def hear_turns(state: Record, rules: Record, choice: int, tally: Record) -> None:
    """Count turns, where a turn is one seat's run of actions."""
    if state.actor >= 0 and (tally.turns == 0 or state.actor != tally.mover):
        tally.turns += 1
        tally.mover = state.actor


@compiled
def no_standing(state: Record, rules: Record, seat: int) -> int:
    return 0


@kernel
def replay(
    states: Array, rules: Array, seed: np.uint64, played: Played, deeds: Deeds, courses: Array, tallies: Array
) -> None:
    """Play each opening state to its end."""
    luck = local_array(CHANCE_STREAMS, np.uint64)
    for game in range(len(states)):
        driver.seed_luck(luck, seed, played.deals[game])
        actions = played.actions[played.starts[game] : played.starts[game + 1]]
        _replay_one(
            states[game], rules[0], luck, actions, played.rounds[game] // 2, deeds, courses[game], tallies[game]
        )


@compiled
def _replay_one(
    state: Record,
    rules: Record,
    luck: Array,
    actions: Array,
    half_time: int,
    deeds: Deeds,
    course: Record,
    tally: Record,
) -> None:
    furthest, nothing = local_array(MAX_SEATS, np.int64), 0
    course.first_leader = course.latest_leader = NOBODY
    played = standstill = could_score_in = scored_in = 0
    while not driver.is_over(state.actor) and (state.actor < 0 or played < len(actions)):
        is_action = state.actor >= 0
        choice = int(actions[played]) if is_action else driver.draw_outcome(state, rules, luck)
        played += is_action
        earlier_turns = tally.turns
        hear(state, rules, choice, tally)
        if earlier_turns == 0:
            for seat in range(rules.players):
                furthest[seat] = standing(state, rules, seat)
                nothing = min(nothing, furthest[seat]) if seat else furthest[seat]  # a head start is something
        if is_action and tally.turns > 0:
            if tally.turns != earlier_turns:
                _begin_turn(state, rules, nothing, course)
                course.last_turn_began = played - 1
            could_score, scores = _note_action(state, rules, choice, deeds, course)
            if could_score and could_score_in != tally.turns:
                course.could_score += 1
                could_score_in = tally.turns
            if scores and scored_in != tally.turns:
                course.did_score += 1
                scored_in = tally.turns
        last_round = state.round_number
        contract.apply(state, rules, choice)
        if state.round_number != last_round or driver.is_over(state.actor):
            _note_lead(state, rules, last_round <= half_time < state.round_number, course)
            standstill = 0 if tally.turns == 0 or _anyone_got_further(state, rules, furthest) else standstill + 1
            course.longest_standstill = max(course.longest_standstill, standstill)


@compiled
def _begin_turn(state: Record, rules: Record, nothing: int, course: Record) -> None:
    mover = np.int64(state.actor)
    course.last_mover = mover
    course.seats_moved |= 1 << mover
    course.began_with_nothing = standing(state, rules, mover) <= nothing  # type: ignore[arg-type]
    driver.clear(course.last_deeds)


@compiled
def _note_action(state: Record, rules: Record, action: int, deeds: Deeds, course: Record) -> tuple[bool, bool]:
    """Note a decision and its deed. Say whether the seat could score here, and whether it does."""
    legal = local_array(MAX_ACTIONS, np.int64)
    choices = contract.legal_actions(state, rules, legal)
    if choices > 1:
        course.real_decisions += 1
        course.choices += choices
    phase = min(max(phase_of(state), 0), MAX_PHASES - 1)
    if deeds.numbers[phase, action] != NO_DEED:
        for place in range(1, MOST_DEEDS_KEPT):
            course.last_deeds[place - 1] = course.last_deeds[place]
        course.last_deeds[MOST_DEEDS_KEPT - 1] = deeds.numbers[phase, action]
    could_score = False
    for index in range(choices):
        could_score |= deeds.scoring[phase, legal[index]]
    return could_score, deeds.scoring[phase, action]


@compiled
def _note_lead(state: Record, rules: Record, is_half_time: bool, course: Record) -> None:
    ahead, best = _sole_leader(state, rules)
    if ahead != NOBODY:
        course.lead_changes += course.latest_leader != NOBODY and ahead != course.latest_leader
        course.latest_leader = ahead
        if course.first_leader == NOBODY and not driver.is_over(state.actor):
            course.first_leader = ahead
    if is_half_time:
        for seat in range(rules.players):
            course.behind_at_half_time[seat] = standing(state, rules, seat) < best


@compiled
def _anyone_got_further(state: Record, rules: Record, furthest: Array) -> bool:
    got_further = False
    for seat in range(rules.players):
        own = standing(state, rules, seat)
        got_further |= own > furthest[seat]
        furthest[seat] = max(furthest[seat], own)
    return got_further


@compiled
def _sole_leader(state: Record, rules: Record) -> tuple[int, int]:
    """Give the seat that is ahead of all others, if there is one, and the best standing."""
    leader, best = NOBODY, -(2**62)
    for seat in range(rules.players):
        own = standing(state, rules, seat)
        if own >= best:
            leader, best = seat if own > best else NOBODY, own
    return leader, best
