"""What every trained policy offers, whichever network it has: its probabilities and its value."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from agents.built_in import BuiltInAgent
from agents.weights.files import Weights
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten
from gamecore.game import Game


class Reading(NamedTuple):
    """For a batch, each has a first axis with a row for each decision."""

    probabilities: Array  # [action]; 0 for one that is not legal
    value: Any  # the reward that the seat expects


class Policy(BuiltInAgent):
    """Plays the action that its network scores highest, or with `sample` one drawn by their softmax."""

    game: Game
    sample: bool
    weights: Weights | None  # if they came from a file

    @abstractmethod
    def score(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        """Give the logits, which are -inf for an action that is not legal, and the values."""

    def read(self, seen: Any, action_mask: Any = None) -> Reading:
        """Read the policy for a view, a bot's batch, an AEC observation, or observations and their masks."""
        observation, mask = _observation_and_mask(seen, action_mask)
        features, actions = len(self.game.observation_names), len(self.game.action_names)
        if observation.shape[-1:] != (features,) or mask.shape != (*observation.shape[:-1], actions):
            raise InputError(
                f"read: takes full observations of {features:,} features, each with a mask of {actions} actions,"
                f" not the shapes {observation.shape} and {mask.shape}"
            )
        logits, values = self.score(observation.reshape(-1, features), mask.reshape(-1, actions))
        values = values.reshape(mask.shape[:-1])
        return Reading(softmax(logits).reshape(mask.shape), values if values.ndim else float(values))


def softmax(logits: Array) -> Array:
    """A row without a legal action, as that of a seat which is not to act, stays all 0."""
    top = logits.max(axis=1, keepdims=True, initial=np.finfo(np.float32).min)
    weights = np.exp(logits - top)
    return weights / weights.sum(axis=1, keepdims=True).clip(1)


def _observation_and_mask(seen: Any, mask: Any) -> tuple[Array, Array]:
    if mask is None:
        try:
            is_dict = isinstance(seen, Mapping)
            seen, mask = (seen[key] if is_dict else getattr(seen, key) for key in ("observation", "action_mask"))
        except (AttributeError, KeyError):
            raise InputError(f"read: takes a view, a batch, or observations and masks, not {shorten(seen)}") from None
    return np.array(seen, np.float32, order="C"), np.ascontiguousarray(np.asarray(mask) != 0)
