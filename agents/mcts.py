"""`mcts` or `mcts:SIMULATIONS`: tree search with the game's best script for rollouts. It needs no training."""

from agents.search.agent import SearchAgent, read_budget
from gamecore.contract import MAX_ACTIONS
from gamecore.game import Game

DEFAULT_BUDGET = 200
GUIDE = {"candidates": MAX_ACTIONS, "horizon": 2, "exploration": 1.0, "prior_weight": 0.008, "spread": 0.07}


def from_name(game: Game, argument: str) -> SearchAgent:
    return SearchAgent(game, None, budget=read_budget("mcts", argument, DEFAULT_BUDGET), **GUIDE)
