"""A rollout as PPO learns from it: advantages along each seat's own steps, and shuffled minibatches."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from agents.policy.network import Network
from gamecore.compiler import Array, kernel, local_array
from gamecore.contract import CAPPED, MAX_SEATS
from gamecore.view import CompiledAgent, Decisions
from training.ppo.choices import Choices, list_choices
from training.ppo.rollouts import Rollout

VALUE_PRIORITY = 0.35  # for the value loss, which even a certain action has; a wholly unexpected action adds 1
MIN_PRIORITY = 0.15  # as a share of the mean; it keeps the importance weights small
LABELS_AT_ONCE = 256  # Ctrl-C cannot stop a searching teacher in the middle of them
UNRATED_REGRET = 0.01  # of an action that the teacher does not think worth a look


@runtime_checkable
class Rater(Protocol):
    def rate(self, decisions: Decisions) -> Array:
        """[decision, action]: the actor's chance to win after each action, or -inf for one that it does not rate."""


class Minibatch(NamedTuple):
    """Its fields have sb3-contrib's names."""

    observations: tuple[Choices, Tensor]  # and the weight of each decision
    actions: Tensor
    old_values: Tensor
    old_log_prob: Tensor
    advantages: Tensor
    returns: Tensor
    teacher_values: Tensor | None  # for each choice, if the teacher rates them
    action_masks: None = None  # the choices are the legal actions


class Buffer:
    """It has what `MaskablePPO.train` asks of a rollout buffer."""

    def __init__(
        self, rollout: Rollout, network: Network, gamma: float, gae_lambda: float, device: torch.device
    ) -> None:
        self._rollout, self._network, self._device = rollout, network, device
        self._steps = rollout.steps.reshape(-1)
        self._samples = np.arange(rollout.steps.size).reshape(rollout.steps.shape)[:, :-1].ravel()
        self._actions = self._steps["action"].copy()
        self._teacher_values: Array | None = None
        self._weights = np.ones(len(self._steps), np.float32)
        estimates = advantages(rollout.steps, gamma, gae_lambda).ravel()
        self._returns = self._steps["value"] + estimates
        self._spread = estimates[self._samples].std() + 1e-8
        self._advantages = (estimates - estimates[self._samples].mean()) / self._spread
        self.values = self._steps["value"][self._samples]
        self.returns = self._returns[self._samples]

    def relabel(self, teacher: CompiledAgent) -> None:
        """Take the teacher's actions for the policy's, and its value of every action if it gives those."""
        for samples, decisions in self._decisions_in_parts():
            if isinstance(teacher, Rater):
                values = teacher.rate(decisions)
                if self._teacher_values is None:
                    self._teacher_values = np.empty((len(self._steps), values.shape[1]), np.float32)
                self._teacher_values[samples], self._actions[samples] = values, values.argmax(axis=1)
            else:
                self._actions[samples] = teacher.choose(decisions)

    def charge_regrets(self, teacher: Rater, weight: float) -> None:
        """Lower each advantage by what its action lost in the teacher's eyes, times `weight`."""
        for samples, decisions in self._decisions_in_parts():
            ratings = teacher.rate(decisions)
            taken, best = ratings[np.arange(len(samples)), self._actions[samples]], ratings.max(axis=1, initial=0)
            regrets = np.where(np.isfinite(taken), best - taken, UNRATED_REGRET)
            self._advantages[samples] -= weight * regrets / self._spread

    def _decisions_in_parts(self) -> Iterator[tuple[Array, Decisions]]:
        for first in range(0, len(self._samples), LABELS_AT_ONCE):
            samples = self._samples[first : first + LABELS_AT_ONCE]
            yield samples, self._rollout.decisions(samples)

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
            choices = list_choices(self._network, decisions, legal_actions, self._device)
            parts = self._weights, self._actions, steps["value"], steps["log_prob"], self._advantages, self._returns
            weights, *others = (torch.from_numpy(part[samples]).to(self._device) for part in parts)
            teacher_values = None
            if self._teacher_values is not None:
                rated = torch.from_numpy(self._teacher_values[samples]).to(self._device)
                teacher_values = rated[choices.decision, choices.action]
            yield Minibatch((choices, weights), *others, teacher_values)  # type: ignore[arg-type, call-arg]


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
