"""The learner's opponents: named agents, the current policy, and its past snapshots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from agents.policy.reading import Policy
from agents.weights.files import Tensors
from gamecore.compiler import Array, compiled
from gamecore.streams import random_fraction
from gamecore.view import CompiledAgent
from training.ppo.network import Trainable

LEARNER = 0  # its number among the arena's agents; the opponents follow
SNAPSHOTS = 4
RESULTS_WINDOW = 2000  # games, over which results against an opponent fade
MIXED_TABLES = 0.25  # the share of games in which each opponent is drawn by itself
LEAST_WEIGHT = 0.05
SELF_WEIGHT = 12  # beside a snapshot's 1: a game against itself teaches the policy in every seat


class League:
    """Draws opponents, more often those that the learner loses to.

    `self_play` is the share of seats that the policy and its snapshots fill. Within that share, and
    within the rest, an opponent's weight is the square of how far the learner is from always winning.
    """

    def __init__(self, network: Trainable, named: Sequence[CompiledAgent], self_play: float) -> None:
        self._network, tensors = network, network.tensors()
        self._self_play = self_play
        self._first_own = 1 + len(named)
        own = ["self", *(f"snapshot_{number}" for number in range(SNAPSHOTS))] if self_play else []
        self.names = ["learner", *(f"opponent_{number}" for number in range(len(named))), *own]
        self.policy = self._sampler(tensors)
        self.agents: list[CompiledAgent | None] = [self.policy, *named, *([self.policy] if own else [])]
        self.agents += (self._sampler(tensors) for _ in own[1:])
        self.snapshots = [tensors] * (SNAPSHOTS if self_play else 0)
        self.snapshots_taken = 0
        self.mean_rewards = np.zeros(len(self.agents))  # the learner's, against each
        self._games_in_mean = np.zeros(len(self.agents), np.int64)  # at most a window's

    def _sampler(self, tensors: Tensors) -> Policy:
        return self._network.agent(tensors, sample=True)

    def shares(self) -> Array:
        weights = (1 - self.mean_rewards) ** 2 + LEAST_WEIGHT
        weights[LEARNER] = 0
        weights[self._first_own : self._first_own + 1] *= SELF_WEIGHT
        for group, share in (
            (weights[: self._first_own], 1 - self._self_play),
            (weights[self._first_own :], self._self_play),
        ):
            group *= share / max(group.sum(), LEAST_WEIGHT)
        return weights / weights.sum()

    def record_results(self, opponents: Array, rewards: Array) -> None:
        """Take in the learner's rewards, each beside one opponent of its game."""
        games = np.bincount(opponents, minlength=len(self.agents))
        totals = np.bincount(opponents, rewards, minlength=len(self.agents))
        self._games_in_mean = np.minimum(self._games_in_mean + games, RESULTS_WINDOW)
        self.mean_rewards += (totals - games * self.mean_rewards) / np.maximum(games, self._games_in_mean).clip(1)

    def update(self, tensors: Tensors, take_snapshot: bool, reset_snapshots: bool = False) -> None:
        """Bring the current policy up to date. A snapshot replaces the one that is easiest to beat;
        `reset_snapshots` replaces them all, as those of a warm start are not worth keeping."""
        self.policy = self.agents[LEARNER] = self._sampler(tensors)
        if not self._self_play:
            return
        self.agents[self._first_own] = self.policy
        if reset_snapshots:
            self.restore([tensors] * SNAPSHOTS, self.counters())
            self._games_in_mean[self._first_own + 1 :] = 0
        elif take_snapshot:
            first = self._first_own + 1
            easiest = (
                self.snapshots_taken if self.snapshots_taken < SNAPSHOTS else int(self.mean_rewards[first:].argmax())
            )
            self.snapshots[easiest], self.agents[first + easiest] = tensors, self._sampler(tensors)
            self.mean_rewards[first + easiest] = self._games_in_mean[first + easiest] = 0
            self.snapshots_taken += 1

    def rewards_by_opponent(self) -> dict[str, float]:
        """An opponent that has not been met yet is left out."""
        return {
            self.names[number]: float(self.mean_rewards[number])
            for number in self._games_in_mean.nonzero()[0]
            if number != LEARNER
        }

    def counters(self) -> dict[str, Any]:
        means = {"mean_rewards": self.mean_rewards.tolist(), "games_in_mean": self._games_in_mean.tolist()}
        return {"snapshots_taken": self.snapshots_taken, **means}

    def restore(self, snapshots: Sequence[Tensors], counters: Mapping[str, Any]) -> None:
        if len(counters["mean_rewards"]) != len(self.agents):
            raise ValueError("the counters are those of another league")
        self.snapshots = list(snapshots)
        self.agents[self._first_own + 1 :] = map(self._sampler, snapshots)
        self.snapshots_taken = counters["snapshots_taken"]
        self.mean_rewards[:] = counters["mean_rewards"]
        self._games_in_mean[:] = counters.get("games_in_mean", 0)


@compiled
def draw_seating(cumulative_shares: Array, stream: Array, seating: Array) -> None:
    is_mixed, member = random_fraction(stream, 0) < MIXED_TABLES, LEARNER
    for seat in range(len(seating)):
        if is_mixed or seat == 0:
            draw, member = random_fraction(stream, 0), LEARNER + 1
            while member < len(cumulative_shares) - 1 and draw >= cumulative_shares[member]:
                member += 1
        seating[seat] = member
