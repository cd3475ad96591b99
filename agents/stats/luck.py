"""Taking the luck out of results, so that fewer games give the same answer.

The luck of a chance event is a judge's value of what came of it, less that value's mean over all
that could have come. Whatever the judge and whoever plays, its expectation is exactly zero. A poor
judge therefore removes less of the variance, but adds no bias.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from agents.play.schedule import SEATING_STREAMS
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array, record
from gamecore.contract import CHANCE_STREAMS, DICE, DIE_FACES, MAX_OUTCOMES, MAX_SEATS, SETUP
from gamecore.game import Game
from gamecore.streams import stream_start

SOURCES = 4
SETUP_DRAWS, SETUP_DICE, DICE_IN_PLAY, DRAWS_IN_PLAY = range(SOURCES)
NO_SOURCE = -1  # of a position that is judged only because a round begins there

# An event of several steps, such as a deal, has too many outcomes to list. Its mean comes from so many samples.
SAMPLES = 32
SAMPLE_STREAMS = SEATING_STREAMS + 2 * MAX_SEATS
MOST_PER_EVENT = MAX_OUTCOMES + SAMPLES + 2
POSITIONS = 4 * MOST_PER_EVENT  # judged at a time

CURSOR = record(
    luck=(np.uint64, CHANCE_STREAMS),
    sample_luck=(np.uint64, CHANCE_STREAMS),
    actions_played=np.int64,
    round_number=np.int64,
    positions=np.int64,
)
TERM = record(source=np.int64, weight=np.float64)  # a source's luck is the sum of weight times value


class Judge(Protocol):
    def win_chances(self, states: Array) -> Array:
        """Give [state, seat], for any states, from the states alone."""


class Judged(NamedTuple):
    luck: Array  # [game, source, seat]: the win chance that each source of luck gave each seat
    chances: list[Array]  # [game][round, seat]: everyone's chance to win as each round begins


def judge_games(game: Game, judge: Judge, seed: int, deals: Array, actions: Sequence[Array]) -> Judged:
    """Replay games from their actions, which `play_games` gives with `keep_actions`."""
    luck, chances = np.zeros((len(deals), SOURCES, game.players)), []
    positions, terms = np.zeros(POSITIONS, game.state_dtype), np.zeros(POSITIONS, TERM)
    for number, (deal, played) in enumerate(zip(deals.tolist(), actions, strict=True)):
        state, cursor, by_round = game.new_state(), np.zeros(1, CURSOR), []
        _seed_cursor(cursor, np.uint64(seed), deal)
        while count := _list_positions(state, game.rules, played.astype(np.int16), cursor, positions, terms):
            values, sources = judge.win_chances(positions[:count]), terms["source"][:count]
            luck[number] += ((sources == np.arange(SOURCES)[:, None]) * terms["weight"][:count]) @ values
            by_round.append(values[sources == NO_SOURCE])
        chances.append(np.concatenate([np.empty((0, game.players)), *by_round]))
    return Judged(luck, chances)


class LuckRemover:
    """Says how much of the judged luck to subtract from results, which come in order, a batch at a time.

    Each source gets the coefficient that would have left the least variance so far. A row's
    coefficients come from earlier rows alone, and so cannot bias it. Rows must be independent:
    where games share a deal, give each deal's mean.
    """

    ROWS_PER_FIT = 25
    PULL = 0.5  # toward a coefficient of 1, which a perfect judge would have

    def __init__(self) -> None:
        self._rows = 0
        self._result_sums: Array | float = 0.0
        self._luck_products: Array | float = 0.0
        self._result_products: Array | float = 0.0

    def to_subtract(self, results: Array, luck: Array) -> Array:
        """Scale `luck`, [row, source, column], for `results`, [row, column]."""
        scaled, sources = np.empty(luck.shape), luck.shape[1]
        for first in range(0, len(luck), self.ROWS_PER_FIT):
            rows = slice(first, first + self.ROWS_PER_FIT)
            coefficients = np.linalg.solve(
                self._luck_products + self.PULL * np.eye(sources), self._result_products + np.full(sources, self.PULL)
            )
            scaled[rows] = luck[rows] * coefficients[:, None]
            self._learn(results[rows], luck[rows].astype(float))
        return scaled

    def without_luck(self, results: Array, luck: Array) -> Array:
        """Give results of the same expectation and less variance. They may fall outside 0 to 1."""
        return results - self.to_subtract(results, luck).sum(axis=1)

    def _learn(self, results: Array, luck: Array) -> None:
        self._rows += len(results)
        self._result_sums = self._result_sums + results.sum(axis=0)
        self._luck_products = self._luck_products + np.einsum("rsc,rtc->st", luck, luck)
        centred = results - self._result_sums / self._rows
        self._result_products = self._result_products + np.einsum("rsc,rc->s", luck, centred)


@kernel
def _seed_cursor(cursors: Array, seed: np.uint64, deal: int) -> None:
    driver.seed_luck(cursors[0].luck, seed, deal)
    for stream in range(CHANCE_STREAMS):
        cursors[0].sample_luck[stream] = stream_start(seed, deal, SAMPLE_STREAMS + stream)


@kernel
def _list_positions(states: Array, rules: Array, actions: Array, cursors: Array, positions: Array, terms: Array) -> int:
    """Play on until `positions` is nearly full or the game ends; say how many there are to judge."""
    state, cursor = states[0], cursors[0]
    cursor.positions = 0
    while not driver.is_over(state.actor) and cursor.positions + MOST_PER_EVENT <= len(positions):
        if driver.is_chance(state.actor):
            _list_event(states, rules[0], cursor, positions, terms)
        elif state.round_number > cursor.round_number:
            cursor.round_number += 1
            _add_position(states, cursor, positions, terms, NO_SOURCE, 0.0)
        elif cursor.actions_played < len(actions):
            contract.apply(state, rules[0], np.int64(actions[cursor.actions_played]))  # type: ignore[arg-type]
            cursor.actions_played += 1
        else:
            break
    return cursor.positions


@compiled
def _list_event(states: Array, rules: Record, cursor: Record, positions: Array, terms: Array) -> None:
    """List what could come of a run of chance steps of one kind, and then play it and list what did."""
    state, actor = states[0], states[0].actor
    source = _source_of(state)
    outcomes, weights = local_array(MAX_OUTCOMES, np.int64), local_array(MAX_OUTCOMES, np.int64)
    count = _write_outcomes(state, rules, outcomes, weights)
    total = 0
    for index in range(count):
        total += weights[index]
    for index in range(count):
        samples = (SAMPLES * weights[index] + total - 1) // total
        for _ in range(samples):
            place = _add_position(states, cursor, positions, terms, source, -weights[index] / total)
            contract.apply(positions[place], rules, outcomes[index])
            if positions[place].actor != actor:
                break  # the event is this one step, so its mean is exact
            terms[place].weight /= samples
            _play_event(positions[place], rules, actor, cursor.sample_luck)
    _play_event(state, rules, actor, cursor.luck)
    _add_position(states, cursor, positions, terms, source, 1.0)


@compiled
def _source_of(state: Record) -> int:
    if state.actor == SETUP:
        return SETUP_DRAWS
    if state.round_number == 0:
        return SETUP_DICE
    return DICE_IN_PLAY if state.actor == DICE else DRAWS_IN_PLAY


@compiled
def _write_outcomes(state: Record, rules: Record, outcomes: Array, weights: Array) -> int:
    if state.actor != DICE:
        return contract.chance_weights(state, rules, outcomes, weights)
    for face in range(DIE_FACES):
        outcomes[face] = face
        weights[face] = 1
    return DIE_FACES


@compiled
def _play_event(state: Record, rules: Record, actor: int, luck: Array) -> None:
    while state.actor == actor:
        contract.apply(state, rules, driver.draw_outcome(state, rules, luck))


@compiled
def _add_position(states: Array, cursor: Record, positions: Array, terms: Array, source: int, weight: float) -> int:
    place = cursor.positions
    positions[place] = states[0]
    terms[place].source = source
    terms[place].weight = weight
    cursor.positions += 1
    return place
