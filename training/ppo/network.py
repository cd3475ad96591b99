"""The network in torch. `agents/policy/network.py` describes its shape."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from agents.policy.shape import layout_for, shapes_for
from agents.weights.files import Tensors
from gamecore.compiler import Array
from gamecore.game import Game
from training.ppo.choices import Choices
from training.ppo.precision import fast_products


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

    def forward(self, choices: Choices) -> tuple[Tensor, Tensor]:
        """Give the log-probability of each choice, and the value of each decision."""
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

    def tensors(self) -> Tensors:
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, tensors: Mapping[str, Array]) -> None:
        self.load_state_dict({name: torch.from_numpy(tensor.copy()) for name, tensor in tensors.items()})


def sums(values: Tensor, groups: Tensor, count: int) -> Tensor:
    return values.new_zeros(count).index_add(0, groups, values)


def log_softmax(scores: Tensor, groups: Tensor, count: int) -> Tensor:
    highest = scores.new_zeros(count).scatter_reduce(0, groups, scores.detach(), "amax", include_self=False)
    scores = scores - highest.index_select(0, groups)
    return scores - sums(scores.exp(), groups, count).log().index_select(0, groups)
