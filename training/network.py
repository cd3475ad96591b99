"""The network in torch, and as a policy for sb3-contrib. `agents/network.py` describes its shape."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from agents.network import Network as CompiledNetwork
from agents.network import draw, evaluate, highest, layout_for, pack, to_probabilities
from agents.policy_files import Tensors, shapes_for
from gamecore.compiler import Array, kernel, local_array
from gamecore.contract import MAX_ACTIONS
from gamecore.game import Game, Subjects
from gamecore.threads import share_out
from training.optimiser import Muon

ILLEGAL = -1e9  # its softmax is exactly zero, and zero times it is still a number


class Network(nn.Module):
    def __init__(self, game: Game, widths: Sequence[int], site_width: int) -> None:
        super().__init__()
        shapes = shapes_for(game, widths, site_width)

        def layer(name: str, gain: float = 2**0.5) -> nn.Linear:
            outputs, inputs = shapes[f"{name}.weight"]
            linear = nn.Linear(inputs, outputs)
            nn.init.orthogonal_(linear.weight, gain)
            nn.init.zeros_(linear.bias)
            return linear

        self.game, self.layout = game, layout_for(game, site_width > 0)
        self.plain_actions = len(game.action_names) - self.layout.sites * self.layout.site_groups
        self.trunk = nn.ModuleList(layer(f"trunk.{depth}") for depth in range(len(widths)))
        self.head = layer("head", gain=0.1)
        with_subject = [run.first_action + row for run in self.layout.subjects for row in range(run.count)]
        self.subject_actions = nn.Buffer(torch.tensor(with_subject, dtype=torch.int64), persistent=False)
        if self.layout.sites:
            self.site_input, self.site_hidden = layer("site_input"), layer("site_hidden")
            self.site_score = layer("site_score", gain=0.5)
            self.site_embedding = nn.Parameter(torch.zeros(shapes["site_embedding"]))
            near = [[site in sites for site in range(self.layout.sites)] for sites in self.layout.surroundings]
            self.near = nn.Buffer(torch.tensor(near, dtype=torch.float32), persistent=False)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Give the log-probability of each action, and the value."""
        head = self.run_trunk(observations)
        lengths = [run.features for run in self.layout.subjects]
        rest = head.shape[1] - 1 - self.plain_actions - sum(lengths)
        values, scores, contexts, *queries = head.split([1, self.plain_actions, rest, *lengths], dim=1)
        if self.layout.sites:
            first = self.layout.first_site_action
            site_scores = self._score_sites(observations, masks, contexts)
            scores = torch.cat([scores[:, :first], site_scores, scores[:, first:]], dim=1)
        if queries:
            matches = [
                _match(query, run, observations) for query, run in zip(queries, self.layout.subjects, strict=True)
            ]
            scores = scores.index_add(1, self.subject_actions, torch.cat(matches, dim=1))
        return scores.masked_fill(~masks, ILLEGAL).log_softmax(dim=1), values

    def run_trunk(self, observations: Tensor) -> Tensor:
        hidden = observations[:, : observations.shape[1] - self.layout.sites * self.layout.site_features]
        hidden = hidden.contiguous()
        for linear in self.trunk:
            hidden = linear(hidden).relu_()
        return self.head(hidden)

    def _score_sites(self, observations: Tensor, masks: Tensor, contexts: Tensor) -> Tensor:
        """Score only the legal site actions: about one in ten."""
        layout, batch = self.layout, len(observations)
        site_actions = layout.sites * layout.site_groups
        legal = masks[:, layout.first_site_action :][:, :site_actions].reshape(-1).nonzero().squeeze(1)
        sites, context_rows = legal % layout.sites, legal // layout.sites
        features = self._describe_sites(observations, legal // site_actions, sites)
        hidden = self.site_input(features) + self.site_embedding.index_select(0, sites)
        hidden += contexts.reshape(batch * layout.site_groups, -1).index_select(0, context_rows)
        scores = self.site_score(self.site_hidden(hidden.relu_()).relu_()).squeeze(1)
        return scores.new_zeros(batch * site_actions).scatter(0, legal, scores).view(batch, site_actions)

    def _describe_sites(self, observations: Tensor, rows: Tensor, sites: Tensor) -> Tensor:
        layout = self.layout
        boards_used, board_of_row = rows.unique_consecutive(return_inverse=True)
        boards = observations[:, -layout.sites * layout.site_features :].index_select(0, boards_used)
        parts = [boards.view(-1, layout.sites, layout.site_features)]
        if layout.surroundings:
            parts.append(self.near @ parts[0])
        chosen = board_of_row * layout.sites + sites
        return torch.cat([part.reshape(-1, layout.site_features).index_select(0, chosen) for part in parts], dim=1)

    def tensors(self) -> Tensors:
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, tensors: Mapping[str, Array]) -> None:
        self.load_state_dict({name: torch.from_numpy(tensor.copy()) for name, tensor in tensors.items()})


def _match(query: Tensor, run: Subjects, observations: Tensor) -> Tensor:
    rows = observations[:, run.first_feature :][:, : run.count * run.features].unflatten(1, (run.count, run.features))
    return (rows * query.unsqueeze(1)).sum(dim=2)


class Policy(MaskableActorCriticPolicy):
    """A plain masked log-softmax: torch's own distributions check their input slowly, and their
    simplex check fails on large masked spaces."""

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        network: Network,
    ) -> None:
        super().__init__(observation_space, action_space, lr_schedule)
        self.network = network
        self.optimizer = Muon(network, lr_schedule(1))

    def _build(self, lr_schedule: Schedule) -> None:
        """The network is ours."""

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: np.ndarray | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Act through the compiled network, which skips zeros and is the quicker on a CPU."""
        observations, count = obs.cpu().numpy(), len(obs)
        actions, (values, log_probs) = np.empty(count, np.int64), np.empty((2, count), np.float32)
        streams = torch.randint(2**62, (count,)).numpy().astype(np.uint64)
        masks = np.asarray(action_masks, np.bool_).reshape(count, -1)
        by_row = observations, masks, streams, actions, values, log_probs

        def act(rows: slice) -> None:
            _act(self._acting, not deterministic, *(array[rows] for array in by_row))

        share_out(act, count, torch.get_num_threads())
        return torch.from_numpy(actions), torch.from_numpy(values).unsqueeze(1), torch.from_numpy(log_probs)

    def set_training_mode(self, mode: bool) -> None:
        """Stable-Baselines3 switches training off before it acts: the moment to copy the weights."""
        super().set_training_mode(mode)
        if not mode:
            self._acting = pack(self.network.game, self.network.tensors())

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self.network(obs, action_masks)
        entropy = -(log_probs.softmax(dim=1) * log_probs).sum(dim=1)  # exp() is slow where it underflows
        return values, log_probs.gather(1, actions.unsqueeze(1)).squeeze(1), entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self.network.run_trunk(obs)[:, :1].cpu()

    def _predict(self, observation: Any, deterministic: bool = False, action_masks: np.ndarray | None = None) -> Tensor:
        return self.forward(observation, deterministic, action_masks)[0]


@kernel
def _act(
    network: CompiledNetwork,
    sample: bool,
    observations: Array,
    masks: Array,
    streams: Array,
    actions: Array,
    values: Array,
    log_probs: Array,
) -> None:
    legal, scores = local_array(MAX_ACTIONS, np.int64), local_array(MAX_ACTIONS, np.float32)
    for row in range(len(observations)):
        count = 0
        for action in range(masks.shape[1]):
            legal[count] = action
            count += masks[row, action]
        values[row] = evaluate(network, observations[row], legal[:count], scores)
        best = highest(scores[:count])
        to_probabilities(scores[:count], scores[best])
        chosen = draw(scores[:count], streams[row:]) if sample else best
        actions[row], log_probs[row] = legal[chosen], math.log(scores[chosen])
