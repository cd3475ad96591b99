"""The verdict: a row for each flaw of any variant, and what each variant does to it."""

from typing import NamedTuple

from agents.stats.estimate import Estimate
from kreeda.lab.analysis.flaws import Claim, has_flaw, verdict
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.analysis.sums import corrected


class Judged(NamedTuple):
    verdict: str
    estimate: Estimate | None
    has_flaw: bool


class Row(NamedTuple):
    flaw: Claim
    baseline: int  # that of its number of players
    is_new: bool  # it was not found in the baseline
    before: Estimate | None
    judged: dict[int, Judged]  # by variant


def verdict_rows(analysis: Analysis) -> list[Row]:
    """The baselines' flaws come first, and those of one title stand together."""
    totals, references = analysis.totals, analysis.totals.references
    asked: dict[tuple[int, str, int], Claim] = {}
    for number in analysis.baseline_first:
        for flaw in analysis.flaws[number]:
            asked.setdefault((references[number], flaw.title, flaw.tier), flaw)
    titles = list(dict.fromkeys(title for _, title, _ in asked))
    others = {one: [n for n, own in enumerate(references) if own == one != n] for one in analysis.baselines}
    confidence = corrected(sum(len(others[baseline]) for baseline, _, _ in asked))

    rows = []
    for (baseline, _, _), flaw in sorted(asked.items(), key=lambda item: (titles.index(item[0][1]), *item[0])):
        judged = {
            n: Judged(verdict(totals, flaw, n, confidence), flaw.estimate(totals, n), has_flaw(totals, flaw, n))
            for n in others[baseline]
        }
        rows.append(Row(flaw, baseline, not has_flaw(totals, flaw, baseline), flaw.estimate(totals, baseline), judged))
    return rows
