"""Exact win chances and game length, for a game whose pack has a solver."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gamecore import InputError, __version__
from gamecore.game import Game
from gamecore.pack import pack_of
from gamecore.registry import game_class, game_names
from gamecore.storage.files import StrPath

__all__ = ["Solution", "solve"]


@dataclass(frozen=True)
class Solution:
    """Chances, counted as in a match: a team's win is split among its seats, and nobody wins a capped game."""

    game: str
    rules: str
    sides: list[str]
    seat_win_rates: list[float]
    side_win_rates: dict[str, float]
    seat_death_rates: list[float]  # of dying before the game is over
    ends_by_death: float
    capped: float
    mean_rounds: float
    round_chances: list[float]  # of stopping in round 1, 2, ...; the last includes `capped`
    options: dict[str, Any]
    seed: None = None  # nothing is drawn
    version: str = __version__

    def rounds_quantile(self, share: float) -> int:
        """Give the first round by whose end this share of all games is over."""
        if not 0 <= share <= 1:
            raise InputError(f"a share is from 0 to 1, not {share}")
        return int(np.searchsorted(np.cumsum(self.round_chances[:-1]), share - 1e-12)) + 1

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def solve(game: str | Game, *, rules: StrPath | None = None, **options: Any) -> Solution:
    """Work out a game exactly. Its solver says which rules it can solve, and takes those by default."""
    pack = pack_of(game if isinstance(game, Game) else game_class(game))
    if pack.solver is None:
        solvable = ", ".join(name for name in game_names() if pack_of(game_class(name)).solver)
        asked = game.name if isinstance(game, Game) else game
        raise InputError(f"only {solvable} can be solved, not {asked}; `kreeda study` estimates any game")
    return pack.load("solver")(game, rules, options)
