"""Where each named tensor of the planner's weights lies in the network's table.

A feature's tensor holds its rows, either as floats or packed: then a second tensor says what 1 is worth in each row,
and the first has a byte for each weight of the rows where that is not 0.
"""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from agents.planner.features import MAX_ROWS, BoardKey, Features
from agents.planner.network import KNOWN_BOARD, UNIT_SCALE, UNITS, Network, aligned, pack_dense, whole
from gamecore.compiler import Array

BOARD_TENSOR = re.compile(r"board\.(?P<key>-?[0-9]{1,19})\.(?P<places>[1-9][0-9]{0,4})\.(?P<feature>.+)")
STEPS = ".steps"  # ends the name of a packed feature's second tensor
LARGEST_BYTE = 127


def boards_in(tensors: Mapping[str, Array]) -> list[BoardKey]:
    found = filter(None, map(BOARD_TENSOR.fullmatch, tensors))
    return sorted({BoardKey(int(name["key"]), int(name["places"])) for name in found})


class RowLayout:
    """The general features' rows, and then each board's."""

    def __init__(self, features: Features, boards: Iterable[BoardKey] = ()) -> None:
        self.features, self.rows, known = features, features.rows, []
        for board in boards:
            if 0 < features.board_rows * board.places <= MAX_ROWS:
                known.append((*board, self.rows))
                self.rows += features.board_rows * board.places
        self.boards = np.array(known, KNOWN_BOARD)

    def spans(self) -> dict[str, slice]:
        spans = {f"feature.{name}": slice(first, first + rows) for name, (first, rows) in self.features.spans.items()}
        for key, places, start in self.boards.tolist():
            for name, (first, rows) in self.features.board_spans.items():
                spans[f"board.{key}.{places}.{name}"] = slice(start + first * places, start + (first + rows) * places)
        return spans

    def shapes(self, tensors: Mapping[str, Array]) -> dict[str, tuple[int, ...]]:
        """Give the shape that each feature's tensors must have."""
        shapes: dict[str, tuple[int, ...]] = {}
        for name, span in self.spans().items():
            rows, steps = span.stop - span.start, tensors.get(name + STEPS)
            shapes[name] = rows if steps is None else int(np.count_nonzero(steps)), UNITS
            shapes[name + STEPS] = (rows,)
        return shapes

    def table_of(self, tensors: Mapping[str, Array]) -> Array:
        """Join the features' rows. A feature or a board that is newer than the weights says nothing."""
        table = np.zeros((self.rows, UNITS), np.float32)
        for name, span in self.spans().items():
            if name in tensors and (steps := tensors.get(name + STEPS)) is not None:
                table[span][steps != 0] = tensors[name] * steps[steps != 0, None].astype(np.float32)
            elif name in tensors:
                table[span] = tensors[name]
        return table

    def tensors_of(self, table: Array) -> dict[str, Array]:
        tensors = {}
        for name, span in self.spans().items():
            steps = tensors[name + STEPS] = (np.abs(table[span]).max(axis=1) / LARGEST_BYTE).astype(np.float16)
            in_steps = np.rint(table[span][steps != 0] / steps[steps != 0, None])
            tensors[name] = in_steps.clip(-LARGEST_BYTE, LARGEST_BYTE).astype(np.int8)
        return tensors


def pack(features: Features, tensors: Mapping[str, Array]) -> Network:
    layout = RowLayout(features, boards_in(tensors))
    table = aligned((layout.rows, UNITS), np.int16)
    table[:] = whole(layout.table_of(tensors), UNIT_SCALE)
    is_format_1 = any(name in tensors and name + STEPS not in tensors for name in layout.spans())
    return Network(table, pack_dense(tensors), layout.boards, is_format_1)


def fits(network: Network, features: Features) -> bool:
    boards = [BoardKey(key, places) for key, places, _ in network.boards.tolist()]
    return len(network.table) == RowLayout(features, boards).rows
