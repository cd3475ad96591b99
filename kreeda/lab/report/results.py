"""What `study` returns: DataFrames, sentences and JSON."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agents.stats.estimate import CONFIDENCE, Estimate
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.records import GameRecord
from gamecore.storage.checksums import check_listed
from kreeda.lab.analysis import measures, sentences
from kreeda.lab.analysis.examples import endless_example, endless_file, example_file, example_of
from kreeda.lab.analysis.findings import Finding
from kreeda.lab.analysis.flaws import HELD
from kreeda.lab.analysis.headlines import claims_tried, headlines
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.analysis.verdicts import verdict_rows
from kreeda.lab.design.experiments import CARDS, MECHANICS, SKILL, TABLE
from kreeda.lab.design.lineups import CHECK, MAIN
from kreeda.lab.report.rows import GAMES_STEM

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

RESULTS_FORMAT = 2
REPORT_FILE, RESULTS_FILE = "report.html", "results.json"
TIER_NAMES = ("main", "check", "weak")
FINDING_COLUMNS = (
    "measure", "variant", "difference", "low", "high", "significant", "value", "reference", "detectable",
    "check", "check_difference", "check_low", "check_high", "depends_on", "text",
)  # fmt: skip


class Study:
    """A finished study. `print` gives its findings in sentences."""

    def __init__(self, analysis: Analysis, folder: Path | None, rows: "Sequence[pa.Table]") -> None:
        self.analysis, self._folder, self._rows = analysis, folder, rows
        self.report = None if folder is None else folder / REPORT_FILE
        self.warnings = [*analysis.warnings(), *sentences.caveats(analysis)]
        self.summary = [headline.text for headline in headlines(analysis)]

    @cached_property
    def examples(self) -> dict[str, GameRecord]:
        """A game for each way of winning or endless turn, by the name of its file within the output folder."""
        found = (
            example_of(self.analysis, variant, pattern)
            for variant, patterns in enumerate(self.analysis.patterns)
            for pattern in patterns
        )
        endless = [number for number, tally in enumerate(self.analysis.totals.tallies) if tally.endless_turns]
        records = {example.file: example.record for example in found}
        return records | {endless_file(number): endless_example(self.analysis, number) for number in endless}

    @cached_property
    def flaws(self) -> list[dict[str, Any]]:
        """Each flaw of any variant, among each tier of players and at each table, with each variant's verdict."""
        analysis = self.analysis
        return [
            {
                "flaw": row.flaw.title,
                "measure": row.flaw.group.measure(row.flaw.name),
                "players": analysis.variants[row.baseline].game.players,
                "among": analysis.among(row.flaw.tier),
                "new": row.is_new,
                "baseline": row.before and _figures("value", row.before),
                "variants": {
                    analysis.variants[number].name: {"verdict": one.verdict, "has_flaw": one.has_flaw}
                    | (_figures("value", one.estimate) if one.estimate else {})
                    for number, one in row.judged.items()
                },
            }
            for row in verdict_rows(analysis)
        ]

    @cached_property
    def variants(self) -> "pd.DataFrame":
        """One row for each variant, with its seat win rates and game length."""
        left_out = ("measures", "options", "how_won", "mechanics")
        return _frame([{k: v for k, v in row.items() if k not in left_out} for row in self._variant_rows()])

    @cached_property
    def measures(self) -> "pd.DataFrame":
        """Every measure of every variant with its 95% interval, for each tier of agent."""
        analysis = self.analysis
        return _frame(
            [
                {"variant": variant.name, "level": TIER_NAMES[tier], "measure": measure, **figures}
                for tier in analysis.tiers
                for number, variant in enumerate(analysis.variants)
                for measure, figures in self._measures_of(number, tier)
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
            check_listed(path := self._folder / f"{GAMES_STEM}.parquet")
            return pyarrow.parquet.read_table(path).to_pandas()
        if not self._rows:
            raise InputError("so many games are not kept in memory: give the study a folder, as `out`")
        return pa.concat_tables(self._rows).to_pandas()

    def to_json(self) -> dict[str, Any]:
        analysis = self.analysis
        baseline, played = analysis.variants[analysis.baseline], analysis.totals.games
        return {
            "format": RESULTS_FORMAT,
            "version": __version__,
            "game": baseline.game.name,
            "seed": analysis.settings.seed,
            "agents": analysis.agents(),
            "check_with": next(iter(analysis.agents(CHECK)), None),
            "check_games": played[TABLE, CHECK],
            "card_games": played[CARDS, MAIN],
            "skill_games": played[SKILL, MAIN],
            "mechanic_games": played[MECHANICS, MAIN],
            "summary": self.summary,
            "flaws": self.flaws,
            "how_won": self._how_won(analysis.baseline),
            "mechanics": self._mechanics(analysis.baseline),
            "baseline": baseline.name,
            "options": baseline.game.resolved_options(),
            "variants": list(self._variant_rows()),
            "findings": self._finding_rows(),
            "imbalances": self._imbalance_rows(),
            "warnings": self.warnings,
        }

    def __str__(self) -> str:
        analysis = self.analysis
        lines = [
            *(f"{number}. {text}" for number, text in enumerate(self.summary, 1)),
            "",
            f"{sentences.basis(analysis)}.",
        ]
        for row in self._variant_rows():
            seats = "  ".join(f"{rate:.1%}" for rate in row["seat_win_rates"])
            lines.append(f"{row['name']}: {row['mean_rounds']:.1f} rounds; seats win {seats}")
        notes = [f"Note: {warning}" for warning in self.warnings if warning not in self.summary]
        return "\n".join([*lines, "", *notes]).rstrip()

    def __repr__(self) -> str:
        analysis = self.analysis
        size = f"{len(analysis.variants)} × {analysis.games:,} games"
        return f"<{analysis.settings.kind} of {analysis.variants[0].game.name}: {size}>"

    def _how_won(self, variant: int) -> list[dict[str, Any]]:
        return [
            {"pattern": str(one), **_figures("share", one.share), "record": self._record(example_file(variant, place))}
            for place, one in enumerate(self.analysis.patterns[variant])
        ]

    def _record(self, file: str) -> Any:
        """A study's JSON is the same wherever it is stored, so it names an example from within the folder."""
        return file

    def _mechanics(self, variant: int) -> list[dict[str, Any]]:
        worths = self.analysis.estimates(variant, measures.MECHANICS)
        return [
            {"name": name, **_figures("worth", worths[name])} for name in sorted(worths, key=lambda n: -worths[n].value)
        ]

    def _variant_rows(self) -> Iterator[dict[str, Any]]:
        analysis = self.analysis
        for number, variant in enumerate(analysis.variants):
            by_seat = analysis.sums(number)[measures.SEATS.key]
            seats = [by_seat.share_of_all_games(seat) for seat in by_seat.names]
            yield {
                "name": variant.name,
                "baseline": number == variant.reference,
                "rules": variant.game.rule_set,
                "games": analysis.games,
                "truncated": analysis.capped_games(number),
                "seat_win_rates": [seat.value for seat in seats],
                "seat_intervals": [list(seat.interval()) for seat in seats],
                "mean_rounds": analysis.value(number, measures.ROUNDS),
                "median_rounds": analysis.rounds_quantile(number, 0.5),
                "options": variant.game.resolved_options(),
                "how_won": self._how_won(number),
                "mechanics": self._mechanics(number),
                "measures": dict(self._measures_of(number, MAIN)),
            }

    def _measures_of(self, variant: int, tier: int) -> Iterator[tuple[str, dict[str, float]]]:
        for sums in self.analysis.sums(variant, tier).values():
            for name, estimate in sums.estimates().items():
                low, high = sums.group.interval(estimate)
                yield (
                    sums.group.measure(name),
                    {"value": estimate.value, "low": low, "high": high, "games": estimate.games},
                )

    def _finding_rows(self) -> list[dict[str, Any]]:
        analysis, references = self.analysis, self.analysis.totals.references
        if len(analysis.variants) == len(analysis.baselines):
            return self._imbalance_rows()
        return [
            self._row(one, sentences.difference_sentence(one), references[one.variant]) for one in analysis.differences
        ]

    def _imbalance_rows(self) -> list[dict[str, Any]]:
        return [self._row(one, sentences.imbalance_sentence(one), one.variant) for one in self.analysis.imbalances]

    def _row(self, finding: Finding, text: str, other_variant: int) -> dict[str, Any]:
        second = finding.second_effect
        if not finding.significant and any(map(self.analysis.is_mostly_capped, (finding.variant, other_variant))):
            text = (
                f"Most games hit the round cap, so nothing can be said of {finding.group.phrase.format(finding.name)}."
            )
        values = (
            finding.group.measure(finding.name),
            self.analysis.variants[finding.variant].name,
            finding.effect.size,
            *finding.effect.interval(finding.confidence),
            finding.significant,
            finding.value,
            finding.reference,
            finding.detectable,
            finding.check,
            *((second.size, *second.interval(CONFIDENCE)) if second else [None] * 3),
            self.analysis.rests_on(finding.group, finding.variant, other_variant),
            text,
        )
        return dict(zip(FINDING_COLUMNS, values, strict=True))


class Playtest(Study):
    """A finished playtest. `print` gives its summary; it also has all that a study has."""

    def to_json(self) -> dict[str, Any]:
        analysis, data = self.analysis, super().to_json()
        for number, (row, fit) in enumerate(zip(data["variants"], analysis.fits, strict=False)):
            levels = analysis.skill_levels(number)
            row["skill_levels"] = levels and _figures("value", levels)
            row["planner"] = {
                "training_games": fit.games,
                "gain_over_start": fit.over_start and _figures("value", fit.over_start),
                "gain_over_halfway": fit.over_halfway and _figures("value", fit.over_halfway),
                "kept_start": fit.kept_start,
                "levelled_off": fit.has_levelled_off,
            }
            row["measures_by_level"] = {
                analysis.players(tier): dict(self._measures_of(number, tier)) for tier in analysis.tiers[1:]
            }
        return data | {"boards": list(self._board_rows())}

    def _record(self, file: str) -> Any:
        """Give the example's path, or without a folder the record itself. `load_record` takes either."""
        return str(self._folder / file) if self._folder else self.examples[file].to_json()

    def _board_rows(self) -> Iterator[dict[str, Any]]:
        boards = self.analysis.boards
        for claim in claims_tried(self.analysis) if boards else ():
            assert boards
            numbers = range(len(boards.conditions))
            verdicts = [claim.outcome(boards, number) for number in numbers]
            estimates = [claim.estimate(boards, number) for number in numbers]
            yield {
                "measure": claim.group.measure(claim.name),
                "held": verdicts.count(HELD),
                "tried": len(verdicts),
                "verdicts": verdicts,
                "values": [estimate and estimate.value for estimate in estimates],
            }


def _figures(key: str, estimate: Estimate) -> dict[str, float]:
    return dict(zip((key, "low", "high"), (estimate.value, *estimate.interval()), strict=True))


def _frame(rows: list[dict[str, Any]], columns: Sequence[str] | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)
