"""The planner's weights in a file: a tensor for each feature, under its name, and the dense layers."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from agents.editions import shipped_weights
from agents.planner.features import Features, features_of
from agents.planner.network import DENSE_SHAPES, UNITS, Network, pack
from agents.weight_files import Weights, method_of, read_weights, weights_path
from gamecore.compiler import Array
from gamecore.errors import InputError
from gamecore.files import StrPath
from gamecore.game import Game

METHOD = "planner"


def has_shipped_planner(game: Game) -> bool:
    return "" in shipped_weights(game, METHOD)


def is_planner_run(where: StrPath) -> bool:
    try:
        return method_of(where) == METHOD
    except InputError:
        return False


def stored_tensors(features: Features, table: Array, dense: Mapping[str, Array]) -> dict[str, Array]:
    rows = {f"feature.{name}": table[first : first + count] for name, (first, count) in features.spans.items()}
    return {name: one.astype(np.float16) for name, one in rows.items()} | {
        name: one.copy() for name, one in dense.items()
    }


def read_planner(game: Game, where: StrPath = "") -> Weights:
    """Read weights that fit this game: from a run's folder or a file, or the shipped ones from an empty name."""
    weights = read_weights(game, METHOD, where)
    shapes = {f"feature.{name}": (count, UNITS) for name, (_, count) in features_of(game).spans.items()} | DENSE_SHAPES
    fits = all(tensor.shape == shapes.get(name) for name, tensor in weights.tensors.items())
    if not fits or not weights.tensors.keys() >= DENSE_SHAPES.keys():
        raise InputError(f"{weights.path}: its weights do not fit the features that the planner has for these rules")
    if not all(np.isfinite(tensor).all() for tensor in weights.tensors.values()):
        raise InputError(f"{weights.path}: its weights are damaged")
    return weights


_shipped: dict[Path, tuple[Weights, Network]] = {}


def read_network(game: Game, where: StrPath = "") -> tuple[Weights, Network]:
    """All agents of a process share the shipped network."""
    path = weights_path(game, METHOD, where)
    if where or path not in _shipped:
        weights = read_planner(game, where)
        found = weights, pack(features_of(game), weights.tensors)
        return found if where else _shipped.setdefault(path, found)
    return _shipped[path]
