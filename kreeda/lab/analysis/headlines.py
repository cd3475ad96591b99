"""The summary, in at most seven sentences: what each variant fixes and breaks, and what is most wrong with the game."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agents.stats.estimate import Estimate
from kreeda.lab.analysis import flaws, measures
from kreeda.lab.analysis.findings import Finding
from kreeda.lab.analysis.flaws import BETTER, FIXED, HELD, OPEN, TOO_FEW, VERDICTS, WORSE, Claim
from kreeda.lab.analysis.measures import Group
from kreeda.lab.analysis.sentences import capital, capped_sentence, difference_sentence, listed, percent
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.analysis.verdicts import Row, verdict_rows
from kreeda.lab.design.lineups import MAIN

MOST_SENTENCES = 7
MOST_NAMED = 5  # in one sentence
MOST_COMPARED = 3  # variants, and changes told of each
HOLDING_BACK = 0.25  # of the chances to score
ESSENTIAL = 0.5  # a mechanic's worth, as a part of a fair share
FEW_SKILL_LEVELS = 2
WIDEST_GAP_TOLD = 0.1

# Severities run from about 0 to 1. A remark is no flaw, and is told only where there is one variant.
DEAD_MECHANIC, REMARK = 0.3, 0.01


class Headline(NamedTuple):
    text: str
    severity: float = 0.0
    claims: Sequence[Claim] = ()  # what shuffled boards put to the test
    variant: int | None = None


def headlines(analysis: Analysis) -> list[Headline]:
    told = [Headline(text) for text in (analysis.scripted, analysis.untrained) if text]
    told += map(Headline, _endless_turns(analysis))
    told += [
        Headline(f"{capped_sentence(analysis, number)}.")
        for number in analysis.baseline_first
        if analysis.is_mostly_capped(number)
    ]
    playable = [number for number in analysis.baselines if not analysis.is_mostly_capped(number)]
    own = sorted((one for number in playable for one in _Flaws(analysis, number).all()), key=lambda one: -one.severity)
    if len(analysis.variants) > len(analysis.baselines):
        told += map(Headline, _comparisons(analysis))
        own = [
            one
            for one in own
            if one.claims and not any(claim.sign > 0 and claim.group is measures.MECHANICS for claim in one.claims)
        ]
    return [*told, *own][:MOST_SENTENCES]


def _endless_turns(analysis: Analysis) -> Iterator[str]:
    for number in analysis.baseline_first:
        turns = analysis.totals.tallies[number].endless_turns
        if turns and (found := analysis.estimate(number, measures.ENDLESS, tier=(tier := min(turns)))):
            yield (
                f"With {analysis.variants[number].title}, {round(found.value * found.games):,} of {found.games:,} games"
                f" among {analysis.among(tier)} were stopped in an endless turn, which {turns[tier].repeats}."
            )


def claims_tried(analysis: Analysis) -> list[Claim]:
    """Give what the summary claims of the baseline."""
    return [claim for one in headlines(analysis) if one.variant == analysis.baseline for claim in one.claims]


def _comparisons(analysis: Analysis) -> Iterator[str]:
    """Tell the verdict on the variants that fix the most, and the clearest of their other changes."""
    rows, columns = verdict_rows(analysis), dict[str, list[int]]()
    for number, variant in enumerate(analysis.variants):
        if number != variant.reference and not any(map(analysis.is_mostly_capped, (number, variant.reference))):
            columns.setdefault(variant.column, []).append(number)
    verdicts = {title: _Verdict(analysis, rows, numbers) for title, numbers in columns.items()}
    ranked = sorted(verdicts, key=lambda title: verdicts[title].rank)
    room = MOST_COMPARED - (len(ranked) > MOST_COMPARED)
    for title in ranked[:room]:
        parts = [*verdicts[title].on_flaws(), verdicts[title].on_the_rest(1 if ranked[1:] else MOST_COMPARED)]
        if len(ranked) == 1:
            yield from (f"With {title}, {part}." if part is parts[0] else f"{capital(part)}." for part in parts)
        else:
            yield f"With {title}, {'; '.join(parts)}."
    if others := ranked[room:]:
        differing = [f"“{title}”" for title in others if verdicts[title].changes]
        named = listed(differing[:MOST_NAMED], "and", len(differing)) if differing else "none"
        yield f"Of the other {len(others)} variants, a difference was found in {named}."


class _Verdict:
    """What one change of rules does, at every table and tier. Each flaw goes by its worst cell."""

    def __init__(self, analysis: Analysis, rows: Sequence[Row], variants: Sequence[int]) -> None:
        self._analysis = analysis
        cells = [(row, variant) for row in rows for variant in variants if variant in row.judged]
        cells.sort(key=lambda cell: (VERDICTS.index(cell[0].judged[cell[1]].verdict), -cell[0].flaw.tier))
        old = {row.flaw.title for row, _ in cells if not row.is_new}
        worst = {row.flaw.title: (row, n) for row, n in cells if not row.is_new or row.judged[n].has_flaw}
        self._old = {title: cell for title, cell in worst.items() if title in old}
        self._new = {title: cell for title, cell in worst.items() if title not in old}
        overshot = {(row.flaw.group, row.flaw.name) for row, _ in self._new.values()}  # and so is told as a new flaw
        self._old = {title: cell for title, cell in self._old.items() if cell[0].flaw[:2] not in overshot}
        known = {row.flaw.group for row, _ in (*self._old.values(), *self._new.values())}
        self.changes = [one for one in analysis.differences if one.variant in variants and one.significant]
        self._other_changes = [one for one in self.changes if one.group not in known]

    @property
    def rank(self) -> tuple[int, ...]:
        return len(self._new) - len(self._titled(FIXED)), -len(self._titled(BETTER)), -len(self.changes)

    def on_flaws(self) -> Iterator[str]:
        for verdict, stands, words in (
            (FIXED, None, "fixed"),
            (BETTER, True, "better but not fixed"),
            (BETTER, False, "better, and perhaps fixed"),
            (WORSE, None, "worse"),
            (flaws.UNCHANGED, None, "unchanged"),
            (TOO_FEW, True, "still there"),
        ):
            if found := self._titled(verdict, stands):
                yield f"{_count(len(found), 'flaw')} {words}: {listed(found[:MOST_NAMED], 'and', len(found))}"
        if new := [self._told(*cell) for cell in self._new.values()]:
            yield f"{_count(len(new), 'flaw')} new, or newly seen: {listed(new[:MOST_NAMED], 'and', len(new))}"
        if unsettled := self._titled(TOO_FEW, False):
            yield f"the games were too few to judge {listed(unsettled[:MOST_NAMED], 'and', len(unsettled))}"

    def on_the_rest(self, most: int) -> str:
        def clarity(finding: Finding) -> tuple[bool, bool, float]:
            return (
                finding.group is measures.ROUNDS,
                finding.group.headline,
                abs(finding.effect.size) / finding.effect.estimate.error,
            )

        clearest = {one.group: one for one in sorted(self._other_changes, key=clarity)}
        told = [difference_sentence(one) for one in sorted(clearest.values(), key=clarity, reverse=True)[:most]]
        if told:
            return listed([text[0].lower() + text[1:-1] for text in told])
        return f"no {'other ' if self._old or self._new else ''}difference was found in {self._analysis.games:,} games"

    def _titled(self, verdict: str, stands: bool | None = None) -> list[str]:
        """With `stands`, give only those that the variant is shown to have, or only the others."""
        cells = [(row, n) for row, n in self._old.values() if row.judged[n].verdict == verdict]
        return [self._told(row, n) for row, n in cells if stands in (None, row.judged[n].has_flaw)]

    def _told(self, row: Row, variant: int) -> str:
        analysis, flaw, now = self._analysis, row.flaw, row.judged[variant].estimate
        if not (now and row.before):
            return f"“{flaw.title}”"
        where = [] if flaw.tier == MAIN else [f"among {analysis.among(flaw.tier)}"]
        if analysis.baselines[1:]:
            where.append(f"at a table of {analysis.variants[variant].game.players}")
        before, after = (_figure(flaw.group, one.value) for one in (row.before, now))
        return f"“{flaw.title}” ({' '.join([before, 'to', after, *where])})"


class _Flaws:
    """What is wrong with one baseline, and then some remarks for a game with few flaws."""

    def __init__(self, analysis: Analysis, variant: int) -> None:
        self.analysis, self.variant, self.found = analysis, variant, analysis.flaws[variant]
        self.par = 1 / analysis.variants[variant].game.players

    def all(self) -> Iterator[Headline]:
        analysis = self.analysis
        start = f"under {analysis.variants[self.variant].title}, " if analysis.variants[1:] else ""
        for part in (self._stalling, self._ways_to_win, self._fairness, self._mechanics, self._runaway, self._remarks):
            for headline in part():
                yield headline._replace(text=capital(f"{start}{headline.text}."), variant=self.variant)

    def _stalling(self) -> Iterator[Headline]:
        wordings = {
            measures.CAPPED: (4.0, "{} of games hit the round cap and count for no win rate here"),
            measures.STALLED: (1.5, f"in {{}} of games nobody gains for {measures.STANDSTILL_ROUNDS} rounds on end"),
        }
        if found := self._strongest(*wordings):
            signs = [wordings[one.group][1].format(percent(self._value(one))) + self._where(one) for one in found]
            held_back = self.analysis.estimate(self.variant, measures.HELD_BACK, tier=found[0].tier)
            if held_back and held_back.interval()[0] > HOLDING_BACK:
                signs.append(f"players pass up {percent(held_back.value)} of their chances to score")
            severity = max(wordings[one.group][0] * self._value(one) for one in found)
            yield Headline(f"play stalls: {listed(signs)}", severity, found)

    def _ways_to_win(self) -> Iterator[Headline]:
        patterns = [one for one in self.analysis.patterns[self.variant][:1] if len(one.deeds) > 1]
        usual = [f"{percent(one.share.value)} of games end with a turn that goes {one}" for one in patterns]
        for flaw in self._strongest(measures.ONE_TURN_WINS):
            text = f"{percent(self._value(flaw))} of games are won in one turn, from nothing{self._where(flaw)}"
            yield Headline("; ".join([text, *usual]), 2 * self._value(flaw), [flaw])
            usual = []
        yield from (Headline(text, 2 * REMARK) for text in usual)
        for flaw in self._strongest(measures.EARLY_WINS):
            text = f"{percent(self._value(flaw))} of games are won before everyone has moved{self._where(flaw)}"
            yield Headline(text, 0.2 + 4 * self._value(flaw), [flaw])

    def _fairness(self) -> Iterator[Headline]:
        analysis, rates = self.analysis, flaws.win_rates_in(self.analysis.sums(self.variant))
        found = self._strongest(*(sums.group for sums in rates))
        for flaw in found:
            fair = f"{percent(flaw.bound)} would be fair"
            text = f"{flaw.title}: it wins {percent(self._value(flaw))} of games{self._where(flaw, fair)}"
            others = {tier: flaw._replace(tier=tier).estimate(analysis.totals, self.variant) for tier in analysis.tiers}
            if told := [
                f"{percent(one.value)} among {analysis.among(n)}" for n, one in others.items() if one and n != flaw.tier
            ]:
                text += f", {listed(told)}" if told[1:] else f", and {told[0]}"
            severity = 0.1 + flaw.size(self._value(flaw)) / min(flaw.bound, 1 - flaw.bound)
            yield Headline(text, severity if flaw.tier == MAIN else severity / 2, [flaw])
        gaps = [
            abs(end - sums.par[name])
            for sums in rates
            for name, one in sums.estimates().items()
            for end in one.interval()
        ]
        if not found and gaps and max(gaps) <= WIDEST_GAP_TOLD:
            text = f"among {analysis.among(MAIN)}, every win rate is within {100 * max(gaps):.1f} points of fair"
            yield Headline(text, 5 * REMARK)
        elif not found:
            yield Headline("the games were too few to tell whether it is fair", 5 * REMARK)

    def _mechanics(self) -> Iterator[Headline]:
        worths = self.analysis.estimates(self.variant, measures.MECHANICS)
        by_worth = sorted(worths, key=lambda name: -worths[name].value)
        if essential := [name for name in by_worth if is_essential(worths[name], self.par)]:
            claims = [Claim(measures.MECHANICS, name, ESSENTIAL * self.par / 2) for name in essential[:MOST_NAMED]]
            costs = [f"{one.name}{self._where(one, f'{100 * worths[one.name].value:.0f} points')}" for one in claims]
            text = (
                f"these agents rely on {listed(costs, 'and', len(essential))}: a seat that is barred from it, and not"
                f" trained for that, loses so much of its {percent(self.par)} chance"
            )
            yield Headline(text, 0.8 * worths[essential[0]].value / self.par, claims)
        elif by_worth and worths[by_worth[0]].interval()[0] > 0:
            points = 100 * worths[by_worth[0]].value
            yield Headline(
                f"a seat barred from {by_worth[0]} loses {points:.1f} points, the most of any mechanic",
                4 * REMARK,
            )
        if dead := [one for one in self.found if one.group is measures.MECHANICS]:
            named = listed([f"{one.name}{self._where(one)}" for one in dead[:MOST_NAMED]], "and", len(dead))
            text = f"{named} {'are' if dead[1:] else 'is'} worth nothing, or under {100 * dead[0].bound:.2g} points"
            yield Headline(text, DEAD_MECHANIC, dead[:MOST_NAMED])

    def _runaway(self) -> Iterator[Headline]:
        who = dict(zip(flaws.LEADERS, ("the first to lead", "the half-time favourite"), strict=True))
        if found := self._strongest(*who):
            signs = [f"{who[one.group]} wins {percent(self._value(one))} of games{self._where(one)}" for one in found]
            severity = (max(map(self._value, found)) - self.par) / (1 - self.par)
            yield Headline(f"the leader runs away: {listed(signs)}", severity, found)

    def _remarks(self) -> Iterator[Headline]:
        analysis, variant = self.analysis, self.variant
        if analysis.fits and (levels := analysis.skill_levels(variant)) and levels.interval()[1] < FEW_SKILL_LEVELS:
            yield Headline(
                f"luck decides: from a beginner to the planner there are about {levels.value:.1f} levels of skill",
                0.2,
            )
        short, long = (analysis.rounds_quantile(variant, share) for share in (0.1, 0.9))
        yield Headline(
            f"four games in five take {short} to {long} rounds" if short < long else f"most games end in round {long}",
            REMARK,
        )

    def _strongest(self, *groups: Group) -> list[Claim]:
        """Give each group's flaw among the strongest players who show it."""
        return [found[0] for group in groups if (found := [one for one in self.found if one.group is group])]

    def _value(self, claim: Claim) -> float:
        estimate = claim.estimate(self.analysis.totals, self.variant)
        assert estimate
        return estimate.value

    def _where(self, claim: Claim, *remarks: str) -> str:
        """Say among whom a claim holds, and in brackets, after any `remarks`, on how many shuffled boards."""
        boards = self.analysis.boards
        if boards and self.variant == self.analysis.baseline:
            outcomes = [claim.outcome(boards, number) for number in range(len(boards.conditions))]
            tried = f"held on {outcomes.count(HELD)} of {len(outcomes)} shuffled {self.analysis.shuffled_part}s"
            remarks += (f"{tried}, {outcomes.count(OPEN)} {OPEN}" if OPEN in outcomes else tried,)
        among = "" if claim.tier == MAIN else f" among {self.analysis.among(claim.tier)}"
        return f"{among} ({'; '.join(remarks)})" if remarks else among


def is_essential(worth: Estimate, par: float) -> bool:
    return worth.value > ESSENTIAL * par and worth.interval()[0] > ESSENTIAL * par / 2


def _count(number: int, noun: str) -> str:
    return f"one {noun} is" if number == 1 else f"{number} {noun}s are"


def _figure(group: Group, value: float) -> str:
    return percent(value) if group.unit == "share" else f"{100 * value:.1f} points"
