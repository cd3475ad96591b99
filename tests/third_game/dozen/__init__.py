"""Dozen: the smallest game with dice and a hidden card. docs/adding-a-game.md walks through it."""

from gamecore.entry import Entry
from gamecore.pack import Pack

from .game import Dozen

dozen_v0 = Entry(Dozen)  # its envs; it also registers "kreeda/dozen-v0"
pack = Pack(Dozen, players=".players", measures=".measures:DozenListener", page=".page:DozenPresenter")
