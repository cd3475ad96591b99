"""Many games stepped in one compiled call, for any learner."""

import sys
from typing import NamedTuple

import numpy as np

from gamecore import contract, driver
from gamecore.compiler import Array, compiled, inlined, kernel
from gamecore.compiling.processor import CACHE_LINE, claim, prefetch
from gamecore.compiling.threads import MAX_THREADS, work_together
from gamecore.contract import CAPPED, CHANCE_STREAMS, FINISHED, NO_ACTION
from gamecore.errors import InputError, shorten
from gamecore.game import Game, Position, action_number, copy_states, count_within
from gamecore.streams import checked_seed

__all__ = ["Batch", "BatchStep"]

MAX_GAMES = 1_000_000
GAMES_PER_CLAIM = 64


class BatchStep(NamedTuple):
    """The first three are for whoever acts in each game now; the rest for the step just played."""

    observation: Array  # float32 [game, feature]
    action_mask: Array  # int8 [game, action]
    seat: Array  # [game]
    rewards: Array  # float32 [game, seat]
    terminated: Array  # bool [game]
    truncated: Array  # bool [game]
    final_observation: dict[int, Array]  # {game: [seat, feature]} for the games just ended


class Recycler:
    """Hands out arrays, and an old one again once nothing else refers to it or to a view
    of it. The system would otherwise map and clear a large batch's memory anew at every step."""

    def __init__(self, shape: tuple[int, ...], dtype: type = np.float32) -> None:
        self._shape, self._dtype = shape, dtype
        self._kept: list[Array] = [np.empty(shape, dtype)]
        self._references_when_free = self._references(0)

    def _references(self, index: int) -> int:
        return sys.getrefcount(self._kept[index])

    def take(self) -> Array:
        for index in range(len(self._kept)):
            if self._references(index) == self._references_when_free:
                return self._kept[index][...]
        self._kept = [self._kept[-1], np.empty(self._shape, self._dtype)]
        return self._kept[-1][...]

    def __reduce__(self) -> tuple[type["Recycler"], tuple[tuple[int, ...], type]]:
        return Recycler, (self._shape, self._dtype)


class Batch:
    """`num_envs` games of one seed. Slot i plays the games numbered i, i + num_envs, and so on."""

    def __init__(self, game: Game, num_envs: int, seed: int | None = 0, threads: int = 1) -> None:
        self.game = game
        self.num_envs = count_within("num_envs", num_envs, MAX_GAMES)
        self._threads = count_within("threads", threads, MAX_THREADS)
        self.action_names = game.action_names
        self.observation_names = game.observation_names
        self._seed = np.uint64(checked_seed(seed))
        self._states = np.zeros(self.num_envs, game.state_dtype)
        self._ended_states = np.zeros(self.num_envs, game.state_dtype)
        self._luck = np.zeros((self.num_envs, CHANCE_STREAMS), np.uint64)
        self._next_numbers = np.arange(self.num_envs)
        self._legal = np.zeros((self.num_envs, len(game.action_names)), np.int8)
        self._observations = Recycler((self.num_envs, len(game.observation_names)))
        self._masks = Recycler(self._legal.shape, np.int8)
        self._started = False

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start a new game in every slot: a seed's first games, or else the next ones."""
        if seed is not None:
            self._seed, self._next_numbers = np.uint64(checked_seed(seed)), np.arange(self.num_envs)
        self._started = True
        return self._advance(np.full(self.num_envs, NO_ACTION))

    def step(self, actions: Array) -> BatchStep:
        """Play one action in each game. If any is illegal, no game moves."""
        if not self._started:
            raise InputError("call reset() first")
        try:
            chosen = np.asarray(actions)
        except ValueError:  # rows of different lengths
            chosen = np.asarray(None)
        if chosen.shape != (self.num_envs,) or chosen.dtype.kind not in "iu":
            found = f"{chosen.dtype} of shape {chosen.shape}"
            raise InputError(f"actions: should be {self.num_envs} whole numbers, one a game, not {found}")
        numbers = chosen.astype(np.int64, order="C")
        slot = _first_illegal(self._legal, numbers)
        if slot >= 0:
            fault = self.game.illegal_action(chosen[slot], self._legal[slot].nonzero()[0].tolist())
            raise InputError(f"game {slot}: {fault}")
        return self._advance(numbers)

    def position(self, slot: int) -> Position:
        """Give the whole state of one game, as the AEC env does."""
        if not self._started:
            raise InputError("call reset() first")
        if action_number(slot) not in range(self.num_envs):
            raise InputError(f"slot: should be from 0 to {self.num_envs - 1}, not {shorten(slot)}")
        return self.game.position(copy_states(self._states[[slot]]))

    def _advance(self, actions: Array) -> BatchStep:
        game, size = self.game, self.num_envs
        observation, mask = self._observations.take(), self._masks.take()
        seat, endings = np.empty(size, np.int64), np.empty(size, np.int8)
        rewards = np.zeros((size, game.players), np.float32)
        kept = self._states, self._luck, self._next_numbers, self._legal, self._ended_states
        arguments = game.rules, game.opening_state, self._seed, *kept, actions, observation, mask, seat, endings
        work_together(lambda counter: _step(counter, *arguments), size, self._threads)
        final_observation = self._settle(endings.nonzero()[0], rewards)
        return BatchStep(observation, mask, seat, rewards, endings == FINISHED, endings == CAPPED, final_observation)

    def _settle(self, ended: Array, rewards: Array) -> dict[int, Array]:
        if not len(ended):
            return {}
        final = np.empty((len(ended), self.game.players, len(self.observation_names)), np.float32)
        _settle(self._ended_states, self.game.rules, ended, rewards, final)
        return dict(zip(ended.tolist(), final, strict=True))


@kernel
def _first_illegal(masks: Array, actions: Array) -> int:
    for slot in range(len(actions)):
        if not 0 <= actions[slot] < masks.shape[1] or not masks[slot, actions[slot]]:
            return slot
    return -1


@kernel
def _step(
    counter: Array, rules: Array, opening: Array, seed: np.uint64, states: Array, luck: Array, next_numbers: Array,
    legal: Array, ended_states: Array, actions: Array, observations: Array, masks: Array, seats: Array, endings: Array,
) -> None:  # fmt: skip
    first = claim(counter, GAMES_PER_CLAIM)
    while first < len(states):
        for slot in range(first, min(first + GAMES_PER_CLAIM, len(states))):
            state, endings[slot] = states[slot], 0
            _fetch_next_row(observations, slot, 0)
            if actions[slot] != NO_ACTION:
                driver.play_action(state, rules[0], luck[slot], actions[slot])
                if driver.is_over(state.actor):
                    endings[slot] = state.actor
                    ended_states[slot] = state
            if actions[slot] == NO_ACTION or endings[slot]:
                states[slot] = opening[0]
                driver.seed_luck(luck[slot], seed, next_numbers[slot])
                driver.resolve_chance(state, rules[0], luck[slot])
                next_numbers[slot] += len(states)
            seats[slot] = state.actor
            _fetch_next_row(observations, slot, 1)
            driver.write_mask(state, rules[0], seats[slot], legal[slot])
            _fetch_next_row(observations, slot, 2)
            driver.clear(observations[slot])
            _fetch_next_row(observations, slot, 3)
            contract.observe(state, rules[0], seats[slot], observations[slot])
            _copy(legal[slot], masks[slot])  # the caller may write to its own
        first = claim(counter, GAMES_PER_CLAIM)


@compiled
def _fetch_next_row(rows: Array, row: int, quarter: int) -> None:
    """A batch's observations outgrow the cache. Asked for in small parts, they arrive while the rules run."""
    lines = rows.strides[0] // (4 * CACHE_LINE) + 1
    start = (row + 1) * rows.strides[0] + quarter * lines * CACHE_LINE
    for line in range(lines):
        prefetch(rows, start + line * CACHE_LINE)


@inlined
def _copy(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@kernel
def _settle(states: Array, rules: Array, slots: Array, rewards: Array, observations: Array) -> None:
    for index in range(len(slots)):
        driver.write_rewards(states[slots[index]], rules[0], rewards[slots[index]])
        for seat in range(rules[0].players):
            driver.write_observation(states[slots[index]], rules[0], seat, observations[index, seat])
