"""The lab's one scheduler. Games are played in passes, each with the same mix of experiments, until they are enough."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agents.entrants import Entrant
from agents.planner import Planner
from agents.play.runner import Progress, Runner
from gamecore.errors import InputError
from kreeda.lab.analysis.sums import FEWEST_GAMES
from kreeda.lab.analysis.totals import Batch, Totals
from kreeda.lab.design.experiments import CARDS, MECHANICS, SKILL, TABLE, Condition
from kreeda.lab.design.fitting import POLICY
from kreeda.lab.design.lineups import CHECK, MAIN, WEAK, is_script
from kreeda.lab.design.settings import MAX_GAMES, Settings
from kreeda.lab.listeners import listener_for
from kreeda.store.folders import RunFolder

QUICK_GAMES, PLANNER_GAMES = 10_000, 2000  # of each variant, by default
# The further experiments, as parts of the main one.
CHECK_PART, SKILL_PART, CARD_PART = 4, 10, 4
FEWEST_FURTHER_GAMES = 50
# Games in a chunk. They depend on the agents alone, so sums are added in one order whatever the workers.
SCRIPT_CHUNK, POLICY_CHUNK, PLANNER_CHUNK, SLOW_CHUNK = 500, 250, 100, 20
GIFT_CHUNK_PART = 4
# By the clock, passes grow, so that a short run ends on time and a long one has few files.
SMALL_PASS, LARGEST_PASS, RESTRICTED_GAMES = 20, 200, 44
# Parts of the minutes. The rest goes to the games.
FITTING, CHECKING_THE_FIT, FITTING_TO_BOARDS, BOARDS = 0.25, 0.08, 0.05, 0.2
LEAST_PLAYING = 0.05

Sizes = Mapping[tuple[str, int], int]  # deals, by experiment and tier; the first is the main experiment


class Budget(NamedTuple):
    """The seconds of each stage. Fitting has none where it goes by a number of games."""

    fitting: float | None
    checking: float
    playing: float
    fitting_to_boards: float
    boards: float

    @classmethod
    def of(cls, settings: Settings) -> "Budget":
        whole = 60 * (settings.minutes or 0)
        fitting = 60 * settings.fit_minutes if settings.fit_minutes is not None else FITTING * whole or None
        checking = CHECKING_THE_FIT * whole if fitting and settings.is_playtest else 0
        for_boards = ((fitting or 0) * FITTING_TO_BOARDS / FITTING, BOARDS * whole) if settings.boards else (0, 0)
        playing = whole - (fitting or 0) - checking - sum(for_boards)
        if whole and playing < whole * LEAST_PLAYING and not settings.games:
            raise InputError(f"fit_minutes: should leave more of the {settings.minutes:g} minutes for games")
        return cls(fitting, checking, playing, *for_boards)


class Clock:
    """Counts a stage's steps and seconds in its folder, so that a run which goes on does not pay for them again."""

    def __init__(self, folder: RunFolder, stage: str, seconds: float) -> None:
        self._folder, self._stage, self.seconds = folder, stage, seconds
        self._steps_before, self.spent = folder.noted(stage, (0, 0.0))
        self._steps, self._began = 0, time.monotonic()

    def is_up(self) -> bool:
        """Call it after each step. The first is free, since it also compiles."""
        self._steps, now = self._steps + 1, time.monotonic()
        if self._steps > self._steps_before:
            self.spent += now - self._began if self._steps > 1 else 0
            self._folder.note(self._stage, (self._steps, self.spent))
        self._began = now
        return self._steps >= self._steps_before and self.spent >= self.seconds


@dataclass(frozen=True)
class Plan:
    sizes: Callable[[int], Sizes]  # beside so many deals of the main experiment
    most: int | None  # of those deals
    clock: Clock | None = None  # it stops the games, unless there is a `most`
    precision: float | None = None


def play(totals: Totals, runner: Runner, plan: Plan, progress: Progress | None = None) -> None:
    main, last_of_a_pass = next(iter(plan.sizes(0))), set[Batch]()

    def batches() -> Iterator[Batch]:
        done = dict(totals.games)
        for end in _ends_of_passes(totals, plan, main):
            if found := list(_batches(totals, plan, done, end, is_last=end == plan.most)):
                last_of_a_pass.add(found[-1])
                yield from found

    expected = plan.most
    with contextlib.closing(totals.play(runner, batches())) as played:
        for batch in played:
            is_enough = False
            if batch in last_of_a_pass and plan.precision:
                shortfall = totals.widest_interval() / plan.precision
                expected = min(plan.most or MAX_GAMES, int(totals.games[main] * max(1, shortfall) ** 2))
                is_enough = shortfall <= 1
            if batch in last_of_a_pass and plan.clock and not plan.most:
                is_enough = plan.clock.is_up() or is_enough
            if progress and plan.clock and not plan.most:
                progress(int(min(plan.clock.spent, plan.clock.seconds)), int(plan.clock.seconds))
            elif progress:
                progress(*sorted((_cost(totals, totals.games), _cost(totals, plan.sizes(expected or 0)))))
            if is_enough:
                break
    for _ in totals.play(runner, _batches(totals, plan, dict(totals.games), totals.games[main], is_last=True)):
        pass
    totals.drop_partial_groups()


def _ends_of_passes(totals: Totals, plan: Plan, main: tuple[str, int]) -> Iterator[int]:
    end = totals.games[main]
    for number in itertools.count():
        end += min(LARGEST_PASS, SMALL_PASS * (1 + number // 2)) if plan.clock else _chunk_size(totals, *main)
        yield min(end, plan.most or end)
        if plan.most and end >= plan.most:
            return


def _batches(totals: Totals, plan: Plan, done: dict[tuple[str, int], int], end: int, is_last: bool) -> Iterator[Batch]:
    """Bring each experiment in step with `end` deals of the main one. Without a clock, only the last chunk is short."""
    for key, wanted in plan.sizes(end).items():
        size = LARGEST_PASS if plan.clock else _chunk_size(totals, *key)
        wanted -= 0 if is_last or plan.clock else wanted % size
        for first in range(done.get(key, 0), wanted, size):
            done[key] = min(first + size, wanted)
            yield Batch(*key, first, done[key])


def plan_for(settings: Settings, totals: Totals, clock: Clock) -> Plan:
    most = settings.games
    if not (most or settings.minutes):
        most = MAX_GAMES if settings.precision else usual_games(totals.conditions[0].lineup.tiers[MAIN])
    sizes = _playtest_sizes if settings.is_playtest else _study_sizes

    def asked(games: int) -> Sizes:
        given = {CARDS: settings.card_games, SKILL: settings.skill_games, MECHANICS: settings.mechanic_games}
        deals = {
            key: usual if given.get(key[0]) is None else given[key[0]] or 0
            for key, usual in sizes(totals, games).items()
        }
        if (CARDS, MAIN) in deals and not settings.is_playtest:
            deals[CARDS, CHECK] = _part(deals[CARDS, MAIN], CHECK_PART)
        return {key: count for key, count in deals.items() if any(_can_play(one, *key) for one in totals.conditions)}

    return Plan(asked, most, clock if settings.minutes else None, settings.precision)


def usual_games(entrants: Sequence[Entrant]) -> int:
    return PLANNER_GAMES if any(isinstance(one.compiled, Planner) for one in entrants) else QUICK_GAMES


def _study_sizes(totals: Totals, games: int) -> Sizes:
    return {
        (TABLE, MAIN): games,
        (TABLE, CHECK): _part(games, CHECK_PART),
        (CARDS, MAIN): _part(games, CARD_PART * len(totals.conditions)),
        (SKILL, MAIN): _part(games, SKILL_PART),
        (MECHANICS, MAIN): 0,
    }


def _playtest_sizes(totals: Totals, games: int) -> Sizes:
    mechanics = max(len(condition.mechanics()) for condition in totals.conditions)
    return {
        (TABLE, MAIN): games,
        (TABLE, CHECK): math.ceil(games / CHECK_PART),
        (TABLE, WEAK): math.ceil(games / CHECK_PART),
        (CARDS, MAIN): 0,
        (SKILL, MAIN): math.ceil(games / SKILL_PART),
        (MECHANICS, MAIN): math.ceil(games * max(FEWEST_GAMES, RESTRICTED_GAMES // (mechanics + 1)) / SMALL_PASS),
    }


def _part(whole: int, parts: int) -> int:
    return max(whole // parts, min(whole, FEWEST_FURTHER_GAMES))


def _can_play(condition: Condition, experiment: str, tier: int) -> bool:
    lineup = condition.lineup
    needs = {
        CARDS: listener_for(condition.game).cards(),
        SKILL: lineup.ladder[1:],
        MECHANICS: lineup.planner and condition.mechanics(),
    }
    return bool(tier < len(lineup.tiers) and lineup.tiers[tier] and needs.get(experiment, True))


def _cost(totals: Totals, sizes: Sizes) -> int:
    """Count the games behind so many deals."""
    games_a_deal = {
        CARDS: sum(len(listener_for(one.game).cards()) + 1 for one in totals.conditions),
        SKILL: 2 * sum(len(one.lineup.ladder) - 1 for one in totals.conditions),
        MECHANICS: sum(len(one.mechanics()) + 1 for one in totals.conditions),
    }
    return sum(deals * games_a_deal.get(kind, len(totals.conditions)) for (kind, _), deals in sizes.items())


def _chunk_size(totals: Totals, experiment: str, tier: int) -> int:
    lineup = totals.conditions[totals.baseline].lineup
    others = [one for one in (lineup.ladder if experiment == SKILL else lineup.tiers[tier]) if not is_script(one)]
    if experiment == MECHANICS:
        return SLOW_CHUNK
    if all(one.name.partition(":")[0] == POLICY for one in others):
        size = POLICY_CHUNK if others else SCRIPT_CHUNK
    else:
        size = PLANNER_CHUNK if all(isinstance(one.compiled, Planner) for one in others) else SLOW_CHUNK
    return size // GIFT_CHUNK_PART if experiment == CARDS else size
