"""One entrant's games: its results by opponent and by seat, and which games are worth a look."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agents.stats.estimate import ratio_over_deals
from gamecore.compiler import Array
from kreeda.tournaments.ladder.state import Games

Rate = tuple[float, float, float]  # with its 95% interval


class Meetings(NamedTuple):
    opponent: int
    games: int
    wins: Rate | None  # the entrant's, in those games
    above: Rate | None  # of the times that the two finished apart


class Seating(NamedTuple):
    name: str  # a seat's or a side's
    games: int
    wins: Rate | None


class Appearance(NamedTuple):
    number: int  # the game's
    seat: int
    outcome: str  # won, lost, forfeited or capped
    rounds: int


class EntrantResults:
    """Its rows are the entrant's seats. In a small field it may have several in one game."""

    def __init__(self, games: Games, member: int) -> None:
        self._games, self._member = games, member
        self._rows, self._seats = np.nonzero(games.seatings == member)
        self._deals = games.numbers[self._rows] // games.seatings.shape[1]
        self._wins = games.wins[self._rows, self._seats]
        self._forfeited = games.forfeited[self._rows, self._seats]

    @property
    def capped(self) -> int:
        return int(self._games.capped[np.unique(self._rows)].sum())

    def by_opponent(self) -> Iterator[Meetings]:
        seatings, scores = self._games.seatings[self._rows], self._games.scores[self._rows]
        own = np.take_along_axis(scores, self._seats[:, None], axis=1)
        is_first_seat = np.diff(self._rows, prepend=-1) > 0  # of its seats in that game
        for opponent in sorted(set(np.unique(seatings).tolist()) - {self._member}):
            met = np.flatnonzero((seatings == opponent).any(axis=1))
            theirs, deals = seatings[met] == opponent, self._deals[met]
            above, apart = (
                (compare(own[met], scores[met]) & theirs).sum(axis=1) for compare in (np.greater, np.not_equal)
            )
            wins = _rate(deals, self._wins[met], is_first_seat[met])
            yield Meetings(opponent, int(is_first_seat[met].sum()), wins, _rate(deals, above, apart))

    def by_seat(self) -> Iterator[Seating]:
        return self._grouped(np.char.add("seat ", self._seats.astype(str)))

    def by_side(self) -> Iterator[Seating]:
        return (one for one in self._grouped(self._games.sides[self._rows, self._seats]) if one.name)

    def _grouped(self, names: Array) -> Iterator[Seating]:
        for name in np.unique(names).tolist():
            there = names == name
            yield Seating(name, int(there.sum()), _rate(self._deals[there], self._wins[there], there[there]))

    def sample(self, count: int) -> list[Appearance]:
        """Pick games at random, whatever their results; forfeited ones only for want of others.

        Each game keeps its lot as more are played, so most picks, and their reviews, last from run to run.
        """
        rows = np.flatnonzero(~self._forfeited | self._forfeited.all())
        lots = np.random.default_rng(self._member).random(len(self._rows))[rows]
        return [self._appearance(row) for row in rows[lots.argsort()[:count]]]

    def examples(self) -> list[Appearance]:
        """Give its quickest win and its quickest loss."""
        lost = (self._wins == 0) & ~self._forfeited & ~self._games.capped[self._rows]
        kinds = [rows for kind in (self._wins > 0, lost) if len(rows := np.flatnonzero(kind))]
        return [self._appearance(rows[self._games.rounds[self._rows[rows]].argmin()]) for rows in kinds]

    def appearance(self, number: int, seat: int) -> Appearance:
        return self._appearance(int(((self._games.numbers[self._rows] == number) & (self._seats == seat)).argmax()))

    def _appearance(self, row: int) -> Appearance:
        game = self._rows[row]
        outcomes = {"forfeited": self._forfeited[row], "won": self._wins[row], "capped": self._games.capped[game]}
        outcome = next((word for word, holds in outcomes.items() if holds), "lost")
        return Appearance(int(self._games.numbers[game]), int(self._seats[row]), outcome, int(self._games.rounds[game]))


def _rate(deals: Array, parts: Array, wholes: Array) -> Rate | None:
    which = np.unique(deals, return_inverse=True)[1]
    return ratio_over_deals(np.bincount(which, parts), np.bincount(which, wholes)).as_rate() if wholes.any() else None
