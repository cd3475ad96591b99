"""Ranbhoomi, version 0 of its observations and actions."""

from gamecore.entry import Entry
from ranbhoomi_env.game import Ranbhoomi

__all__ = ["batch", "env", "gym_env"]

_entry = Entry(Ranbhoomi)
env = _entry.env
gym_env = _entry.gym_env
batch = _entry.batch
