"""A rollout as PPO learns from it: advantages along each seat's own steps, and shuffled minibatches."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from agents.planner.queries import Ratings, new_ratings
from gamecore.compiler import Array, kernel, local_array
from gamecore.contract import CAPPED, MAX_SEATS
from gamecore.view import CompiledAgent, Decisions
from training.ppo.network import Trainable
from training.ppo.rollouts import Rollout

VALUE_PRIORITY = 0.35  # for the value loss, which even a certain action has; a wholly unexpected action adds 1
MIN_PRIORITY = 0.15  # as a share of the mean; it keeps the importance weights small
LABELS_AT_ONCE = 256  # Ctrl-C cannot stop a searching teacher in the middle of them


@runtime_checkable
class Rater(Protocol):
    def rate(self, decisions: Decisions) -> Ratings: ...


class Inputs(NamedTuple):
    choices: Any  # as the network lists them
    weights: Tensor  # of each decision
    ratings: Ratings | None  # a tensor each, by choice


class Minibatch(NamedTuple):
    """Its fields have sb3-contrib's names."""

    observations: Inputs
    actions: Tensor
    old_values: Tensor
    old_log_prob: Tensor
    advantages: Tensor
    returns: Tensor
    action_masks: None = None  # the choices are the legal actions


class Buffer:
    """It has what `MaskablePPO.train` asks of a rollout buffer."""

    def __init__(self, rollout: Rollout, network: Trainable, gamma: float, gae_lambda: float) -> None:
        self._rollout, self._network = rollout, network
        self._steps = rollout.steps.reshape(-1)
        self._samples = np.arange(rollout.steps.size).reshape(rollout.steps.shape)[:, :-1].ravel()
        self._actions = self._steps["action"].copy()
        self._ratings: Ratings | None = None
        self._weights = np.ones(len(self._steps), np.float32)
        estimates = advantages(rollout.steps, gamma, gae_lambda).ravel()
        self._returns = self._steps["value"] + estimates
        self.spread = estimates[self._samples].std() + 1e-8
        self._advantages = (estimates - estimates[self._samples].mean()) / self.spread
        self.values = self._steps["value"][self._samples]
        self.returns = self._returns[self._samples]

    def consult(self, teacher: CompiledAgent | Rater) -> None:
        """Keep the teacher's rating of every action if it gives those, and else take its actions for the policy's."""
        for first in range(0, len(self._samples), LABELS_AT_ONCE):
            samples = self._samples[first : first + LABELS_AT_ONCE]
            decisions = self._rollout.decisions(samples)
            if isinstance(teacher, Rater):
                rated = teacher.rate(decisions)
                self._ratings = self._ratings or new_ratings(len(self._steps), rated.chances.shape[1])
                self._ratings.chances[samples], self._ratings.gains[samples] = rated
            else:
                self._actions[samples] = teacher.choose(decisions)

    def subsample(self, share: float) -> None:
        """Keep about this share of the samples, by prioritised sampling.

        Most have a small gradient: the action was all but certain, or its advantage is near zero. An
        importance weight, the inverse of a sample's probability, leaves the expected gradient as it was.
        """
        samples = self._samples
        improbability = 1 - np.exp(self._steps["log_prob"][samples])
        priorities = np.abs(self._advantages[samples]) * np.hypot(improbability, VALUE_PRIORITY)
        chances = sampling_probabilities(priorities, share)
        kept = torch.rand(len(samples)).numpy() < chances
        if kept.any():
            self._samples = samples[kept]
            self._weights[self._samples] = kept.mean() / chances[kept]

    def get(self, batch_size: int) -> Iterator[Minibatch]:
        order, steps = self._samples[torch.randperm(len(self._samples)).numpy()], self._steps
        for samples in np.array_split(order, max(1, len(order) // batch_size)):
            samples.sort()  # memory is quicker read in order
            decisions, legal_actions = self._rollout.decisions(samples), int(steps["choices"][samples].sum())
            choices = self._network.list_choices(decisions, legal_actions)
            parts = self._weights, self._actions, steps["value"], steps["log_prob"], self._advantages, self._returns
            weights, *others = (torch.from_numpy(part[samples]).to(self._network.device) for part in parts)
            ratings = self._ratings and Ratings(*(by_choice(part[samples], choices) for part in self._ratings))
            yield Minibatch(Inputs(choices, weights, ratings), *others)  # type: ignore[arg-type]


def by_choice(table: Array, choices: Any) -> Any:
    return torch.from_numpy(table).to(choices.action.device)[choices.decision, choices.action]


def sampling_probabilities(priorities: Array, share: float) -> Array:
    """Give chances that grow with the priorities, up to 1, and whose mean is near `share`."""
    if share == 1 or not priorities.any():
        return np.ones_like(priorities)
    chances = priorities + MIN_PRIORITY * priorities.mean()
    for _ in range(8):  # each pass hands what was cut off at 1 to the others
        chances = np.minimum(chances * (share / chances.mean()), 1)
    return chances


def advantages(steps: Array, gamma: float, gae_lambda: float) -> Array:
    """Estimate each step's advantage (GAE) from the later steps of the same seat in the same game."""
    estimates = np.zeros(steps.shape, np.float32)
    _estimate(steps, float(gamma), float(gae_lambda), estimates)
    return estimates


@kernel
def _estimate(steps: Array, gamma: float, gae_lambda: float, estimates: Array) -> None:
    # What a seat's next step is worth. Where the rollout or the round limit cut a game short it is
    # unknown, and the seat's last value stands: the limit is neither a win nor a loss.
    ahead, is_known = local_array(MAX_SEATS, np.float64), local_array(MAX_SEATS, np.bool_)
    for slot in range(steps.shape[0]):
        for seat in range(MAX_SEATS):
            is_known[seat] = False
        for index in range(steps.shape[1] - 1, -1, -1):
            step = steps[slot, index]
            if step.ending:
                for seat in range(MAX_SEATS):
                    ahead[seat], is_known[seat] = step.rewards[seat], step.ending != CAPPED
            advantage = ahead[step.seat] - step.value if is_known[step.seat] else 0.0
            estimates[slot, index] = advantage
            ahead[step.seat], is_known[step.seat] = gamma * (step.value + gae_lambda * advantage), True
