"""What a sweep found, as data, as sentences and as a page."""

import itertools
import operator
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.play.matches import AgentResult
from agents.stats.wording import percent_range
from gamecore import __version__
from kreeda.reports.page import Cell, Page
from kreeda.sweeps.statistics import (
    FEWEST_SEEDS,
    Interval,
    interquartile_mean,
    probability_of_improvement,
    with_luck_of_deals,
)
from training.run.method import Row
from training.trainer import TrainResult

FORMAT = 1
REPORT_FILE, RESULTS_FILE = "report.html", "results.json"
CURVE_POINTS = 33
MOST_SHOWN = 7  # settings, in a plot or across a table


class Run(NamedTuple):
    result: TrainResult
    rows: Sequence[Row]
    yardstick: AgentResult  # against the opponent of its curve, by a name that holds in any folder
    yardstick_identity: str
    script: AgentResult  # against the game's best script


class Sweep:
    """`runs` has each setting's `TrainResult`s, and `scores` their win rates against `opponent`, by seed.

    A setting with a run that failed is in `failed` alone, with the causes.
    """

    def __init__(
        self, runs: Mapping[str, Sequence[Run]], out: Path, failed: Mapping[str, Sequence[str]], was_extended: bool
    ) -> None:
        self.failed, self._was_extended = failed, was_extended
        self._runs, self.out, self.report = runs, out, out / REPORT_FILE
        self.runs = {label: [run.result for run in own] for label, own in runs.items()}
        every = [run for own in runs.values() for run in own]
        self._first, self.seeds = every[0].result, len(every) // len(runs)
        self._has_one_yardstick = len({run.yardstick_identity for run in every}) == 1
        scored = operator.attrgetter("yardstick" if self._has_one_yardstick else "script")
        self.opponent = scored(every[0]).name
        self.scores = {label: [scored(run).win_rate for run in own] for label, own in runs.items()}
        self._margins = {
            label: np.mean([(one.win_rate - one.low, one.high - one.win_rate) for one in map(scored, own)], 0).tolist()
            for label, own in runs.items()
        }

    @cached_property
    def iqm(self) -> dict[str, Interval]:
        """Each setting's interquartile mean, the best first."""
        found = {
            label: with_luck_of_deals(interquartile_mean(scores), *self._margins[label])
            for label, scores in self.scores.items()
        }
        return dict(sorted(found.items(), key=lambda item: -item[1].value))

    def beats(self, label: str, other: str) -> Interval:
        """Give the chance that a run of one setting wins more than a run of another."""
        return probability_of_improvement(self.scores[label], self.scores[other])

    @cached_property
    def curves(self) -> dict[str, tuple[list[float], Interval]]:
        """Each setting's steps, as far as all its runs came, and the interquartile mean of their curves there."""
        curves = {}
        for label in self.iqm:
            points = [
                np.array([(row["steps"], row["curve/win_rate"]) for row in run.rows if "curve/win_rate" in row])
                for run in self._runs[label]
            ]
            if all(map(len, points)):
                steps = np.linspace(0, min(one[-1, 0] for one in points), CURVE_POINTS)
                curves[label] = steps.tolist(), interquartile_mean([np.interp(steps, *one.T) for one in points])
        return curves

    @property
    def warnings(self) -> list[str]:
        told = [
            f"{label} is left out, since {len(causes)} of its runs failed. {causes[0]}"
            for label, causes in self.failed.items()
        ]
        if self._was_extended:
            told.append("Some runs were made longer later, so their learning rate rose again, unlike a new run's.")
        if self.seeds < FEWEST_SEEDS:
            these = "One seed is" if self.seeds == 1 else f"{self.seeds} seeds are"
            told.append(
                f"{these} too few to tell a setting from the luck of its runs, and the intervals across seeds are too"
                f" narrow. The same command with --seeds {FEWEST_SEEDS} or more adds runs."
            )
        if len({repr(own[0].options) for own in self.runs.values()}) > 1:
            told.append("These settings differ in their rules, so a higher win rate may only mean an easier game.")
        if not self._has_one_yardstick:
            told.append("Each curve is measured against its own run's first opponent, and those differ.")
        return told

    @property
    def summary(self) -> list[str]:
        best, *others = self.iqm
        first, subject = self.runs[best][0], f"{best} did best: it wins" if others else "These runs win"
        told = [
            f"{subject} {self._figure(self.iqm[best])} against {self.opponent}, where par is {first.par:.1%}. That is"
            f" the interquartile mean of {self.seeds} seed{'s' if self.seeds > 1 else ''}, with"
            f" {first.benchmark_games:,} games for each."
        ]
        for other in others[: MOST_SHOWN - 1]:
            chance = self.beats(best, other)
            is_beyond_luck = self.iqm[best].value - self.iqm[other].value > self._margins[best][0]
            is_settled = chance.low > 0.5 and self.seeds >= FEWEST_SEEDS and is_beyond_luck
            verdict = "so it is better" if is_settled else "which settles nothing"
            told.append(f"One of its runs beats one of {other} with a probability of {_shown(chance)}, {verdict}.")
        return told

    def _figure(self, interval: Interval) -> str:
        return _shown(interval) if self.seeds > 1 else f"{interval.value:.1%}"

    def __str__(self) -> str:
        return "\n".join([*self.warnings, *self.summary])

    def to_json(self) -> dict[str, Any]:
        curves = {label: {"steps": steps, **iqm._asdict()} for label, (steps, iqm) in self.curves.items()}
        settings = [
            {"setting": label, "iqm": iqm._asdict(), "scores": self.scores[label], "curve": curves.get(label)}
            | {"runs": [run.to_json() for run in self.runs[label]]}
            for label, iqm in self.iqm.items()
        ]
        comparisons = [
            {"setting": label, "other": other, **self.beats(label, other)._asdict()}
            for label, other in itertools.combinations(self.iqm, 2)
        ]
        facts = {"format": FORMAT, "version": __version__, "game": self._first.game, "seeds": self.seeds}
        told = {"opponent": self.opponent, "summary": self.summary, "warnings": self.warnings, "failed": self.failed}
        return facts | told | {"settings": settings, "comparisons": comparisons, "report": str(self.report)}

    def page(self) -> Page:
        from kreeda.reports import plots  # matplotlib is slow to import

        runs = self.seeds * len(self.runs)
        page = Page(f"Training on {self._first.game.capitalize()}", f"{runs} runs, {self.seeds} for each setting")
        for warning in self.warnings:
            page.note(warning)
        page.numbered(self.summary)
        if curves := dict(itertools.islice(self.curves.items(), MOST_SHOWN)):
            page.section("Learning")
            series = {label: (steps, 100 * np.array(iqm.value)) for label, (steps, iqm) in curves.items()}
            bands = [100 * np.array(iqm[1:]) for _, iqm in curves.values()]
            caption = (
                "The interquartile mean across seeds, on the same deals, with its 95% bootstrap interval as a band."
            )
            caption += f" These are the best {MOST_SHOWN} settings." if len(self.curves) > MOST_SHOWN else ""
            page.figure(plots.lines(series, "decisions trained on", "wins, %", bands=bands), caption)
        page.section("Results")
        page.table(
            ["setting", f"wins against {self.opponent}", "95% interval", "worst seed", "best seed"],
            [
                [label, f"{iqm.value:.1%}", percent_range(iqm.low, iqm.high) if self.seeds > 1 else ""]
                + [f"{end(self.scores[label]):.1%}" for end in (min, max)]
                for label, iqm in self.iqm.items()
            ],
        )
        if len(shown := list(self.iqm)[:MOST_SHOWN]) > 1:
            page.heading("The probability that a run of the row's setting beats one of the column's")
            page.table(["", *shown], [[label, *(self._cell(label, other) for other in shown)] for label in self.iqm])
        page.section("Runs")
        page.table(
            ["setting", "agent", "seed", "decisions", "seconds", "wins"],
            [
                [label, self._linked(run), run.seed, f"{run.steps:,}", f"{run.seconds:.0f}", f"{score:.1%}"]
                for label in self.iqm
                for run, score in zip(self.runs[label], self.scores[label], strict=True)
            ],
            text_columns=2,
        )
        return page

    def _cell(self, label: str, other: str) -> Cell:
        if label == other:
            return Cell("")
        chance = self.beats(label, other)
        return Cell(f"{chance.value:.0%}", percent_range(chance.low, chance.high))

    def _linked(self, run: TrainResult) -> Cell:
        return Cell(run.agent, link=Path(run.curve).relative_to(self.out).as_posix() if run.curve else "")


def _shown(interval: Interval) -> str:
    return f"{interval.value:.1%} ({percent_range(interval.low, interval.high)})"
