"""Vediic's scripted agents. They read the public state and their own hand, and nothing else."""

from agents.scripted import register_scripts
from gamecore.compiler import Array, Record, compiled
from vediic_env.game import Vediic
from vediic_env.players.greedy import greedy_action
from vediic_env.players.haggling import haggler_action
from vediic_env.players.heuristic import heuristic_action
from vediic_env.players.prospects import estimate_result
from vediic_env.players.styles import GREEDY, HAGGLER, STYLES


@compiled
def scripted_action(state: Record, rules: Record, style: Record, legal: Array, stream: Array) -> int:
    if style.script == GREEDY:
        return greedy_action(state, rules, legal, stream)
    if style.script == HAGGLER:
        return haggler_action(state, rules, style, legal, stream)
    return heuristic_action(state, rules, style, legal, stream)


register_scripts(Vediic, scripted_action, STYLES, estimate_result)
