"""Listeners count what happens in a game, from outside its rules. A game without one gets the generic measures."""

import importlib
import importlib.util

from gamecore.game import Game
from kreeda.lab.listeners.base import Listener

__all__ = ["Listener", "listener_for"]


def listener_for(game: Game) -> Listener:
    module = f"{__name__}.{game.name}"
    if game.name not in Listener.by_game and game.name.isidentifier() and importlib.util.find_spec(module):
        importlib.import_module(module)
    return Listener.by_game.get(game.name, Listener)(game)
