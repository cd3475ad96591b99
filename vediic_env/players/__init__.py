"""Vediic's scripted agents. They read the public state and their own hand, and nothing else."""

from agents.scripted import register_scripts
from gamecore.compiler import Array, Record, compiled
from vediic_env.game import Vediic
from vediic_env.players.greedy import greedy_action
from vediic_env.players.haggling import haggler_action
from vediic_env.players.heuristic import heuristic_action, is_listed
from vediic_env.players.prospects import estimate_result
from vediic_env.players.styles import GREEDY, HAGGLER, STYLES

# How much the bot that `kreeda new-bot` writes likes each verb.
STARTER_LIKING = {"donate": 1000, "ascend": 1000, "move": 3, "give": 0.01, "want": 0.01, "accept": 0.1}


@compiled
def scripted_action(state: Record, rules: Record, style: Record, legal: Array, stream: Array) -> int:
    if style.script != GREEDY:
        if style.script == HAGGLER:
            action = haggler_action(state, rules, style, legal, stream)
        else:
            action = heuristic_action(state, rules, style, legal, stream)
        if not rules.house_key or is_listed(legal, action):  # where a house rule forbids its choice, it is greedy
            return action
    return greedy_action(state, rules, legal, stream)


register_scripts(Vediic, scripted_action, STYLES, estimate_result)
