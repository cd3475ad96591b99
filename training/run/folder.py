"""A run's folder: all that is needed to play its agent, resume it or repeat it."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.spec import AgentSpec, absolute_network_name
from agents.weights.files import SETTINGS_FILE, WEIGHTS_FILE, read_any_weights, read_tensors
from agents.weights.history import HISTORY
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.storage import upgrades
from gamecore.storage.checksums import DamagedFile, check_toml, store_tensors, store_toml
from gamecore.storage.files import StrPath, write_if_possible
from training.run.lineup import names_an_object, weights_of
from training.run.method import Row, State
from training.run.settings import RunSettings
from training.run.settings_files import read_settings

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
    run: dict[str, Any]  # what tells its run from others, if that was noted


class TrainingFolder:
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

    def create(self, settings: RunSettings, game: Game) -> None:
        """Write the settings last: until they stand, the folder counts as unused."""
        self.require_unused()
        init = settings.init and self._own_copy(game, settings.init, "init")
        opponents = tuple(self._own_copy(game, name, f"opponent_{n}") for n, name in enumerate(settings.opponents))
        teacher = settings.teacher and self._own_copy(game, settings.teacher, "teacher")
        kept = settings.model_copy(update={"init": init, "teacher": teacher, "opponents": opponents})
        if network := settings.network_name():
            kept = kept.model_copy(update={"network": absolute_network_name(network)})
        store_toml(self.settings_file, kept.to_toml())

    def _own_copy(self, game: Game, agent: str, stem: str) -> str:
        """Copy an agent's weights into the folder, and name the copy. A user's bot stays where it is."""
        if names_an_object(agent):
            return agent
        spec = AgentSpec.parse(agent)
        if not (file := weights_of(spec, game)):
            return spec.absolute_name
        weights, copy = read_any_weights(file), f"{INPUTS}/{stem}.safetensors"
        facts = {"trained_on": weights.options_seen(game)} | ({} if spec.weights else {"shipped": True})
        store_tensors(self.path / copy, weights.tensors, weights.facts | facts)
        return spec.with_weights(copy)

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
            tensors, facts = upgrades.checkpoint(tensors, facts, self.progress_file)
            rows = [zip(facts["columns"], values, strict=True) for values in tensors.pop(LOG).tolist()]
            log = [{column: value for column, value in row if not np.isnan(value)} for row in rows]
            return Checkpoint(Counters(**facts["counters"]), log, (tensors, facts["learner"]), facts["run"])
        except (KeyError, TypeError):
            raise DamagedFile(f"{self.checkpoint_file}: damaged, or not a checkpoint that Kreeda wrote") from None

    def write_progress(self, rows: Sequence[Row]) -> None:
        """The checkpoint has the log too, so a spreadsheet that holds this file open stops nothing."""
        text = io.StringIO()
        writer = csv.DictWriter(text, _columns_of(rows), lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: f"{value:.12g}" for key, value in row.items()} for row in rows)
        write_if_possible(self.progress_file, text.getvalue())


def _columns_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))
