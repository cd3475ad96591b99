"""Vediic's scripted agents. They read the public state and their own hand, and nothing else."""

from agents.scripted import register_scripts
from agents.scripts.vediic.greedy import greedy_action
from agents.scripts.vediic.haggling import haggler_action
from agents.scripts.vediic.heuristic import heuristic_action
from agents.scripts.vediic.prospects import estimate_result
from agents.scripts.vediic.styles import GREEDY, HAGGLER, STYLES
from gamecore.compiler import Array, Record, compiled
from vediic_env.game import Vediic


@compiled
def scripted_action(state: Record, rules: Record, style: Record, legal: Array, stream: Array) -> int:
    if style.script == GREEDY:
        return greedy_action(state, rules, legal, stream)
    if style.script == HAGGLER:
        return haggler_action(state, rules, style, legal, stream)
    return heuristic_action(state, rules, style, legal, stream)


register_scripts(Vediic, scripted_action, STYLES, estimate_result)
