"""What a study measures. Every measure is a function of the means of two numbers that each game gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from agents.stats.estimate import Estimate
from gamecore.compiler import Array

# "ratio": the sum of x over the sum of y.  "spread": the standard deviation of x, where y is its square.
# "adjusted": the mean of x, less the luck that it shares with y, whose true mean is zero.
Estimator = Literal["ratio", "spread", "adjusted"]
Unit = Literal["share", "points", "number"]  # points are a difference of shares


@dataclass(frozen=True)
class Group:
    """Measures of one kind, such as the win rate of each seat."""

    key: str
    title: str
    phrase: str  # names one of them in a sentence; {} stands for which
    unit: Unit = "number"
    estimator: Estimator = "ratio"
    compared: bool = True  # between variants, which costs every other comparison some power
    headline: bool = False
    subject: str = ""  # if each has a fair value: what to call it in a sentence about fairness

    def measure(self, name: str) -> str:
        return f"{self.key}[{name}]" if name else self.key

    def interval(self, estimate: Estimate) -> tuple[float, float]:
        """That of a count stops at zero."""
        low, high = estimate.interval()
        return low if self.unit == "points" or estimate.value < 0 else max(0.0, low), high


class Series:
    """A group's x and y for a batch of games, as [game, name], and each name's fair value if it has one.

    `counted` marks the games that bear on each name: by default those whose y is not zero.
    """

    def __init__(
        self,
        group: Group,
        x: ArrayLike,
        y: ArrayLike = 1,
        names: Sequence[str] = ("",),
        par: ArrayLike = 0,
        *,
        counted: ArrayLike | None = None,
    ) -> None:
        self.group, self.names = group, tuple(names)
        self.pairs = np.stack(np.broadcast_arrays(_columns(x), _columns(y)), axis=-1)  # [game, name, x or y]
        self.par = np.broadcast_to(np.asarray(par, float), len(self.names))
        has_y = (self.pairs[..., 1] != 0) | (group.estimator != "ratio")
        self.counted = has_y if counted is None else np.broadcast_to(_columns(counted) != 0, has_y.shape)


def _columns(values: ArrayLike) -> Array:
    array = np.asarray(values, float)
    return array.reshape(len(array) if array.ndim else 1, -1)


def count(key: str, what: str) -> Group:
    """Make the group for something that is counted in each game."""
    return Group(key, f"{what.capitalize()} a game", f"the number of {what} a game")


def spoken(group: Group, name: str) -> str:
    return "0 (the first)" if group is SEATS and name == "0" else name


SEATS = Group("seat_win_rate", "Win rate by seat", "the win rate of seat {}", "share", headline=True, subject="seat {}")
AGENTS = Group("agent_win_rate", "Win rate by agent", "the win rate of {}", "share")
ROUNDS = Group("mean_rounds", "Rounds a game", "the mean number of rounds", headline=True)
SPREAD = Group("rounds_spread", "Standard deviation of rounds", "the spread of game lengths", estimator="spread")
CAPPED = Group("capped", "Games stopped by the round cap", "the share of capped games", "share")
ENDLESS = Group(
    "endless", "Games stopped in an endless turn", "the share of games with an endless turn", "share", compared=False
)
DECISIONS = Group("decisions_per_turn", "Real decisions a turn", "the number of real decisions a turn")
BRANCHING = Group("branching", "Choices at a real decision", "the number of choices at a decision")
LEAD_CHANGES = count("lead_changes", "lead changes")
COMEBACKS = Group("comebacks", "Winners who were behind at half time", "the share of comeback wins", "share")
ONE_TURN_WINS = Group(
    "won_in_one_turn",
    "Games won from nothing in one turn",
    "the share of games won from nothing in one turn",
    "share",
    headline=True,
)
EARLY_WINS = Group(
    "won_before_all_moved",
    "Games won before everyone has moved",
    "the share of games won before everyone has moved",
    "share",
)
FIRST_LEADER_WINS = Group(
    "first_leader_wins", "Games won by the first to lead", "the win rate of the first to lead", "share"
)
STANDSTILL_ROUNDS = 15
STALLED = Group(
    "stalled", f"Games in which nobody gains for {STANDSTILL_ROUNDS} rounds", "the share of games that stall", "share"
)
HELD_BACK = Group("held_back", "Chances to score passed up", "the share of chances to score passed up", "share")
LOST_TURNS = count("lost_turns", "lost turns")
HELD = Group("card_held", "Turns begun with the card in hand", "the share of turns begun with {} in hand", "share")
PLAYED = Group("card_played", "Times played a game", "the number of {} cards played a game")
VISITS = Group("visits", "Where pawns stand", "the share of time spent on {}", "share", compared=False)
CARD_VALUES = Group("card_value", "Win chance that the card adds", "the value of the {} card", "points", "adjusted")
CARD_EDGES = Group(
    "card_edge",
    "Cards against the average card",
    "the edge of the {} card",
    "points",
    compared=False,
    subject="the {} card",
)
SKILL = Group(
    "skill_edge", "Edge of each agent over the one below", "the edge of {}", "points", "adjusted", headline=True
)
MECHANICS = Group("mechanic_worth", "Win chance lost without the mechanic", "the worth of {}", "points")
FIT_GAIN = Group(
    "fit_gain", "Edge of the fitted planner", "the fitted planner's edge over {}", "points", compared=False
)

# A house rule's own.
HOUSE_ACTIONS = Group("house_action", "Uses of each new action a game", "the number of uses of {} a game")
HOUSE_OPTIONS = Group("house_option", "What each new action is used on", "the share of {}", "share", compared=False)
HOUSE_QUESTIONS = Group("house_question", "Times a game that a seat has this choice", "how often “{}” is asked")
HOUSE_ANSWERS = Group("house_answer", "How often each answer is given", "the share of “{}”", "share", compared=False)
HOUSE_COUNTERS = Group("house_counter", "Counters as a game ends", "the counter {} as a game ends")
OF_HOUSE_RULES = HOUSE_ACTIONS, HOUSE_OPTIONS, HOUSE_QUESTIONS, HOUSE_ANSWERS, HOUSE_COUNTERS

# These need the planner's win chances.
DECIDED_CHANCE = 0.75
STAKE_THAT_MATTERS = 0.02
WINNER_CHANCE = Group(
    "winner_chance",
    "The winner's chance as each round begins",
    "the winner's chance in round {}",
    "share",
    compared=False,
)
FAVOURITE_CHANCE = Group(
    "favourite_chance",
    "The favourite's chance as each round begins",
    "the favourite's chance in round {}",
    "share",
    compared=False,
)
DECIDED_ROUND = Group("decided_round", "Round in which a game is decided", "the round in which games are decided")
AFTER_DECIDED = Group(
    "rounds_after_decided",
    "Rounds played after it is decided",
    "the share of rounds played after the decision",
    "share",
)
FAVOURITE_CHANGES = count("favourite_changes", "changes of favourite")
LONG_SHOTS = Group(
    "long_shot_wins", "Winners who had fallen below half a fair chance", "the share of wins by a long shot", "share"
)
FAVOURITE_WINS = Group(
    "half_time_favourite_wins",
    "Games won by the favourite at half time",
    "the win rate of the half-time favourite",
    "share",
)
MATTERING = count("decisions_that_matter", "decisions that matter")
MATTERING_SHARE = Group(
    "share_that_matters", "Real decisions that matter", "the share of decisions that matter", "share", compared=False
)
LUCK = Group("luck", "Share of the result that luck explains, at least", "the luck of {}", "share", compared=False)
JUDGED = (
    WINNER_CHANCE, FAVOURITE_CHANCE, DECIDED_ROUND, AFTER_DECIDED, FAVOURITE_CHANGES, LONG_SHOTS, FAVOURITE_WINS,
    MATTERING, MATTERING_SHARE, LUCK,
)  # fmt: skip
