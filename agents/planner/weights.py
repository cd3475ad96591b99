"""The planner's weights in a file: a tensor for each feature, under its name, and the dense layers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from agents.planner.features import board_of, features_of
from agents.planner.layout import BOARD_TENSOR, RowLayout, boards_in, pack
from agents.planner.network import DENSE_SHAPES, Network
from agents.weights.files import Weights, read_weights, shipped_weights, weights_path
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.storage.checksums import DamagedFile
from gamecore.storage.files import StrPath

METHOD = "planner"


def has_shipped_planner(game: Game) -> bool:
    return shipped_weights(game, METHOD) is not None


def read_planner(game: Game, where: StrPath = "") -> Weights:
    """Read weights that fit this game: from a run's folder or a file, or the shipped ones from an empty name."""
    weights = read_weights(game, METHOD, where)
    if not suits(weights, game):
        raise InputError(f"{weights.path}: its weights do not fit the features that the planner has for these rules")
    if not all(np.isfinite(tensor).all() for tensor in weights.tensors.values()):
        raise DamagedFile(f"{weights.path}: its weights are damaged")
    return weights


def suits(weights: Weights, game: Game) -> bool:
    shapes = RowLayout(features_of(game), boards_in(weights.tensors)).shapes(weights.tensors) | DENSE_SHAPES
    fits = all(tensor.shape == shapes.get(name) for name, tensor in weights.tensors.items())
    return fits and weights.tensors.keys() >= DENSE_SHAPES.keys()


_shipped: dict[Path, tuple[Weights, Network]] = {}


def read_network(game: Game, where: StrPath = "") -> tuple[Weights, Network]:
    """All agents of a process share the shipped network."""
    path = weights_path(game, METHOD, where)
    if where or path not in _shipped:
        weights = read_planner(game, where)
        found = weights, pack(features_of(game), weights.tensors)
        return found if where else _shipped.setdefault(path, found)
    return _shipped[path]


def for_boards_of(weights: Weights, games: Sequence[Game]) -> Weights:
    """Leave out the rows of every other board."""
    played = {board.key for board in map(board_of, games) if board}
    kept = {name for name in weights.tensors if not (row := BOARD_TENSOR.fullmatch(name)) or int(row["key"]) in played}
    return weights._replace(tensors={name: tensor for name, tensor in weights.tensors.items() if name in kept})
