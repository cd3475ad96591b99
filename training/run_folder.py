"""A run's folder: all that is needed to play its agent, resume it or repeat it."""

import contextlib
import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from agents.names import agent_beside, split_label
from agents.run_history import HISTORY
from agents.weight_files import SETTINGS_FILE, WEIGHTS_FILE, read_any_weights, read_tensors
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.files import StrPath, write_if_possible
from gamecore.game import Game
from gamecore.stored import DamagedFile, check_toml, store_tensors, store_toml
from training.lineup import names_an_object, weights_in
from training.method import Row, State
from training.settings import RunSettings
from training.settings_files import read_settings

CHECKPOINT_FORMAT = 2
INPUTS = "inputs"  # copies of the weights that the run starts from or plays against
LOG = "log"  # in a checkpoint: a tensor with a row for each row of the log


@dataclass
class Counters:
    steps: int = 0
    seconds: float = 0.0  # of playing and fitting alone
    finished: bool = False
    history: list[tuple[int, float]] = field(default_factory=list)  # the steps and seconds of the weights kept


class Checkpoint(NamedTuple):
    counters: Counters
    rows: list[Row]
    learner: State
    run: dict[str, Any]  # what tells its run from others; empty in format 1


class RunFolder:
    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).expanduser()
        self.settings_file = self.path / SETTINGS_FILE
        self.policy_file = self.path / WEIGHTS_FILE
        self.best_file = self.path / "best.safetensors"
        self.checkpoint_file = self.path / "checkpoint.safetensors"
        self.progress_file = self.path / "progress.csv"
        self.benchmark_file = self.path / "benchmark.json"
        self.curve_file = self.path / "curve.png"
        self.tensorboard = self.path / "tensorboard"

    def has_results(self) -> bool:
        """Each of these is written only after a checkpoint."""
        files = self.checkpoint_file, self.policy_file, self.progress_file, self.benchmark_file, self.path / HISTORY
        return any(file.exists() for file in files)

    def require_unused(self) -> None:
        if self.settings_file.exists():
            raise InputError(f"{self.path} already holds a run: go on with --resume, or choose another --out")
        if self.path.is_file() or any(p.name != INPUTS and not p.name.startswith(".") for p in self.path.glob("*")):
            raise InputError(f"{self.path} is not an empty folder: choose another --out")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"{self.path} is being trained by another process") from None
        with lock:
            yield

    def create(self, settings: RunSettings, game: Game) -> None:
        """Write the settings last: until they stand, the folder counts as unused."""
        self.require_unused()
        init = settings.init and self._own_copy(game, settings.init, "init")
        opponents = tuple(self._own_copy(game, name, f"opponent_{n}") for n, name in enumerate(settings.opponents))
        teacher = settings.teacher and self._own_copy(game, settings.teacher, "teacher")
        kept = settings.model_copy(update={"init": init, "teacher": teacher, "opponents": opponents})
        store_toml(self.settings_file, kept.to_toml())

    def _own_copy(self, game: Game, agent: str, stem: str) -> str:
        """Copy an agent's weights into the folder, and name the copy. A user's bot stays where it is."""
        if not (trained := weights_in(agent, game)):
            return agent if names_an_object(agent) else agent_beside(split_label(agent)[1], Path.cwd())
        lead, file = trained
        weights, copy = read_any_weights(file), f"{INPUTS}/{stem}.safetensors"
        store_tensors(self.path / copy, weights.tensors, weights.facts | {"trained_on": weights.options_seen(game)})
        return lead + copy

    def read_settings(self) -> RunSettings:
        if not self.settings_file.is_file():
            is_lost = f"{self.settings_file}: is missing, so the run cannot go on"
            raise InputError(is_lost if self.has_results() else f"{self.path} holds no run to resume")
        try:
            check_toml(self.settings_file)
        except DamagedFile as error:
            raise DamagedFile(f"{error}; if you edited it yourself, delete its first line") from None
        return read_settings(self.settings_file, {})

    def write_checkpoint(self, checkpoint: Checkpoint) -> None:
        columns, (tensors, learner) = _columns_of(checkpoint.rows), checkpoint.learner
        log = np.array([[row.get(column, np.nan) for column in columns] for row in checkpoint.rows], np.float64)
        facts = {"kind": "checkpoint", "format": CHECKPOINT_FORMAT, "version": __version__, "run": checkpoint.run}
        contents = {"counters": asdict(checkpoint.counters), "learner": learner, "columns": columns}
        store_tensors(self.checkpoint_file, tensors | {LOG: log}, facts | contents)

    def read_checkpoint(self) -> Checkpoint | None:
        """Give None only for a run that has saved nothing yet, and so loses nothing by starting again."""
        if not self.has_results():
            return None
        if not self.checkpoint_file.exists():
            advice = f"; a new run can start from its weights, with --init {self.path}" * self.policy_file.exists()
            raise DamagedFile(f"{self.checkpoint_file}: is missing, so the run cannot go on{advice}")
        tensors, facts = read_tensors(self.checkpoint_file, "checkpoint", CHECKPOINT_FORMAT)
        try:
            if facts["format"] == 1:
                return self._from_format_1(tensors, facts["counters"])
            rows = [zip(facts["columns"], values, strict=True) for values in tensors.pop(LOG).tolist()]
            log = [{column: value for column, value in row if not np.isnan(value)} for row in rows]
            return Checkpoint(Counters(**facts["counters"]), log, (tensors, facts["learner"]), facts["run"])
        except (KeyError, TypeError):
            raise DamagedFile(f"{self.checkpoint_file}: damaged, or not a checkpoint that Kreeda wrote") from None

    def _from_format_1(self, tensors: dict[str, Any], saved: dict[str, Any]) -> Checkpoint:
        """It had one table of counters for the run and for PPO, and its log lay in progress.csv alone."""
        counters = Counters(saved["steps"], saved["seconds"], finished=saved["next_curve_point"] == 1)
        rows = [row for row in self.read_progress() if row["steps"] <= counters.steps]
        return Checkpoint(counters, rows, (tensors, saved | {"imitating": not counters.finished}), {})

    def write_progress(self, rows: Sequence[Row]) -> None:
        """The checkpoint has the log too, so a spreadsheet that holds this file open stops nothing."""
        text = io.StringIO()
        writer = csv.DictWriter(text, _columns_of(rows), lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: f"{value:.12g}" for key, value in row.items()} for row in rows)
        write_if_possible(self.progress_file, text.getvalue())

    def read_progress(self) -> list[Row]:
        if not self.progress_file.exists():
            return []
        try:
            with self.progress_file.open(newline="", encoding="utf-8-sig") as file:
                rows = [{key: float(text) for key, text in row.items() if text} for row in csv.DictReader(file)]
            return sorted(rows, key=lambda row: row["steps"])
        except (KeyError, TypeError, ValueError, csv.Error):
            raise DamagedFile(f"{self.progress_file}: it has been changed; move it away to go on without it") from None


def _columns_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))
