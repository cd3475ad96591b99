"""What a training method gives to a run. The run owns the clock, the curve and every file."""

import pkgutil
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from agents.weights.files import Tensors, Weights
from gamecore.game import Game
from gamecore.view import CompiledAgent
from training.run.settings import RunSettings

FIRST_TRAINING_GAME = 2**62  # no match or study numbers its games this high, whatever its seed
# Each is loaded at first need, so that one method does not wait for the other's libraries.
SETTINGS = {"ppo": "training.ppo.settings:PPOSettings", "planner": "training.planner.settings:PlannerSettings"}
LEARNERS = {"ppo": "training.ppo.learner:PPOLearner", "planner": "training.planner.learner:PlannerLearner"}

Row = dict[str, float]  # of the log
State = tuple[Tensors, dict[str, Any]]  # arrays, and JSON-ready counters


class Setup(NamedTuple):
    games: Sequence[Game]  # the variants; one that is listed twice is played twice as often
    opponents: Sequence[CompiledAgent]  # at least one
    teacher: CompiledAgent | None = None
    start: Weights | None = None
    network: Callable[[int, int], Any] | None = None  # makes a user's torch module
    checkpoint: State | None = None
    threads: int = 1
    device: str = "cpu"


class Learner(Protocol):
    """The same settings and steps must give the same weights, with any number of threads."""

    def __init__(self, settings: Any, setup: Setup) -> None:
        """Compile all that `learn` needs. Raise KeyError or ValueError if the checkpoint does not fit."""

    @staticmethod
    def check(settings: Any, setup: Setup) -> None:
        """Refuse what cannot be trained, before a folder is made for it."""

    @staticmethod
    def read_start(game: Game, where: str) -> Weights:
        """Read the weights that `init` names, fitted to this game."""

    def learn(self, done: float) -> tuple[int, Row]:
        """Play and fit once, when this share of the run is done. Give the decisions trained on, and a row."""

    def agent(self) -> CompiledAgent:
        """Give the present weights as a player of the first variant."""

    def weights(self) -> Tensors: ...

    def facts(self) -> dict[str, Any]:
        """Give what a weight file must say besides the tensors, for the method's own reader."""

    def checkpoint(self) -> State: ...


def settings_class(method: str) -> type[RunSettings]:
    return pkgutil.resolve_name(SETTINGS[method])


def learner_class(method: str) -> type[Learner]:
    return pkgutil.resolve_name(LEARNERS[method])
