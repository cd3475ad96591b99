"""`dataset`: check what is asked, and write the table and its description."""

import contextlib
import itertools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO

from agents.entrants import entrant
from agents.play.matches import MAX_GAMES
from agents.play.runner import Progress
from agents.play.workers import worker_count
from gamecore import __version__
from gamecore.errors import InputError, faults_in
from gamecore.game import Game, count_within
from gamecore.registry import game_class, make_game
from gamecore.storage.checksums import sha256_of, store_json
from gamecore.storage.files import StrPath, open_atomically
from gamecore.storage.locks import locked
from gamecore.streams import checked_seed
from kreeda.datasets.sources import PlayedGame, games_of_match, games_of_records, record_files
from kreeda.datasets.writer import DecisionWriter

FORMAT = 2
DEFAULT_GAMES = 1000
TABLE = "decisions.parquet"
DESCRIPTION = "_dataset.json"  # Parquet readers pass over names that begin with "_" or "."


@dataclass(frozen=True)
class Dataset:
    """What was written. All but `path` is also in the folder's `_dataset.json`."""

    path: Path
    game: str
    games: int
    decisions: int
    endings: dict[str, int]  # how many games ended in each way
    seed: int | None  # None if the games came from records
    observation: str
    observation_names: tuple[str, ...]
    action_names: tuple[str, ...]
    variants: list[dict[str, Any]]  # the "rules" and "options" that the column `variant` numbers
    game_version: int  # of its observations and actions
    sha256: str  # of the table's file
    format: int = FORMAT
    version: str = __version__

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"path": str(self.path)}


def dataset(
    game: str | Game,
    agents: Any = (),
    *,
    out: StrPath,
    records: StrPath | Sequence[StrPath] | None = None,
    rules: StrPath | None = None,
    games: int | None = None,
    seed: int | None = None,
    observation: str = "full",
    forced: bool = True,
    workers: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Dataset:
    """Write each decision's observation, mask, action, seat and result into the folder `out`, as Parquet.

    The games are those of a match among `agents`, where one agent alone takes every seat; or else those in
    `records`, which names files or folders. `forced=False` leaves out decisions with only one legal action.
    """
    folder, threads = Path(out).expanduser().absolute(), worker_count(workers)
    listed = list(agents) if isinstance(agents, list | tuple) else [agents]
    files: list[Path] = []
    if records:
        house_rules = options.pop("house_rules", None)  # a record names its house rule, but never holds the code
        settled = {"agents": listed or None, "rules": rules, "seed": seed} | options
        if given := [name for name, value in settled.items() if value is not None]:
            raise InputError(f"{given[0]}: records bring their own; give either records or agents to play")
        files = record_files(records)[: None if games is None else count_within("games", games, MAX_GAMES)]
        source = games_of_records(files, game.name if isinstance(game, Game) else game_class(game).name, house_rules)
        total = len(files)
    else:
        played, seed = _game_for(game, rules, options, len(listed)), checked_seed(seed or 0)
        entrants = [entrant(agent, played) for agent in listed] * (played.players // len(listed))
        deals = -(-count_within("games", DEFAULT_GAMES if games is None else games, MAX_GAMES) // played.players)
        source, total = games_of_match(played, entrants, deals, seed, threads), deals * played.players

    with _claimed(folder), open_atomically(folder / TABLE, sole_writer=True) as file, contextlib.closing(source):
        writer, endings = _write(file, source, files, observation, forced, total, progress)
        file.flush()
        first = writer.variants[0]
        variants = [{"rules": one.rule_set, "options": one.resolved_options()} for one in writer.variants]
        result = Dataset(
            folder / TABLE, first.name, total, writer.decisions, dict(endings), seed, writer.observer.form,
            writer.observer.names, first.action_names, variants, first.version, sha256_of(Path(file.name)),
        )  # fmt: skip
        store_json(folder / DESCRIPTION, {key: value for key, value in result.to_json().items() if key != "path"})
    return result


def _game_for(game: str | Game, rules: StrPath | None, options: dict[str, Any], agents: int) -> Game:
    if not agents:
        raise InputError("name the agents that play, or give records")
    played = make_game(game, rules, **({"players": agents} if agents > 1 else {}) | options)
    if agents not in (1, played.players):
        raise InputError(f"players={played.players} does not fit the {agents} agents: name one, or one for each seat")
    return played


def _write(
    file: BinaryIO, source: Iterator[PlayedGame], files: Sequence[Path], observation: str, forced: bool, total: int,
    progress: Progress | None,
) -> tuple[DecisionWriter, Counter[str]]:  # fmt: skip
    first, endings = next(source), Counter[str]()
    with contextlib.closing(DecisionWriter(file, first.game, observation, forced)) as writer:
        for done, played in enumerate(itertools.chain([first], source), 1):
            with faults_in(files[played.number] if files else f"game {played.number}"):
                writer.add(played)
            endings[played.ending] += 1
            if progress:
                progress(done, total)
        writer.flush()
    return writer, endings


@contextlib.contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Refuse a folder that holds anything but what a stopped call left: readers take its every file for a table."""
    with locked(folder):
        if any(not name.startswith(".") and name != DESCRIPTION for name in os.listdir(folder)):
            what = "already holds a dataset" if (folder / TABLE).exists() else "is not empty"
            raise InputError(f"{folder}: {what}; choose another folder")
        yield
