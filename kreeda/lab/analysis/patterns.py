"""How games are won: the runs of deeds that recur in their last turns, found from the games themselves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from agents.stats.estimate import Estimate
from gamecore.compiler import Array
from gamecore.storage.checksums import Arrays
from kreeda.lab.listeners import Listener

SEARCHED_GAMES = 400  # the first games, whose actions are kept for examples
MOST_GAMES = 20_000
MOST_PATTERNS = 4
LONGEST_PATTERN = 8
RAREST = 0.04

Deeds = tuple[str, ...]


class Pattern(NamedTuple):
    """Deeds that a game's last turn holds in this order, perhaps with others between them."""

    deeds: Deeds
    share: Estimate  # of finished games; a game counts for the first pattern that it shows
    example: int  # a game's number

    def __str__(self) -> str:
        return " → ".join(self.deeds)


class KeptGame(NamedTuple):
    actions: Array
    seating: list[int]
    last_turn_began: int


class WinningTurns:
    """The last turn of each finished game of one variant."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._names = [deed.name for deed in listener.all_deeds()]
        self._turns: dict[int, Deeds] = {}  # by game
        self._seen: dict[Deeds, Deeds] = {}  # so that equal turns share their memory
        self.kept: dict[int, KeptGame] = {}

    def add(self, first: int, games: Arrays) -> None:
        if first >= MOST_GAMES or "last_deeds" not in games:
            return
        endings = self._listener.words(games).get("ending")
        for row in np.flatnonzero(~games["capped"]).tolist():
            deeds = [self._names[number - 1] for number in games["last_deeds"][row].tolist() if number]
            turn = (*deeds, *(() if endings is None else (str(endings[row]),)))
            self._turns[first + row] = self._seen.setdefault(turn, turn)
        if "actions" in games:
            actions = np.split(games["actions"], games["decisions"].cumsum()[:-1])
            self.kept |= enumerate(
                map(KeptGame, actions, games["seatings"].tolist(), games["last_turn_began"].tolist()), first
            )

    def patterns(self) -> list[Pattern]:
        """Find patterns in the first games and count them in the others, so that the search flatters no share."""
        searched = [game for game in self._turns if game in self.kept][: min(SEARCHED_GAMES, len(self._turns) // 2)]
        counted = Counter(self._turns.values()) - Counter(self._turns[game] for game in searched)
        fewest, games = max(2, round(RAREST * len(searched))), counted.total()
        found: list[Pattern] = []
        while len(found) < MOST_PATTERNS:
            deeds = commonest_run(Counter(self._turns[game] for game in searched), fewest)
            if not deeds:
                break
            showing = [game for game in searched if shows(self._turns[game], deeds)]
            searched = [game for game in searched if game not in showing]
            share = sum(counted.pop(turn) for turn in list(counted) if shows(turn, deeds)) / games
            example = min(showing, key=lambda game: (len(self._turns[game]), len(self.kept[game].actions)))
            found.append(Pattern(deeds, _share(share, games), example))
        return found


def _share(share: float, games: int) -> Estimate:
    return Estimate(share, share * (1 - share) / games, games, is_share=True)


def shows(turn: Iterable[str], deeds: Sequence[str]) -> bool:
    rest = iter(turn)
    return all(deed in rest for deed in deeds)


def commonest_run(turns: Counter[Deeds], fewest: int) -> Deeds:
    """Find the subsequence that accounts for the most deeds, its length times the turns that show it (PrefixSpan).

    A single deed, such as the throw that every turn has, says little, so it is given only if no longer run recurs.
    """
    best: Deeds = ()
    most_deeds = 0

    def extend(prefix: Deeds, rests: Counter[Deeds]) -> None:
        nonlocal best, most_deeds
        if len(prefix) > 1 and len(prefix) * rests.total() > most_deeds:
            best, most_deeds = prefix, len(prefix) * rests.total()
        after: defaultdict[str, Counter[Deeds]] = defaultdict(Counter)
        for rest, times in rests.items() if len(prefix) < LONGEST_PATTERN else ():
            for deed in dict.fromkeys(rest):
                after[deed][rest[rest.index(deed) + 1 :]] += times
        for deed, longer in sorted(after.items(), key=lambda item: -item[1].total()):
            at_best = sum(times * min(LONGEST_PATTERN, len(prefix) + 1 + len(rest)) for rest, times in longer.items())
            if longer.total() >= fewest and at_best > most_deeds:
                extend((*prefix, deed), longer)

    extend((), turns)
    singles = Counter(deed for turn in turns.elements() for deed in dict.fromkeys(turn))
    return best or tuple(deed for deed, times in singles.most_common(1) if times >= fewest)
