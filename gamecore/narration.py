"""A game told in sentences, each with the state after it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gamecore.compiler import Array
from gamecore.game import copy_states
from gamecore.records import GameRecord
from gamecore.svg import printable
from gamecore.table import Table

__all__ = ["Line", "narrate"]


class Line(NamedTuple):
    step: int  # how many steps have been taken, this sentence's own included
    text: str
    state: Array  # the true state, hidden cards and all: show it through `draw` or `position`


def narrate(
    played: Table | GameRecord, viewer: int | None = None, *, names: Sequence[str] | None = None, after: int = 0
) -> Iterator[Line]:
    """Tell a game, or what came after its first `after` steps, as the seat `viewer` saw it."""
    game, state = played.game, copy_states(played.first_state)
    viewer = game.checked_viewer(viewer)
    for number, (_, choice) in enumerate(played.steps, 1):
        if number > after:
            for sentence in game.narrate(state, choice, viewer, names=names):
                yield Line(number, *sentence)
        game.apply(state, choice)
    if isinstance(played, GameRecord) and played.forfeit is not None:
        reason = printable(played.forfeit.reason).rstrip(".")
        offender = game.seat_names(state, names)[played.forfeit.seat]
        yield Line(len(played.steps), f"{offender} forfeits{': ' if reason else ''}{reason}.", state)
