"""Playing tables a batch at a time on the runner, and what is kept of each game."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from agents.bots.data import BotData, Digests
from agents.entrants import Entrant
from agents.play.games import Outcomes, play_games, warm_up
from agents.play.matches import luck_judge
from agents.play.runner import Chunk, Runner
from agents.play.schedule import in_all_rotations
from agents.play.workers import worker_count
from agents.processes.pipes import Limits
from agents.processes.referee import ForfeitReport, refereeing
from agents.stats.luck import SOURCES, Judge, judge_games
from gamecore.compiler import Array
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.storage.checksums import Arrays, DamagedFile
from gamecore.storage.chunks import ChunkFolder
from kreeda.tournaments.ladder.candidates import is_scripted
from kreeda.tournaments.ladder.dealing import Dealer
from kreeda.tournaments.ratings.progress import progress_of

PATIENCE = 4
SCRIPTED_DEALS = 256
MOST_DEALS = 64
FEWEST_BOT_DEALS = 4
THREADS_FOR_BOTS = 2  # the referee's own Python keeps more threads than this waiting
SIDE_FIELDS = ("side", "color")


@dataclass(frozen=True)
class BatchJob:
    """Plays tables of `entrants`, which are keyed by the numbers that the tables use."""

    game: Game
    entrants: dict[int, Entrant]
    limits: Limits
    judge: Judge | None = None  # of luck: in a field with bots, only that of their games

    def __call__(self, first_deal: int, tables: Array, dealer: Dealer) -> Arrays:
        numbers = np.array(sorted(self.entrants))
        entrants = [self.entrants[number] for number in numbers]
        schedule = in_all_rotations(first_deal + np.arange(len(tables)), np.searchsorted(numbers, tables))
        is_bot: Array = np.array([bool(one.program) for one in entrants])
        has_bot = np.asarray(is_bot[schedule.seatings].any(axis=1))
        schedule = replace(schedule, deals=dealer.deals(schedule.game_numbers, self.game.players, has_bot))
        # A game among scripted agents can always be played again, and so needs no record.
        scripted: Array = np.array([is_scripted(one) for one in entrants])
        recorded = np.logical_not(scripted[schedule.seatings].all(axis=1))
        with contextlib.ExitStack() as stack:
            referee = None
            if self.has_bots:
                referee = stack.enter_context(refereeing(self.game, self.limits, PATIENCE, linger=True))
            outcomes = play_games(
                self.game, entrants, schedule, dealer.seed, bool(recorded.any() or self.judge), referee
            )
        forfeits = [asdict(forfeit) for of_game in outcomes.forfeits.values() for forfeit in of_game]
        actions = [outcomes.actions[index] for index in np.flatnonzero(recorded)]
        extras: Arrays = {}
        if referee:
            read = {
                number: BotData.of(one.program.home, referee.files[one.label]).files
                for number, one in self.entrants.items()
                if one.program
            }
            extras["files"] = np.frombuffer(json.dumps(read).encode(), np.uint8)
        if self.judge:
            rows = np.flatnonzero(has_bot | (not self.has_bots))
            extras |= unjudged(*schedule.seatings.shape)
            played = [outcomes.actions[row] for row in rows]
            judged = judge_games(self.game, self.judge, dealer.seed, schedule.deals[rows], played)
            extras["luck"][rows] = judged.luck
            for row, by_round in zip(rows, judged.chances, strict=True):
                extras["chances"][row] = by_round.mean(axis=0) if len(by_round) else np.nan
        return {
            **extras,
            "has_bot": has_bot,
            "progress": progress_of(self.game, outcomes.final_states),
            "numbers": schedule.game_numbers,
            "seatings": numbers[schedule.seatings],
            "sides": _sides(self.game, outcomes),
            "rewards": outcomes.rewards,
            "forfeited": outcomes.forfeited,
            "capped": outcomes.capped,
            "rounds": outcomes.rounds.copy(),
            "decisions": outcomes.decisions,
            "recorded": recorded,
            "actions": np.concatenate([np.empty(0, np.int16), *actions]),
            "forfeits": np.frombuffer(json.dumps(forfeits).encode(), np.uint8),
        }

    @property
    def has_bots(self) -> bool:
        return any(one.program for one in self.entrants.values())

    def batch_size(self, deals: int) -> int:
        """Choose the deals in a batch from the tournament alone, so that workers never change a result."""
        if all(map(is_scripted, self.entrants.values())):
            return SCRIPTED_DEALS
        if self.has_bots and not any(one.plays_one_by_one for one in self.entrants.values()):
            return MOST_DEALS
        return min(MOST_DEALS, max(FEWEST_BOT_DEALS, deals // 16) if self.has_bots else max(1, deals // 32))


def unjudged(games: int, players: int) -> Arrays:
    """What a judge would add to a batch, for games that it has not seen."""
    return {
        "luck": np.zeros((games, SOURCES, players), np.float32),
        "chances": np.full((games, players), np.nan, np.float32),
    }


def judge_for(game: Game, entrants: Iterable[Entrant]) -> Judge | None:
    """Bots' games share no luck that could cancel, so theirs is judged, wherever a shipped planner fits."""
    try:
        return luck_judge(game) if any(one.program for one in entrants) else None
    except DamagedFile:
        raise
    except InputError:
        return None


def forfeits_of(batch: Arrays) -> list[ForfeitReport]:
    return [ForfeitReport(**fields) for fields in json.loads(batch["forfeits"].tobytes())]


def files_of(batch: Arrays) -> dict[int, Digests]:
    """Give the files that each member read while it played a batch."""
    read = json.loads(batch["files"].tobytes()) if "files" in batch else {}
    return {int(number): files for number, files in read.items()}


def actions_of(batch: Arrays, index: int) -> Array:
    """Give the actions of a batch's recorded game."""
    first = batch["decisions"][:index][batch["recorded"][:index]].sum()
    return batch["actions"][first : first + batch["decisions"][index]]


@contextlib.contextmanager
def playing(
    job: BatchJob, chunks: Iterable[Chunk], workers: int | None, scheduler: str | None, kept: ChunkFolder | None = None
) -> Iterator[Iterator[tuple[Chunk, Arrays]]]:
    """Give the batches' results in order."""
    many = scheduler is None and worker_count(workers) > THREADS_FOR_BOTS
    with Runner(workers=workers, scheduler=scheduler, processes=job.has_bots and many) as runner:
        if scheduler is None:
            warm_up(job.game, list(job.entrants.values()))
        with contextlib.closing(runner.keeping(kept).run(job, chunks)) as batches:
            yield batches


def _sides(game: Game, outcomes: Outcomes) -> Array:
    """[game, seat]: the name of each seat's side or colour, where the game's states and positions have one."""
    states = outcomes.final_states
    fields: Sequence[str] = [name for name in SIDE_FIELDS if name in (states.dtype.names or ())]
    if not fields or states[fields[0]].ndim != 2:
        return np.full(outcomes.rewards.shape, "")
    codes = states[fields[0]][:, : game.players]
    _, first, which = np.unique(codes, return_index=True, return_inverse=True)
    names = []
    for index, seat in zip(*np.unravel_index(first, codes.shape), strict=True):
        seats = game.position(states[index : index + 1]).get("seats")
        names.append(str(seats[seat].get(fields[0], codes[index, seat]) if seats else codes[index, seat]))
    return np.array(names)[which].reshape(codes.shape)
