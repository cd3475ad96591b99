"""A game's pack: all that belongs to it beyond its rules, each part loaded when it is first needed."""

import functools
import importlib.util
import pkgutil
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Literal

from gamecore.game import Game

__all__ = ["Pack"]

Part = Literal["compact", "players", "planner", "measures", "page", "solver", "benchmark", "sight"]

_packs: dict[type[Game], "Pack"] = {}


@dataclass(frozen=True)
class Pack:
    """Names a game's parts as an entry point would: "package.module", or "package.module:attribute".

    A name that begins with a dot is relative to the package that holds the game's class. Making a
    pack registers it, for the game and for its subclasses. Every part may be left out.
    """

    game: type[Game]
    _: KW_ONLY
    compact: str | None = None  # a function `features(game, viewer)` that yields `gamecore.compact` features
    players: str | None = None  # a module that calls `register_scripts`
    planner: str | None = None  # what the planner sees of a position
    measures: str | None = None  # a subclass of `kreeda.lab.listeners.Listener`
    page: str | None = None  # a subclass of `kreeda.presenter.Presenter`
    solver: str | None = None  # a function that gives a `kreeda.solver.Solution`
    benchmark: str | None = None  # a `kreeda.benchmarking.Protocol`
    sight: str | None = None  # a function of the game that gives a `kreeda.exports.sight.Sight`
    weights: Path | None = None  # the folder of its trained agents

    def __post_init__(self) -> None:
        _packs[self.game] = self

    def load(self, part: Part) -> Any:
        name = getattr(self, part)
        return None if name is None else _resolve(name, self.game)


@functools.cache  # a match asks for the players at every chunk of games
def _resolve(name: str, game: type[Game]) -> Any:
    module, _, attribute = name.partition(":")
    package = importlib.import_module(game.__module__).__package__
    return pkgutil.resolve_name(f"{importlib.util.resolve_name(module, package)}:{attribute}")


def pack_of(game: Game | type[Game]) -> Pack:
    """Give the pack of a game or of its nearest base. A game that has none gets an empty one."""
    kind = game if isinstance(game, type) else type(game)
    return next((_packs[base] for base in kind.__mro__ if base in _packs), _NO_PARTS)


def part_of(game: Game | type[Game], part: Part) -> Any:
    """Load a part of a game's pack, or give None if it has no such part."""
    return pack_of(game).load(part)


_NO_PARTS = Pack(Game)  # type: ignore[type-abstract]
