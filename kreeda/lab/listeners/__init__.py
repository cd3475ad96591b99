"""Listeners count what happens in a game, from outside its rules. A game without one gets the generic measures."""

from gamecore.game import Game
from gamecore.pack import part_of
from kreeda.lab.listeners.base import Listener

__all__ = ["Listener", "listener_for"]


def listener_for(game: Game) -> Listener:
    return (Listener.by_game.get(game.name) or part_of(game, "measures") or Listener)(game)
