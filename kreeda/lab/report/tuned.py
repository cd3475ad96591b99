"""What `tune` returns, and its report."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gamecore import __version__
from kreeda.lab.analysis import sentences
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.design.goals import BORDERLINE, IMPROVED, MET, MISSED, Fair, Goal, Reading
from kreeda.lab.design.lineups import CHECK, MAIN
from kreeda.lab.design.settings import Settings
from kreeda.lab.design.variants import describe_changes, describe_value, value_in
from kreeda.lab.report.results import REPORT_FILE, Study
from kreeda.reports import Item, Page

if TYPE_CHECKING:
    import pandas as pd

TUNING_FORMAT = 1
RULES_FILE, CONFIRMATION_FOLDER = "pick.toml", "confirmation"
PICKED = 1  # the pick's place among the variants of the confirming study, after the baseline
MOST_PLOTTED = 12
TONES = {MISSED: "bad", BORDERLINE: "warn"}


class Trial(NamedTuple):
    changes: dict[str, Any]
    loss: float
    readings: list[Reading | None]  # by goal
    title: str = ""  # what it changes
    games: int = 0


class Outcome(NamedTuple):
    """How a goal fared in the confirming study."""

    goal: Goal
    pick: Reading | None
    baseline: Reading | None

    @property
    def verdict(self) -> str:
        return self.goal.verdict(self.pick, self.baseline) if self.pick else MISSED

    def __str__(self) -> str:
        def show(reading: Reading) -> str:
            value, low, high = (self.goal.show(max(0.0, figure)) for figure in reading)
            return f"{value} ({low.split()[0].rstrip('%')}–{high.split()[0]})"

        pick, baseline = (show(one) if one else "unknown" for one in (self.pick, self.baseline))
        what = "the largest gap from a fair share" if isinstance(self.goal, Fair) else self.goal.group.phrase
        return f"{what.format(self.goal.name)} is {pick}, and with the unchanged rules {baseline}"


class Tuning:
    """`best` holds the options picked, `study` compares them with the unchanged rules on fresh luck,
    and `confirmed` says that it found every goal met or improved. `print` gives the outcome in sentences."""

    def __init__(
        self,
        settings: Settings,
        games: int,
        goals: Sequence[Goal],
        tried: Sequence[Trial],
        pick: Trial,
        analysis: Analysis,
        study: Study,
        folder: Path | None,
        finalists: Sequence[Trial] = (),
    ) -> None:
        self._finalists, self._title = finalists, pick.title
        self._settings, self._games, self._goals, self._tried, self._analysis = settings, games, goals, tried, analysis
        self.best = pick.changes
        self.study = study
        self.report = None if folder is None else folder / REPORT_FILE
        self.confirmed = all(outcome.verdict in (MET, IMPROVED) for outcome in self._outcomes(MAIN))

    @property
    def trials(self) -> "pd.DataFrame":
        """One row for each combination, in the order tried. The best one's figures are flattered by its luck."""
        import pandas as pd

        return pd.DataFrame(
            [{**row["options"], **row["goals"], "loss": row["loss"]} for row in self._trial_rows(self._tried)]
        )

    def to_json(self) -> dict[str, Any]:
        picked = self._analysis.variants[PICKED].game
        options = picked.resolved_options()
        return {
            "format": TUNING_FORMAT,
            "version": __version__,
            "game": picked.name,
            "seed": self._settings.seed,
            "best": {
                key: options.get(key, value_in(picked, key)) if "." not in key else _plain(value)
                for key, value in self.best.items()
            },
            "options": options,
            "confirmed": self.confirmed,
            "goals": [
                {"goal": one.goal.text, "verdict": one.verdict}
                | dict(zip(("value", "low", "high"), one.pick or [None] * 3, strict=True))
                | {"baseline": one.baseline[0] if one.baseline else None}
                for one in self._outcomes(MAIN)
            ],
            "trials": list(self._trial_rows(self._tried)),
            "finalists": list(self._trial_rows(self._finalists)),
            "confirmation": self.study.to_json(),
        }

    def page(self) -> Page:
        analysis = self._analysis
        subtitle = f"Played by {', '.join(analysis.agents())}; seed {self._settings.seed}"
        page = Page(f"Tuning {analysis.variants[0].game.name.capitalize()}", subtitle)
        page.section("The pick")
        for sentence in self._headline():
            page.paragraph(sentence)
        page.items(self._items())
        page.paragraph(f"{RULES_FILE} holds these rules; {CONFIRMATION_FOLDER}/{REPORT_FILE} is the whole study.")
        page.section("What else it changes")
        topic = sentences.topics(analysis)[0]
        page.items(topic.items)
        if topic.further:
            page.items(topic.further, folded_under=f"{len(topic.further)} more")
        for warning in self.study.warnings:
            page.note(warning)
        page.section("The search")
        if self._finalists:
            page.heading(f"The finalists, on {self._finalists[0].games:,} new games each")
            self._show_trials(page, self._finalists)
            page.heading("All trials")
        self._show_trials(page, self._tried)
        return page

    def _show_trials(self, page: Page, trials: Sequence[Trial]) -> None:
        from kreeda.reports import plots

        ranked = sorted(trials, key=lambda trial: trial.loss)
        goal, scale = self._goals[0], 1 if self._goals[0].group.unit == "number" else 100
        if best := [(trial.title, trial.readings[0]) for trial in ranked[:MOST_PLOTTED] if trial.readings[0]]:
            readings = [[scale * figure for figure in reading or ()] for _, reading in best]
            svg = plots.intervals([title for title, _ in best], {"": readings}, goal.text + " (points)" * (scale > 1))
            page.figure(svg, "Best first, with 95% intervals. Luck flatters the first.")
        rows = [
            [
                trial.title,
                *(goal.show(one[0]) if one else "–" for goal, one in zip(self._goals, trial.readings, strict=True)),
            ]
            for trial in ranked
        ]
        page.table(["What it changes", *(goal.text for goal in self._goals)], rows)

    def __str__(self) -> str:
        items = sentences.as_lines(self._items())
        return "\n".join([*self._headline(), *items, *(f"Note: {warning}" for warning in self.study.warnings)])

    def __repr__(self) -> str:
        return f"<tuning: {', '.join(describe_changes(self.best))}; {'' if self.confirmed else 'not '}confirmed>"

    def _headline(self) -> list[str]:
        pick, fresh = self._title, f"{self._analysis.games:,} new games"
        missed, unsettled = (
            " and ".join(one.goal.text for one in self._outcomes(MAIN) if one.verdict == verdict)
            for verdict in (MISSED, BORDERLINE)
        )
        if missed:
            outcome = f"In {fresh}, it missed {missed}."
        elif unsettled:
            outcome = f"It is not confirmed: {fresh} were too few to settle {unsettled}."
        else:
            outcome = f"It is confirmed by {fresh}."
        final = f", and of {len(self._finalists)} finalists" * bool(self._finalists)
        capped = [f"{sentences.capped_sentence(self._analysis, PICKED)}."] * self._analysis.is_mostly_capped(PICKED)
        return [*capped, f"The best of {len(self._tried):,} trials of {self._games:,} games{final}: {pick}.", outcome]

    def _items(self) -> Iterator[Item]:
        checks = {one.goal.text: one for one in self._outcomes(CHECK)}
        for one in self._outcomes(MAIN):
            check = checks.get(one.goal.text)
            detail = f"With {self._analysis.agents(CHECK)[0]} players, {check}." if check else ""
            yield Item(f"{one.goal.text}: {one}.", detail, one.verdict, TONES.get(one.verdict, "good"))

    def _outcomes(self, level: int) -> list[Outcome]:
        pick, baseline = (self._analysis.sums(variant, level) for variant in (PICKED, self._analysis.baseline))
        return [Outcome(goal, goal.reading(pick), goal.reading(baseline)) for goal in self._goals] if pick else []

    def _trial_rows(self, trials: Sequence[Trial]) -> Iterator[dict[str, Any]]:
        for trial in trials:
            readings = zip(self._goals, trial.readings, strict=True)
            yield {
                "options": {key: _plain(value) for key, value in trial.changes.items()},
                "goals": {goal.text: reading[0] if reading else None for goal, reading in readings},
                "loss": trial.loss,
                "games": trial.games,
            }


def _plain(value: object) -> object:
    return value if isinstance(value, int | float | str | None) else describe_value(value)
