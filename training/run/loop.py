"""The loop that both methods run in: learn, measure, log and save, until the run's length is reached."""

import contextlib
import logging
import time
from collections.abc import Callable
from pathlib import Path

from agents.entrants import entrant
from agents.play.games import warm_up
from agents.play.matches import AgentResult, match
from agents.weights.files import read_any_weights, write_weights
from agents.weights.history import kept_file
from gamecore.errors import InputError
from gamecore.storage.checksums import DamagedFile
from gamecore.view import CompiledAgent
from training.run.folder import Checkpoint, Counters, TrainingFolder
from training.run.method import Row, Setup, learner_class
from training.run.settings import RunSettings
from training.run.tensorboard_log import tensorboard_log

CHECKPOINT_SECONDS = 20
CURVE_POINTS = 16
CURVE_SEED = 1_000_001
# These name paths.
NOT_IN_WEIGHT_FILES = {"variants", "rules", "players", "options", "init", "teacher", "opponents", "network"}

Progress = Callable[[float, Row], None]  # the share done, and the latest row of the log

log = logging.getLogger("kreeda")


class TrainingLoop:
    def __init__(self, folder: TrainingFolder, settings: RunSettings, setup: Setup) -> None:
        self.folder, self.settings, self.setup, self.game = folder, settings, setup, setup.games[0]
        self._run = {"game": self.game.name, "method": settings.method, "seed": settings.seed}
        saved = folder.read_checkpoint()
        self.counters, self.rows = (saved.counters, saved.rows) if saved else (Counters(), [])
        misfit = InputError(f"{folder.checkpoint_file}: it belongs to a run with another game or other settings")
        if saved and saved.run not in ({}, self._run):
            raise misfit
        try:
            self.learner = learner_class(settings.method)(settings, setup._replace(checkpoint=saved and saved.learner))
        except (KeyError, ValueError) as error:
            if not saved:
                raise
            raise misfit from error
        if saved:
            self._catch_up_with(saved)
        warm_up(self.game, [entrant(self.learner.agent(), self.game)])

    def _catch_up_with(self, checkpoint: Checkpoint) -> None:
        """Write again what a kill or damage has left behind the checkpoint. Sound weights stay as they are."""
        try:
            steps = read_any_weights(self.folder.policy_file).facts["training"]["steps"]
        except (DamagedFile, KeyError):
            log.warning("kreeda: %s: missing or damaged, so it is made again", self.folder.policy_file)
            steps = 0
        if steps > self.counters.steps and checkpoint.run:  # one that does not name its run may be older
            raise InputError(
                f"{self.folder.checkpoint_file}: it is older than {self.folder.policy_file.name};"
                " move that away to go on from the checkpoint"
            )
        if steps < self.counters.steps:
            self._write_weights(self.folder.policy_file)
        if checkpoint.run:
            self.folder.write_progress(self.rows)

    def elapsed(self) -> float:
        """Give the steps or the minutes so far, as the run's length is given."""
        return self.counters.steps if self.settings.steps else self.counters.seconds / 60

    def share_done(self) -> float:
        return min(1.0, self.elapsed() / self.settings.length)

    def run(self, progress: Progress | None) -> None:
        if self.share_done() == 1:
            return
        if self.counters.finished:  # it is being extended
            self._keep_weights()
        next_save = time.monotonic() + CHECKPOINT_SECONDS
        first_step = self.counters.steps + 1 if self.rows else 0
        with tensorboard_log(self.folder.tensorboard, first_step) as log_row:
            while self.share_done() < 1:
                row = self._measure_start() if self.settings.curve_games and not self.rows else self._step()
                log_row(self.counters.steps, row)
                if self.counters.finished or (self.counters.steps and time.monotonic() >= next_save):
                    began = time.monotonic()
                    self._save()
                    next_save = time.monotonic() + CHECKPOINT_SECONDS * max(1.0, time.monotonic() - began)
                if progress:
                    progress(self.share_done(), self.rows[-1])

    def _measure_start(self) -> Row:
        point = self._curve_point()
        self.rows.append({"steps": 0, "seconds": 0.0, **point})
        return point

    def _step(self) -> Row:
        counters, settings, before, began = self.counters, self.settings, self.elapsed(), time.perf_counter()
        steps, row = self.learner.learn(self.share_done())
        counters.steps += steps
        counters.seconds += time.perf_counter() - began
        counters.finished = self.share_done() == 1

        def has_passed(period: float) -> bool:
            return self.elapsed() // period > before // period

        if settings.curve_games and (counters.finished or has_passed(settings.length / CURVE_POINTS)):
            row |= self._curve_point()
            trained = [one["curve/win_rate"] for one in self.rows if one["steps"] and "curve/win_rate" in one]
            if row["curve/win_rate"] >= max(trained, default=0):
                with contextlib.suppress(PermissionError):  # on Windows, while another program holds it open
                    self._write_weights(self.folder.best_file)
        self.rows.append({"steps": counters.steps, "seconds": round(counters.seconds, 2), **row})
        if settings.keep_every and has_passed(settings.keep_every) and not counters.finished:
            self._keep_weights()
        return row

    def _curve_point(self) -> Row:
        result = self.play(self.learner.agent(), self.setup.opponents[0], self.settings.curve_games, CURVE_SEED)
        return {"curve/win_rate": result.win_rate, "curve/low": result.low, "curve/high": result.high}

    def starting_agent(self) -> CompiledAgent:
        return learner_class(self.settings.method)(self.settings, self.setup).agent()

    def play(self, agent: CompiledAgent, opponent: object, games: int, seed: int) -> AgentResult:
        """Seat an agent against copies of one opponent, under the run's first rules."""
        seats = [agent, *[opponent] * (self.game.players - 1)]
        return match(self.game, seats, games=games, seed=seed, workers=self.setup.threads).agents[0]

    def _keep_weights(self) -> None:
        """The checkpoint comes first, so that no kept file is ahead of it and is written twice."""
        counters = self.counters
        if counters.steps not in [steps for steps, _ in counters.history]:
            counters.history.append((counters.steps, round(counters.seconds, 2)))
            self._save()
        if not (file := kept_file(self.folder.path, counters.steps)).exists():
            self._write_weights(file)

    def _save(self) -> None:
        """The checkpoint comes first, since a resumed run can make the other files from it."""
        self.folder.write_checkpoint(Checkpoint(self.counters, self.rows, self.learner.checkpoint(), self._run))
        try:
            self._write_weights(self.folder.policy_file)
        except PermissionError:  # on Windows, while another program holds it open; the next save tries again
            if self.counters.finished:
                raise
        self.folder.write_progress(self.rows)

    def _write_weights(self, file: Path) -> None:
        counters, setup = self.counters, self.setup
        training = {
            "settings": self.settings.model_dump(mode="json", exclude=NOT_IN_WEIGHT_FILES),
            "steps": counters.steps,
            "seconds": round(counters.seconds, 2),
            "history": counters.history,
        }
        facts = self.learner.facts() | {"training": training}
        write_weights(file, self.settings.method, self.learner.weights(), setup.games, setup.start, **facts)
