"""Findings in plain sentences, for the report, the terminal and the tables."""

from collections.abc import Iterable, Iterator, Sequence

from agents.stats.estimate import CONFIDENCE, Estimate
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.findings import AGREES, DISAGREES, UNCHECKED, Finding
from kreeda.lab.analysis.measures import Group, spoken
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.design.lineups import CHECK
from kreeda.lab.design.variants import RULE_BOOK
from kreeda.reports.page import Item

MOST_TOLD = 6  # of one variant's differences


def amount(group: Group, value: float) -> str:
    if group.unit == "number":
        return f"{value:,.2f}" if abs(value) < 100 else f"{value:,.0f}"
    return f"{100 * value:.1f}%" if group.unit == "share" else f"{change(group, value)} points"


def change(group: Group, value: float) -> str:
    return (f"{value:+,.2f}" if group.unit == "number" else f"{100 * value:+.1f}").replace("-", "−")


def span(group: Group, estimate: Estimate) -> str:
    low, high = group.interval(estimate)
    if group.unit == "points":
        return f"{change(group, low)} to {change(group, high)}"
    return f"{amount(group, low).rstrip('%')}–{amount(group, high)}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _unit(group: Group) -> str:
    return "" if group.unit == "number" else " points"


def _size(group: Group, value: float) -> str:
    return f"{value:.2f}" if group.unit == "number" else f"{100 * value:.1f} points"


def percent(share: float) -> str:
    return f"{100 * share:.0f}%" if share >= 0.095 or not share else f"{100 * share:.1f}%"


def listed(parts: Sequence[str], word: str = "and", of: int = 0) -> str:
    *others, last = [*parts, f"{of - len(parts)} more"] if of > len(parts) else parts
    return f"{', '.join(others)} {word} {last}" if others else last


def difference_sentence(finding: Finding) -> str:
    group = finding.group
    what = group.phrase.format(spoken(group, finding.name))
    if not finding.significant:
        return f"No difference found in {what}."
    before, after = amount(group, finding.reference), amount(group, finding.value)
    rises = finding.effect.size > 0
    if abs(finding.value - finding.reference - finding.effect.size) > 1e-9:  # the fair share has changed too
        way = "better" if rises else "worse"
        return f"{capital(what)} goes from {before} to {after}, which is {way} against its new fair share."
    return f"{capital(what)} {'rises' if rises else 'falls'} from {before} to {after}."


def imbalance_sentence(finding: Finding) -> str:
    group = finding.group
    subject = group.subject.format(spoken(group, finding.name))
    if not finding.significant:
        return f"No imbalance found for {subject}."
    above = finding.effect.size > 0
    if group.unit == "share":
        return (
            f"{capital(subject)} is {'favoured' if above else 'at a disadvantage'}: it wins"
            f" {amount(group, finding.value)} of games, where {amount(group, finding.reference)} would be fair."
        )
    return (
        f"{capital(subject)} is {'strong' if above else 'weak'}: it is worth {_size(group, abs(finding.value))}"
        f" of win chance {'more' if above else 'less'} than the average card."
    )


def other_changes(analysis: Analysis, variant: int) -> list[Item]:
    """Tell the clearest differences from the baseline, one of each kind."""
    if any(map(analysis.is_mostly_capped, (variant, analysis.variants[variant].reference))):
        return []
    found = [one for one in analysis.differences if one.variant == variant and one.significant]
    found.sort(key=lambda one: (one.group is not measures.ROUNDS, -abs(one.effect.size) / one.effect.estimate.error))
    of_each_kind = [
        next(one for one in found if one.group is group) for group in dict.fromkeys(one.group for one in found)
    ]
    return [_item(analysis, one) for one in of_each_kind[:MOST_TOLD]]


def _item(analysis: Analysis, finding: Finding) -> Item:
    group, effect = finding.group, finding.effect
    low, high = effect.interval(finding.confidence)
    details = [f"{change(group, effect.size)}{_unit(group)} ({change(group, low)} to {change(group, high)})."]
    if second := finding.second_effect:
        low, high = second.interval(CONFIDENCE)
        figures = f"{change(group, second.size)} ({change(group, low)} to {change(group, high)})"
        details.append(f"Among {analysis.among(CHECK)}: {figures}.")
    parts = analysis.rests_on(group, finding.variant, analysis.variants[finding.variant].reference)
    details += [f"Depends on the reconstructed {part}." for part in parts]
    tags = {AGREES: ("confirmed", "good"), DISAGREES: ("depends on play", "bad"), UNCHECKED: ("found", "good")}
    return Item(difference_sentence(finding), " ".join(details), *tags.get(finding.check, ("unconfirmed", "warn")))


def basis(analysis: Analysis, seed: int | None = None) -> str:
    """Say what the figures rest on."""
    count, players = len(analysis.variants), sorted({variant.game.players for variant in analysis.variants})
    what = f"{count} variants, {analysis.games:,} games each" if count > 1 else f"{analysis.games:,} games"
    if capped := sum(map(analysis.capped_games, range(count))):
        what += f" ({capped:,} in all hit the round cap)"
    who = analysis.players()
    if others := " and ".join(analysis.players(tier) for tier in analysis.tiers[1:]):
        who += f", checked with {others}"
    baseline = analysis.variants[analysis.baseline]
    rules = baseline.column.replace(RULE_BOOK, f"the {baseline.game.rule_set} rules")
    tables = " or ".join(map(str, players))
    seed = analysis.settings.seed if seed is None else seed
    return f"{capital(rules)}, {tables} players; {what}, played by {who}; seed {seed}"


def capped_sentence(analysis: Analysis, variant: int) -> str:
    where = f"With {analysis.variants[variant].title}, " if len(analysis.variants) > 1 else ""
    return (
        f"{where}{analysis.capped_games(variant):,} of {analysis.games:,} games hit the round cap and nobody won them,"
        " so there is little or nothing to judge by"
    )


def as_lines(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        yield f"  {item.tag:<15} {item.text}"
        if item.detail:
            yield f"  {'':<15} {item.detail}"


def caveats(analysis: Analysis) -> Iterator[str]:
    for part in analysis.reconstructions(*range(len(analysis.variants))):
        if analysis.boards and part == analysis.shuffled_part:
            whose = f" about {analysis.variants[analysis.baseline].title}" if len(analysis.variants) > 1 else ""
            yield f"The {part} is a reconstruction, so each headline finding{whose} was also tried on shuffled {part}s."
        else:
            advice = f" Add --boards 8 to try them on shuffled {part}s." if analysis.is_playtest else ""
            if analysis.settings.boards:
                advice = f" No shuffled {part} was tried, since the summary has no finding about the baseline."
            yield (
                f"The {part} is a reconstruction, and the published game's may differ. Any figure here may shift with"
                f" the real {part}; those that follow from it directly are marked.{advice}"
            )
