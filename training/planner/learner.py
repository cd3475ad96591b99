"""The method `planner`: the self-play of `training.planner`, as a learner of a run."""

from dataclasses import fields
from typing import Any

from agents.planner.weights import read_planner
from agents.scripted import ScriptedAgent
from agents.weights.files import Tensors
from gamecore.errors import require
from gamecore.view import CompiledAgent
from training.planner import SelfPlay, SelfPlaySettings
from training.planner.settings import PlannerSettings
from training.run.method import Row, Setup, State

SELF_PLAY_BESIDE_OPPONENTS = 0.5


class PlannerLearner:
    read_start = staticmethod(read_planner)

    @staticmethod
    def check(settings: PlannerSettings, setup: Setup) -> None:
        require(setup.device == "cpu", "device: the planner is fitted in compiled code, on the CPU")
        require(
            len({(game.observation_names, game.action_names) for game in setup.games}) == 1
            or all(isinstance(agent, ScriptedAgent) for agent in setup.opponents),
            "opponents: these variants differ in observations or actions, so only scripts can play them all",
        )

    def __init__(self, settings: PlannerSettings, setup: Setup) -> None:
        given = settings.model_dump(include={field.name for field in fields(SelfPlaySettings)}, exclude_none=True)
        usual_share = SELF_PLAY_BESIDE_OPPONENTS if settings.opponents else 1.0
        self._run = SelfPlay(
            setup.games,
            seed=settings.seed,
            threads=setup.threads,
            init=setup.start,
            shares=settings.shares(),
            opponents=setup.opponents,
            self_play=usual_share if settings.self_play is None else settings.self_play,
            settings=SelfPlaySettings(**given),
        )
        if setup.checkpoint:
            self._run.restore(setup.checkpoint[0])

    def learn(self, done: float) -> tuple[int, Row]:
        row = self._run.iterate(done)
        steps, loss = int(row.pop("decisions")), row.pop("loss")
        return max(steps, 1), {"train/loss": loss} | {f"play/{name}": value for name, value in row.items()}

    def agent(self) -> CompiledAgent:
        return self._run.agent()

    def weights(self) -> Tensors:
        return self._run.tensors()

    def facts(self) -> dict[str, Any]:
        return {}

    def checkpoint(self) -> State:
        return self._run.state(), {}
