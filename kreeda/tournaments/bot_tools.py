"""For those who write bots: `new_bot` gives a start, and `check_bot` tries one as a tournament would."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from agents.bots.submissions import Skipped
from agents.entrants import Entrant, isolated_entrant
from agents.play.games import play_games, warm_up
from agents.play.schedule import in_all_rotations
from agents.processes.launcher import shared_launcher
from agents.processes.pipes import MEGABYTE, Limits
from agents.processes.referee import ForfeitReport, refereeing
from agents.stats.estimate import rate_over_deals
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.game import Game, count_within
from gamecore.pack import part_of
from gamecore.registry import game_class, game_names, make_game
from gamecore.storage.files import StrPath, write_atomically
from gamecore.streams import checked_seed
from kreeda.tournaments.ladder.candidates import admit_all, admit_or_skip, read_candidates, with_distinct_labels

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
    liking: dict[str, float] = {}
    for name in reversed(game_names()):
        liking |= getattr(part_of(game_class(name), "players"), "STARTER_LIKING", {})
    write_atomically(
        target, starter.read_text(encoding="utf-8").replace("LIKING = {}", f"LIKING = {json.dumps(liking)}")
    )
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
    against_untrained_for: list[str] = field(default_factory=list)  # options that the opponent's weights never met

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
    trial = _Trial(make_game(game, rules, **options), against, games, seed, move_time, memory)
    candidates, _ = read_candidates([bot], trial.game)
    if len(candidates) != 1:
        raise InputError(f"{bot}: holds {len(candidates)} bots; check one at a time, or all with check_bots")
    with shared_launcher():
        found = admit_all(candidates, trial.game, trial.limits)[0].entrant
        if found.program is None:
            raise InputError(f"{found.label}: is a built-in agent; check-bot is for a file, a module or a cmd:")
        return _check(found, trial)


@dataclass(frozen=True)
class FolderCheck:
    ok: bool  # every bot loaded, and none forfeited a game
    bots: list[BotCheck]
    skipped: list[Skipped]  # all that a tournament would leave out

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def check_bots(
    game: str | Game,
    folder: StrPath,
    *,
    rules: StrPath | None = None,
    against: str = "random",
    games: int = 20,
    seed: int | None = 0,
    move_time: float | None = None,
    memory: int | None = None,
    **options: Any,
) -> FolderCheck:
    """As `check_bot`, for each bot that a tournament would find in a folder."""
    trial = _Trial(make_game(game, rules, **options), against, games, seed, move_time, memory)
    candidates, others = read_candidates([folder], trial.game)
    with shared_launcher():
        admitted, failed = admit_or_skip(with_distinct_labels(candidates), trial.game, trial.limits)
        checks = [_check(one.entrant, trial) for one in admitted]
    skipped = sorted(others + failed, key=lambda one: one.name.casefold())
    return FolderCheck(not failed and all(check.ok for check in checks), checks, skipped)


class _Trial:
    """A check's settings, each of which is refused before any bot is loaded."""

    def __init__(
        self, game: Game, against: str, games: int, seed: int | None, move_time: float | None, memory: int | None
    ) -> None:
        self.game, self.seed, self.limits = game, checked_seed(seed), Limits.checked(move_time, memory)
        self.deals = -(-count_within("games", games, MAX_CHECK_GAMES) // game.players)
        self.opponent = isolated_entrant(against, game)
        if self.opponent.compiled is None:
            raise InputError(f"against: should be a built-in agent; to play {against}, use compare")


def _check(bot: Entrant, trial: _Trial) -> BotCheck:
    played, seed, limits, entrants = trial.game, trial.seed, trial.limits, [bot, trial.opponent]
    table = np.array([[0] + [1] * (played.players - 1)])
    by_deal: list[float] = []
    forfeits: list[ForfeitReport] = []
    truncated = 0
    warm_up(played, entrants)
    with refereeing(played, limits) as referee:
        while len(by_deal) < trial.deals and len(forfeits) < ENOUGH_FORFEITS:
            schedule = in_all_rotations(np.array([len(by_deal)]), table)
            outcomes = play_games(played, entrants, schedule, seed, True, referee)
            by_deal.append(outcomes.wins[schedule.seatings == 0].mean())
            truncated += int(outcomes.capped.sum())
            forfeits += [forfeit for of_game in outcomes.forfeits.values() for forfeit in of_game]
    with refereeing(played, limits) as second_referee:
        again = play_games(played, entrants, schedule if bot.is_batched else schedule[-1:], seed, True, second_referee)
    win_rate, low, high = rate_over_deals(np.array(by_deal)).as_rate()
    return BotCheck(
        name=bot.label,
        ok=not forfeits,
        games=len(by_deal) * played.players,
        forfeits=forfeits,
        repeatable=np.array_equal(again.actions[-1], outcomes.actions[-1]),
        win_rate=win_rate,
        low=low,
        high=high,
        against=trial.opponent.label,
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
        against_untrained_for=trial.opponent.untrained_for(played),
    )
