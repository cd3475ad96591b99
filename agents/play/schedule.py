"""Which games to play: their luck, their numbers and who sits where."""

from dataclasses import dataclass

import numpy as np

from gamecore.compiler import Array
from gamecore.contract import CHANCE_STREAMS, MAX_SEATS
from gamecore.streams import stream_start

SEATING_STREAMS = CHANCE_STREAMS + MAX_SEATS  # the first purpose after chance's and the agents'


@dataclass(frozen=True)
class Schedule:
    deals: Array  # [game]: games of one deal share their luck
    game_numbers: Array  # [game]: each game's own, which seeds its agents
    seatings: Array  # [game, seat]: the entrant in each seat

    def __len__(self) -> int:
        return len(self.deals)

    def __getitem__(self, games: Array | slice) -> "Schedule":
        return Schedule(*(np.ascontiguousarray(part[games]) for part in (self.deals, self.game_numbers, self.seatings)))


def in_all_rotations(deals: Array, seatings: Array) -> Schedule:
    """Play each deal's seating once from every seat."""
    players = seatings.shape[1]
    turns = np.arange(players)
    rotated = seatings[:, (turns[:, None] + turns) % players].reshape(-1, players)
    return Schedule(deals.repeat(players), (deals[:, None] * players + turns).ravel(), rotated)


def random_seatings(seed: int, deals: Array, players: int) -> Array:
    """Shuffle the entrants for each deal: rotations alone never change who sits next to whom."""
    keys = [stream_start(np.uint64(seed), deals, SEATING_STREAMS + entrant) for entrant in range(players)]  # type: ignore[arg-type]
    return np.argsort(keys, axis=0).T


def match_schedule(seed: int, first_deal: int, end_deal: int, players: int) -> Schedule:
    deals = np.arange(first_deal, end_deal)
    return in_all_rotations(deals, random_seatings(seed, deals, players))
