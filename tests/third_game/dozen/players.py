"""Dozen's scripted player."""

from agents.scripted import register_scripts
from gamecore.compiler import compiled

from .game import Dozen
from .rules import ROLL, STOP


@compiled
def scripted_action(state, rules, style, legal, stream):
    room = rules.limit - state.card[state.turn] - state.pips[state.turn]
    return ROLL if room >= style.caution else STOP


register_scripts(Dozen, scripted_action, {"heuristic": {"script": 1, "caution": 4}})
