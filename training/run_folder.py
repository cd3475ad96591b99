"""A run's folder: all that is needed to play its policy, resume it or repeat it."""

import contextlib
import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from agents.names import policy_in, split_label
from agents.policy_files import POLICY_FILE, Tensors, policy_path, read_tensors, write_tensors
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.files import StrPath, write_atomically
from gamecore.game import Game
from training.settings import Settings
from training.settings_files import as_policy_name, read_settings

CHECKPOINT_FORMAT = 1
INPUTS = "inputs"  # copies of the policies that the run starts from or plays against

Row = dict[str, float]


class RunFolder:
    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).expanduser()
        self.settings_file = self.path / "settings.toml"
        self.policy_file = self.path / POLICY_FILE
        self.checkpoint_file = self.path / "checkpoint.safetensors"
        self.progress_file = self.path / "progress.csv"
        self.benchmark_file = self.path / "benchmark.json"
        self.curve_file = self.path / "curve.png"
        self.tensorboard = self.path / "tensorboard"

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

    def create(self, settings: Settings, game: Game) -> None:
        """Write the settings last: until they stand, the folder counts as unused."""
        self.require_unused()
        init = settings.init and self._keep(game, as_policy_name(settings.init), "init")
        opponents = tuple(self._keep(game, name, f"opponent_{n}") for n, name in enumerate(settings.opponents))
        teacher = settings.teacher and self._keep(game, settings.teacher, "teacher")
        kept = settings.model_copy(update={"init": init, "teacher": teacher, "opponents": opponents})
        write_atomically(self.settings_file, kept.to_toml())

    def _keep(self, game: Game, agent: str, stem: str) -> str:
        if not (policy := policy_in(agent)):
            return split_label(agent)[1]
        lead, path = policy
        copy = f"{INPUTS}/{stem}.safetensors"
        write_atomically(self.path / copy, policy_path(game, path).read_bytes())
        return lead + copy

    def read_settings(self) -> Settings:
        if not self.settings_file.is_file():
            raise InputError(f"{self.path} holds no run to resume")
        return read_settings(self.settings_file, {})

    def write_checkpoint(self, tensors: Tensors, counters: Mapping[str, Any], rows: Sequence[Row]) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)), lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: f"{value:.12g}" for key, value in row.items()} for row in rows)
        write_atomically(self.progress_file, text.getvalue())
        facts = {"kind": "checkpoint", "format": CHECKPOINT_FORMAT, "version": __version__, "counters": counters}
        write_tensors(self.checkpoint_file, tensors, facts)

    def read_checkpoint(self) -> tuple[Tensors, dict[str, Any]] | None:
        if not self.checkpoint_file.exists():
            return None
        tensors, facts = read_tensors(self.checkpoint_file, "checkpoint", CHECKPOINT_FORMAT)
        return tensors, facts["counters"]

    def read_progress(self, up_to_steps: float = float("inf")) -> list[Row]:
        if not self.progress_file.exists():
            return []
        try:
            with self.progress_file.open(newline="", encoding="utf-8-sig") as file:
                rows = [{key: float(text) for key, text in row.items() if text} for row in csv.DictReader(file)]
            return [row for row in rows if row["steps"] <= up_to_steps]
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{self.progress_file}: it has been changed; move it away to go on without it") from None
