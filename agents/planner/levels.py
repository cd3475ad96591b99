"""`level:1` to `level:10`, or `level:N:RUN_FOLDER`: opponents in even steps from a beginner to `expert`.

A lower level looks less far ahead, and misjudges each action by a random amount. So it mixes up choices that are
close and seldom throws much away, as a person would.
"""

from agents.expert import expert_on
from agents.planner.agent import Planner
from agents.planner.features import planning_of
from gamecore.errors import InputError
from gamecore.game import Game

# For each level but the last: the scale of the noise on an action's logit, and its share of the planner's expansions.
LEVELS = ((0.6, 0), (0.4, 0), (0.28, 0), (0.2, 0), (0.14, 0), (0.1, 0.3), (0.07, 0.3), (0.04, 0.5), (0.0, 1))
TOP_LEVEL = len(LEVELS) + 1


def from_name(game: Game, argument: str) -> Planner:
    number, _, run = (part.strip() for part in argument.partition(":"))
    if not (number.isdecimal() and len(number) < 4 and 1 <= int(number) <= TOP_LEVEL):
        raise InputError(f"level:{argument}: a level is a whole number from 1 to {TOP_LEVEL}, as in level:4")
    return at_level(Planner(game, run), int(number))


def at_level(planner: Planner, level: int) -> Planner:
    if level == TOP_LEVEL:
        return expert_on(planner)
    noise, depth = LEVELS[level - 1]
    return planner.changed(noise=noise, expansions=max(1, round(depth * planning_of(planner.game).expansions)))
