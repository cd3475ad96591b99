"""Writing a match's games into a folder of records."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from agents.entrants import Entrant
from agents.play.games import Outcomes
from agents.play.schedule import Schedule
from gamecore.errors import InputError, faults_in
from gamecore.game import Game
from gamecore.records import GameRecord, replay_actions
from gamecore.storage.files import StrPath
from gamecore.storage.locks import locked

MAX_RECORDED_GAMES = 100_000


@contextlib.contextmanager
def recording(folder: StrPath, game: Game, entrants: Sequence[Entrant], seed: int, games: int) -> Iterator["Recorder"]:
    if games > MAX_RECORDED_GAMES:
        raise InputError(f"record: {games:,} games are more than the limit of {MAX_RECORDED_GAMES:,} to record")
    with contextlib.ExitStack() as stack:
        with faults_in("record"):
            home = stack.enter_context(locked(folder))
        yield Recorder(home, game, entrants, seed)


class Recorder:
    """Numbers its files on from those that the folder holds, so that no earlier record is lost."""

    def __init__(self, folder: Path, game: Game, entrants: Sequence[Entrant], seed: int) -> None:
        self.folder, self.game, self.seed = folder, game, seed
        self.labels = [entrant.label for entrant in entrants]
        earlier = [re.fullmatch(r"game-([0-9]+)\.json", file.name) for file in folder.iterdir()]
        self.first_number = max((int(found[1]) + 1 for found in earlier if found), default=0)

    def write(self, schedule: Schedule, outcomes: Outcomes) -> None:
        for index, number in enumerate(schedule.game_numbers.tolist()):
            actions = outcomes.actions[index].tolist()
            table = replay_actions(self.game, self.seed, schedule.deals[index], actions, number)
            names = [self.labels[entrant] for entrant in schedule.seatings[index]]
            record = GameRecord.from_table(table, names, [one.noted() for one in outcomes.forfeits.get(index, ())])
            record.save(self.folder / f"game-{self.first_number + number:05}.json")
