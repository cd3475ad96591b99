"""A training run in a tournament: all the weights that it kept are entrants, and the report plots their ratings."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agents.spec import split_network
from agents.weights.files import KINDS, read_any_weights
from agents.weights.history import HISTORY
from gamecore.errors import InputError
from kreeda.reports import Page, plots
from kreeda.tournaments.ladder.candidates import Candidate
from kreeda.tournaments.ratings.standings import Standing

MOST_OTHERS = 8  # entrants that are no run's, each drawn as a level line


class Trained(NamedTuple):
    steps: int
    minutes: float
    is_measured_in_steps: bool


Runs = Mapping[str, Mapping[str, Trained]]  # for each run, the training behind each entrant's label


def runs_among(candidates: Iterable[Candidate]) -> Runs:
    """Find the runs of which two or more weights have played."""
    runs: dict[str, dict[str, Trained]] = defaultdict(dict)
    for one in candidates:
        method, _, where = str(one.given).partition(":")
        where = where if method in KINDS else method if method.endswith(".safetensors") else ""
        if where:
            try:
                weights = read_any_weights(Path(one.folder, os.path.expanduser(split_network(where, one.folder)[0])))
                facts = weights.facts["training"]
                trained = Trained(facts["steps"], facts["seconds"] / 60, bool(facts["settings"].get("steps")))
            except (InputError, KeyError, TypeError):  # weights that have gone since they played
                continue
            run = weights.path.parent.parent if weights.path.parent.name == HISTORY else weights.path.parent
            runs[os.path.abspath(run)][one.label] = trained
    runs = {folder: kept for folder, kept in runs.items() if len(kept) > 1}
    home = os.path.commonpath([os.path.dirname(folder) for folder in runs]) if runs else ""
    return {os.path.relpath(folder, home): kept for folder, kept in runs.items()}


def add_training_section(page: Page, ranking: Iterable[Standing], runs: Runs) -> None:
    others = {one.name: one for one in ranking}
    if not runs:
        return
    by_steps = any(one.is_measured_in_steps for kept in runs.values() for one in kept.values())
    unit = "steps" if by_steps else "minutes"
    with plots.canvas(4.0) as figure:
        axes = figure.subplots()
        handles = []
        for number, kept in enumerate(runs.values()):
            ranked = [(getattr(trained, unit), others.pop(label)) for label, trained in kept.items() if label in others]
            points = sorted((length, one.rating, one.low, one.high) for length, one in ranked)
            times, ratings, low, high = np.array(points).reshape(-1, 4).T
            handles += axes.plot(times, ratings, marker=plots.MARKERS[number % len(plots.MARKERS)], markersize=4)
            axes.fill_between(times, low, high, color=handles[-1].get_color(), alpha=0.18, linewidth=0)
        for number, one in enumerate(list(others.values())[:MOST_OTHERS]):
            axes.axhline(one.rating, color=plots.GUIDE, linewidth=0.8, linestyle="--")
            place = 0.01 + number % 4 / 4  # side by side, so that the names of near ratings do not collide
            axes.text(place, one.rating, plots.label(one.name, 28), va="bottom", transform=axes.get_yaxis_transform())
        axes.set(xlabel=f"{unit} of training", ylabel="rating", xlim=(0, None))
        if by_steps:
            axes.xaxis.set_major_formatter("{x:,.0f}")
        figure.legend(handles, [plots.label(name) for name in runs], loc="outside upper center", ncols=3)
        picture = plots.to_svg(figure)
    page.section("Rating by training time")
    page.figure(picture, "The weights that each run kept, with 95% intervals. The dashed lines are other entrants.")
