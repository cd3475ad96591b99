"""The compiled steps of a vector env: seating a game, settling one that has ended, and masking the actions."""

import numpy as np

from agents.play.arena import OVER, begin_game, play_on
from agents.vector.opponent_pool import LEARNER
from gamecore import driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array
from gamecore.contract import CAPPED, CHANCE_STREAMS, MAX_SEATS, NO_ACTION
from gamecore.streams import random_below, random_fraction, stream_start

SEATING_STREAM = CHANCE_STREAMS + MAX_SEATS  # after those of chance and the agents
ANY_SEAT = NO_WINNER = -1


@kernel
def begin(
    states: Array, rules: Array, openings: Array, slots: Array, styles: Array, next_numbers: Array, seats: Array,
    seed: np.uint64, thresholds: Array, fixed_seat: int, chosen: Array,
) -> None:  # fmt: skip
    """Begin each chosen slot's next game, and play it as far as the arena's compiled loop can."""
    no_log = local_array(1, np.int16)[:0]
    for at in chosen:
        slot, number = slots[at], next_numbers[at]
        next_numbers[at] += len(slots)
        seats[at] = draw_table(slot, rules, thresholds, fixed_seat, stream_start(seed, number, SEATING_STREAM))
        begin_game(states[at:], rules, openings, slot, seed, number, number)
        slot.waits_for = play_on(states[at], rules[slot.variant], slot, styles, no_log, NO_ACTION)


@compiled
def draw_table(slot: Record, rules: Array, thresholds: Array, fixed_seat: int, seed: np.uint64) -> int:
    """Draw a variant, the learner's seat and a member of the pool for each other seat. Give the learner's."""
    stream = local_array(1, np.uint64)
    stream[0] = seed
    slot.variant = random_below(stream, 0, len(rules))
    players = rules[slot.variant].players
    own_seat = random_below(stream, 0, players) if fixed_seat == ANY_SEAT else fixed_seat
    for seat in range(MAX_SEATS):
        slot.seating[seat] = LEARNER  # past a small table too
    for places in range(1, players):
        ticket, member = random_fraction(stream, 0), 0
        while ticket >= thresholds[places, member]:
            member += 1
        slot.seating[driver.seat_after(own_seat, places, players)] = 1 + member * len(rules) + slot.variant
    return own_seat


@kernel
def settle(
    states: Array, rules: Array, slots: Array, seats: Array, name_numbers: Array, ended: Array, has_moved: Array,
    rewards: Array, terminated: Array, truncated: Array, winners: Array, rounds: Array, has_won: Array, others: Array,
) -> None:  # fmt: skip
    """Write how each of the `ended` games went. A learner that has not moved has forfeited."""
    results = local_array(MAX_SEATS, np.float64)
    for at in ended:
        state, slot, own_seat, best = states[at], slots[at], seats[at], 0
        driver.write_rewards(state, rules[slot.variant], results)
        for seat in range(MAX_SEATS):
            if results[seat] > results[best]:
                best = seat
        rewards[at] = results[own_seat] if has_moved[at] else -1
        terminated[at], truncated[at], rounds[at] = state.actor != CAPPED, state.actor == CAPPED, state.round_number
        winners[at] = best if results[best] > 0 else NO_WINNER
        has_won[at] = results[best] > 0 and results[own_seat] == results[best]
        for place in range(others.shape[1]):
            others[at, place] = name_numbers[slot.seating[place if place < own_seat else place + 1]]


@kernel
def write_masks(states: Array, rules: Array, slots: Array, legal: Array, masks: Array) -> None:
    for slot in range(len(states)):
        if slots[slot].waits_for == OVER:
            driver.clear(legal[slot])
            legal[slot, 0] = 1
        else:
            driver.write_mask(states[slot], rules[slots[slot].variant], np.int64(states[slot].actor), legal[slot])  # type: ignore[arg-type]
        for action in range(legal.shape[1]):
            masks[slot, action] = legal[slot, action] != 0  # the caller may write to its own
