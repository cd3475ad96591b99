"""Stable-Baselines3's vector env over a batch of games. One slot is one seat of one game."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv

from agents.arena import OVER, Arena
from gamecore import driver
from gamecore.compiler import Array, kernel
from gamecore.contract import CAPPED, MAX_SEATS
from gamecore.episodes import observation_box
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.threads import share_out
from gamecore.view import CompiledAgent
from training.league import LEARNER, League

FIRST_TRAINING_GAME = 2**62  # no match or study numbers its games this high, whatever its seed
MOST_GAMES_WITHOUT_A_CHOICE = 300
NOTHING_TO_LEARN = "under these rules a seat never has a choice, so there is nothing to learn"
NO_INFO: dict[str, Any] = {}


def require_choices(variants: Sequence[Game]) -> None:
    slots = np.arange(MOST_GAMES_WITHOUT_A_CHOICE)
    arena = Arena(variants, [None], len(slots), seed=0)
    arena.begin(slots, slots, slots, np.full((len(slots), MAX_SEATS), LEARNER), slots % len(variants))
    arena.play(slots)
    if (arena.slots["waits_for"] == OVER).all():
        raise InputError(NOTHING_TO_LEARN)


class LeagueEnv(VecEnv):
    """The learner is asked only where it has a choice: chance, forced moves and its opponents are
    played in compiled code. Each game draws its variant, the learner's seat and the opponents."""

    render_mode = None

    def __init__(
        self, variants: Sequence[Game], league: League, size: int, seed: int, games_played: int = 0, threads: int = 1
    ) -> None:
        game = variants[0]
        self.league = league
        self.games_played = games_played
        self.seconds = 0.0  # spent in here
        self.teacher: CompiledAgent | None = None
        self.labels: list[Array] = []  # the teacher's action at each step, while there is one
        self._arena = Arena(variants, league.agents, size, seed)
        self._arena.agents = league.agents  # the league swaps its policies in place
        self._players = np.array([variant.players for variant in variants])
        self._rng = np.random.default_rng([seed, games_played])
        self._threads = threads
        self._every_slot = np.arange(size)
        self._seats, self._rivals = np.zeros((2, size), np.int64)
        self._sizes = len(game.observation_names), len(game.action_names)
        super().__init__(size, observation_box(game), spaces.Discrete(len(game.action_names)))

    def reset(self) -> Array:
        self._restart(self._every_slot)
        observations, self._masks = self._observe(self._every_slot)
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = np.asarray(actions, np.int64)

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        began, arena, actions = time.perf_counter(), self._arena, self._actions
        in_range = actions.shape == (self.num_envs,) and 0 <= actions.min() <= actions.max() < self._sizes[1]
        if not in_range or not self._masks[self._every_slot, actions].all():
            raise InputError("the learner chose an action that its mask forbids")
        if self.teacher:
            self.labels.append(self.teacher.choose(arena.decisions(self._every_slot)))
        share_out(lambda part: arena.play(self._every_slot[part], actions[part]), self.num_envs, self._threads)
        dones = arena.slots["waits_for"] == OVER
        ended = dones.nonzero()[0]
        rewards = np.zeros(self.num_envs, np.float32)
        rewards[ended] = arena.rewards(ended)[np.arange(len(ended)), self._seats[ended]]
        self.league.note(self._rivals[ended], rewards[ended])
        infos = [NO_INFO] * self.num_envs
        capped = (arena.states["actor"][ended] == CAPPED).tolist()
        for slot, last_seen, truncated in zip(ended.tolist(), self._observe(ended)[0], capped, strict=True):
            infos[slot] = {"terminal_observation": last_seen, "TimeLimit.truncated": truncated}
        self._restart(ended)
        observations, self._masks = self._observe(self._every_slot)
        self.seconds += time.perf_counter() - began
        return observations, rewards, dones, infos

    def action_masks(self) -> Array:
        return self._masks

    def _restart(self, slots: Array) -> None:
        for _ in range(MOST_GAMES_WITHOUT_A_CHOICE):
            if not len(slots):
                return
            count = len(slots)
            variants = self._rng.integers(len(self._players), size=count)
            seats = self._rng.integers(self._players[variants])
            seatings = self.league.draw(self._rng, count, MAX_SEATS)
            self._seats[slots], self._rivals[slots] = seats, seatings[np.arange(count), (seats == 0).astype(int)]
            seatings[np.arange(count), seats] = LEARNER
            numbers = FIRST_TRAINING_GAME + self.games_played + np.arange(count)
            self.games_played += count
            self._arena.begin(slots, numbers, numbers, seatings, variants)
            self._arena.play(slots)
            slots = slots[self._arena.slots["waits_for"][slots] == OVER]
        raise InputError(NOTHING_TO_LEARN)

    def _observe(self, slots: Array) -> tuple[Array, Array]:
        arena = self._arena
        observations = np.empty((len(slots), self._sizes[0]), np.float32)
        masks = np.empty((len(slots), self._sizes[1]), np.int8)

        def observe(part: slice) -> None:
            _observe(arena.states, arena.rules, arena.slots, slots[part], self._seats, observations[part], masks[part])

        share_out(observe, len(slots), self._threads)
        return observations, masks.view(np.bool_)

    def env_method(self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any) -> list[Any]:
        results = getattr(self, method_name)(*method_args, **method_kwargs)
        return list(results if indices is None else results[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""


@kernel
def _observe(
    states: Array, rules: Array, slots: Array, chosen: Array, seats: Array, observations: Array, masks: Array
) -> None:
    for index in range(len(chosen)):
        slot = chosen[index]
        driver.write_observation(states[slot], rules[slots[slot].variant], seats[slot], observations[index])
        driver.write_mask(states[slot], rules[slots[slot].variant], seats[slot], masks[index])
