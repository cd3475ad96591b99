"""What the AEC and Gymnasium envs share: their arguments, their spaces and how a game begins."""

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


def observation_box(game: Game, copies: int = 1) -> spaces.Box:
    return spaces.Box(0.0, game.observation_high, (copies * len(game.observation_names),), np.float32)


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
