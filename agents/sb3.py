"""A vector env as Stable-Baselines3 wants it, without a Python env for each game."""

import time
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from agents.vector import SeatVectorEnv
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten

__all__ = ["SB3VecEnv"]

FINAL_KEYS = ("winner", "rounds", "is_success", "opponents", "seat", "variant")


class SB3VecEnv(VecEnv):
    """Takes over a game's `vector_env`, and makes it reset each game in the step that ends it.

    A game's last info has `terminal_observation`, `TimeLimit.truncated`, and `episode` as SB3's `Monitor` gives it.
    """

    def __init__(self, envs: SeatVectorEnv) -> None:
        if not isinstance(envs, SeatVectorEnv):
            raise InputError(f"SB3VecEnv needs a game's vector_env, with no wrapper around it, not {shorten(envs)}")
        envs.metadata["autoreset_mode"] = AutoresetMode.SAME_STEP
        envs.set_buffers(None)  # SB3 reads a step's observation after the next step
        self.envs = envs
        actions = gymnasium.spaces.Discrete(len(envs.action_names))  # a saved model then loads without Kreeda
        super().__init__(envs.num_envs, envs.single_observation_space, actions)
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._actions: Any = None
        self._began = time.monotonic()

    def reset(self) -> Array:
        observation, info = self.envs.reset(seed=self._seeds[0], options=self._options[0])
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = _infos_by_game(info)
        return observation

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observation, rewards, terminated, truncated, info = self.envs.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        dones, infos = terminated | truncated, _infos_by_game(info)
        for slot in np.flatnonzero(dones).tolist():
            self.reset_infos[slot] = infos[slot]
            seconds = round(time.monotonic() - self._began, 6)
            infos[slot] = infos[slot] | {key: info["final_info"][key].item(slot) for key in FINAL_KEYS} | {
                "terminal_observation": info["final_obs"][slot],
                "TimeLimit.truncated": bool(truncated[slot]),
                "episode": {"r": float(self._returns[slot]), "l": int(self._lengths[slot]), "t": seconds},
            }  # fmt: skip
        self._returns[dones] = self._lengths[dones] = 0
        return observation, rewards, dones, infos

    def action_masks(self) -> Array:
        return self.envs.action_masks()

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        """Each game has its own row of `action_masks`. Any other method is the whole env's, and is called once."""
        slots = list(self._get_indices(indices))
        result = getattr(self.envs, method_name)(*arguments, **keywords)
        return list(result[slots]) if method_name == "action_masks" else [result] * len(slots)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        name = f"single_{attr_name}" if attr_name.endswith("_space") and "single" not in attr_name else attr_name
        return [getattr(self.envs, name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise InputError(f"{attr_name}: the games share one env, so it cannot be set for only some of them")
        setattr(self.envs, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        """It does `Monitor`'s work, and `evaluate_policy` asks in this way whether to trust `episode`."""
        return [wrapper_class is Monitor] * len(list(self._get_indices(indices)))

    def close(self) -> None:
        self.envs.close()


def _infos_by_game(info: dict[str, Any]) -> list[dict[str, Any]]:
    infos = [{"seat": seat, "TimeLimit.truncated": False} for seat in info["seat"].tolist()]
    if "teacher_action" in info:
        for one, action in zip(infos, info["teacher_action"].tolist(), strict=True):
            one["teacher_action"] = action
    return infos
