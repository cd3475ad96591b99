"""What `study` returns: DataFrames, sentences and JSON."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamecore import __version__
from gamecore.errors import InputError
from kreeda.lab import measures, sentences
from kreeda.lab.analysis import Analysis
from kreeda.lab.estimates import CONFIDENCE
from kreeda.lab.experiments import CARDS, SKILL, TABLE
from kreeda.lab.findings import Finding
from kreeda.lab.lineups import CHECK, MAIN
from kreeda.lab.settings import STUDY_FORMAT

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

REPORT_FILE, GAMES_STEM, RESULTS_FILE = "report.html", "games", "results.json"
FINDING_COLUMNS = (
    "measure", "variant", "difference", "low", "high", "significant", "value", "reference", "detectable",
    "check", "check_difference", "check_low", "check_high", "depends_on", "text",
)  # fmt: skip


class Study:
    """A finished study. `print` gives its findings in sentences."""

    def __init__(self, analysis: Analysis, folder: Path | None, rows: "Sequence[pa.Table]") -> None:
        self._analysis, self._folder, self._rows = analysis, folder, rows
        self.report = None if folder is None else folder / REPORT_FILE
        self.warnings = [*analysis.warnings(), *sentences.caveats(analysis)]

    @cached_property
    def variants(self) -> "pd.DataFrame":
        """One row for each variant, with its seat win rates and game length."""
        left_out = ("measures", "options")
        return _frame([{k: v for k, v in row.items() if k not in left_out} for row in self._variant_rows()])

    @cached_property
    def measures(self) -> "pd.DataFrame":
        """Every measure of every variant with its 95% interval, for both levels of agent."""
        analysis = self._analysis
        return _frame(
            [
                {"variant": variant.name, "level": ("main", "check")[level], "measure": measure, **figures}
                for level in (MAIN, CHECK)
                for number, variant in enumerate(analysis.variants)
                for measure, figures in self._measures_of(number, level)
            ]
        )

    @cached_property
    def findings(self) -> "pd.DataFrame":
        """Each variant's differences from the baseline; with no variants, the same as `imbalances`."""
        return _frame(self._finding_rows(), FINDING_COLUMNS)

    @cached_property
    def imbalances(self) -> "pd.DataFrame":
        """How far each seat, colour, side and card is from fair, in each variant."""
        return _frame(self._imbalance_rows(), FINDING_COLUMNS)

    @cached_property
    def games(self) -> "pd.DataFrame":
        """One row for each game that the main agents played."""
        import pyarrow as pa
        import pyarrow.parquet

        if self._folder is not None:
            return pyarrow.parquet.read_table(self._folder / f"{GAMES_STEM}.parquet").to_pandas()
        if not self._rows:
            raise InputError("so many games are not kept in memory: give the study a folder, as `out`")
        return pa.concat_tables(self._rows).to_pandas()

    def to_json(self) -> dict[str, Any]:
        analysis = self._analysis
        baseline, played = analysis.variants[analysis.baseline], analysis.totals.games
        return {
            "format": STUDY_FORMAT,
            "version": __version__,
            "game": baseline.game.name,
            "seed": analysis.settings.seed,
            "agents": analysis.agents(),
            "check_with": next(iter(analysis.agents(CHECK)), None),
            "check_games": played[TABLE, CHECK],
            "card_games": played[CARDS, MAIN],
            "skill_games": played[SKILL, MAIN],
            "baseline": baseline.name,
            "options": baseline.game.resolved_options(),
            "variants": list(self._variant_rows()),
            "findings": self._finding_rows(),
            "imbalances": self._imbalance_rows(),
            "warnings": self.warnings,
        }

    def __str__(self) -> str:
        analysis, lines = self._analysis, []
        for row in self._variant_rows():
            seats = "  ".join(f"{rate:.1%}" for rate in row["seat_win_rates"])
            lines.append(f"{row['name']}: {row['games']:,} games of {row['mean_rounds']:.1f} rounds; seats win {seats}")
        for topic in sentences.topics(analysis)[: max(2, len(analysis.variants))]:  # others' fairness is left out
            lines += ["", topic.heading, *sentences.as_lines(topic.items)]
            lines += [f"  ... and {len(topic.further)} more in the report."] * bool(topic.further)
        return "\n".join([*lines, "", *(f"Note: {warning}" for warning in self.warnings)]).rstrip()

    def __repr__(self) -> str:
        analysis = self._analysis
        return f"<study of {analysis.variants[0].game.name}: {len(analysis.variants)} × {analysis.games:,} games>"

    def _variant_rows(self) -> Iterator[dict[str, Any]]:
        analysis = self._analysis
        for number, variant in enumerate(analysis.variants):
            by_seat = analysis.sums(number)[measures.SEATS.key]
            seats = [by_seat.share_of_all_games(seat) for seat in by_seat.names]
            yield {
                "name": variant.name,
                "baseline": number == analysis.baseline,
                "rules": variant.game.rule_set,
                "games": analysis.games,
                "truncated": round(analysis.value(number, measures.CAPPED) * analysis.games),
                "seat_win_rates": [seat.value for seat in seats],
                "seat_intervals": [list(seat.interval()) for seat in seats],
                "mean_rounds": analysis.value(number, measures.ROUNDS),
                "median_rounds": analysis.rounds_quantile(number, 0.5),
                "options": variant.game.resolved_options(),
                "measures": dict(self._measures_of(number, MAIN)),
            }

    def _measures_of(self, variant: int, level: int) -> Iterator[tuple[str, dict[str, float]]]:
        for sums in self._analysis.sums(variant, level).values():
            for name, estimate in sums.estimates().items():
                low, high = estimate.interval()
                low = low if sums.group.unit == "points" else max(0.0, low)
                yield (
                    sums.group.measure(name),
                    {"value": estimate.value, "low": low, "high": high, "games": estimate.games},
                )

    def _finding_rows(self) -> list[dict[str, Any]]:
        analysis = self._analysis
        if len(analysis.variants) == 1:
            return self._imbalance_rows()
        return [self._row(one, sentences.difference_sentence(one), analysis.baseline) for one in analysis.differences]

    def _imbalance_rows(self) -> list[dict[str, Any]]:
        return [self._row(one, sentences.imbalance_sentence(one), one.variant) for one in self._analysis.imbalances]

    def _row(self, finding: Finding, text: str, other_variant: int) -> dict[str, Any]:
        second = finding.second_effect
        values = (
            finding.group.measure(finding.name),
            self._analysis.variants[finding.variant].name,
            finding.effect.size,
            *finding.effect.interval(finding.confidence),
            finding.significant,
            finding.value,
            finding.reference,
            finding.detectable,
            finding.check,
            *((second.size, *second.interval(CONFIDENCE)) if second else [None] * 3),
            self._analysis.rests_on(finding.group, finding.variant, other_variant),
            text,
        )
        return dict(zip(FINDING_COLUMNS, values, strict=True))


def _frame(rows: list[dict[str, Any]], columns: Sequence[str] | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)
