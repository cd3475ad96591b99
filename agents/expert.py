"""`expert`, `expert:SIMULATIONS` or `expert:SIMULATIONS:RUN_FOLDER`: search guided by a trained network."""

from agents.network import pack
from agents.policy_files import read_policy
from agents.search.agent import SearchAgent, read_budget
from gamecore.game import Game

DEFAULT_BUDGET = 100
GUIDE = {
    "candidates": 8,
    "least_prior": 0.001,
    "horizon": 1,
    "script_share": 0.5,  # two guesses at how the opponents play, so that no plan leans on one
    "exploration": 1.0,
    "prior_weight": 0.006,
    "spread": 0.05,
}


def from_name(game: Game, argument: str) -> SearchAgent:
    simulations, _, run = argument.partition(":")
    budget = read_budget("expert", simulations, DEFAULT_BUDGET)
    return SearchAgent(game, pack(game, read_policy(game, run)), budget=budget, **GUIDE)
