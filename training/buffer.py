"""A rollout buffer that copies each observation once."""

from collections.abc import Generator
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples


class Buffer(MaskableRolloutBuffer):
    """Keeps its arrays between rollouts, and hands out minibatches as slices of them, in random
    order. A slice spans all the games, which are independent, so it needs no shuffling."""

    def reset(self) -> None:
        if not hasattr(self, "observations"):
            super().reset()
            self.action_masks = self.action_masks.astype(np.bool_)
        self.pos, self.full = 0, False

    def add(  # type: ignore[override]
        self,
        obs: Any,
        action: Any,
        reward: Any,
        episode_start: Any,
        value: Any,
        log_prob: Any,
        action_masks: Any = None,
    ) -> None:
        self.observations[self.pos] = obs
        self.action_masks[self.pos] = action_masks
        self.actions[self.pos] = action
        self.rewards[self.pos] = reward
        self.episode_starts[self.pos] = episode_start
        self.values[self.pos] = value.cpu().numpy().ravel()
        self.log_probs[self.pos] = log_prob.cpu().numpy()
        self.pos += 1
        self.full = self.pos == self.buffer_size

    def get(self, batch_size: int | None = None) -> Generator[MaskableRolloutBufferSamples, None, None]:  # type: ignore[override]
        samples = self.buffer_size * self.n_envs
        parts = (
            self.observations,
            self.actions,
            self.values,
            self.log_probs,
            self.advantages,
            self.returns,
            self.action_masks,
        )
        flat = [torch.from_numpy(part.reshape(samples, *part.shape[2:])) for part in parts]
        # Equal shares, so that no last minibatch is left with one sample, whose advantage has no spread.
        batches = max(1, samples // (batch_size or samples))
        for batch in torch.randperm(batches).tolist():
            share = slice(batch * samples // batches, (batch + 1) * samples // batches)
            yield MaskableRolloutBufferSamples(*(part[share].to(self.device) for part in flat))
