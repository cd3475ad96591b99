"""A vector env as Stable-Baselines3 wants it, without a Python env for each game."""

import time
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from agents.vector.env import SeatVectorEnv
from agents.vector.opponent_pool import NO_OPPONENT
from gamecore.compiler import Array
from gamecore.envs.episodes import checked_illegal_mode
from gamecore.envs.observer import as_floats
from gamecore.errors import InputError, shorten
from gamecore.streams import checked_seed

__all__ = ["SB3VecEnv"]

FINAL_KEYS = ("winner", "rounds", "is_success", "seat", "variant")
QUERIES = ("expand", "position")  # they change nothing, so they may be asked of some of the games
OWN_METHODS = ("reset", "step", "set_buffers")  # the adapter must make these calls itself


class SB3VecEnv(VecEnv):
    """Takes over a game's `vector_env`, and makes it reset each game in the step that ends it.

    A game's last info has `terminal_observation`, `TimeLimit.truncated`, and `episode` as SB3's `Monitor` gives it.
    Compact observations come as floats too, since SB3 stores what its wrappers make of them in the space's type.
    """

    def __init__(self, envs: SeatVectorEnv) -> None:
        if not isinstance(envs, SeatVectorEnv):
            raise InputError(f"SB3VecEnv needs a game's vector_env, with no wrapper around it, not {shorten(envs)}")
        if envs.has_buffers:
            raise InputError("buffers: SB3 reads a step's observation after the next step, so it cannot use them")
        envs.metadata["autoreset_mode"] = AutoresetMode.SAME_STEP
        self.envs = envs
        actions = gymnasium.spaces.Discrete(len(envs.action_names))  # a saved model then loads without Kreeda
        super().__init__(envs.num_envs, as_floats(envs.single_observation_space), actions)
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._actions: Any = None
        self._began = time.monotonic()

    def seed(self, seed: int | None = None) -> list[int | None]:
        """All the games come from one seed, which the next `reset` uses."""
        self._seeds = [checked_seed(seed)] * self.num_envs
        return self._seeds

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        if any(options if isinstance(options, list) else [options]):
            raise InputError(f"options: vector_env takes none, so not {shorten(options)}")

    def reset(self) -> Array:
        observation, info = self.envs.reset(seed=self._seeds[0])
        self._reset_seeds()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = _infos_by_game(info)
        return np.asarray(observation, np.float32)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observation, rewards, terminated, truncated, info = self.envs.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        dones, infos = terminated | truncated, _infos_by_game(info)
        names = self.envs.opponent_names
        for slot in np.flatnonzero(dones).tolist():
            self.reset_infos[slot] = infos[slot]
            seconds = round(time.monotonic() - self._began, 6)
            infos[slot] = infos[slot] | {key: info["final_info"][key].item(slot) for key in FINAL_KEYS} | {
                "terminal_observation": info["final_obs"][slot].astype(np.float32),
                "opponents": tuple(names[one] for one in info["final_info"]["opponents"][slot] if one != NO_OPPONENT),
                "TimeLimit.truncated": bool(truncated[slot]),
                "episode": {"r": float(self._returns[slot]), "l": int(self._lengths[slot]), "t": seconds},
            }  # fmt: skip
        self._returns[dones] = self._lengths[dones] = 0
        return np.asarray(observation, np.float32), rewards, dones, infos

    def action_masks(self) -> Array:
        return self.envs.action_masks()

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        """Each game has its own `action_masks` and `position`. Any other method is the env's, and is called once."""
        slots = self._slots(indices)
        if method_name in OWN_METHODS:
            raise InputError(
                f"{method_name}: cannot be called through env_method, as SB3 would lose track of the games"
            )
        if method_name == "position" and not (arguments or keywords):
            return list(map(self.envs.position, slots))
        if method_name not in (*QUERIES, "action_masks"):
            self._require_all(method_name, slots)
        result = getattr(self.envs, method_name)(*arguments, **keywords)
        return list(result[slots]) if method_name == "action_masks" else [result] * len(slots)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        owner = self if attr_name in ("observation_space", "action_space") else self.envs
        return [getattr(owner, attr_name)] * len(self._slots(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name != "illegal":
            raise InputError(
                f"{attr_name}: only illegal can be set; for the opponents, use env_method('set_opponents')"
            )
        self._require_all(attr_name, self._slots(indices))
        self.envs.illegal = checked_illegal_mode(value)

    def _slots(self, indices: VecEnvIndices) -> list[int]:
        return [range(self.num_envs)[index] for index in self._get_indices(indices)]

    def _require_all(self, name: str, slots: list[int]) -> None:
        if len(set(slots)) != self.num_envs:
            raise InputError(f"{name}: the games share one env, so it cannot apply to only some of them")

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        """It does `Monitor`'s work, and `evaluate_policy` asks in this way whether to trust `episode`."""
        return [wrapper_class is Monitor] * len(self._slots(indices))

    def close(self) -> None:
        self.envs.close()


def _infos_by_game(info: dict[str, Any]) -> list[dict[str, Any]]:
    infos = [{"seat": seat, "TimeLimit.truncated": False} for seat in info["seat"].tolist()]
    if "teacher_action" in info:
        for one, action in zip(infos, info["teacher_action"].tolist(), strict=True):
            one["teacher_action"] = action
    return infos
