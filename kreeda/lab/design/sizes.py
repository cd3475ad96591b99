"""How many games of each experiment a study plays, and in what batches."""

from collections.abc import Iterator, Mapping, Sequence

from agents.entrants import Entrant
from agents.planner import Planner
from agents.play.runner import Progress, Runner
from agents.scripted import ScriptedAgent
from kreeda.lab.analysis.totals import Batch, Totals
from kreeda.lab.design.experiments import CARDS, MECHANICS, SKILL, TABLE
from kreeda.lab.design.lineups import CHECK, MAIN
from kreeda.lab.design.planners import POLICY
from kreeda.lab.design.settings import MAX_GAMES, Settings
from kreeda.lab.listeners import listener_for

DEFAULT_GAMES = 10_000
# The further experiments, as fractions of the main one.
CHECK_PART, SKILL_PART, CARD_PART = 4, 10, 4
FEWEST_FURTHER_GAMES = 50
# Games in a chunk. They depend on the agents alone, so sums are added in one order whatever the workers.
SCRIPT_CHUNK, POLICY_CHUNK, PLANNER_CHUNK, SLOW_CHUNK = 500, 250, 100, 20
GIFT_CHUNK_PART = 4

Sizes = Mapping[tuple[str, int], int]  # deals, by experiment and level


def play_study(totals: Totals, runner: Runner, settings: Settings, progress: Progress | None = None) -> None:
    def show_progress(main_games: int) -> None:
        if progress:
            progress(_cost(totals, totals.games), _cost(totals, _sizes(totals, settings, main_games)))

    most = settings.games or (MAX_GAMES if settings.precision else DEFAULT_GAMES)
    for batch in totals.play(runner, _batches(totals, TABLE, MAIN, most)):
        shortfall = totals.widest_interval() / settings.precision if settings.precision else None
        show_progress(most if shortfall is None else min(most, max(batch.end, int(batch.end * shortfall**2))))
        if shortfall is not None and shortfall <= 1:
            break
    totals.drop_partial_groups(MAIN)
    main_games = totals.games[TABLE, MAIN]
    for (experiment, level), games in _sizes(totals, settings, main_games).items():
        if (experiment, level) != (TABLE, MAIN):
            for _ in totals.play(runner, _batches(totals, experiment, level, games)):
                show_progress(main_games)
            if experiment == TABLE:
                totals.drop_partial_groups(level)


def _sizes(totals: Totals, settings: Settings, games: int) -> Sizes:
    def part(whole: int, parts: int) -> int:
        return max(whole // parts, min(whole, FEWEST_FURTHER_GAMES))

    conditions, lineup = totals.conditions, totals.conditions[totals.baseline].lineup
    cards = part(games, CARD_PART * len(conditions)) if settings.card_games is None else settings.card_games
    cards *= any(listener_for(condition.game).cards() for condition in conditions)
    skill = part(games, SKILL_PART) if settings.skill_games is None else settings.skill_games
    sizes = {(TABLE, MAIN): games, (CARDS, MAIN): cards, (SKILL, MAIN): skill * (len(lineup.ladder) > 1)}
    if lineup.levels[CHECK]:
        sizes |= {(TABLE, CHECK): part(games, CHECK_PART), (CARDS, CHECK): part(cards, CHECK_PART)}
    return sizes | {(MECHANICS, MAIN): settings.mechanic_games * any(one.mechanics() for one in conditions)}


def _cost(totals: Totals, sizes: Sizes) -> int:
    """Count the games behind so many deals."""
    games_a_deal = {
        TABLE: len(totals.conditions),
        CARDS: sum(len(listener_for(one.game).cards()) + 1 for one in totals.conditions),
        SKILL: 2 * sum(len(one.lineup.ladder) - 1 for one in totals.conditions),
        MECHANICS: sum(len(one.mechanics()) + 1 for one in totals.conditions),
    }
    return sum(deals * games_a_deal[experiment] for (experiment, _), deals in sizes.items())


def _batches(totals: Totals, experiment: str, level: int, deals: int) -> Iterator[Batch]:
    lineup = totals.conditions[totals.baseline].lineup
    size = _chunk_size(lineup.ladder if experiment == SKILL else lineup.levels[level])
    size = SLOW_CHUNK if experiment == MECHANICS else size // GIFT_CHUNK_PART if experiment == CARDS else size
    return (Batch(experiment, level, first, min(first + size, deals)) for first in range(0, deals, size))


def _chunk_size(entrants: Sequence[Entrant]) -> int:
    others = [one for one in entrants if not isinstance(one.compiled, ScriptedAgent)]
    if not others:
        return SCRIPT_CHUNK
    if all(one.name.partition(":")[0] == POLICY for one in others):
        return POLICY_CHUNK
    return PLANNER_CHUNK if all(isinstance(one.compiled, Planner) for one in others) else SLOW_CHUNK
