"""A game told in sentences, each with the state after it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gamecore.compiler import Array
from gamecore.game import copy_states
from gamecore.records import GameRecord, states_of
from gamecore.showing.svg import printable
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
    game, viewer = played.game, played.game.checked_viewer(viewer)
    forfeits = played.forfeits if isinstance(played, GameRecord) else ()

    def forfeits_at(step: int, state: Array) -> Iterator[Line]:
        for forfeit in forfeits:
            if forfeit.step == step >= after:
                offender, reason = game.seat_names(state, names)[forfeit.seat], printable(forfeit.reason).rstrip(".")
                yield Line(step, f"{offender} forfeits{': ' if reason else ''}{reason}.", copy_states(state))

    for done, state in enumerate(states_of(played)):
        yield from forfeits_at(done, state)
        if after <= done < len(played.steps):
            for sentence in game.narrate(state, played.steps[done].choice, viewer, names=names):
                yield Line(done + 1, *sentence)
