"""What `tune` returns, and its report."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gamecore import __version__
from gamecore.reading.values import describe_changes, describe_value
from kreeda.lab.analysis import sentences
from kreeda.lab.design.goals import BORDERLINE, IMPROVED, MET, MISSED, Extreme, Goal, Goals, Limit, Measured, Reading
from kreeda.lab.design.lineups import CHECK, MAIN
from kreeda.lab.design.settings import TuningSettings
from kreeda.lab.design.space import Changes
from kreeda.lab.design.variants import plain_value, value_in
from kreeda.lab.report.results import REPORT_FILE, Study
from kreeda.reports import Cell, Item, Page

if TYPE_CHECKING:
    import pandas as pd

TUNING_FORMAT = 2
RULES_FILE, CONFIRMATION_FOLDER = "pick.toml", "confirmation"
MOST_TRIALS_SHOWN = 20
TONES = {MISSED: "bad", BORDERLINE: "warn"}


class Trial(NamedTuple):
    options: dict[str, Any]  # its changes, as plain values
    goals: dict[str, float | None]
    loss: float
    games: int = 0


class Search(NamedTuple):
    """The pick, and how it was found."""

    changes: Changes
    title: str
    trials: Sequence[Trial]
    # On the race's games, by tier: the pick, and the pick without each of its changes.
    whole: Sequence[Measured] = ()
    left_out: Mapping[str, Sequence[Measured]] = {}


class Outcome(NamedTuple):
    """How a goal fared among one tier of players."""

    goal: Goal
    pick: Reading | None
    baseline: Reading | None

    @property
    def verdict(self) -> str:
        return self.goal.verdict(self.pick, self.baseline) if self.pick else MISSED

    def __str__(self) -> str:
        pick, baseline = (
            f"{self.goal.show(one[0])} ({_span(self.goal, one)})" if one else "unknown" for one in self[1:]
        )
        return f"{self.goal.phrase} is {pick}, and with the unchanged rules {baseline}"


class Confirmation:
    """Some changed rules against the goals, beside the unchanged ones on the same deals."""

    def __init__(
        self, texts: Sequence[str], pick: Sequence[Measured], baseline: Sequence[Measured], players: int
    ) -> None:
        self.goals = Goals.read(texts, baseline, players)
        self.main, self.check = (
            [Outcome(goal, goal.reading(pick[tier]), goal.reading(baseline[tier])) for goal in self.goals.by_tier[tier]]
            for tier in (MAIN, CHECK)
        )
        self.unsettled = [one.goal for one in self.main if one.verdict == BORDERLINE]
        self.missed = [
            one.goal
            for one in self.main
            if one.verdict == MISSED or (one.verdict == IMPROVED and one.goal.is_about_a_flaw)
        ]
        self.contradicted = [
            one.goal for one in self.check if one.pick and one.goal.is_contradicted(one.pick, one.baseline)
        ]
        self.is_passed = not (self.unsettled or self.missed or self.contradicted)

    def is_disputed(self, goal: Goal) -> bool:
        return any(goal.text == other.text for other in self.contradicted)


class Tuning:
    """`best` holds the changes picked, `game` the rules with them, and `study` compares those with the unchanged
    rules on fresh luck. `confirmed` says that it found every goal reached. `print` gives the outcome in sentences."""

    def __init__(self, settings: TuningSettings, search: Search, study: Study, folder: Path | None) -> None:
        self._settings, self._search, self._analysis = settings, search, study.analysis
        baseline, pick = (study.analysis.totals.tallies[place] for place in (0, -1))
        self._test = Confirmation(settings.goal, pick.sums, baseline.sums, baseline.condition.game.players)
        self.best, self.game, self.study = search.changes, pick.condition.game, study
        self.confirmed = self._test.is_passed and not self._doubt()
        self.report = None if folder is None else folder / REPORT_FILE

    @property
    def trials(self) -> "pd.DataFrame":
        """One row for each combination, in the order tried. The best one's figures are flattered by its luck."""
        import pandas as pd

        baseline, trials = self._analysis.variants[0].game, self._search.trials
        unchanged = {
            key: plain_value(value_in(baseline, key)) if "." not in key else None
            for one in trials
            for key in one.options
        }
        return pd.DataFrame(
            [unchanged | one.options | one.goals | {"loss": one.loss, "games": one.games} for one in trials]
        )

    def to_json(self) -> dict[str, Any]:
        options, search = self.game.resolved_options(), self._search
        checks = {one.goal.text: one for one in self._test.check}
        return {
            "format": TUNING_FORMAT,
            "version": __version__,
            "game": self.game.name,
            "seed": self._settings.seed,
            "best": {
                key: plain_value(value) if "." in key else options.get(key, value_in(self.game, key))
                for key, value in self.best.items()
            },
            "options": options,
            "confirmed": self.confirmed,
            "summary": self._headline(),
            "goals": [
                {"goal": one.goal.text, "verdict": one.verdict, **_figures(one.pick)}
                | {"baseline": one.baseline and one.baseline[0]}
                | {"check": _figures(checks[one.goal.text].pick) if one.goal.text in checks else None}
                for one in self._test.main
            ],
            "without": {
                option: {goal.text: _figures(goal.reading(sums[MAIN])) for goal in self._goals()}
                for option, sums in search.left_out.items()
            },
            "trials": [one._asdict() for one in search.trials],
            "confirmation": self.study.to_json(),
        }

    def page(self) -> Page:
        from kreeda.lab.report.page import write_changes, write_verdict  # matplotlib is slow to import

        analysis, search = self._analysis, self._search
        page = Page(f"Tuning {self.game.name.capitalize()}", sentences.basis(analysis, self._settings.seed))
        for warning in filter(None, (analysis.scripted, *analysis.warnings())):
            page.note(warning)
        page.section("The pick")
        page.numbered(one for one in self._headline() if one != analysis.scripted)
        page.paragraph(f"{RULES_FILE} holds the whole of these rules. Give it to any command as --rules.")
        if self.best:
            page.section("Verdict")
            write_verdict(page, analysis)
        if search.left_out and len(self.best) > 1:
            page.section("What each change does")
            self._write_left_out(page)
        page.section("Goals")
        page.items(self._items())
        if any(one.significant for one in analysis.differences):
            page.section("What else changes")
            write_changes(page, analysis)
        page.link("The whole study of the pick", f"{CONFIRMATION_FOLDER}/{REPORT_FILE}")
        for caveat in sentences.caveats(analysis):
            page.paragraph(caveat)
        page.section("The search")
        page.paragraph("The best come first. Luck flatters them, which is why the pick was tested on new deals.")
        self._write_trials(page)
        return page

    def _write_left_out(self, page: Page) -> None:
        search = self._search
        page.paragraph(
            "Each column leaves out one change, on the race's quicker games. Bold figures then miss their goal."
        )
        columns = {"The pick": search.whole}
        columns |= {f"Without {key}={describe_value(self.best[key])}": sums for key, sums in search.left_out.items()}
        rows = []
        for goal in self._goals():
            whole, readings = goal.reading(search.whole[MAIN]), [goal.reading(sums[MAIN]) for sums in columns.values()]
            cells = [
                Cell(goal.show(one[0]), _span(goal, one), strong=_is_lost(goal, one, whole)) if one else Cell("–")
                for one in readings
            ]
            if any(cell.strong for cell in cells) or not goal.is_about_a_flaw or goal.group.headline:
                rows.append([Cell(goal.text, goal.phrase), *cells])
        page.table(["Goal", *columns], rows)

    def _write_trials(self, page: Page) -> None:
        trials = self._search.trials
        ranked = sorted(trials, key=lambda one: (-one.games, one.loss))[:MOST_TRIALS_SHOWN]
        goals = [goal for goal in self._goals() if goal.group.headline or not goal.is_about_a_flaw]
        rows = [
            [
                ", ".join(describe_changes(one.options)) or "no change",
                f"{one.games:,}" if one.games else "–",
                *("–" if (value := one.goals.get(goal.text)) is None else goal.show(value) for goal in goals),
            ]
            for one in ranked
        ]
        page.table(
            ["Changes", "Games", *(goal.text for goal in goals)],
            rows,
            folded_under=f"The best of {len(trials):,} trials",
        )

    def __str__(self) -> str:
        notes = [f"Note: {warning}" for warning in self.study.warnings]
        return "\n".join([*self._headline(), *sentences.as_lines(self._items()), *notes])

    def __repr__(self) -> str:
        return f"<tuning: {self._search.title}; {'confirmed' if self.confirmed else 'not confirmed'}>"

    def _goals(self) -> list[Goal]:
        return [one.goal for one in self._test.main]

    def _doubt(self) -> str:
        """Say why these players cannot confirm a pick, or nothing if they can."""
        analysis = self._analysis
        has_learnt = not analysis.fits[-1].doubt() if analysis.fits else self._settings.retrain
        if not has_learnt or analysis.scripted or analysis.untrained:
            return "only players that have learnt these rules can confirm it"
        return "" if self._test.check else "it takes a second opinion to confirm it"

    def _headline(self) -> list[str]:
        analysis, test, search = self._analysis, self._test, self._search
        fresh = f"{analysis.games:,} new games among {analysis.among(MAIN)}"
        missed, unsettled, contradicted = (
            goals and sentences.listed([goal.text for goal in goals])
            for goals in (test.missed, test.unsettled, test.contradicted)
        )
        if missed:
            outcome = f"It is not confirmed: in {fresh} it missed {missed}"
            outcome += f", and among {analysis.among(CHECK)} {contradicted}." if contradicted else "."
        elif contradicted:
            outcome = f"It is not confirmed: among {analysis.among(CHECK)} it missed {contradicted}."
        elif unsettled:
            outcome = f"It is not confirmed: {fresh} were too few to settle {unsettled}."
        elif not self.confirmed:
            outcome = f"It reaches every goal in {fresh}, but {self._doubt()}."
        else:
            outcome = f"It is confirmed by {fresh}, and {analysis.among(CHECK)} do not disagree."
        told = [analysis.scripted] if analysis.scripted else []
        if analysis.is_mostly_capped(last := len(analysis.variants) - 1):
            told.append(f"{sentences.capped_sentence(analysis, last)}.")
        source = f"The best of {len(search.trials):,} trials" if search.trials else "The pick"
        return [*told, f"{source}: {search.title}.", outcome]

    def _items(self) -> Iterator[Item]:
        checks = {one.goal.text: one for one in self._test.check}
        quiet = [one for one in self._test.main if self._is_unremarkable(one)]
        for one in self._test.main:
            if one not in quiet:
                check = checks.get(one.goal.text)
                detail = f"Among {self._analysis.among(CHECK)}, {check}." if check else ""
                tone = TONES.get(one.verdict, "warn" if one.goal in self._test.missed else "good")
                is_disputed = tone == "good" and self._test.is_disputed(one.goal)
                tag = ("depends on play", "bad") if is_disputed else (one.verdict, tone)
                yield Item(f"{one.goal.text}: {one}.", detail, *tag)
        if quiet:
            yield Item(
                f"As with the unchanged rules: {sentences.listed([one.goal.text for one in quiet])}.", "", MET, "good"
            )

    def _is_unremarkable(self, one: Outcome) -> bool:
        """A limit that the game kept before, and keeps now."""
        was_met = Outcome(one.goal, one.baseline, None).verdict == MET
        is_limit = isinstance(one.goal, Limit) and one.goal.group.unit == "share"
        return is_limit and was_met and one.verdict == MET and not self._test.is_disputed(one.goal)


def _is_lost(goal: Goal, without: Reading, whole: Reading | None) -> bool:
    if isinstance(goal, Extreme):
        return goal.is_contradicted(without, whole)
    return goal.verdict(without, None) == MISSED


def _span(goal: Goal, reading: Reading) -> str:
    low, high = (goal.show(end).removesuffix(" points") for end in reading[1:])
    return f"{low} to {high}" if goal.group.unit == "points" else f"{low.rstrip('%')}–{high}"


def _figures(reading: Reading | None) -> dict[str, float | None]:
    return dict(zip(("value", "low", "high"), reading or [None] * 3, strict=True))
