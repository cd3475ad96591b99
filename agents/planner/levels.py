"""`level:1` to `level:10`, or `level:N:RUN_FOLDER`: opponents in even steps from a beginner to `expert`.

The levels below `planner` look one deed ahead. A lower one leans more on the game's prior, which counts what a seat
has and is blind to position and threats. It also mixes up choices that seem close. So it errs as a beginner does.
"""

from agents.planner.agent import Planner
from agents.planner.expert import expert_on
from agents.planner.network import DENSE, aligned
from agents.spec import TOP_LEVEL, AgentSpec
from gamecore.game import Game

# For each level below `planner`: the weight of the network beside the prior, and the scale of the noise on an
# action's logit.
LEVELS = (
    (0.15, 0.12),
    (0.23, 0.108),
    (0.315, 0.099),
    (0.42, 0.088),
    (0.54, 0.079),
    (0.675, 0.068),
    (0.82, 0.052),
    (0.95, 0.035),
)
PLANNER_LEVEL = len(LEVELS) + 1


def from_spec(game: Game, spec: AgentSpec) -> Planner:
    return at_level(Planner(game, spec.weights or ""), spec.strength)


def at_level(planner: Planner, level: int) -> Planner:
    if level < PLANNER_LEVEL:
        return weakened(planner, *LEVELS[level - 1])
    return expert_on(planner) if level == TOP_LEVEL else planner


def weakened(planner: Planner, insight: float, noise: float) -> Planner:
    weaker = planner.changed(noise=noise, expansions=1)
    dense = aligned((1,), DENSE)
    dense[:] = planner.network.dense
    dense["head"] *= insight
    weaker.network, weaker.insight = planner.network._replace(dense=dense), insight
    return weaker
