"""`benchmark`: any agent on a game's fixed tasks, so that figures from different papers can be compared."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from agents.bots.loading import LoadedBot
from agents.entrants import Entrant, entrant
from agents.identity import fingerprint, fingerprint_of_entrant
from agents.play.matches import match
from agents.play.runner import Progress
from agents.stats.estimate import rate_over_deals
from agents.weights.files import without_untrained_notice
from agents.weights.trained_for import values_seen
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.pack import part_of
from gamecore.registry import game_class, make_game
from gamecore.storage.checksums import DamagedFile

__all__ = ["Protocol", "Task", "benchmark"]


class Task(NamedTuple):
    name: str
    opponent: str
    weights: str = ""  # the digest that the opponent's must have
    held_out: Sequence[Mapping[str, Any]] = ()  # options that no agent may train on; they share the games equally


class Protocol(NamedTuple):
    name: str
    rules: str
    players: int
    seed: int
    games: int  # of each task
    tasks: Sequence[Task]


@dataclass(frozen=True)
class TaskResult:
    task: str
    win_rate: float
    low: float  # with `high`, a 95% interval
    high: float
    games: int
    opponent_weights: str
    held_out_but_trained_on: int  # of the task's tables, as far as the agent's weights tell


@dataclass(frozen=True)
class BenchmarkResult:
    protocol: str
    agent: str
    fingerprint: str  # of its weights, or its code
    par: float
    tasks: list[TaskResult]
    seed: int
    version: str = __version__

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def benchmark(
    game: str, agent: Any, *, workers: int | None = None, progress: Progress | None = None
) -> BenchmarkResult:
    """Seat an agent against copies of each task's opponent. It is a name, a bot's class or an object, as in `match`."""
    if isinstance(game, Game):
        raise InputError("a benchmark fixes the rules itself: give the game's name")
    protocol: Protocol | None = part_of(game_class(game), "benchmark")
    if protocol is None:
        raise InputError(f"{game} has no benchmark; play a match instead")
    played = make_game(game, protocol.rules, players=protocol.players)
    loaded, results = entrant(agent, played), []
    for task in protocol.tasks:
        _require_weights(entrant(task.opponent, played), task)
    for number, task in enumerate(protocol.tasks):
        if progress:
            progress(number, len(protocol.tasks))
        with without_untrained_notice():  # it would tell the user to train on a held-out board
            results.append(_play(protocol, task, played, agent, loaded, workers))
    par = 1 / protocol.players
    return BenchmarkResult(protocol.name, loaded.label, _fingerprint(loaded), par, results, protocol.seed)


def _require_weights(opponent: Entrant, task: Task) -> None:
    if (weights := opponent.weights) and weights.digest != task.weights:
        raise DamagedFile(f"{weights.path}: not the weights that the benchmark names; install Kreeda again")


def _play(protocol: Protocol, task: Task, game: Game, agent: Any, loaded: Entrant, workers: int | None) -> TaskResult:
    """Over held-out tables the interval counts each table once, so it holds for another one like them."""
    tables = [game.with_options(**options) for options in task.held_out] or [game]
    seats, games = [agent, *[task.opponent] * (game.players - 1)], protocol.games // len(tables)
    matches = [
        match(table, seats, games=games, seed=protocol.seed + number, workers=workers)
        for number, table in enumerate(tables)
    ]
    first = matches[0].agents[0]
    figures = first.win_rate, first.low, first.high
    if task.held_out:
        figures = rate_over_deals(np.array([one.agents[0].win_rate for one in matches])).as_rate()
    met = sum(_has_met(loaded, table, options) for options, table in zip(task.held_out, tables, strict=False))
    return TaskResult(task.name, *figures, sum(one.games for one in matches), task.weights, met)


def _has_met(loaded: Entrant, table: Game, options: Iterable[str]) -> bool:
    values, weights = values_seen([table.resolved_options()], table), loaded.weights
    return bool(weights and all(values[name][0] in weights.tables_met(table, name) for name in options))


def _fingerprint(loaded: Entrant) -> str:
    """A bot's covers the files that it was given or has read, such as its weights."""
    code, make = fingerprint_of_entrant(loaded), loaded.bot_maker
    return fingerprint([code, sorted(make.files.values())]) if isinstance(make, LoadedBot) else code
