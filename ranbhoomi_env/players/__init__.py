"""Ranbhoomi's own players: its scripts, and in `weights/` its trained agents."""

from agents.scripted import register_scripts
from ranbhoomi_env.game import Ranbhoomi
from ranbhoomi_env.players.heuristic import STYLES, scripted_action

STARTER_LIKING = {"play": 3}  # how much the bot that `kreeda new-bot` writes likes each verb

register_scripts(Ranbhoomi, scripted_action, STYLES)
