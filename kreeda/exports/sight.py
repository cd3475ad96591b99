"""What a seat sees in an exported game, and how the export's page draws it.

A game declares which fields of its state are shown, and under which names. JavaScript only reads them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gamecore.game import Game
from gamecore.pack import part_of

__all__ = ["Shown", "Sight"]

NO_BOARD = '<svg xmlns="http://www.w3.org/2000/svg"/>'


class Shown(NamedTuple):
    """A field of the state. Under the key "seats" it is each seat's own row of that field.

    A `name` is a place in `names`, and `counts` and `numbers` have one value for each of them. The value `none`
    shows as null. A `secret` field is left out for the other seats.
    """

    field: str
    kind: Literal["number", "flag", "name", "set", "counts", "numbers"] = "number"
    names: Sequence[str] = ()
    none: int | None = None
    secret: bool = False


@dataclass(frozen=True)
class Sight:
    """Without `fields`, a seat sees the features of its observation, by their names."""

    fields: Mapping[str, Any] = field(default_factory=dict)  # each a Shown, or a table of them
    board: str = NO_BOARD  # without its pieces
    places: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # in that picture
    pieces: str = "export const pieces = () => [];"  # from what a seat sees to {place, color, label, isSquare}


def sight_of(game: Game) -> Sight:
    make = part_of(game, "sight")
    return make(game) if make else Sight()
