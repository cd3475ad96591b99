"""The start of a game: every token on Start, and the deal, one card at a time round the table."""

from gamecore.compiler import Array, Record, compiled
from gamecore.contract import SETUP
from gamecore.driver import seat_after
from ranbhoomi_env.rules.basics import wait_for
from ranbhoomi_env.state import DEAL, DEALT_CARD, NONE, TURN


@compiled
def start(state: Record, rules: Record) -> None:
    state.weapon = state.target = NONE
    for seat in range(rules.players):
        state.side[seat] = rules.listed_side[seat]
        state.alive[seat] = True
    for card in range(rules.kinds):
        state.undealt[card] = rules.copies[card]
    continue_deal(state, rules)


@compiled
def continue_deal(state: Record, rules: Record) -> None:
    if state.hand_size[state.turn] < rules.hand_size:
        wait_for(state, SETUP, DEAL)
    else:
        state.round_number = 1
        wait_for(state, state.turn, TURN)


@compiled
def chance_weights(state: Record, rules: Record, outcomes: Array, weights: Array) -> int:
    for card in range(rules.kinds):
        outcomes[card] = DEALT_CARD + card
        weights[card] = state.undealt[card]
    return rules.kinds


@compiled
def deal_card(state: Record, rules: Record, card: int) -> None:
    state.undealt[card] -= 1
    state.hand[state.turn, card] += 1
    state.hand_size[state.turn] += 1
    state.turn = seat_after(state.turn, 1, rules.players)
    continue_deal(state, rules)
