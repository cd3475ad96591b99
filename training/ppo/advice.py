"""Learning from a teacher that rates every action. Its best is often a near tie, which would be noise as a label."""

import torch
from torch import Tensor

from training.ppo.buffer import Inputs
from training.ppo.network import sums

UNRATED_REGRET = 0.01  # of an action that the teacher does not think worth a look
REVIVAL = 0.1


def regrets(inputs: Inputs, log_probs: Tensor) -> Tensor:
    """Give the win chance that each choice loses, in the teacher's eyes, beside the policy's usual play."""
    assert inputs.ratings
    chances, gains = map(torch.as_tensor, inputs.ratings)
    decision, count, is_rated = inputs.choices.decision, len(inputs.weights), chances.isfinite()
    chances, weights = chances.where(is_rated, 0), is_rated * (log_probs.detach().exp() + 1e-9)
    usual = sums(weights * chances, decision, count) / sums(weights, decision, count).clamp(1e-30)
    return (usual.index_select(0, decision) - chances).where(is_rated, -gains.nan_to_num(neginf=-UNRATED_REGRET))


def advice_loss(inputs: Inputs, log_probs: Tensor) -> Tensor:
    """Give the policy's expected regret.

    That has no gradient for an action which the policy never takes, such as its first offer. So a better one than its
    usual play is also a label, with a small weight that grows with its lead.
    """
    lost = regrets(inputs, log_probs)
    by_choice = log_probs.exp() * lost + REVIVAL * lost.clamp(max=0) * log_probs
    return (inputs.weights * sums(by_choice, inputs.choices.decision, len(inputs.weights))).mean()
