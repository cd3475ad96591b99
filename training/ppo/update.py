"""sb3-contrib's MaskablePPO, fitting a network to rollouts that were played elsewhere."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import FloatSchedule
from torch import Tensor, nn

from training.ppo.advice import advice_loss, regrets
from training.ppo.buffer import Buffer, Inputs, Minibatch
from training.ppo.network import Trainable, sums
from training.ppo.optimiser import Muon
from training.ppo.settings import PPOSettings

IMITATION_SPEED = 2.5  # its learning rate, as a multiple of PPO's: labels are less noisy than rewards
IMITATION_MINIBATCH = 1024
LAST_LEARNING_RATE = 0.02  # as shares of the first
LAST_ENTROPY = 0.3
TEACHER_TEMPERATURE = 0.001  # a lead of this much in a teacher's rating is worth 1 in an action's logit
REGRET_WEIGHT = 50  # beside the value's squared error


class Policy(nn.Module):
    """It has what `MaskablePPO.train` asks of a policy."""

    def __init__(self, network: Trainable, learning_rate: float, optimiser: str = "muon") -> None:
        super().__init__()
        self.network, self.advice_weight = network, 0.0
        hidden = network.hidden_weights() if optimiser == "muon" else []
        self.optimizer = Muon(network.parameters(), hidden, learning_rate)

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)

    def evaluate_actions(self, inputs: Inputs, actions: Tensor, action_masks: None = None) -> tuple[Tensor, ...]:
        """Give each decision's value, its action's log-probability, and its entropy.

        MaskablePPO knows neither sample weights nor advice, so they act on the gradients that come back through these.
        """
        choices, weights, ratings = inputs
        log_probs, values = self.network(choices)
        if ratings:
            advised = log_probs.detach().requires_grad_()
            (pull,) = torch.autograd.grad(self.advice_weight * advice_loss(inputs, advised), advised)
            log_probs.register_hook(lambda gradient: gradient + pull)
        taken = (choices.action == actions.index_select(0, choices.decision)).nonzero().squeeze(1)
        entropy = -sums(log_probs.exp() * log_probs, choices.decision, len(values))
        results = values, log_probs.index_select(0, taken), entropy
        return tuple(result.detach() + weights * (result - result.detach()) for result in results)


class PPO(MaskablePPO):
    policy: Any
    rollout_buffer: Any

    def __init__(self, network: Trainable, actions: int, settings: PPOSettings) -> None:
        super().__init__(
            "MlpPolicy",  # never built
            env=None,  # type: ignore[arg-type]
            learning_rate=lambda left: settings.learning_rate * max(left, LAST_LEARNING_RATE),
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            clip_range=FloatSchedule(settings.clip),
            target_kl=settings.target_kl,
            vf_coef=settings.value_weight,
            normalize_advantage=False,  # the buffer does it, before subsampling
            device=network.device,
            _init_setup_model=False,
        )
        self._settings = settings
        self.action_space = spaces.Discrete(actions)
        self.policy = Policy(network, settings.learning_rate, settings.optimiser)
        self._setup_lr_schedule()
        self.set_logger(Logger(None, []))

    def reinforce(self, buffer: Buffer, left: float) -> dict[str, float]:
        """`left` is the share of the run still to come."""
        self.rollout_buffer, self._current_progress_remaining = buffer, left
        self.ent_coef = self._settings.entropy * (LAST_ENTROPY + (1 - LAST_ENTROPY) * left)
        self.policy.advice_weight = self._settings.teacher_weight * left / buffer.spread
        self.train()
        return {key: float(value) for key, value in self.logger.name_to_value.items()}

    def imitate(self, buffer: Buffer, left: float) -> dict[str, float]:
        """Learn the teacher's choices, and the value."""
        optimiser = self.policy.train().optimizer
        optimiser.param_groups[0]["lr"] = IMITATION_SPEED * self._settings.learning_rate * min(1.0, 0.2 + 2 * left)
        losses = []
        for batch in (batch for _ in range(self._settings.epochs) for batch in buffer.get(IMITATION_MINIBATCH)):
            values, cross_entropy = self._imitation_loss(batch)
            optimiser.zero_grad()
            (cross_entropy + nn.functional.mse_loss(values, batch.returns)).backward()
            nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
            optimiser.step()
            losses.append(cross_entropy.detach())
        return {"train/imitation_loss": torch.stack(losses).mean().item()}

    def _imitation_loss(self, batch: Minibatch) -> tuple[Tensor, Tensor]:
        """Give the values, and the cross-entropy to the teacher's action, or the expected regret by its ratings."""
        inputs = batch.observations
        if inputs.ratings is None:
            values, log_probs, _ = self.policy.evaluate_actions(inputs, batch.actions)
            return values, -log_probs.mean()
        log_probs, values = self.policy.network(inputs.choices)
        by_choice = log_probs.exp() * (regrets(inputs, log_probs) + TEACHER_TEMPERATURE * log_probs)
        return values, by_choice.sum() * REGRET_WEIGHT / len(values)
