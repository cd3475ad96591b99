"""PPO's whole loop: play a rollout in the league, fit the network to it, and bring the league up to date."""

import time
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from agents.play.arena import is_choiceless
from agents.policy.files import interface_of, read_policy_file, require_network
from agents.policy.shape import widths_of
from agents.weights.files import Tensors
from gamecore.errors import require
from gamecore.view import CompiledAgent
from training.ppo.buffer import Buffer, Rater
from training.ppo.collector import Collector
from training.ppo.league import League
from training.ppo.network import Network, Trainable, UsersNetwork
from training.ppo.rollouts import NOTHING_TO_LEARN, Rollout, TrainingGames
from training.ppo.settings import PPOSettings
from training.ppo.sizes import check_sizes
from training.ppo.update import PPO
from training.run.method import Row, Setup, State


class PPOLearner:
    read_start = staticmethod(read_policy_file)

    @staticmethod
    def check(settings: PPOSettings, setup: Setup) -> None:
        game = setup.games[0]
        require(
            len({(one.observation_names, one.action_names) for one in setup.games}) == 1,
            "a PPO run needs one board and deck: these variants differ in observations or actions",
        )
        if start := setup.start:
            require_network(start, setup.network, f"give it too, with --network FILE.py:{start.facts.get('network')}")
        with torch.random.fork_rng(devices=[]):
            network = _network(settings, setup, start and start.tensors)
        widths, site_width = ((), 0) if setup.network else widths_of(network.tensors())
        check_sizes(settings, widths, site_width, len(game.observation_names))
        require(not is_choiceless(setup.games), NOTHING_TO_LEARN)
        require(
            not settings.teacher_weight or isinstance(setup.teacher, Rater),
            "teacher_weight: needs a teacher that rates every action, such as planner or level:8",
        )

    def __init__(self, settings: PPOSettings, setup: Setup) -> None:
        self._settings, self._game, self._teacher = settings, setup.games[0], setup.teacher
        tensors, counters = setup.checkpoint or ({}, {})
        saved, games_played = _grouped(tensors), counters.get("games", 0)
        start = saved["policy"] if saved else setup.start and setup.start.tensors
        torch.manual_seed(int(np.random.SeedSequence([settings.seed, games_played]).generate_state(1)[0]))
        self.network = _network(settings, setup, start).to(setup.device)
        self.league = League(self.network, setup.opponents, settings.self_play)
        self.ppo = PPO(self.network, len(self._game.action_names), settings)
        self._games = TrainingGames(setup.games, self.league, settings.envs, settings.seed, games_played)
        self._collector = Collector(self._games, settings.rollout, setup.threads, setup.teacher)
        self._steps = counters.get("steps", 0)
        self._imitating = counters.get("imitating", True) and self._teacher is not None and settings.warm_start > 0
        self._warm_until = counters.get("warm_until", 0.0)  # the share of the run that the warm start took
        if saved:
            self._restore(saved, counters["league"])
        next(self._buffer(self._collector.compile(setup.games)).get(1))

    def learn(self, done: float) -> tuple[int, Row]:
        settings, began = self._settings, time.perf_counter()
        warm_done = max(self._steps / max(settings.warm_start, 1), done / settings.warm_share)
        self._imitating = self._imitating and warm_done < 1
        if self._imitating:
            self._warm_until = done

        def fit(rollout: Rollout) -> Row:
            buffer = self._buffer(rollout)
            if self._teacher and self._imitating:  # DAgger: what the teacher would have done where the policy went
                buffer.consult(self._teacher)
                return self.ppo.imitate(buffer, 1 - warm_done)
            left = min(1.0, (1 - done) / (1 - self._warm_until))
            buffer.subsample(settings.fitted_share)
            if settings.teacher_weight and self._teacher:
                buffer.consult(self._teacher)
            return self.ppo.reinforce(buffer, left)

        row = self._collector.fit_while_playing(fit)
        tensors = self.network.tensors()
        require(  # before they can replace a sound checkpoint
            all(weight.isfinite().all() for weight in self.network.parameters()),
            f"{self.network.label}: an update made its weights NaN or infinite; a lower learning_rate may help",
        )

        samples, snapshots_before = settings.envs * settings.rollout, self._steps // settings.snapshot_steps
        self._steps += samples
        is_due = self._steps // settings.snapshot_steps > snapshots_before
        self.league.update(tensors, take_snapshot=is_due, reset_snapshots=self._imitating)
        row["time/samples_per_second"] = samples / (time.perf_counter() - began)
        rewards = self.league.rewards_by_opponent()
        return samples, row | {f"league/reward_against_{name}": reward for name, reward in rewards.items()}

    def _buffer(self, rollout: Rollout) -> Buffer:
        settings = self._settings
        return Buffer(rollout, self.network, settings.gamma, settings.gae_lambda)

    def agent(self) -> CompiledAgent:
        return self.network.agent(self.weights())

    def weights(self) -> Tensors:
        return self.network.tensors()

    def facts(self) -> dict[str, Any]:
        return interface_of(self._game) | ({"network": self.network.label} if self._settings.network else {})

    def checkpoint(self) -> State:
        """The tensors' names begin with their group: "policy/", "optimiser 0/", "snapshot 0/" and so on."""
        groups = {"policy": self.network.tensors()}
        groups |= {f"snapshot {number}": tensors for number, tensors in enumerate(self.league.snapshots)}
        for number, state in self.ppo.policy.optimizer.state_dict()["state"].items():
            groups[f"optimiser {number}"] = {key: value.cpu().numpy().reshape(-1) for key, value in state.items()}
        tensors = {f"{group}/{name}": tensor for group, members in groups.items() for name, tensor in members.items()}
        counters = {"steps": self._steps, "games": self._games.games_played, "league": self.league.counters()}
        return tensors, counters | {"imitating": self._imitating, "warm_until": self._warm_until}

    def _restore(self, groups: Mapping[str, Tensors], league_counters: Mapping[str, Any]) -> None:
        self.league.restore([groups[f"snapshot {n}"] for n in range(len(self.league.snapshots))], league_counters)
        optimiser = self.ppo.policy.optimizer
        saved = optimiser.state_dict()
        for number, weight in enumerate(optimiser.param_groups[0]["params"]):
            for key, value in groups.get(f"optimiser {number}", {}).items():
                shape = () if key == "step" else weight.shape
                saved["state"].setdefault(number, {})[key] = torch.from_numpy(value.reshape(shape).copy())
        optimiser.load_state_dict(saved)


def _network(settings: PPOSettings, setup: Setup, start: Tensors | None) -> Trainable:
    network: Trainable
    if setup.network:
        network = UsersNetwork(setup.games[0], setup.network)
    else:
        network = Network(setup.games[0], *(widths_of(start) if start else (settings.widths, settings.site_width)))
    if start:
        network.load(start)
    return network


def _grouped(tensors: Tensors) -> dict[str, Tensors]:
    groups: dict[str, Tensors] = defaultdict(dict)
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups[group][name] = tensor
    return dict(groups)
