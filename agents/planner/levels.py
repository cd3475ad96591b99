"""`level:1` to `level:10`, or `level:N:RUN_FOLDER`: opponents in even steps from a beginner to `expert`.

A lower level looks less far ahead, and leans more on the game's prior, which counts what a seat has and is blind to
position and threats. It also mixes up choices that seem close. So it errs as a beginner does, not at random.
"""

from agents.expert import expert_on
from agents.planner.agent import Planner
from agents.planner.features import planning_of
from agents.planner.network import DENSE, aligned
from gamecore.errors import InputError, shorten
from gamecore.game import Game

# For each level but the last: the weight of the network beside the prior, the scale of the noise on an action's
# logit, and the share of the planner's expansions.
LEVELS = (
    (0.15, 0.12, 0),
    (0.2, 0.11, 0),
    (0.27, 0.105, 0),
    (0.35, 0.095, 0),
    (0.46, 0.085, 0),
    (0.63, 0.072, 0),
    (0.8, 0.055, 0),
    (0.95, 0.035, 0.12),
    (1, 0, 1),
)
TOP_LEVEL = len(LEVELS) + 1


def from_name(game: Game, argument: str) -> Planner:
    number, _, run = (part.strip() for part in argument.partition(":"))
    if not (number.isdecimal() and len(number) < 4 and 1 <= int(number) <= TOP_LEVEL):
        raise InputError(f"a level is a whole number from 1 to {TOP_LEVEL}, as in level:4, not {shorten(number)}")
    return at_level(Planner(game, run), int(number))


def at_level(planner: Planner, level: int) -> Planner:
    return expert_on(planner) if level == TOP_LEVEL else weakened(planner, *LEVELS[level - 1])


def weakened(planner: Planner, insight: float, noise: float, depth: float) -> Planner:
    weaker = planner.changed(noise=noise, expansions=max(1, round(depth * planning_of(planner.game).expansions)))
    dense = aligned((1,), DENSE)
    dense[:] = planner.network.dense
    dense["head"] *= insight
    weaker.network = planner.network._replace(dense=dense)
    return weaker
