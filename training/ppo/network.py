"""The networks that PPO fits: ours, whose shape `agents/policy/network.py` describes, or a user's."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agents.bots.batched import observe_decisions
from agents.policy.agent import PolicyAgent
from agents.policy.modules import CheckedModule, Maker, ModulePolicy, tensors_of
from agents.policy.reading import Policy
from agents.policy.shape import layout_for, require_fit, shapes_for
from agents.weights.files import Tensors
from gamecore.compiler import Array
from gamecore.errors import require
from gamecore.game import Game
from gamecore.view import Decisions
from training.ppo.choices import Choices, list_choices
from training.ppo.precision import fast_products

HIDDEN = ("trunk", "site_hidden")
NARROWEST_HIDDEN_LAYER = 16


class Trainable(nn.Module, ABC):
    """All that the trainer knows of a network. A *choice* is one legal action of one decision."""

    label = "the network"

    @abstractmethod
    def list_choices(self, decisions: Decisions, choices: int) -> Any:
        """Give what `forward` reads, with the `decision` and the `action` of each of so many choices."""

    @abstractmethod
    def forward(self, choices: Any) -> tuple[Tensor, Tensor]:
        """Give the log-probability of each choice, and the value of each decision."""

    @abstractmethod
    def hidden_weights(self) -> list[Tensor]: ...

    @abstractmethod
    def agent(self, tensors: Tensors, sample: bool = False) -> Policy:
        """Give a player that has this network with these weights."""

    @abstractmethod
    def tensors(self) -> Tensors: ...

    @abstractmethod
    def load(self, tensors: Mapping[str, Array]) -> None: ...

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


class Network(Trainable):
    def __init__(self, game: Game, widths: Sequence[int], site_width: int) -> None:
        super().__init__()
        self._game = game
        shapes = shapes_for(game, widths, site_width)

        def layer(name: str, gain: float = 2**0.5) -> nn.Linear:
            outputs, inputs = shapes[f"{name}.weight"]
            linear = nn.Linear(inputs, outputs)
            nn.init.orthogonal_(linear.weight, gain)
            nn.init.zeros_(linear.bias)
            return linear

        layout = layout_for(game, site_width > 0)
        first_context = 1 + len(game.action_names) - layout.sites * layout.site_groups
        self._contexts = slice(first_context, first_context + layout.site_groups * site_width)
        self._has_sites = layout.sites > 0
        self.trunk = nn.ModuleList(layer(f"trunk.{depth}") for depth in range(len(widths)))
        self.head = layer("head", gain=0.1)
        if self._has_sites:
            self.site_input, self.site_hidden = layer("site_input"), layer("site_hidden")
            self.site_score = layer("site_score", gain=0.5)
            self.site_embedding = nn.Parameter(torch.zeros(shapes["site_embedding"]))

    def list_choices(self, decisions: Decisions, choices: int) -> Choices:
        return list_choices(self._compiled_twin.network, decisions, choices, self.device)

    @cached_property
    def _compiled_twin(self) -> PolicyAgent:
        return self.agent(self.tensors())

    def forward(self, choices: Choices) -> tuple[Tensor, Tensor]:
        with fast_products(choices.trunk_inputs.device):
            hidden = choices.trunk_inputs
            for linear in self.trunk:
                hidden = linear(hidden).relu_()
            heads = self.head(hidden)
            site_scores = self._score_sites(choices, heads[:, self._contexts]) if self._has_sites else None
        # One look-up serves values and terms, so that backpropagation zeroes the heads' gradient once.
        decisions = int(choices.decision[-1]) + 1
        value_units = torch.arange(decisions, device=heads.device) * heads.shape[1]
        units = heads.view(-1).index_select(0, torch.cat([value_units, choices.term_unit])).float()
        values, terms = units.split([decisions, len(choices.term_unit)])
        scores = sums(terms * choices.term_factor, choices.term_choice, len(choices.action))
        if site_scores is not None:
            scores = scores.index_add(0, choices.site_choice, site_scores[: len(choices.site_choice)].float())
        return log_softmax(scores, choices.decision, decisions), values

    def _score_sites(self, choices: Choices, contexts: Tensor) -> Tensor:
        hidden = self.site_input(choices.site_inputs[:, : self.site_input.in_features]).float()
        hidden += contexts.float().reshape(-1, hidden.shape[1]).index_select(0, choices.site_context)
        hidden += self.site_embedding.index_select(0, choices.site)
        return self.site_score(self.site_hidden(hidden.relu_()).relu_()).squeeze(1)

    def hidden_weights(self) -> list[Tensor]:
        return [weight for name, weight in self.named_parameters() if weight.ndim == 2 and name.startswith(HIDDEN)]

    def agent(self, tensors: Tensors, sample: bool = False) -> PolicyAgent:
        return PolicyAgent(self._game, tensors, sample)

    def tensors(self) -> Tensors:
        return tensors_of(self)

    def load(self, tensors: Mapping[str, Array]) -> None:
        require_fit(self._game, tensors)
        self.load_state_dict({name: torch.from_numpy(tensor.copy()) for name, tensor in tensors.items()})


class Observed(NamedTuple):
    observations: Tensor
    masks: Tensor
    decision: Tensor
    action: Tensor


class UsersNetwork(Trainable):
    def __init__(self, game: Game, make: Maker) -> None:
        super().__init__()
        self._game, self._make, self.checked = game, make, CheckedModule(game, make)
        self.label = self.checked.label
        require(any(weight.requires_grad for weight in self.parameters()), f"{self.label}: has no weights to learn")

    def list_choices(self, decisions: Decisions, choices: int) -> Observed:
        observations, masks, _ = observe_decisions(self._game, decisions)
        parts = observations, masks.view(np.bool_), *masks.nonzero()
        return Observed(*(torch.from_numpy(part).to(self.device) for part in parts))

    def forward(self, choices: Observed) -> tuple[Tensor, Tensor]:
        logits, values = self.checked(choices.observations, choices.masks)
        return log_softmax(logits[choices.decision, choices.action], choices.decision, len(values)), values

    def hidden_weights(self) -> list[Tensor]:
        """A layer that has an output for each action, or only a few, is taken for a head."""
        actions = len(self._game.action_names)
        weights = dict.fromkeys(layer.weight for layer in self.modules() if type(layer) is nn.Linear)
        return [
            weight
            for weight in weights
            if weight.is_leaf and min(weight.shape) >= NARROWEST_HIDDEN_LAYER and len(weight) - actions not in (0, 1)
        ]

    def agent(self, tensors: Tensors, sample: bool = False) -> ModulePolicy:
        return ModulePolicy(self._game, self._make, tensors, sample, self.device, copy.deepcopy(self._unfitted))

    @cached_property
    def _unfitted(self) -> CheckedModule:
        """One that has kept a result of its last `forward` cannot be copied."""
        with torch.random.fork_rng(devices=[]):
            return CheckedModule(self._game, self._make)

    def tensors(self) -> Tensors:
        return self.checked.tensors()

    def load(self, tensors: Mapping[str, Array]) -> None:
        self.checked.load(tensors)


def sums(values: Tensor, groups: Tensor, count: int) -> Tensor:
    return values.new_zeros(count).index_add(0, groups, values)


def log_softmax(scores: Tensor, groups: Tensor, count: int) -> Tensor:
    highest = scores.new_zeros(count).scatter_reduce(0, groups, scores.detach(), "amax", include_self=False)
    scores = scores - highest.index_select(0, groups)
    return scores - sums(scores.exp(), groups, count).log().index_select(0, groups)
