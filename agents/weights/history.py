"""The weights that a training run has kept along the way, as agents that can be ranked."""

import logging
from pathlib import Path
from typing import NamedTuple

from agents.weights.files import SETTINGS_FILE, WEIGHTS_FILE, read_any_weights
from gamecore.storage.files import StrPath

HISTORY = "history"


class Kept(NamedTuple):
    agent: str  # its name, for a match
    steps: int
    seconds: float  # of training


def kept_file(run: Path, steps: int) -> Path:
    return run / HISTORY / f"{steps}.safetensors"


def history_of(folder: StrPath) -> list[Kept]:
    """List a run's weights, oldest first and its latest last; none if the folder holds no run.

    The latest file lists the earlier ones, so a stray copy among them is not counted twice.
    """
    run = Path(folder).expanduser()
    if not ((run / SETTINGS_FILE).is_file() or (run / HISTORY).is_dir()) or not (run / WEIGHTS_FILE).is_file():
        return []
    latest = read_any_weights(run / WEIGHTS_FILE)
    method, training = latest.name.partition(":")[0], latest.facts.get("training", {})
    history = []
    for steps, seconds in training.get("history", ()):
        if kept_file(run, steps).is_file():
            history.append(Kept(f"{method}:{kept_file(run, steps)}", steps, seconds))
        else:
            logging.getLogger("kreeda").warning("kreeda: %s: is missing, and so left out", kept_file(run, steps))
    last = Kept(latest.name, training.get("steps", 0), training.get("seconds", 0))
    return [*(kept for kept in history if kept.steps < last.steps), last]
