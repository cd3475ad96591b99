"""What earlier releases stored, brought into today's layout as it is opened. Nothing here writes a file."""

import csv
import logging
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gamecore.storage.checksums import Arrays, DamagedFile, checksum, load_arrays, load_json, load_tensors
from gamecore.storage.files import read_toml

Data = dict[str, Any]

UNKNOWN = "not noted"  # in place of what a release did not store: the next run's value is taken for it

# The weights that releases up to 0.3.0 shipped. A run's copy of those did not say where it came from.
ONCE_SHIPPED = {
    "sha256:157f154cf5d5537190976fab246046bf12991b9c3d83c4798fcce4a245c2722d",
    "sha256:15d3c0d96ecafdadcf6482321f57a9ba1bab27adaa9b18340d271c1805f9400d",
    "sha256:244b8e3b0b8282b8b67826810903c90935bacf87a23b75dc52cce30ddd89b940",
    "sha256:3d5a3476501dc357187e3bf36bb4b2b4628f305d7e459e092f99650c2a9a8d5b",
    "sha256:83b1c76608f592e2fcdfe2d596f02a373f318b9af71236606399bf1575a923b4",
    "sha256:d43291ceb54f1b7ba9d89362dd9ad87c449a781669a456da255a883523f7e85d",
}
MAX_RESULTS_BYTES = 50_000_000
BATCH = r"deal-([0-9]{9})\.npz"

log = logging.getLogger("kreeda")


def manifest(kind: str, stored: Data, folder: Path) -> Data:
    """Upgrade `ladder.json`, `study.json`, `tuning.json` or `playtest.json`."""
    if stored["format"] != 1:
        return stored
    if kind == "ladder":
        return stored if stored.get("batches") is not None else stored | {"batches": _batches_in(folder, stored)}
    weights = {
        f"weights {done.stem}/policy.safetensors": checksum(None, load_tensors(run / "policy.safetensors")[0])
        for done in folder.glob("policies/*.done")  # with which 0.2.0 marked a finished training
        if (run := done.with_suffix("")).is_dir()
    }
    # Format 1 sealed each kind of chunk in its own way.
    newer: Data = {"began as format": 1, "fits": 1, "boards": 0}
    if kind == "playtest":
        newer |= {"cast": "planners", "starts": stored.get("planner")}
    else:
        newer |= {"cast": "scripts", "bots' files": UNKNOWN}
    if kind == "tuning":
        newer["policy"] = UNKNOWN
    return newer | stored | {"format": 2, "sealed": False, "progress": weights | stored.get("progress", {})}


def trials(results_file: Path) -> list[Data]:
    """Give a tuning's trials, which only its results name. Format 1 listed the finalists' further games apart."""
    results = load_json(results_file, MAX_RESULTS_BYTES) if results_file.exists() else {}
    return [*results.get("trials", ()), *results.get("finalists", ())]


def _batches_in(folder: Path, ladder: Data) -> list[int]:
    """Release 0.2.0 kept no list of a ladder's batches, so only a gap between them shows that one was lost."""
    files = {int(name[1]): file for file in folder.glob("batches/*") if (name := re.fullmatch(BATCH, file.name))}
    ends = {0}
    for first, file in files.items():
        try:
            ends.add(first + len(load_arrays(file)["numbers"]) // ladder["options"]["players"])
        except (DamagedFile, KeyError):
            continue  # the ladder says so when it reads the batch
    for end in sorted(ends - files.keys()):
        if ladder.get("stage") and end < ladder["stage"]["first_deal"]:
            gap = folder / "batches" / f"deal-{end:09d}.npz"
            log.warning("kreeda: %s is not there: it was lost, or a run was stopped before it ended", gap)
    return sorted(files)


def checkpoint(tensors: Arrays, facts: Data, progress_file: Path) -> tuple[Arrays, Data]:
    """Format 1 had one table of counters for the run and for PPO, and its log lay in `progress.csv` alone."""
    if facts["format"] != 1:
        return tensors, facts
    saved = facts["counters"]
    counters = {"steps": saved["steps"], "seconds": saved["seconds"], "finished": saved["next_curve_point"] == 1}
    rows = [row for row in _logged_in(progress_file) if row["steps"] <= saved["steps"]]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    logged = np.array([[row.get(column, np.nan) for column in columns] for row in rows])
    learner = saved | {"imitating": not counters["finished"]}
    return tensors | {"log": logged}, {"counters": counters, "learner": learner, "columns": columns, "run": {}}


def _logged_in(progress_file: Path) -> list[dict[str, float]]:
    if not progress_file.exists():
        return []
    try:
        with progress_file.open(newline="", encoding="utf-8-sig") as file:
            rows = [{key: float(text) for key, text in row.items() if text} for row in csv.DictReader(file)]
        return sorted(rows, key=lambda row: row["steps"])
    except (KeyError, TypeError, ValueError, csv.Error):
        raise DamagedFile(f"{progress_file}: it has been changed; move it away to go on without it") from None


def variants_trained_on(
    facts: Data, settings_file: Path, in_play: Mapping[str, Any], data_options: Collection[str]
) -> list[Data]:
    """Weights from before 0.3.0 name their first variant only. Their run's settings name them all, and
    without those we know only their board and deck, and that they met no newer option."""
    first = facts.get("options", {})
    try:
        return [first, *(dict(table) for table in read_toml(settings_file)["variants"])]
    except (KeyError, TypeError, ValueError):
        return [first, first | {name: in_play.get(name) for name in first if name not in data_options}]
