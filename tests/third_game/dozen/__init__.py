"""Dozen: the smallest game with dice and a hidden card. docs/adding-a-game.md walks through it."""

from gamecore.entry import Entry

from .game import Dozen

dozen_v0 = Entry(Dozen)  # env, gym_env and batch; it also registers "kreeda/dozen-v0"
