"""Ranbhoomi, version 0 of its observations and actions. A change to either would be a new module beside this one.

    env()                  PettingZoo AEC: you play every seat of one game
    gym_env(opponents)     Gymnasium: you play one seat against agents
    vector_env(num_envs)   Gymnasium vector env: you play one seat in each of many games
    batch(num_envs)        you play every seat of many games, in one call a step
    open_spiel()           OpenSpiel: a `pyspiel.Game`, if that is installed

Each takes `rules` and any option of the game as keywords. An action is a number, a mask flags the legal
ones, and the only reward is the result at a game's end. An env's `action_names` and `observation_names` name them all.
With the built-in deck there are 23 actions, and a full observation has 348 `float32` values.
`observation="compact"` gives under a tenth as many bytes, and `expand` turns those back into the full form.
"""

from gamecore.entry import Entry
from ranbhoomi_env.game import Ranbhoomi

__all__ = ["batch", "env", "expand", "gym_env", "open_spiel", "vector_env"]

_entry = Entry(Ranbhoomi)
env = _entry.env
gym_env = _entry.gym_env
vector_env = _entry.vector_env
batch = _entry.batch
open_spiel = _entry.open_spiel
expand = _entry.expand
