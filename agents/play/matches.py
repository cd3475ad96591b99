"""A match: one seat for each agent, every deal played in all rotations."""

import contextlib
import os
import time
from collections.abc import Generator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from agents.entrants import Entrant, entrant, isolated_entrant
from agents.play.games import Outcomes, play_games, warm_up
from agents.play.recording import Recorder, recording
from agents.play.runner import Chunk, Progress, Runner
from agents.play.schedule import Schedule, match_schedule
from agents.play.workers import worker_count
from agents.processes.pipes import Limits
from agents.processes.referee import refereeing, report_forfeit
from agents.scripted import ScriptedAgent
from agents.stats.estimate import mean_over_deals, rate_over_deals
from agents.stats.luck import SOURCES, Judge, LuckRemover, judge_games
from gamecore import __version__
from gamecore.compiler import Array
from gamecore.errors import InputError, faults_in
from gamecore.game import Game, count_within
from gamecore.packages import require_packages
from gamecore.registry import make_game
from gamecore.storage.files import StrPath
from gamecore.streams import checked_seed

MAX_GAMES = 100_000_000
# The fewest and the most. A chunk's Python holds the interpreter lock, so quick games come in large chunks.
DEALS_PER_CHUNK, SCRIPTED_DEALS_PER_CHUNK = (1, 64), (32, 256)
BATCHED_GAMES_PER_CHUNK = 1024
CHUNKS_PER_THREAD = 16  # so that the threads finish at about the same time
USUAL_LIMITS = Limits()


@dataclass(frozen=True)
class AgentResult:
    name: str
    win_rate: float
    low: float  # with `high`, a 95% interval
    high: float
    forfeits: int = 0
    untrained_for: list[str] = field(default_factory=list, hash=False)  # options whose values its weights never met


@dataclass(frozen=True)
class MatchResult:
    """Capped games stay in the denominator, and a team's win is split among its seats."""

    game: str
    rules: str
    games: int
    truncated: int
    decisions: int
    seconds: float
    mean_rounds: float
    agents: list[AgentResult]
    seat_win_rates: list[float]
    seat_intervals: list[tuple[float, float]]
    seed: int
    options: dict[str, Any]
    version: str = __version__
    luck_removed: bool = False

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def match(
    game: str | Game,
    agents: Sequence[Any],
    *,
    rules: StrPath | None = None,
    games: int = 1000,
    seed: int | None = 0,
    workers: int | None = None,
    progress: Progress | None = None,
    record: StrPath | None = None,
    move_time: float | None = None,
    memory: int | None = None,
    remove_luck: bool = False,
    **options: Any,
) -> MatchResult:
    """Play `games`, rounded up to whole deals, with one seat for each of `agents`.

    An agent is a name, a bot's class or an object with `act`. Built-in agents use `workers`
    threads, by default one for each core; the result is the same for any number. `record` names a
    folder that gets a record of each game. With `move_time` (seconds a decision) or `memory` (MB),
    users' bots play in their own processes, and a fault forfeits a game instead of ending the match.
    `remove_luck` subtracts each game's luck as `planner` values it, which narrows the intervals without bias.
    """
    require_packages("scipy")  # for the intervals
    if isinstance(agents, str) or len(agents) < 2:
        raise InputError("a match needs two agents or more: one for each of the players")
    is_seated = isinstance(game, Game) and rules is None and game.players == len(agents)  # so it is not built again
    played = make_game(game, rules, **({} if is_seated else {"players": len(agents)}) | options)
    if played.players != len(agents):
        raise InputError(f"players={played.players} does not fit the {len(agents)} agents: a match seats one for each")
    games, seed = count_within("games", games, MAX_GAMES), checked_seed(seed)
    threads = worker_count(workers)
    limits = Limits.checked(move_time, memory)
    deals = -(-games // played.players)
    judge = luck_judge(played) if remove_luck else None
    with contextlib.ExitStack() as stack:
        referee = stack.enter_context(refereeing(played, limits))
        entrants = [
            referee.admit(one) for one in _entrants(agents, played, move_time is not None or memory is not None)
        ]
        recorder = None
        if record is not None:
            recorder = stack.enter_context(recording(record, played, entrants, seed, deals * played.players))
        return _play_match(played, entrants, deals, seed, threads, limits, progress, recorder, judge)


def _entrants(agents: Sequence[Any], game: Game, is_limited: bool) -> list[Entrant]:
    """Python bots play in this process, unless they have limits or meet a bot that is another program."""
    named = [isolated_entrant(one, game) if isinstance(one, str | os.PathLike) else one for one in agents]
    if is_limited or any(isinstance(one, Entrant) and one.program and one.program.command for one in named):
        return [isolated_entrant(one, game) for one in named]
    return [
        entrant(given if isinstance(one, Entrant) and one.program else one, game)
        for given, one in zip(agents, named, strict=True)
    ]


def _play_match(
    played: Game,
    entrants: Sequence[Entrant],
    deals: int,
    seed: int,
    threads: int,
    limits: Limits,
    progress: Progress | None,
    recorder: Recorder | None,
    judge: Judge | None,
) -> MatchResult:
    players = played.players
    warm_up(played, entrants)

    by_agent, by_seat = _WinRates(players, deals, bool(judge)), _WinRates(players, deals, bool(judge))
    truncated = decisions = rounds = 0
    forfeits = [0] * players
    began = time.perf_counter()
    for schedule, outcomes in play_deals(played, entrants, deals, seed, threads, limits, bool(recorder), judge):
        if recorder:
            recorder.write(schedule, outcomes)
        chunk = slice(schedule.deals[0], schedule.deals[-1] + 1)
        wins, luck = outcomes.wins, outcomes.luck
        by_agent.add(chunk, wins, luck, schedule.seatings.argsort(axis=1))
        by_seat.add(chunk, wins, luck, np.arange(players)[None])
        for index, of_game in outcomes.forfeits.items():
            for forfeit in of_game:
                agent = schedule.seatings[index, forfeit.seat]
                forfeits[agent] += 1
                if forfeits[agent] == 1:
                    report_forfeit(forfeit)
        truncated += int(outcomes.capped.sum())
        decisions += int(outcomes.decisions.sum())
        rounds += int(outcomes.rounds.sum())
        if progress:
            progress(int(chunk.stop) * players, deals * players)
    seconds = time.perf_counter() - began

    seats = by_seat.rates()
    return MatchResult(
        game=played.name,
        rules=played.rule_set,
        games=deals * players,
        truncated=truncated,
        decisions=decisions,
        seconds=seconds,
        mean_rounds=rounds / (deals * players),
        agents=[
            AgentResult(one.label, *rate, lost, one.untrained_for(played))
            for one, rate, lost in zip(entrants, by_agent.rates(), forfeits, strict=True)
        ],
        seat_win_rates=[rate for rate, _, _ in seats],
        seat_intervals=[(low, high) for _, low, high in seats],
        seed=seed,
        options=played.resolved_options(),
        luck_removed=judge is not None,
    )


def luck_judge(game: Game) -> Judge:
    from agents.planner.agent import Planner  # few matches need it

    with faults_in("remove_luck"):
        return Planner(game, quiet=True)


class _WinRates:
    """Each deal's mean result for each agent, or for each seat."""

    def __init__(self, players: int, deals: int, removes_luck: bool) -> None:
        self._players, self._wins = players, np.empty((deals, players))
        self._luck = np.empty((deals, SOURCES, players), np.float32) if removes_luck else None

    def add(self, deals: slice, wins: Array, luck: Array | None, seats: Array) -> None:
        """`seats` is [game, column]: the seat whose result goes into each column."""

        def by_deal(by_game: Array) -> Array:
            return by_game.reshape(-1, self._players, *by_game.shape[1:]).mean(axis=1)

        self._wins[deals] = by_deal(np.take_along_axis(wins, seats, axis=1))
        if self._luck is not None and luck is not None:
            self._luck[deals] = by_deal(np.take_along_axis(luck, seats[:, None], axis=2))

    def rates(self) -> list[tuple[float, float, float]]:
        plain = np.ascontiguousarray(self._wins.T)
        if self._luck is None:
            return [rate_over_deals(column).as_rate() for column in plain]
        without_luck = LuckRemover().without_luck(self._wins, self._luck).T
        return [mean_over_deals(*columns).as_rate() for columns in zip(without_luck, plain, strict=True)]


def play_deals(
    game: Game,
    entrants: Sequence[Entrant],
    deals: int,
    seed: int,
    threads: int,
    limits: Limits = USUAL_LIMITS,
    keep_actions: bool = False,
    judge: Judge | None = None,
) -> Generator[tuple[Schedule, Outcomes], None, None]:
    """Play a match's games, and give them in order, a chunk at a time."""
    scripted = all(isinstance(one.compiled, ScriptedAgent) for one in entrants)
    fewest, most = SCRIPTED_DEALS_PER_CHUNK if scripted else DEALS_PER_CHUNK
    size = min(most, max(fewest, deals // (CHUNKS_PER_THREAD * threads)))
    if any(one.is_batched for one in entrants) and not any(one.plays_one_by_one for one in entrants):
        size = BATCHED_GAMES_PER_CHUNK // game.players  # whatever the threads, since a bot can tell its batch

    def play(first: int) -> tuple[Schedule, Outcomes]:
        schedule = match_schedule(seed, first, min(first + size, deals), game.players)
        has_programs = any(one.program for one in entrants)
        with refereeing(game, limits) if has_programs else contextlib.nullcontext() as referee:
            outcomes = play_games(game, entrants, schedule, seed, keep_actions or bool(judge), referee)
        if judge:
            outcomes.luck = judge_games(game, judge, seed, schedule.deals, outcomes.actions).luck
        return schedule, outcomes

    chunks = (Chunk(f"deal-{first}", (first,)) for first in range(0, deals, size))
    holds_interpreter = any(one.bot_maker for one in entrants)
    with Runner(workers=1 if holds_interpreter else threads) as runner:
        yield from (played for _, played in runner.run(play, chunks))
