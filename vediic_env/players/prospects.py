"""Each seat's chance to win at the start of a round, from a few features. It ends a search's rollouts."""

import math

import numpy as np

from gamecore.compiler import Array, Record, compiled, local_array
from gamecore.driver import seat_after
from vediic_env.forecast import served_in
from vediic_env.players.rivals import around, donations_needed, is_shedding
from vediic_env.rules.basics import different_colors, spots_of, starter_of
from vediic_env.state import PURPLE, YELLOW

# Fitted to games among `heuristic` players by `benchmarks/fit_prospects.py`.
WEIGHTS = {
    "one_short": 1.40,
    "two_short": 0.48,
    "donations_needed": -0.16,
    "cards": 0.21,
    "has_two_cards": -0.23,
    "has_set": 0.02,
    "purple_cards": 0.25,
    "yellow_cards": 0.06,
    "is_purple": 1.25,
    "is_yellow": 0.22,
    "on_justice": 0.05,
    "near_justice": 0.02,
    "can_donate": 0.09,
    "can_win": 1.96,
    "can_win_later_in_round": -2.72,
    "near_justice_next": 0.10,
    "can_loop": -0.00,
    "near_purple_next": 0.23,
    "later_in_round": -0.31,
    "shedding": 3.85,
    "cards_to_shed": -0.73,
}
WEIGHT_VALUES = np.array(list(WEIGHTS.values()))
FEATURES = len(WEIGHTS)


@compiled
def write_features(state: Record, rules: Record, seat: int, features: Array) -> None:
    """Write one seat's features, in the order of the weights."""
    spots, cards = spots_of(state, seat), min(state.hand_size[seat], 8)
    near = spots | around(rules, spots)
    needed, shedding = donations_needed(state, rules, seat), is_shedding(state, rules, seat)
    justice = served_in(state, rules, state.justice, 0)
    has_set = different_colors(state, seat) >= rules.donation_size
    can_donate = has_set and near & justice != 0
    can_win = can_donate and needed == 1 and not rules.ascension
    lateness = seat_after(seat, rules.players - starter_of(rules, state.round_number), rules.players) / rules.players
    values = (
        1.0 * (needed == 1),
        1.0 * (needed == 2),
        1.0 * needed,
        1.0 * cards,
        1.0 * (cards >= 2),
        1.0 * has_set,
        1.0 * min(state.hand[seat, PURPLE], 2),
        1.0 * min(state.hand[seat, YELLOW], 2),
        1.0 * (state.color[seat] == PURPLE),
        1.0 * (state.color[seat] == YELLOW),
        1.0 * (spots & justice != 0),
        1.0 * (near & justice != 0),
        1.0 * can_donate,
        1.0 * can_win,
        lateness * can_win,
        1.0 * (near & served_in(state, rules, state.justice, 1) != 0),
        1.0 * (cards >= rules.exchange_cost and near & served_in(state, rules, PURPLE, 0) != 0),
        1.0 * (near & served_in(state, rules, PURPLE, 1) != 0),
        lateness,
        1.0 * shedding,
        1.0 * shedding * cards,
    )
    for index in range(FEATURES):
        features[index] = values[index]


@compiled
def estimate_result(state: Record, rules: Record, rewards: Array) -> bool:
    features, total = local_array(FEATURES, np.float64), 0.0
    for seat in range(rules.players):
        write_features(state, rules, seat, features)
        strength = 0.0
        for index in range(FEATURES):
            strength += WEIGHT_VALUES[index] * features[index]
        rewards[seat] = math.exp(strength)
        total += rewards[seat]
    for seat in range(rules.players):
        rewards[seat] = (rewards[seat] / total * rules.players - 1) / (rules.players - 1)
    return True
