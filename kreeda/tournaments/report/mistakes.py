"""An entrant's costliest kinds of mistake, as the coach finds them in some of its games."""

import contextlib
import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from gamecore import __version__
from gamecore.errors import InputError
from gamecore.records import GameRecord
from gamecore.schema import Schema, Whole, parse
from gamecore.storage.checksums import load_json, store_json
from kreeda.coach import mistakes_of
from kreeda.tournaments.ratings.entrant_results import Appearance

FORMAT = 1
MOST_ACTIONS = 400  # of the seat in one game: a bot that dawdles makes the same mistakes from then on
MAX_FILE_BYTES = 200_000_000


class NotedMistake(Schema):
    kind: str
    cost: float  # in the seat's chance to win
    round: Whole
    played: str
    better: str


class SeatReview(Schema):
    decisions: Whole
    mistakes: list[NotedMistake]


class _Stored(Schema):
    format: Whole
    version: str  # each release has its own judge
    reviews: dict[str, SeatReview]


class ReviewCache:
    """The reviews behind a ladder's last report, so that the next one judges only the games that are new to it."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._earlier: dict[str, SeatReview] = {}
        self._used: dict[str, SeatReview] = {}
        with contextlib.suppress(InputError):  # missing or damaged: the games are judged again
            stored = parse(_Stored, load_json(file, MAX_FILE_BYTES))
            if (stored.format, stored.version) == (FORMAT, __version__):
                self._earlier = stored.reviews

    def review(self, record: GameRecord, seat: int) -> SeatReview:
        until = _end_of_review(record, seat)
        # It goes by the moves, since a lost batch may have been played again in another way.
        moves = [int(step.choice) for step in record.steps[:until]]
        key = hashlib.sha256(f"{record.game_number} {seat} {moves}".encode()).hexdigest()[:24]
        self._used[key] = self._earlier.get(key) or _review(record, seat, until)
        return self._used[key]

    def save(self) -> None:
        if self._used:
            stored = _Stored(format=FORMAT, version=__version__, reviews=dict(sorted(self._used.items())))
            store_json(self._file, stored.model_dump())


def _review(record: GameRecord, seat: int, until: int | None) -> SeatReview:
    decisions, mistakes = mistakes_of(record, seat, until)
    noted = [
        NotedMistake(kind=one.kind, cost=one.cost, round=one.round, played=one.played.label, better=one.better.label)
        for one in mistakes
    ]
    return SeatReview(decisions=decisions, mistakes=noted)


def _end_of_review(record: GameRecord, seat: int) -> int | None:
    """What a stand-in played after a forfeit is not the entrant's."""
    own = [number for number, step in enumerate(record.steps) if step.actor == seat]
    forfeits = [forfeit.step for forfeit in record.forfeits if forfeit.seat == seat and forfeit.step is not None]
    return min([*forfeits, *own[MOST_ACTIONS:]], default=None)


@dataclass
class MistakeKind:
    name: str
    worst: NotedMistake
    worst_in: Appearance
    times: int = 0
    cost: float = 0.0  # in chances to win, summed over the games


@dataclass
class MistakeSummary:
    games: int = 0
    decisions: int = 0
    kinds: list[MistakeKind] = field(default_factory=list)  # the costliest first


def summarise_mistakes(reviews: Iterable[tuple[Appearance, SeatReview]], enough: float = math.inf) -> MistakeSummary:
    """Take reviews until they cover `enough` decisions."""
    summary, kinds = MistakeSummary(), dict[str, MistakeKind]()
    for appearance, review in reviews:
        summary.games += 1
        summary.decisions += review.decisions
        for mistake in review.mistakes:
            kind = kinds.setdefault(mistake.kind, MistakeKind(mistake.kind, mistake, appearance))
            kind.times, kind.cost = kind.times + 1, kind.cost + mistake.cost
            if mistake.cost > kind.worst.cost:
                kind.worst, kind.worst_in = mistake, appearance
        if summary.decisions >= enough:
            break
    summary.kinds = sorted(kinds.values(), key=lambda kind: -kind.cost)
    return summary
