"""Listeners count what happens in a game, from outside its rules. A game without one gets the generic measures.

This module has all that a game's `measures.py` needs of the lab.
"""

from gamecore.game import Game
from gamecore.pack import part_of
from kreeda.lab.analysis.measures import Group, Series, count
from kreeda.lab.listeners.base import Arrays, Listener, Mechanic
from kreeda.lab.listeners.replay import hear_turns, tally_record

__all__ = ["Arrays", "Group", "Listener", "Mechanic", "Series", "count", "hear_turns", "listener_for", "tally_record"]


def listener_for(game: Game) -> Listener:
    return (Listener.by_game.get(game.name) or part_of(game, "measures") or Listener)(game)
