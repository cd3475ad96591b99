"""`expert`, `expert:SIMULATIONS` or `expert:SIMULATIONS:RUN_FOLDER`: the strongest search on the planner's network."""

from agents.planner.agent import MAX_EFFORT, Planner
from agents.planner.features import planning_of
from agents.planner.rollouts import RolloutPlanner
from agents.spec import EXPERT_BUDGET, AgentSpec
from gamecore.game import Game

DEEPER = 2  # times the planner's expansions


def from_spec(game: Game, spec: AgentSpec) -> Planner:
    return expert_on(Planner(game, spec.weights or ""), spec.strength)


def expert_on(planner: Planner, budget: int = EXPERT_BUDGET) -> Planner:
    """Where a game's choices hang on hidden cards and not on what comes next, a simulation is one more guess."""
    usual = planning_of(planner.game)
    if not usual.rollouts:
        return planner.changed(guesses=min(budget + usual.guesses, MAX_EFFORT))
    deeper = {"expansions": DEEPER * usual.expansions, "guesses": usual.guesses}
    expert = RolloutPlanner(planner.game, planner.network, rollouts=budget, **deeper)
    expert.weights = planner.weights
    return expert.restricted(planner.barred)
