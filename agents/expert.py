"""`expert`, `expert:SIMULATIONS` or `expert:SIMULATIONS:RUN_FOLDER`: the strongest search on a trained network.

On the planner's network it tries the planner's best plans in rollouts. On a PPO policy, such as a run's or
`edition2`, it is a tree search that the policy guides.
"""

import os

from agents import policy
from agents.editions import FIRST_EDITION, names_an_edition
from agents.planner.agent import MAX_EFFORT, Planner
from agents.planner.features import planning_of
from agents.planner.rollouts import RolloutPlanner
from agents.planner.weights import has_shipped_planner, is_planner_run
from agents.search.agent import SearchAgent, read_budget
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.view import CompiledAgent

POLICY_BUDGET, PLANNER_BUDGET = 100, 300  # simulations a decision, unless the name says
DEEPER = 2  # times the planner's expansions
GUIDE = {
    "candidates": 8,
    "least_prior": 0.001,
    "horizon": 1,
    "script_share": 0.5,  # two guesses at how the opponents play, so that no plan leans on one
    "exploration": 1.0,
    "prior_weight": 0.006,
    "spread": 0.05,
}


def from_name(game: Game, argument: str) -> CompiledAgent:
    simulations, _, run = argument.partition(":")
    if not run and (names_an_edition(simulations) or (not simulations.isdecimal() and os.path.isdir(simulations))):
        raise InputError(f"expert:{simulations}: the budget comes first, as in expert:100:{simulations}")
    if names_a_planner(game, run):
        return expert_on(Planner(game, run), read_budget("expert", simulations, PLANNER_BUDGET))
    budget = read_budget("expert", simulations, POLICY_BUDGET)
    return SearchAgent(game, policy.from_name(game, run).network, budget=budget, **GUIDE)


def names_a_planner(game: Game, run: str) -> bool:
    if names_an_edition(run):
        return int(run.removeprefix("edition")) >= FIRST_EDITION["planner"] and has_shipped_planner(game)
    return is_planner_run(run) if run else has_shipped_planner(game)


def expert_on(planner: Planner, budget: int = PLANNER_BUDGET) -> Planner:
    """Where a game's choices hang on hidden cards and not on what comes next, a simulation is one more guess."""
    usual = planning_of(planner.game)
    if not usual.rollouts:
        return planner.changed(guesses=min(budget + usual.guesses, MAX_EFFORT))
    deeper = {"expansions": DEEPER * usual.expansions, "guesses": usual.guesses}
    return RolloutPlanner(planner.game, planner.network, rollouts=budget, **deeper).restricted(planner.barred)
