"""What the planner's win chances tell of games: when they are decided, how they swing, and what luck did."""

from collections.abc import Iterator, Sequence

import numpy as np

from agents.planner import Planner
from agents.stats.luck import DICE_IN_PLAY, DRAWS_IN_PLAY, SETUP_DICE, SETUP_DRAWS
from gamecore.compiler import Array
from gamecore.game import Game, copy_states, join_records
from gamecore.storage.checksums import Arrays
from gamecore.table import Table
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.measures import Series

CURVE_ROUNDS = 60
CLEAR_LEAD = 0.05  # a new favourite must be so far ahead of the old one, or the judge's noise would count as a swing
# Weighing every decision costs more than playing the game, so it is done for the first games and then now and again.
FIRST_WEIGHED, WEIGHED_EVERY = 10, 20


def read_chances(chances: Sequence[Array], wins: Array) -> Arrays:
    """Sum up each game's win chances, which are [round, seat] as each round begins."""
    curves = np.full((2, len(wins), CURVE_ROUNDS), np.nan, np.float32)
    facts = np.zeros((5, len(wins)), np.float32)
    for game, (by_round, won) in enumerate(zip(chances, wins > 0, strict=True)):
        if not (won.any() and len(by_round)):
            continue
        winners = by_round[:, won].sum(axis=1)
        shown = min(len(by_round), CURVE_ROUNDS)
        curves[:, game, :shown] = winners[:shown], by_round.max(axis=1)[:shown]
        open_rounds = np.flatnonzero(winners < measures.DECIDED_CHANCE)
        facts[:, game] = (
            len(by_round),
            open_rounds[-1] + 1 if len(open_rounds) else 0,
            _favourite_changes(by_round),
            winners.min() < won.mean() / 2,
            wins[game, by_round[(len(by_round) - 1) // 2].argmax()],
        )
    keys = ("rounds_judged", "decided_round", "favourite_changes", "was_long_shot", "half_time_favourite_won")
    return {"winner_chances": curves[0], "favourite_chances": curves[1], **dict(zip(keys, facts, strict=True))}


def _favourite_changes(by_round: Array) -> int:
    favourite, changes = by_round[0].argmax(), 0
    for chances in by_round[1:]:
        if chances.max() > chances[favourite] + CLEAR_LEAD:
            favourite, changes = chances.argmax(), changes + 1
    return changes


def weigh_decisions(game: Game, planner: Planner, seed: int, deals: Array, actions: Sequence[Array]) -> Arrays:
    """Count, in some of the games, the free choices at which the best deed is clearly better than the next best."""
    weighed, matter = np.zeros((2, len(deals)), np.int32)
    for number in np.flatnonzero((deals < FIRST_WEIGHED) | (deals % WEIGHED_EVERY == 0)).tolist():
        table, states = Table(game, seed, int(deals[number])), [game.opening_state[:0]]
        for action in actions[number].tolist():
            table.resolve_chance()
            states.append(copy_states(table.state))
            table.take_step(action)
        spreads = planner.choice_spreads(join_records(states))
        is_real = spreads["is_free"] & (spreads["choices"] > 1)
        weighed[number] = is_real.sum()
        matter[number] = (is_real & (spreads["best"] - spreads["second_best"] >= measures.STAKE_THAT_MATTERS)).sum()
    return {"decisions_weighed": weighed, "decisions_that_matter": matter}


def tension_series(games: Arrays) -> Iterator[Series]:
    judged = games["rounds_judged"] > 0
    rounds = [str(number) for number in range(1, CURVE_ROUNDS + 1)]
    for group, key in ((measures.WINNER_CHANCE, "winner_chances"), (measures.FAVOURITE_CHANCE, "favourite_chances")):
        yield Series(group, np.nan_to_num(games[key]), ~np.isnan(games[key]), rounds)
    yield Series(measures.DECIDED_ROUND, games["decided_round"], judged)
    yield Series(measures.AFTER_DECIDED, games["rounds_judged"] - games["decided_round"], games["rounds_judged"])
    yield Series(measures.FAVOURITE_CHANGES, games["favourite_changes"], judged)
    yield Series(measures.LONG_SHOTS, games["was_long_shot"], judged)
    yield Series(measures.FAVOURITE_WINS, games["half_time_favourite_won"], judged)
    yield Series(measures.MATTERING, games["decisions_that_matter"], games["decisions_weighed"] > 0)
    yield Series(measures.MATTERING_SHARE, games["decisions_that_matter"], games["decisions_weighed"])


def luck_series(wins: Array, luck: Array, draws: str) -> Series:
    """Measure each source by the share of the variance of wins that goes when its luck is subtracted.

    That is a lower bound, whatever the judge: luck that it cannot see stays in.
    """
    sources = {"setup": [SETUP_DRAWS, SETUP_DICE], "dice": [DICE_IN_PLAY], draws: [DRAWS_IN_PLAY]}
    sources["all chance"] = [source for parts in sources.values() for source in parts]
    edges = wins - wins.mean(axis=1, keepdims=True)
    before = (edges**2).sum(axis=1)
    after = np.column_stack([((edges - luck[:, parts].sum(axis=1)) ** 2).sum(axis=1) for parts in sources.values()])
    return Series(measures.LUCK, before[:, None] - after, before, list(sources))
