"""Writing a match's games into a folder of records."""

import re
from collections.abc import Sequence
from pathlib import Path

from agents.games import Outcomes
from agents.names import Entrant
from agents.schedule import Schedule
from gamecore.errors import InputError
from gamecore.files import StrPath
from gamecore.game import Game
from gamecore.records import GameRecord, replay_actions

MAX_RECORDED_GAMES = 100_000


class Recorder:
    """Numbers its files on from those that the folder holds, so that no earlier record is lost."""

    def __init__(self, folder: StrPath, game: Game, entrants: Sequence[Entrant], seed: int, games: int) -> None:
        if games > MAX_RECORDED_GAMES:
            raise InputError(f"record: {games:,} games are more than the limit of {MAX_RECORDED_GAMES:,} to record")
        self.folder, self.game, self.seed = Path(folder).expanduser(), game, seed
        self.labels = [entrant.label for entrant in entrants]
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            earlier = [re.fullmatch(r"game-([0-9]+)\.json", file.name) for file in self.folder.iterdir()]
        except OSError as error:
            raise InputError(f"record: {folder} cannot be used as a folder ({error.strerror})") from None
        self.first_number = max((int(found[1]) + 1 for found in earlier if found), default=0)

    def write(self, schedule: Schedule, outcomes: Outcomes) -> None:
        for index, number in enumerate(schedule.game_numbers.tolist()):
            actions = outcomes.actions[index].tolist()
            table = replay_actions(self.game, self.seed, schedule.deals[index], actions, number)
            names = [self.labels[entrant] for entrant in schedule.seatings[index]]
            record = GameRecord.from_table(table, names, [one.noted() for one in outcomes.forfeits.get(index, ())])
            record.save(self.folder / f"game-{self.first_number + number:05}.json")
