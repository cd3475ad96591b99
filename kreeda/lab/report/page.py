"""The report of a study or playtest: the summary, then pictures for each question, then every figure and the method."""

from typing import Any

from agents.stats.estimate import Estimate
from gamecore.game import Game
from gamecore.reading.values import describe_value
from kreeda.lab.analysis import measures, sentences
from kreeda.lab.analysis.flaws import BETTER, FIXED, TOO_FEW, WORSE
from kreeda.lab.analysis.headlines import headlines
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.analysis.verdicts import Row, verdict_rows
from kreeda.lab.design.lineups import CHECK
from kreeda.lab.report import method
from kreeda.lab.report.questions import Questions
from kreeda.reports import Cell, Page

MOST_CHANGES_OPEN = 4  # variants
TONES = {FIXED: "good", BETTER: "good", WORSE: "bad", TOO_FEW: "warn"}


def report_page(analysis: Analysis) -> Page:
    kind = "playtest" if analysis.is_playtest else "balance study"
    page = Page(f"{analysis.variants[0].game.name.capitalize()} {kind}", sentences.basis(analysis))
    _Report(analysis, page).write()
    return page


def write_verdict(page: Page, analysis: Analysis) -> None:
    """Add the table with a row for each flaw and a column for each variant."""
    rows, variants = verdict_rows(analysis), analysis.variants
    columns = list(dict.fromkeys(variants[number].column for number in analysis.baseline_first))
    if not rows:
        page.paragraph(f"No flaw was found in any variant, in {analysis.games:,} games of each.")
        return

    def cell(row: Row, estimate: Estimate | None, tag: str, tone: str) -> Cell:
        group = row.flaw.group
        figures = (sentences.amount(group, estimate.value), sentences.span(group, estimate)) if estimate else ("–", "")
        return Cell(*figures, tag=tag, tone=tone)

    table = []
    for row in rows:
        among = f"among {analysis.among(row.flaw.tier)}"
        if analysis.baselines[1:]:
            among += f", at a table of {variants[row.baseline].game.players}"
        if row.flaw.group.subject:
            among += f"; fair is {sentences.percent(row.flaw.bound)}"
        cells = {columns[0]: cell(row, row.before, *(("not found", "plain") if row.is_new else ("flaw", "bad")))}
        for number, one in row.judged.items():
            is_there = one.verdict == TOO_FEW and one.has_flaw
            tag = "a flaw; too few games to compare" if is_there else one.verdict
            cells[variants[number].column] = cell(row, one.estimate, tag, TONES.get(one.verdict, "plain"))
        title = sentences.capital(row.flaw.title) + (" (new, or newly seen)" if row.is_new else "")
        table.append([Cell(title, among), *(cells.get(column, "") for column in columns)])
    page.table(["Flaw", *columns], table)


def write_changes(page: Page, analysis: Analysis) -> None:
    compared = [number for number, one in enumerate(analysis.variants) if number != one.reference]
    for place, number in enumerate(compared):
        title, items = analysis.variants[number].title, sentences.other_changes(analysis, number)
        if items and place < MOST_CHANGES_OPEN:
            page.heading(f"With {title}")
        if items:
            page.items(items, folded_under="" if place < MOST_CHANGES_OPEN else f"With {title}")
    for second in analysis.agents(CHECK):
        page.paragraph(
            f"“Confirmed”: {second} players show an effect of much the same size. “Depends on play”: they clearly"
            " show none, or one under half or over twice as large. “Unconfirmed”: their games were too few to say."
        )


class _Report(Questions):
    def write(self) -> None:
        analysis, page = self.analysis, self.page
        told = [headline.text for headline in headlines(analysis)]
        for warning in filter(None, (analysis.scripted, *analysis.warnings())):
            page.note(warning)
        if analysis.variants[1:]:
            page.section("Verdict")
            write_verdict(page, analysis)
        page.section("Summary")
        page.numbered(one for one in told if one not in (analysis.scripted, analysis.untrained))
        for caveat in sentences.caveats(analysis):
            page.paragraph(caveat)
        if any(one.significant for one in analysis.differences):
            page.section("What changes")
            write_changes(page, analysis)
        self.house_rules()
        self.ways_to_win()
        self.fairness()
        self.what_matters()
        self.tension()
        self.luck_and_skill()
        self.board()
        self._all_measures()
        self._method()

    def _all_measures(self) -> None:
        page = self.page
        page.section("All measures")
        bold = " Bold differs from the baseline beyond chance." if len(self.names) > 1 else ""
        page.paragraph(f"Each has its 95% interval below it.{bold} results.json has these and more.")
        single = [group for group in self.groups if self.names_in(group) == [""]]
        rows = [[one.title, *(self.cell(n, one) for n in self.numbers)] for one in single]
        page.table(["", *self.names], rows, folded_under="Length, decisions and counts")
        for group in self.groups:
            if group not in single and group.compared and group not in measures.OF_HOUSE_RULES:
                rows = [[name, *(self.cell(n, group, name) for n in self.numbers)] for name in self.names_in(group)]
                page.table(["", *self.names], rows, folded_under=group.title)

    def _method(self) -> None:
        self.page.section("Method")
        for paragraph in method.paragraphs(self.analysis):
            self.page.paragraph(paragraph)
        self.planner()
        options = [_options_as_typed(variant.game) for variant in self.analysis.variants]
        base = options[self.analysis.baseline]
        rows = [
            [key, *(Cell(describe_value(own[key]), strong=own[key] != base[key]) for own in options)] for key in base
        ]
        self.page.table(["", *self.names], rows, len(self.names) + 1, folded_under="Every option of every variant")


def _options_as_typed(game: Game) -> dict[str, Any]:
    """Give an option that is not set as its own word, such as "unlimited"."""
    extras: dict[str, Any] = {key: field.json_schema_extra for key, field in game.options_schema.model_fields.items()}
    return {
        key: (extras[key] or {}).get("unset") if value is None else value for key, value in game.every_option().items()
    }
