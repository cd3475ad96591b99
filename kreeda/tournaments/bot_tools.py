"""For those who write bots: `new_bot` gives a start, and `check_bot` tries one as a tournament would."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from agents.games import play_games, warm_up
from agents.intervals import rate_over_deals
from agents.names import entrant
from agents.processes.launcher import shared_launcher
from agents.processes.pipes import MEGABYTE, Limits
from agents.processes.referee import ForfeitReport, refereeing
from agents.schedule import in_all_rotations
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.files import StrPath, write_atomically
from gamecore.game import Game, count_within
from gamecore.registry import make_game
from gamecore.streams import checked_seed
from kreeda.tournaments.entrants import admit_all, read_candidates

STARTERS = Path(__file__).with_name("starters")
MAX_CHECK_GAMES = 100_000
ENOUGH_FORFEITS = 3


def new_bot(path: StrPath = "my_bot.py") -> Path:
    """Write a working bot, in Python or, if the name ends in .js, in JavaScript. No file is overwritten."""
    target = Path(path).expanduser()
    if target.is_dir() or str(path).endswith(("/", "\\")):
        target /= "my_bot.py"
    if not target.suffix:
        target = target.with_suffix(".py")
    starter = STARTERS / f"bot{target.suffix}.txt"
    if not starter.is_file():
        raise InputError(f"{target}: a starter bot's name ends in .py or .js")
    if target.exists():
        raise InputError(f"{target}: exists already; choose another name")
    write_atomically(target, starter.read_bytes())
    return target


@dataclass(frozen=True)
class BotCheck:
    name: str
    ok: bool  # it forfeited no game
    games: int  # fewer than were asked for, if it kept forfeiting
    forfeits: list[ForfeitReport]
    repeatable: bool  # a new process played the last game in the same way
    win_rate: float  # against `against` in every other seat
    low: float
    high: float
    against: str
    truncated: int  # games that hit the round cap
    decisions: int
    mean_seconds: float
    slowest_seconds: float
    peak_memory: float  # MB
    move_time: float
    memory: int
    game: str
    rules: str
    seed: int
    options: dict[str, Any]
    version: str = __version__

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def check_bot(
    game: str | Game,
    bot: Any,
    *,
    rules: StrPath | None = None,
    against: str = "random",
    games: int = 20,
    seed: int | None = 0,
    move_time: float | None = None,
    memory: int | None = None,
    **options: Any,
) -> BotCheck:
    """Play a bot from every seat, in its own process and under a tournament's limits.

    One that cannot be loaded raises InputError. Its other faults are in the result.
    """
    played, seed = make_game(game, rules, **options), checked_seed(seed)
    deals = -(-count_within("games", games, MAX_CHECK_GAMES) // played.players)
    limits, entries = Limits.checked(move_time, memory), read_candidates([bot], played)[0]
    opponent = entrant(against, played)
    if len(entries) != 1:
        raise InputError(f"{bot}: holds {len(entries)} bots; check one at a time")
    if opponent.compiled is None:
        raise InputError(f"against: should be a built-in agent; to play {against}, use compare")
    table = np.array([[0] + [1] * (played.players - 1)])
    by_deal: list[float] = []
    forfeits: list[ForfeitReport] = []
    truncated = 0
    with shared_launcher():
        entrants = [admit_all(entries, played, limits)[0].entrant, opponent]
        if entrants[0].program is None:
            raise InputError(f"{entrants[0].label}: is a built-in agent; check-bot is for a file, a module or a cmd:")
        warm_up(played, entrants)
        with refereeing(played, limits) as referee:
            while len(by_deal) < deals and len(forfeits) < ENOUGH_FORFEITS:
                schedule = in_all_rotations(np.array([len(by_deal)]), table)
                outcomes = play_games(played, entrants, schedule, seed, True, referee)
                by_deal.append(outcomes.wins[schedule.seatings == 0].mean())
                truncated += int(outcomes.capped.sum())
                forfeits += [forfeit for of_game in outcomes.forfeits.values() for forfeit in of_game]
        with refereeing(played, limits) as second_referee:
            again = play_games(played, entrants, schedule[-1:], seed, True, second_referee)
    win_rate, low, high = rate_over_deals(np.array(by_deal))
    return BotCheck(
        name=entrants[0].label,
        ok=not forfeits,
        games=len(by_deal) * played.players,
        forfeits=forfeits,
        repeatable=np.array_equal(again.actions[0], outcomes.actions[-1]),
        win_rate=win_rate,
        low=low,
        high=high,
        against=opponent.label,
        truncated=truncated,
        decisions=referee.decisions,
        mean_seconds=referee.thinking_seconds / max(referee.decisions, 1),
        slowest_seconds=referee.slowest_seconds,
        peak_memory=referee.peak_memory / MEGABYTE,
        move_time=limits.move_time,
        memory=limits.memory,
        game=played.name,
        rules=played.rule_set,
        seed=seed,
        options=played.resolved_options(),
    )
