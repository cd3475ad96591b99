from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from kreeda.tournaments.ladder.pairings import plan_tables


def spread(counts, keys):
    return max(counts[key] for key in keys) - min(counts[key] for key in keys)


@pytest.mark.parametrize(
    ("entrants", "players"), [(2, 2), (2, 3), (2, 4), (3, 4), (3, 7), (4, 4), (5, 4), (9, 7), (20, 2), (50, 4)]
)
def test_entrants_play_meet_and_follow_each_other_equally_often(entrants, players):
    tables = plan_tables(np.zeros(entrants, int), 0, 1500, players, seed=1).tolist()
    assert len(tables) == 1500
    assert all(len(set(table)) == min(entrants, players) for table in tables)
    assert spread(Counter(one for table in tables for one in table), range(entrants)) <= 1
    pairs = list(permutations(range(entrants), 2))
    assert spread(Counter(pair for table in tables for pair in permutations(table, 2)), pairs) <= 5
    for places in range(1, players):
        follows = Counter((table[seat - places], table[seat]) for table in tables for seat in range(players))
        assert spread(follows, pairs) <= 5


@pytest.mark.parametrize("newcomers", [1, 4])
def test_newcomers_play_just_their_share_and_meet_the_whole_field(newcomers):
    entrants = 10 + newcomers
    tables = plan_tables(np.array([400] * 10 + [0] * newcomers), 1000, 1000, 4, seed=1, first_deal=1000).tolist()
    assert all(max(table) >= 10 for table in tables)
    played = Counter(one for table in tables for one in table)
    assert all(0 <= played[new] - 4000 // entrants <= 3 for new in range(10, entrants))
    assert spread(Counter(one for table in tables if 10 in table for one in table), range(10)) <= 5


def test_a_tournament_that_has_its_games_needs_no_more():
    assert len(plan_tables(np.array([571, 571, 572, 572, 571, 571, 572]), 1000, 1000, 4, seed=1)) == 0
