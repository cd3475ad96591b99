"""Where a dataset's games come from: a match that is played now, or records."""

import logging
import os
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agents.entrants import Entrant
from agents.play.games import shared_wins, warm_up
from agents.play.matches import play_deals
from gamecore.compiler import Array
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.records import GameRecord, load_record
from gamecore.storage.checksums import sha256_of
from gamecore.storage.files import StrPath
from gamecore.table import Table

NO_LUCK = np.empty(0, np.uint64)


class PlayedGame(NamedTuple):
    number: int
    game: Game
    agents: Sequence[str]  # by seat
    results: Sequence[float]  # by seat
    ending: str
    first_state: Array
    steps: Array  # the seats' actions; without `luck`, chance's outcomes stand between them
    luck: Array = NO_LUCK
    forfeited_at: dict[int, int] = {}  # by seat: the step from which a stand-in played


def games_of_match(
    game: Game, entrants: Sequence[Entrant], deals: int, seed: int, threads: int
) -> Generator[PlayedGame, None, None]:
    """Play the games that `match` plays with this seed."""
    warm_up(game, entrants)
    for schedule, outcomes in play_deals(game, entrants, deals, seed, threads, keep_actions=True):
        for index, number in enumerate(schedule.game_numbers.tolist()):
            names = [entrants[entrant].label for entrant in schedule.seatings[index]]
            ending = "capped" if outcomes.capped[index] else "finished"
            steps, luck = outcomes.actions[index].astype(np.int64), Table(game, seed, int(schedule.deals[index])).luck
            yield PlayedGame(number, game, names, outcomes.rewards[index], ending, game.opening_state, steps, luck)


def record_files(given: StrPath | Sequence[StrPath]) -> list[Path]:
    """List the files that are named, and the JSON files in the folders that are named, each once.

    A copy under another name is left out, since its game would count twice.
    """
    found: dict[Path, Path] = {}
    for name in [given] if isinstance(given, str | os.PathLike) else given:
        path = Path(name).expanduser()
        if not path.exists():
            raise InputError(f"records: there is no file or folder {name}")
        files = [path] if path.is_file() else sorted(filter(_may_be_a_record, path.iterdir()))
        if not files:
            raise InputError(f"records: {name} holds no .json file")
        found |= {file.resolve(): file for file in files}
    originals: dict[str, Path] = {}
    for file in sorted(found.values(), key=lambda file: len(file.name)):  # a copy has the longer name
        if (original := originals.setdefault(sha256_of(file), file)) != file:
            logging.getLogger("kreeda").warning("kreeda: %s: is a copy of %s, so it is left out", file, original)
    kept = set(originals.values())
    return [file for file in found.values() if file in kept]


def _may_be_a_record(file: Path) -> bool:
    return file.suffix.lower() == ".json" and not file.name.startswith((".", "_")) and file.is_file()


def games_of_records(
    files: Sequence[Path], game_name: str, house_rules: StrPath | None
) -> Generator[PlayedGame, None, None]:
    for number, file in enumerate(files):
        record = load_record(file, house_rules, editable=False)
        if record.game.name != game_name:
            raise InputError(f"{file}: is a game of {record.game.name}, not of {game_name}")
        steps = np.array([choice for _, choice in record.steps], np.int64)
        stood_in = {one.seat: len(steps) if one.step is None else one.step for one in record.forfeits}
        ending = "forfeit" if record.forfeits else record.ending
        yield PlayedGame(
            number,
            record.game,
            record.agents,
            _results(record),
            ending,
            record.first_state,
            steps,
            forfeited_at=stood_in,
        )


def _results(record: GameRecord) -> Sequence[float]:
    """A seat that forfeited has lost, whatever its stand-in did. The win goes where a tournament puts it."""
    if record.ending == "unfinished":
        return [np.nan] * record.game.players
    if not record.forfeits:
        return record.rewards
    rewards = np.array(record.rewards)
    forfeited = np.isin(np.arange(len(rewards)), [one.seat for one in record.forfeits])
    (wins,) = shared_wins(rewards[None], np.array([record.ending == "capped"]), forfeited[None])
    return list(np.where(forfeited, -1, np.where(wins > 0, np.maximum(rewards, wins), rewards)))
