"""The training loop: imitate, then reinforce; measure, log and save along the way."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from agents.games import warm_up
from agents.matches import AgentResult, match
from agents.names import entrant
from agents.policy import PolicyAgent
from agents.policy_files import Tensors, read_policy, shapes_for, widths_of, write_policy
from agents.scripted import strongest_script
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.view import CompiledAgent
from training.league import League
from training.learner import Learner, grouped
from training.run_folder import Row, RunFolder
from training.settings import Settings
from training.settings_files import as_policy_name

CHECKPOINT_SECONDS = 20
CURVE_POINTS = 16
LONGEST_WARM_START = 0.25  # as a share of the run
CURVE_SEED = 1_000_001

Progress = Callable[[float, Row], None]  # the share done, and the latest row of the log


@dataclass
class Counters:
    steps: int = 0
    seconds: float = 0.0
    games: int = 0
    next_curve_point: float = 0.0
    warm_until: float = 0.0  # the share of the run that the warm start has taken


def opponents_of(settings: Settings, game: Game) -> list[CompiledAgent]:
    return [_built_in(name, game) for name in settings.opponents or [strongest_script(game)]]


def teacher_of(settings: Settings, game: Game) -> CompiledAgent | None:
    name = settings.teacher or ("random" if settings.init else strongest_script(game))
    return None if name == "random" else _built_in(name, game)


def _built_in(name: str, game: Game) -> CompiledAgent:
    agent = entrant(name, game).compiled
    if agent is None:
        raise InputError(f"{name}: training asks its agents in batches, so they must be built-in ones")
    return agent


def starting_weights(settings: Settings, game: Game) -> Tensors | None:
    return read_policy(game, as_policy_name(settings.init).partition(":")[2]) if settings.init else None


def _fits(saved: Mapping[str, Tensors], league: Mapping[str, Any], settings: Settings, game: Game) -> bool:
    shapes = {name: tensor.shape for name, tensor in saved["policy"].items()}
    members = League.size(len(settings.opponents) or 1, settings.self_play)
    return shapes == shapes_for(game, *widths_of(saved["policy"])) and len(league["mean_rewards"]) == members


class TrainingLoop:
    def __init__(self, folder: RunFolder, settings: Settings, games: Sequence[Game], device: str, workers: int) -> None:
        self.folder, self.settings, self.game, self._workers = folder, settings, games[0], workers
        opponents = opponents_of(settings, self.game)
        self._yardstick = opponents[0]
        self._teacher = teacher_of(settings, self.game)
        tensors, counters = folder.read_checkpoint() or ({}, {})
        saved, league = grouped(tensors), counters.pop("league", None)
        self.counters = Counters(**counters)
        start = saved.get("policy") or starting_weights(settings, self.game)
        if saved and not _fits(saved, league, settings, self.game):
            raise InputError(f"{folder.checkpoint_file}: it belongs to a run with another game or other settings")
        self.learner = Learner(settings, games, opponents, start, device, self.counters.games, workers)
        if saved:
            self.learner.restore(saved, league)
        self.rows = folder.read_progress(self.counters.steps)
        warm_up(self.game, [entrant(self.policy(), self.game)])

    def policy(self) -> PolicyAgent:
        return PolicyAgent(self.game, self.learner.network.tensors())

    def share_done(self) -> float:
        if self.settings.steps:
            return min(1.0, self.counters.steps / self.settings.steps)
        return min(1.0, self.counters.seconds / (60 * (self.settings.minutes or 0)))

    def run(self, progress: Progress | None) -> None:
        began = time.perf_counter() - self.counters.seconds
        last_saved = self.counters.seconds
        with SummaryWriter(str(self.folder.tensorboard), purge_step=self.counters.steps + 1) as board:
            while self.share_done() < 1:
                row = self._train_once()
                self.counters.seconds = time.perf_counter() - began
                if self.share_done() >= self.counters.next_curve_point:
                    row |= self._curve_point()
                self.rows.append({"steps": self.counters.steps, "seconds": round(self.counters.seconds, 2), **row})
                for name, value in row.items():
                    board.add_scalar(name, value, self.counters.steps)
                if self.counters.seconds - last_saved >= CHECKPOINT_SECONDS or self.share_done() == 1:
                    self._save()
                    last_saved = self.counters.seconds
                if progress:
                    progress(self.share_done(), self.rows[-1])

    def _train_once(self) -> Row:
        counters, learner, done = self.counters, self.learner, self.share_done()
        began = time.perf_counter()
        warm_done = max(counters.steps / max(self.settings.warm_start, 1), done / LONGEST_WARM_START)
        imitates = self._teacher is not None and self.settings.warm_start > 0 and warm_done < 1
        if self._teacher and imitates:
            row = learner.learn(1 - warm_done, self._teacher)
            counters.warm_until = done
        else:
            row = learner.learn((1 - done) / (1 - counters.warm_until))
        snapshots_due = counters.steps // self.settings.snapshot_steps
        counters.steps += learner.samples_per_rollout
        counters.games = learner.tables.games_played
        is_due = counters.steps // self.settings.snapshot_steps > snapshots_due
        learner.league.follow(learner.network.tensors(), take_snapshot=is_due, catch_up=imitates)
        seconds = time.perf_counter() - began
        row["time/samples_per_second"] = learner.samples_per_rollout / seconds
        return row | {f"league/reward_against_{name}": reward for name, reward in learner.league.standings().items()}

    def _curve_point(self) -> Row:
        self.counters.next_curve_point = min(1.0, (int(self.share_done() * CURVE_POINTS) + 1) / CURVE_POINTS)
        result = self.play(self._yardstick, self.settings.curve_games, CURVE_SEED)
        return {"curve/win_rate": result.win_rate, "curve/low": result.low, "curve/high": result.high}

    def play(self, opponent: object, games: int, seed: int) -> AgentResult:
        """Seat the policy against copies of one opponent, under the run's first rules."""
        seats = [self.policy(), *[opponent] * (self.game.players - 1)]
        return match(self.game, seats, games=games, seed=seed, workers=self._workers).agents[0]

    def _save(self) -> None:
        made_by = self.settings.model_dump(
            mode="json", exclude={"variants", "rules", "players", "options", "init", "teacher", "opponents"}
        )
        facts = {"settings": made_by, "steps": self.counters.steps, "seconds": round(self.counters.seconds)}
        write_policy(self.folder.policy_file, self.learner.network.tensors(), self.game, facts)
        counters = asdict(self.counters) | {"league": self.learner.league.counters()}
        self.folder.write_checkpoint(self.learner.tensors(), counters, self.rows)
