"""The learner: it fits the network to one rollout while other threads play the next."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from agents.policy_files import Tensors, widths_of
from gamecore.game import Game
from gamecore.view import CompiledAgent
from training.buffer import Buffer
from training.league import League
from training.network import Network
from training.ppo import PPO
from training.rollouts import Rollout, Tables
from training.run_folder import Row
from training.settings import Settings
from training.timing import acting_seconds

PARTS_A_THREAD = 16  # small parts let the threads finish together


class Learner:
    def __init__(
        self,
        settings: Settings,
        games: Sequence[Game],
        opponents: Sequence[CompiledAgent],
        start: Tensors | None,
        device: str,
        games_played: int = 0,
        threads: int = 1,
    ) -> None:
        seed = int(np.random.SeedSequence([settings.seed, games_played]).generate_state(1)[0])
        torch.manual_seed(seed)
        self.network = Network(games[0], *(widths_of(start) if start else (settings.widths, settings.site_width)))
        if start:
            self.network.load(start)
        self.league = League(games[0], opponents, settings.self_play, self.network.tensors())
        self.tables = Tables(games, self.league, settings.envs, settings.seed, games_played)
        self.ppo = PPO(self.network, len(games[0].action_names), settings, device)
        self.samples_per_rollout = settings.envs * settings.rollout
        self._settings, self._threads = settings, threads
        self._played: Rollout | None = None
        self._compile(games)

    def _compile(self, games: Sequence[Game]) -> None:
        """Run each kernel once, before the clock starts."""
        tables = Tables(games, self.league, size=1, seed=0)
        rollout = tables.begin_rollout(1)
        tables.play(rollout, slice(None))
        next(self._buffer(rollout).get(1))
        acting_seconds(rollout, self.league.policy.network)

    def learn(self, left: float, teacher: CompiledAgent | None = None) -> Row:
        """Learn from one rollout: by PPO, or what a teacher would have done there (DAgger).

        `left` is the share of this stage still to come. The next rollout is played meanwhile, by the
        weights as they were before: so the threads never wait, and their number cannot change the games.
        """
        played = self._played or self._play_beside(dict)[0]
        rollout, row, playing, fitting = self._play_beside(lambda: self._fit(played, left, teacher))
        self._played = rollout
        ended = rollout.steps[rollout.steps["ending"] != 0]
        self.league.note(ended["rival"], ended["own_reward"])
        acting = min(playing, acting_seconds(rollout, self.league.policy.network))
        shares = {"env": playing - acting, "acting": acting, "fitting": fitting}
        return row | {f"time/{name}_share": seconds / max(playing + fitting, 1e-9) for name, seconds in shares.items()}

    def _play_beside(self, work: Callable[[], Row]) -> tuple[Rollout, Row, float, float]:
        """Play a rollout, which this thread joins after its `work`. Give both results, and their processor times."""
        rollout, stop = self.tables.begin_rollout(self._settings.rollout), threading.Event()
        size = -(-self.tables.size // (PARTS_A_THREAD * self._threads))
        parts = iter([slice(first, first + size) for first in range(0, self.tables.size, size)])

        def play() -> float:
            began = time.thread_time()
            for part in parts:
                self.tables.play(rollout, part, stop.is_set)
            return time.thread_time() - began

        with ThreadPoolExecutor(self._threads) as pool:
            others = [pool.submit(play) for _ in range(self._threads - 1)]
            try:
                began = time.thread_time()
                row = work()
                working = time.thread_time() - began
                return rollout, row, play() + sum(other.result() for other in others), working
            finally:
                stop.set()  # for Ctrl-C

    def _buffer(self, rollout: Rollout) -> Buffer:
        settings = self._settings
        return Buffer(rollout, self.league.policy.network, settings.gamma, settings.gae_lambda, self.ppo.device)

    def _fit(self, rollout: Rollout, left: float, teacher: CompiledAgent | None) -> Row:
        buffer = self._buffer(rollout)
        if teacher is None:
            return self.ppo.reinforce(buffer, left)
        buffer.relabel(teacher)
        return self.ppo.imitate(buffer, left)

    def tensors(self) -> Tensors:
        """Give all that a resumed run needs, in groups: "policy/", "optimiser/", "snapshot 0/", ..."""
        groups = {"policy": self.network.tensors()}
        groups |= {f"snapshot {number}": tensors for number, tensors in enumerate(self.league.snapshots)}
        for number, state in self.ppo.policy.optimizer.state_dict()["state"].items():
            groups[f"optimiser {number}"] = {key: value.cpu().numpy().reshape(-1) for key, value in state.items()}
        return {f"{group}/{name}": tensor for group, tensors in groups.items() for name, tensor in tensors.items()}

    def restore(self, groups: Mapping[str, Tensors], league_counters: Mapping[str, Any]) -> None:
        self.league.restore([groups[f"snapshot {n}"] for n in range(len(self.league.snapshots))], league_counters)
        optimiser = self.ppo.policy.optimizer
        saved = optimiser.state_dict()
        for number, weight in enumerate(optimiser.param_groups[0]["params"]):
            for key, value in groups.get(f"optimiser {number}", {}).items():
                shape = () if key == "step" else weight.shape
                saved["state"].setdefault(number, {})[key] = torch.from_numpy(value.copy()).reshape(shape)
        optimiser.load_state_dict(saved)


def grouped(tensors: Tensors) -> dict[str, Tensors]:
    groups: dict[str, Tensors] = defaultdict(dict)
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups[group][name] = tensor
    return dict(groups)
