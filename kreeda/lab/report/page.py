"""The report of a study or playtest: the summary, then pictures for each question, then every figure and the method."""

from typing import Any

from gamecore.game import Game
from kreeda.lab.analysis import sentences
from kreeda.lab.analysis.headlines import headlines
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.design.lineups import CHECK
from kreeda.lab.design.variants import describe_value
from kreeda.lab.report import method
from kreeda.lab.report.questions import Questions
from kreeda.reports import Cell, Page

MOST_TOPICS_OPEN = 8


def report_page(analysis: Analysis) -> Page:
    kind = "playtest" if analysis.is_playtest else "balance study"
    page = Page(f"{analysis.variants[0].game.name.capitalize()} {kind}", sentences.basis(analysis))
    _Report(analysis, page).write()
    return page


class _Report(Questions):
    def write(self) -> None:
        self._summary()
        self.fairness()
        self.ways_to_win()
        self.what_matters()
        self.tension()
        self.luck_and_skill()
        self.board()
        self._findings()
        self._all_measures()
        self._method()

    def _summary(self) -> None:
        told = [headline.text for headline in headlines(self.analysis)]
        self.page.section("Summary")
        self.page.numbered(told)
        if notes := [one for one in (*self.analysis.warnings(), *sentences.caveats(self.analysis)) if one not in told]:
            self.page.items(notes, folded_under=f"Before you rely on this: {len(notes)} note{'s' * (len(notes) > 1)}")

    def _findings(self) -> None:
        page, analysis = self.page, self.analysis
        page.section("Every finding")
        for place, topic in enumerate(sentences.topics(analysis)):
            # After the comparisons comes the baseline's fairness; the other variants' is folded away.
            is_comparison = place < len(self.names) - 1
            if place >= max(2, len(self.names)) or (is_comparison and place >= MOST_TOPICS_OPEN):
                page.items([*topic.items, *topic.further], folded_under=topic.heading)
                continue
            page.heading(topic.heading)
            page.items(topic.items)
            if topic.further:
                page.items(topic.further, folded_under=f"{len(topic.further)} more")
        for second in analysis.agents(CHECK):
            page.paragraph(
                f"“Confirmed”: {second} players show an effect of much the same size. “Depends on play”: they clearly"
                " show none, or one under half or over twice as large. “Unconfirmed”: their games were too few to say."
            )

    def _all_measures(self) -> None:
        page = self.page
        page.section("All measures")
        bold = " Bold differs from the baseline beyond chance." if len(self.names) > 1 else ""
        page.paragraph(f"Each has its 95% interval below it.{bold}")
        single = [group for group in self.groups if self.names_in(group) == [""]]
        page.table(["", *self.names], [[one.title, *(self.cell(n, one) for n in self.numbers)] for one in single])
        for group in self.groups:
            if group not in single:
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
