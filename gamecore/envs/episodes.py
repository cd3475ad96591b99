"""What the AEC and Gymnasium envs share: their arguments, their action space and how a game begins."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from gamecore.errors import InputError, shorten, unknown
from gamecore.game import Game
from gamecore.streams import checked_seed
from gamecore.table import Table

ILLEGAL_MODES = ("raise", "forfeit")


def checked_illegal_mode(illegal: str) -> str:
    if illegal not in ILLEGAL_MODES:
        raise unknown("value for illegal", illegal, ILLEGAL_MODES)
    return illegal


class Actions(spaces.Discrete):
    """Samples under a mask of booleans too. Gymnasium's own space takes only `int8`, and SB3 expects booleans."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(None if mask is None else np.asarray(mask, np.int8), probability)


def next_table(game: Game, last: Table | None, seed: int | None, options: Mapping[str, Any] | None) -> Table:
    """Begin the first game of a seed, or with no seed the next game of the last one."""
    if seed is None and last is not None:
        seed, number = last.seed, last.game_number + 1
    else:
        seed, number = checked_seed(seed), 0
    if not isinstance(options, Mapping | None):
        raise InputError(f'options: should be a dict with a "position" or "dice", not {shorten(options)}')
    position, dice = (options or {}).get("position"), (options or {}).get("dice")
    state = None if position is None else game.load_position(position)
    return Table(game, seed, number, state=state, dice=() if dice is None else dice)


def forfeit_rewards(game: Game, offender: int) -> list[float]:
    return [-1.0 if seat == offender else 1 / (game.players - 1) for seat in range(game.players)]
