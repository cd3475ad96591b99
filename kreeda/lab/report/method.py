"""How a report's figures were made, in words."""

from collections.abc import Iterator

from kreeda.lab.analysis import measures
from kreeda.lab.analysis.flaws import TOLERANCES
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.design.experiments import CARDS, MECHANICS, SKILL, TABLE
from kreeda.lab.design.lineups import CHECK, MAIN


def paragraphs(analysis: Analysis) -> Iterator[str]:
    played, settings = analysis.totals.games, analysis.settings
    yield (
        f"Each variant was played {analysis.games:,} times, and each game had a deal of its own, so games are"
        " independent. Win rates are among finished games, and a shared win is split. Rates have Wilson intervals;"
        " other measures have t intervals from the variation between games. The findings describe these agents:"
        " people may play otherwise."
    )
    if len(analysis.variants) > 1:
        luck = "had luck of its own" if settings.own_luck else "had the same deals and dice as the baseline"
        yield (
            f"The baseline is {analysis.variants[analysis.baseline].title}. Each variant {luck}, and differences are"
            f" taken game by game. Their intervals are widened for {len(analysis.differences):,} comparisons"
            " (Bonferroni): if no variant changed anything, at most one study in twenty would report a difference."
        )
    yield (
        f"A win rate is a flaw if it is more than {100 * TOLERANCES[MAIN]:.0f} points from fair among the main players,"
        f" or {100 * TOLERANCES[CHECK]:.0f} among the others, and its interval, widened for the number of win rates,"
        " leaves the fair share out. It is fixed if the figure is within that limit, and its interval rules out both"
        " twice the limit and the old gap. Any other share is a flaw, or is fixed, if its whole interval lies over or"
        " under its limit."
    )
    if any(len(condition.lineups) > 1 for condition in analysis.totals.conditions):
        yield (
            "An agent that was fitted to a variant was fitted twice, and the two played its deals in turn. Where they"
            " differ by more than chance, the intervals are wider by that much."
        )
    for tier in analysis.tiers[1:]:
        yield (
            f"As a check, {analysis.players(tier)} played {played[TABLE, tier]:,} other deals of each variant."
            " Its figures have plain 95% intervals."
        )
    if settings.retrain:
        yield f"The agent was first trained for {settings.retrain:g} minutes on each variant, the baseline included."
    if measures.LUCK.key in analysis.sums(analysis.baseline):
        yield (
            "Luck is taken out of win rates and of each mechanic's worth. The luck of a chance event is the planner's"
            " win chance after it, less the mean over all that could have come. That is zero on average however poor"
            " the planner is, so it narrows the intervals and biases nothing. A rate by colour keeps the luck of"
            " drawing that colour. The win chances by round are the planner's own, with all cards face up."
        )
    if played[MECHANICS, MAIN]:
        yield (
            f"A mechanic's worth comes from {played[MECHANICS, MAIN]:,} deals among planners, each played once as it is"
            " and once for each mechanic, with a random seat barred from it. That seat plans around the bar, but has"
            " not been trained under it, so the loss is if anything too large. The intervals are plain 95% ones."
        )
    if any(analysis.patterns):
        yield (
            "Ways to win are the runs of deeds that recur most in the last turns of the first games. Their shares are"
            " counted in the other games, each of which counts for the first run that it shows."
        )
    if played[CARDS, MAIN]:
        yield (
            f"A card's value comes from an experiment on {played[CARDS, MAIN]:,} deals, each played once as it is and"
            f" once for each card. After setup, a random seat {analysis.listeners[0].gift_method}. The value is that"
            " seat's gain in win chance."
        )
    if played[SKILL, MAIN]:
        yield f"Each edge of one agent over another comes from {played[SKILL, MAIN]:,} games, in a random seat."
    if analysis.listeners[0].knows_standings:
        yield (
            "A real decision has two choices or more. The lead is looked at after each round, and changes when another"
            " seat is ahead alone. Half time comes after half of a game's rounds."
        )
