"""How far each seat got in a game, which tells apart entrants that never win."""

import numpy as np

from gamecore.compiler import Array, kernel
from gamecore.game import Game
from kreeda.lab.listeners import listener_for
from kreeda.lab.listeners.replay import standing


def progress_of(game: Game, final_states: Array) -> Array:
    """[game, seat]: a seat's standing at the end, as a share of the best there. NaN if the game knows no standings."""
    standings = np.full((len(final_states), game.players), np.nan, np.float32)
    if listener_for(game).knows_standings:
        _write_standings(final_states, game.rules, standings)
    return np.maximum(standings, 0) / np.maximum(standings.max(axis=1, keepdims=True), 1)


@kernel
def _write_standings(states: Array, rules: Array, standings: Array) -> None:
    for game in range(len(states)):
        for seat in range(standings.shape[1]):
            standings[game, seat] = standing(states[game], rules[0], seat)
