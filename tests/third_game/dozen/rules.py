"""The rules of Dozen.

Each seat is dealt one secret card from a deck of 1 to 6. In turn, each throws a die as often as it
dares. The highest total of card and dice within the limit wins, or the lowest if all are over it.
A tie goes to the earlier seat, which knew less.
"""

import numpy as np

from gamecore.compiler import compiled, local_array, record
from gamecore.contract import DICE, DIE_NAMES, FINISHED, SETUP
from gamecore.driver import reward_sole_winner, seat_after
from gamecore.streams import random_index

SEATS = 4
CARDS = 6

ACTION_NAMES = ("roll", "stop")
ROLL, STOP = range(2)
OUTCOME_NAMES = (*DIE_NAMES, *(f"deal {card}" for card in range(1, CARDS + 1)))
DEAL = len(DIE_NAMES) - 1  # the outcome DEAL + n deals the card n

STATE = record(
    actor=np.int16,
    round_number=np.int16,
    turn=np.int16,
    card=(np.int16, SEATS),  # 0 until it is dealt
    pips=(np.int16, SEATS),
)
RULES = record(players=np.int64, limit=np.int64)


@compiled
def start(state, rules):
    state.actor = SETUP
    state.round_number = 1


@compiled
def legal_actions(state, rules, actions):
    actions[0], actions[1] = STOP, ROLL
    return 2 if state.pips[state.turn] < rules.limit else 1


@compiled
def mark_undealt(state, rules, weights):
    weights[:CARDS] = 1
    for seat in range(rules.players):
        if state.card[seat]:
            weights[state.card[seat] - 1] = 0


@compiled
def chance_weights(state, rules, outcomes, weights):
    for card in range(1, CARDS + 1):
        outcomes[card - 1] = DEAL + card
    mark_undealt(state, rules, weights)
    return CARDS


@compiled
def apply(state, rules, choice):
    if state.actor == SETUP:
        state.card[state.turn] = choice - DEAL
        state.turn = seat_after(state.turn, 1, rules.players)
        state.actor = SETUP if state.turn else 0
    elif state.actor == DICE:
        state.pips[state.turn] += choice + 1
        state.actor = state.turn
    elif choice == ROLL:
        state.actor = DICE
    else:
        state.turn += 1
        state.actor = state.turn if state.turn < rules.players else FINISHED


@compiled
def observe(state, rules, seat, observation):
    observation[0] = state.card[seat] / CARDS
    observation[1] = max(0, rules.limit - state.card[seat] - state.pips[seat]) / rules.limit
    for places in range(rules.players):  # the observer first, then the seats after it
        other = seat_after(seat, places, rules.players)
        observation[2 + 2 * places] = min(1, state.pips[other] / rules.limit)
        observation[3 + 2 * places] = other >= state.turn


@compiled
def score(state, rules, seat):
    total = state.card[seat] + state.pips[seat]
    return total if total <= rules.limit else -total


@compiled
def result(state, rules, rewards):
    winner = 0
    for seat in range(1, rules.players):
        if score(state, rules, seat) > score(state, rules, winner):
            winner = seat
    reward_sole_winner(winner, rules.players, rewards)


@compiled
def resample(state, rules, seat, stream):
    dealt = state.turn if state.actor == SETUP else rules.players
    for other in range(dealt):  # forget them all first, so that no true card steers the guess
        if other != seat:
            state.card[other] = 0
    weights = local_array(CARDS, np.int64)
    for other in range(dealt):
        if other != seat:
            mark_undealt(state, rules, weights)
            state.card[other] = 1 + random_index(stream, 0, weights, CARDS)
