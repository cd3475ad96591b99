"""A training run in a tournament: all the weights that it kept are entrants, and the report plots their ratings."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from agents.run_history import HISTORY
from agents.weight_files import KINDS, read_any_weights
from gamecore.errors import InputError
from kreeda.reports import Page, plots
from kreeda.tournaments.entrants import Candidate
from kreeda.tournaments.standings import Standing

MOST_OTHERS = 8  # entrants that are no run's, each drawn as a level line

Runs = Mapping[str, Mapping[str, float]]  # for each run, the minutes of training behind each entrant's label


def runs_among(candidates: Iterable[Candidate]) -> Runs:
    """Find the runs of which two or more weights have played."""
    runs: dict[str, dict[str, float]] = defaultdict(dict)
    for one in candidates:
        method, _, where = str(one.given).partition(":")
        where = where if method in KINDS else method if method.endswith(".safetensors") else ""
        if where:
            try:
                weights = read_any_weights(Path(one.folder, os.path.expanduser(where)))
                minutes = weights.facts["training"]["seconds"] / 60
            except (InputError, KeyError, TypeError):  # an edition, or weights that have gone since they played
                continue
            run = weights.path.parent.parent if weights.path.parent.name == HISTORY else weights.path.parent
            runs[os.path.abspath(run)][one.label] = minutes
    runs = {folder: kept for folder, kept in runs.items() if len(kept) > 1}
    home = os.path.commonpath([os.path.dirname(folder) for folder in runs]) if runs else ""
    return {os.path.relpath(folder, home): kept for folder, kept in runs.items()}


def add_training_section(page: Page, ranking: Iterable[Standing], runs: Runs) -> None:
    others = {one.name: one for one in ranking}
    if not runs:
        return
    with plots.canvas(4.0) as figure:
        axes = figure.subplots()
        handles = []
        for number, kept in enumerate(runs.values()):
            ranked = [(minutes, others.pop(label)) for label, minutes in kept.items() if label in others]
            points = sorted((minutes, one.rating, one.low, one.high) for minutes, one in ranked)
            times, ratings, low, high = np.array(points).reshape(-1, 4).T
            handles += axes.plot(times, ratings, marker=plots.MARKERS[number % len(plots.MARKERS)], markersize=4)
            axes.fill_between(times, low, high, color=handles[-1].get_color(), alpha=0.18, linewidth=0)
        for number, one in enumerate(list(others.values())[:MOST_OTHERS]):
            axes.axhline(one.rating, color=plots.GUIDE, linewidth=0.8, linestyle="--")
            place = 0.01 + number % 4 / 4  # side by side, so that the names of near ratings do not collide
            axes.text(place, one.rating, plots.label(one.name, 28), va="bottom", transform=axes.get_yaxis_transform())
        axes.set(xlabel="minutes of training", ylabel="rating", xlim=(0, None))
        figure.legend(handles, [plots.label(name) for name in runs], loc="outside upper center", ncols=3)
        picture = plots.to_svg(figure)
    page.section("Rating by training time")
    page.figure(picture, "The weights that each run kept, with 95% intervals. The dashed lines are other entrants.")
