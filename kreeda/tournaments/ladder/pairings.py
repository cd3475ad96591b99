"""Who sits at which table. Each table plays one deal in all rotations, so seats are even by themselves.

Tables are filled one at a time, each so as to even out what is most uneven so far: how often
entrants play, how often each pair meets, and how often one sits one, two or more places after another.
"""

import numpy as np

from agents.play.schedule import SEATING_STREAMS
from gamecore.compiler import Array, compiled, kernel, local_array
from gamecore.contract import MAX_SEATS
from gamecore.streams import random_below, stream_start

NO_HOST = -1


def plan_tables(played: Array, deals_so_far: int, deals: int, players: int, seed: int, first_deal: int = 0) -> Array:
    """Give [deal, seat] of entrants, who have been in `played` of a tournament's `deals_so_far`.

    First the tournament grows to `deals`, evenly. Then whoever has had less than a fair share of
    those hosts further tables, against the whole field in turn.
    """
    entrants = len(played)
    share = deals * min(players, entrants) // entrants
    even = _tables(max(deals - deals_so_far, 0), np.zeros(entrants, np.int64), players, seed, first_deal)
    owed = np.maximum(share - played - deals_played(even, entrants), 0)
    catching_up = _tables(int(owed.sum()), owed, players, seed, first_deal + len(even))
    return np.concatenate([even, catching_up])


def deals_played(tables: Array, entrants: int) -> Array:
    """Count the tables at which each entrant has a seat, or several."""
    is_copy = np.tril(tables[:, :, None] == tables[:, None, :], -1).any(axis=2)
    return np.bincount(tables[~is_copy], minlength=entrants)


def _tables(most: int, owed: Array, players: int, seed: int, first_deal: int) -> Array:
    entrants = len(owed)
    tables = np.zeros((most, players), np.int64)
    if not most:
        return tables
    seats, meetings = np.zeros(entrants, np.int64), np.zeros((entrants, entrants), np.int64)
    follows = np.zeros((players, entrants, entrants), np.int64)  # [places after, one, the other]
    return tables[: _fill(tables, owed.astype(np.int64), seats, meetings, follows, np.uint64(seed), first_deal)]


@kernel
def _fill(
    tables: Array, owed: Array, seats: Array, meetings: Array, follows: Array, seed: np.uint64, first_deal: int
) -> int:
    """Fill all the tables, or if any deals are owed, only as many as pay them. Return how many."""
    stream = local_array(1, np.uint64)
    stream[0] = stream_start(seed, first_deal, SEATING_STREAMS + MAX_SEATS)
    catching_up = _most_owed(owed) != NO_HOST
    for deal in range(len(tables)):
        table, host = tables[deal], _most_owed(owed)
        if catching_up and host == NO_HOST:
            return deal
        for seat in range(len(table)):
            is_hosts = catching_up and seat == 0
            table[seat] = host if is_hosts else _next_guest(table[:seat], host, seats, meetings, stream)
            if _copies(table[:seat], table[seat]) == 0:
                owed[table[seat]] -= 1
            seats[table[seat]] += 1
        _arrange(table, follows, stream)
        for seat in range(len(table)):
            for places in range(1, len(table)):
                other = table[(seat + places) % len(table)]
                meetings[table[seat], other] += 1
                follows[places, table[seat], other] += 1
    return len(tables)


@compiled
def _most_owed(owed: Array) -> int:
    host = NO_HOST
    for entrant in range(len(owed)):
        if owed[entrant] > (0 if host == NO_HOST else owed[host]):
            host = entrant
    return host


@compiled
def _copies(seated: Array, entrant: int) -> int:
    copies = 0
    for other in seated:
        copies += other == entrant
    return copies


@compiled
def _next_guest(seated: Array, host: int, seats: Array, meetings: Array, stream: Array) -> int:
    """Choose who is least at this table, then least played (against the host), then least met; then by lot."""
    best, best_cost, equals = 0, (MAX_SEATS + 1, 0, 0), 0
    for entrant in range(len(seats)):
        met = 0
        for other in seated:
            met += meetings[entrant, other]
        cost = (_copies(seated, entrant), seats[entrant] if host == NO_HOST else meetings[entrant, host], met)
        if cost < best_cost:
            best, best_cost, equals = entrant, cost, 1
        elif cost == best_cost:
            equals += 1
            if random_below(stream, 0, equals) == 0:
                best = entrant
    return best


@compiled
def _arrange(table: Array, follows: Array, stream: Array) -> None:
    """Shuffle a table, then swap two seats for as long as that gives rarer neighbours."""
    for seat in range(1, len(table)):
        _swap(table, seat, random_below(stream, 0, seat + 1))
    cost, improved = _familiarity(table, follows), True
    while improved:
        improved = False
        for seat in range(1, len(table)):
            for other in range(seat):
                _swap(table, seat, other)
                swapped_cost = _familiarity(table, follows)
                if swapped_cost < cost:
                    cost, improved = swapped_cost, True
                else:
                    _swap(table, seat, other)


@compiled
def _familiarity(table: Array, follows: Array) -> int:
    total = 0
    for seat in range(len(table)):
        for places in range(1, len(table)):
            total += follows[places, table[seat], table[(seat + places) % len(table)]]
    return total


@compiled
def _swap(table: Array, seat: int, other: int) -> None:
    table[seat], table[other] = table[other], table[seat]
