"""Many games stepped in one compiled call, for any learner."""

from typing import NamedTuple

import numpy as np

from gamecore import driver
from gamecore.compiler import Array, kernel
from gamecore.contract import CAPPED, CHANCE_STREAMS, FINISHED
from gamecore.errors import InputError, shorten
from gamecore.game import Game, Position, action_number, copy_states
from gamecore.streams import checked_seed

__all__ = ["Batch", "BatchStep"]

MAX_GAMES = 1_000_000
NO_ACTION = -1


class BatchStep(NamedTuple):
    """The first three are for whoever acts in each game now; the rest for the step just played."""

    observation: Array  # float32 [game, feature]
    action_mask: Array  # int8 [game, action]
    seat: Array  # [game]
    rewards: Array  # float32 [game, seat]
    terminated: Array  # bool [game]
    truncated: Array  # bool [game]
    final_observation: dict[int, Array]  # {game: [seat, feature]} for the games just ended


class Batch:
    """`num_envs` games of one seed. Slot i plays the games numbered i, i + num_envs, and so on."""

    def __init__(self, game: Game, num_envs: int, seed: int | None = 0) -> None:
        if action_number(num_envs) not in range(1, MAX_GAMES + 1):
            raise InputError(f"num_envs: should be from 1 to {MAX_GAMES:,}, not {shorten(num_envs)}")
        self.game = game
        self.num_envs = int(num_envs)
        self.action_names = game.action_names
        self.observation_names = game.observation_names
        self._seed = np.uint64(checked_seed(seed))
        self._states = np.zeros(self.num_envs, game.state_dtype)
        self._ended_states = np.zeros(self.num_envs, game.state_dtype)
        self._luck = np.zeros((self.num_envs, CHANCE_STREAMS), np.uint64)
        self._next_numbers = np.arange(self.num_envs)
        self._legal = np.zeros((self.num_envs, len(game.action_names)), np.int8)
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
        chosen = np.asarray(actions)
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
        return self.game.position(copy_states(self._states[[slot]]))

    def _advance(self, actions: Array) -> BatchStep:
        game, size = self.game, self.num_envs
        observation = np.empty((size, len(self.observation_names)), np.float32)
        seat, endings = np.empty(size, np.int64), np.zeros(size, np.int64)
        rewards = np.zeros((size, game.players), np.float32)
        _step(
            self._states, game.rules, game.opening_state, self._luck, self._seed, self._next_numbers,
            actions, observation, self._legal, seat, endings, self._ended_states,
        )  # fmt: skip
        ended = endings.nonzero()[0]
        final = np.empty((len(ended), game.players, len(self.observation_names)), np.float32)
        _settle(self._ended_states, game.rules, ended, rewards, final)
        final_observation = dict(zip(ended.tolist(), final, strict=True))
        terminated, truncated = endings == FINISHED, endings == CAPPED
        return BatchStep(observation, self._legal.copy(), seat, rewards, terminated, truncated, final_observation)


@kernel
def _first_illegal(masks: Array, actions: Array) -> int:
    for slot in range(len(actions)):
        if not 0 <= actions[slot] < masks.shape[1] or not masks[slot, actions[slot]]:
            return slot
    return -1


@kernel
def _step(
    states: Array, rules: Array, opening: Array, luck: Array, seed: np.uint64, next_numbers: Array,
    actions: Array, observations: Array, masks: Array, seats: Array, endings: Array, ended_states: Array,
) -> None:  # fmt: skip
    for slot in range(len(states)):
        state = states[slot]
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
        driver.write_observation(state, rules[0], seats[slot], observations[slot])
        driver.write_mask(state, rules[0], seats[slot], masks[slot])


@kernel
def _settle(states: Array, rules: Array, slots: Array, rewards: Array, observations: Array) -> None:
    for index in range(len(slots)):
        driver.write_rewards(states[slots[index]], rules[0], rewards[slots[index]])
        for seat in range(rules[0].players):
            driver.write_observation(states[slots[index]], rules[0], seat, observations[index, seat])
