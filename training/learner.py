"""MaskablePPO with our network, league and buffer, one rollout at a time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from agents.policy_files import Tensors, widths_of
from gamecore.game import Game
from gamecore.view import CompiledAgent
from training.buffer import Buffer
from training.league import League
from training.network import Network, Policy
from training.settings import Settings
from training.vector_env import LeagueEnv

IMITATION_SPEED = 2.5  # its learning rate, as a multiple of PPO's: labels are less noisy than rewards
IMITATION_MINIBATCH = 1024
LAST_LEARNING_RATE = 0.02  # as a share of the first


class Learner:
    def __init__(
        self,
        settings: Settings,
        games: Sequence[Game],
        opponents: Sequence[CompiledAgent],
        start: Tensors | None,
        device: str,
        games_played: int = 0,
    ) -> None:
        seed = int(np.random.SeedSequence([settings.seed, games_played]).generate_state(1)[0])
        torch.manual_seed(seed)
        self.network = Network(games[0], *(widths_of(start) if start else (settings.widths, settings.site_width)))
        if start:
            self.network.load(start)
        self.league = League(games[0], opponents, settings.self_play, self.network.tensors())
        self.env = LeagueEnv(games, self.league, settings.envs, settings.seed, games_played, torch.get_num_threads())
        self.samples_per_rollout = settings.envs * settings.rollout
        self._settings = settings
        self.model = MaskablePPO(
            Policy,
            self.env,
            learning_rate=lambda left: settings.learning_rate * max(left, LAST_LEARNING_RATE),
            n_steps=settings.rollout,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip,
            ent_coef=settings.entropy,
            vf_coef=settings.value_weight,
            rollout_buffer_class=Buffer,
            policy_kwargs={"network": self.network},
            device=device,
        )
        self.model.set_logger(Logger(None, []))
        _, self._callback = self.model._setup_learn(total_timesteps=0)
        self.model.policy.set_training_mode(False)
        self.model.policy(torch.from_numpy(self.model._last_obs), True, self.env.action_masks())  # compile, untimed

    def reinforce(self, left: float) -> dict[str, float]:
        """Play one rollout and learn from it by PPO. `left` is the share of the run still to come."""
        self._collect()
        self.model._current_progress_remaining = left
        self.model.ent_coef = self._settings.entropy * (0.3 + 0.7 * left)
        self.model.train()
        return {key: float(value) for key, value in self.model.logger.name_to_value.items()}

    def imitate(self, teacher: CompiledAgent, left: float) -> dict[str, float]:
        """Play one rollout, and learn what the teacher would have done there (DAgger), and the value."""
        self.env.teacher, self.env.labels = teacher, []
        self._collect()
        self.env.teacher = None
        buffer, optimiser = self.model.rollout_buffer, self.model.policy.optimizer
        buffer.actions[..., 0] = self.env.labels
        optimiser.param_groups[0]["lr"] = IMITATION_SPEED * self._settings.learning_rate * min(1.0, 0.2 + 2 * left)
        losses = []
        for batch in buffer.get(IMITATION_MINIBATCH):
            log_probs, values = self.network(batch.observations, batch.action_masks)
            surprise = -log_probs.gather(1, batch.actions.long()).mean()
            optimiser.zero_grad()
            (surprise + torch.nn.functional.mse_loss(values.squeeze(1), batch.returns)).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), self.model.max_grad_norm)
            optimiser.step()
            losses.append(surprise.item())
        return {"train/imitation_loss": float(np.mean(losses))}

    def _collect(self) -> None:
        self.model.collect_rollouts(self.env, self._callback, self.model.rollout_buffer, self.model.n_steps)

    def tensors(self) -> Tensors:
        """Give all that a resumed run needs, in groups: "policy/", "optimiser/", "snapshot 0/", ..."""
        groups = {"policy": self.network.tensors()}
        groups |= {f"snapshot {number}": tensors for number, tensors in enumerate(self.league.snapshots)}
        for number, state in self.model.policy.optimizer.state_dict()["state"].items():
            groups[f"optimiser {number}"] = {key: value.cpu().numpy().reshape(-1) for key, value in state.items()}
        return {f"{group}/{name}": tensor for group, tensors in groups.items() for name, tensor in tensors.items()}

    def restore(self, groups: Mapping[str, Tensors], league_counters: Mapping[str, Any]) -> None:
        self.league.restore([groups[f"snapshot {n}"] for n in range(len(self.league.snapshots))], league_counters)
        optimiser = self.model.policy.optimizer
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
