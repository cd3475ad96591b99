"""Policy files: a network's weights, tied to the observations and actions that it was trained with."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from agents.policy.shape import layout_for, require_fit
from agents.weights.files import Weights, read_weights
from gamecore.compiler import Array
from gamecore.errors import faults_in, require
from gamecore.game import Game
from gamecore.storage.files import StrPath


def interface_of(game: Game) -> dict[str, Any]:
    """Hash the names that a network is tied to: those of the board's sites, and all the others.

    The features and actions that only some rules add are listed instead, so that a policy can play without them.
    """
    layout, features, actions = game.layout, game.observation_names, game.action_names
    actions = actions[: len(actions) - len(game.added_actions)]
    first_site_feature = len(features) - layout.sites * layout.site_features
    end_of_site_actions = layout.first_site_action + layout.sites * layout.site_groups
    plain = (*features[: _first_added(game)], *actions[: layout.first_site_action], *actions[end_of_site_actions:])
    hashes = {"interface": _digest(plain), "sites": _digest(features[first_site_feature:])}
    return hashes | {"added_features": list(game.added_features), "added_actions": list(game.added_actions)}


def _first_added(game: Game) -> int:
    return len(game.observation_names) - game.layout.sites * game.layout.site_features - len(game.added_features)


def _for_added_features(inputs: Array, trained_with: Sequence[str], game: Game) -> Array:
    """Give the first layer a column for each of the game's added features: zeros for one that it never saw."""
    first = _first_added(game)
    known = dict(zip(trained_with, inputs[:, first:].T, strict=False))
    columns = [known.get(name, np.zeros(len(inputs), np.float32)) for name in game.added_features]
    return np.column_stack([inputs[:, :first], *columns, inputs[:, first + len(trained_with) :]])


def _for_added_actions(outputs: Array, trained_with: Sequence[str], game: Game, has_sites: bool) -> Array:
    """Give the head a row for each of the game's added actions: zeros for one that it never saw."""
    layout = layout_for(game, has_sites)
    first = 1 + len(game.action_names) - len(game.added_actions) - layout.sites * layout.site_groups
    known = dict(zip(trained_with, outputs[first:], strict=False))
    rows = [known.get(name, np.zeros_like(outputs[0]))[None] for name in game.added_actions]
    return np.concatenate([outputs[:first], *rows, outputs[first + len(trained_with) :]])


def _digest(names: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(names).encode()).hexdigest()[:16]


def read_policy_file(game: Game, where: StrPath = "") -> Weights:
    """Read weights that fit this game. On another board the sites lose their own embeddings."""
    weights, interface = read_weights(game, "ppo", where), interface_of(game)
    is_a_users = "network" in weights.facts  # whose layers we do not know, and so cannot adapt
    with faults_in(weights.path):
        require(
            all(weights.facts.get(key) == interface[key] for key in (interface if is_a_users else ["interface"])),
            "trained with other cards, observations or actions than these rules have",
        )
        if is_a_users:  # it may keep an attention mask, so what it computes is checked instead
            return weights
        require(all(np.isfinite(tensor).all() for tensor in weights.tensors.values()), "its weights are damaged")
        tensors = {name: tensor.astype(np.float32) for name, tensor in weights.tensors.items()}
        if "site_embedding" in tensors and weights.facts.get("sites") != interface["sites"]:
            tensors["site_embedding"] = np.tile(tensors["site_embedding"].mean(axis=0), (game.layout.sites, 1))
        if tensors.get("trunk.0.weight", np.empty(0)).ndim == 2:
            trained_with = weights.facts.get("added_features", ())
            tensors["trunk.0.weight"] = _for_added_features(tensors["trunk.0.weight"], trained_with, game)
        for name in ("head.weight", "head.bias"):
            if name in tensors and tensors[name].ndim and len(tensors[name]):
                trained_with = weights.facts.get("added_actions", ())
                tensors[name] = _for_added_actions(tensors[name], trained_with, game, "site_embedding" in tensors)
        require_fit(game, tensors)
    return weights._replace(tensors=tensors)


def require_network(weights: Weights, named: object, advice: str) -> None:
    """A file only says what its network was called. The code runs where the user names it, and never otherwise."""
    with faults_in(weights.path):
        if "network" in weights.facts:
            require(bool(named), f"holds the weights of the network {weights.facts['network']}, and no code: {advice}")
        else:
            require(not named, "holds the weights of Kreeda's own network, and not of the one that was named")
