"""Vediic, version 0 of its observations and actions."""

from gamecore.entry import Entry
from vediic_env.game import Vediic

__all__ = ["batch", "env", "gym_env"]

_entry = Entry(Vediic)
env = _entry.env
gym_env = _entry.gym_env
batch = _entry.batch
