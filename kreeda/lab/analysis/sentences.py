"""Findings in plain sentences, for the report, the terminal and the tables."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agents.stats.estimate import CONFIDENCE, Estimate
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.findings import AGREES, DISAGREES, UNCHECKED, Finding
from kreeda.lab.analysis.measures import Group
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.design.lineups import CHECK
from kreeda.reports.page import Item

MOST_TOLD = 3  # of one group's findings; the rest are folded away


class Topic(NamedTuple):
    heading: str
    items: list[Item]
    further: list[Item]


def amount(group: Group, value: float) -> str:
    if group.unit == "number":
        return f"{value:,.2f}" if abs(value) < 100 else f"{value:,.0f}"
    return f"{100 * value:.1f}%" if group.unit == "share" else f"{change(group, value)} points"


def change(group: Group, value: float) -> str:
    return (f"{value:+,.2f}" if group.unit == "number" else f"{100 * value:+.1f}").replace("-", "−")


def span(group: Group, estimate: Estimate) -> str:
    low, high = estimate.interval()
    if group.unit == "points":
        return f"{change(group, low)} to {change(group, high)}"
    return f"{amount(group, max(0.0, low)).rstrip('%')}–{amount(group, high)}"


def spoken(group: Group, name: str) -> str:
    return "0 (the first)" if group is measures.SEATS and name == "0" else name


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _unit(group: Group) -> str:
    return "" if group.unit == "number" else " points"


def _size(group: Group, value: float) -> str:
    return f"{value:.2f}" if group.unit == "number" else f"{100 * value:.1f} points"


def could_see(group: Group, what: str, size: float) -> str:
    if group.unit != "number" and size >= 1:
        return "the games were too few to see any"
    return f"{what} of {_size(group, size)} would have been seen"


def difference_sentence(finding: Finding) -> str:
    group = finding.group
    what = group.phrase.format(spoken(group, finding.name))
    if not finding.significant:
        return f"No difference found in {what}; {could_see(group, 'a change', finding.detectable)}."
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
        return f"No imbalance found for {subject}; {could_see(group, 'one', finding.detectable)}."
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


def topics(analysis: Analysis) -> list[Topic]:
    """Tell what each variant changes, and then how fair each is."""
    names = [variant.title for variant in analysis.variants]
    told = [
        _topic(analysis, f"{name}, against {names[analysis.baseline]}", analysis.differences, number, False)
        for number, name in enumerate(names)
        if number != analysis.baseline
    ]
    for number in sorted(range(len(names)), key=lambda number: number != analysis.baseline):
        heading = f"Fairness with {names[number]}" if len(names) > 1 else "Fairness"
        told.append(_topic(analysis, heading, analysis.imbalances, number, True))
    if len(names) == 1 and not analysis.is_mostly_capped(0):
        told.append(Topic("How the game plays", list(_character(analysis)), []))
    return told


def _topic(analysis: Analysis, heading: str, findings: Sequence[Finding], variant: int, of_fairness: bool) -> Topic:
    topic = Topic(heading, [], [])
    for number in [variant] if of_fairness else [variant, analysis.baseline]:
        if analysis.is_mostly_capped(number):
            text = f"{capped_sentence(analysis, number)}."
            return Topic(heading, [Item(text, tag="no answer", tone="warn")], [])
    own = [finding for finding in findings if finding.variant == variant]
    own.sort(key=lambda finding: finding.group is not measures.ROUNDS)
    for group, members in itertools.groupby(own, key=lambda finding: finding.group):
        ranked = sorted(members, key=lambda finding: (not finding.significant, -abs(finding.effect.size)))
        notable = [_item(analysis, one, of_fairness) for one in ranked if one.significant or one.check == DISAGREES]
        is_headline = of_fairness or group.headline
        if is_headline and not ranked[0].significant:
            topic.items.append(_nothing_found(group, ranked, of_fairness))
        shown = MOST_TOLD if is_headline or group is measures.CAPPED else 0
        topic.items.extend(notable[:shown])
        topic.further.extend(notable[shown:])
    if not topic.items:
        topic.items.append(Item("Too few games were finished to say.", tag="no answer", tone="warn"))
    return topic


def _nothing_found(group: Group, findings: Sequence[Finding], of_fairness: bool) -> Item:
    seen = could_see(group, "one" if of_fairness else "a change", max(finding.detectable for finding in findings))
    return Item(f"{group.title}: no {'imbalance' if of_fairness else 'difference'} found; {seen}.", tag="none found")


def _item(analysis: Analysis, finding: Finding, of_fairness: bool) -> Item:
    group, effect = finding.group, finding.effect
    low, high = effect.interval(finding.confidence)
    details = [f"{change(group, effect.size)}{_unit(group)} ({change(group, low)} to {change(group, high)})."]
    if second := finding.second_effect:
        low, high = second.interval(CONFIDENCE)
        figures = f"{change(group, second.size)} ({change(group, low)} to {change(group, high)})"
        details.append(f"With {analysis.agents(CHECK)[0]} players: {figures}.")
    involved = [finding.variant] if of_fairness else [finding.variant, analysis.baseline]
    if not analysis.were_boards_tried(*involved):
        details += [f"Depends on the reconstructed {part}." for part in analysis.rests_on(group, *involved)]
    tags = {AGREES: ("confirmed", "good"), DISAGREES: ("depends on play", "bad"), UNCHECKED: ("found", "good")}
    text = imbalance_sentence(finding) if of_fairness else difference_sentence(finding)
    if second and not finding.significant:  # it is told only because the second level shows it
        if of_fairness:
            what = (
                f"{group.subject.format(spoken(group, finding.name))} is {'above' if second.size > 0 else 'below'} par"
            )
        else:
            what = f"{group.phrase.format(spoken(group, finding.name))} {'rises' if second.size > 0 else 'falls'}"
        text = f"Among {analysis.players(CHECK)} players {what}, but not among {analysis.players()} players."
    return Item(text, " ".join(details), *tags.get(finding.check, ("unconfirmed", "warn")))


def basis(analysis: Analysis) -> str:
    """Say what the figures rest on."""
    baseline, count = analysis.variants[analysis.baseline].game, len(analysis.variants)
    players = sorted({variant.game.players for variant in analysis.variants})
    what = f"{count} variants, {analysis.games:,} games each" if count > 1 else f"{analysis.games:,} games"
    if capped := sum(map(analysis.capped_games, range(count))):
        what += f" ({capped:,}{' in all' * (count > 1)} hit the round cap)"
    others = " and ".join(analysis.players(level) for level in analysis.levels[1:])
    return (
        f"{baseline.rule_set.capitalize()} rules, {' or '.join(map(str, players))} players; {what},"
        f" played by {analysis.players()}{f', checked with {others}' * bool(others)}; seed {analysis.settings.seed}"
    )


def capped_sentence(analysis: Analysis, variant: int) -> str:
    where = f"With {analysis.variants[variant].title}, " * (len(analysis.variants) > 1)
    return (
        f"{where}{analysis.capped_games(variant):,} of {analysis.games:,} games hit the round cap and nobody won them,"
        " so there is little or nothing to judge by"
    )


def _character(analysis: Analysis) -> Iterator[Item]:
    short, long = (analysis.rounds_quantile(0, share) for share in (0.1, 0.9))
    for key, sums in analysis.sums(0).items():
        group = sums.group
        if (group.headline and not group.subject) or group in (measures.COMEBACKS, measures.DECISIONS):
            for name, estimate in sums.estimates().items():
                text = f"{capital(group.phrase.format(name))} is {amount(group, estimate.value)}."
                if key == measures.ROUNDS.key:
                    text += f" Four games in five take {short} to {long} rounds."
                yield Item(text, f"95% interval: {span(group, estimate)}.", "measured")


def as_lines(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        yield f"  {item.tag:<15} {item.text}"
        if item.detail:
            yield f"  {'':<15} {item.detail}"


def caveats(analysis: Analysis) -> Iterator[str]:
    for part in analysis.reconstructions(*range(len(analysis.variants))):
        if analysis.boards and part == analysis.shuffled_part:
            whose = f" about {analysis.variants[analysis.baseline].title}" * (len(analysis.variants) > 1)
            yield f"The {part} is a reconstruction, so each headline finding{whose} was also tried on shuffled {part}s."
        else:
            advice = f" Add --boards 8 to try them on shuffled {part}s." * analysis.is_playtest
            if getattr(analysis.settings, "boards", 0):
                advice = f" No shuffled {part} was tried, since the summary has no finding about the baseline."
            yield (
                f"The {part} is a reconstruction, and the published game's may differ. Any figure here may shift with"
                f" the real {part}; those that follow from it directly are marked.{advice}"
            )
