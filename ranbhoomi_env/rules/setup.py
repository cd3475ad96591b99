"""The start of a game: every token on Start, and the deal, one card at a time round the table."""

from gamecore.compiler import Array, Record, compiled
from gamecore.contract import SETUP
from gamecore.driver import seat_after
from gamecore.house.calls import SETUP_ENDS
from ranbhoomi_env.rules.basics import call_house_rule, wait_for
from ranbhoomi_env.rules.turns import begin_round
from ranbhoomi_env.state import DEAL, DEALT_CARD, NONE


@compiled
def set_out(state: Record, rules: Record) -> None:
    state.weapon = state.target = NONE
    for seat in range(rules.players):
        state.side[seat] = rules.listed_side[seat]
        state.alive[seat] = True
    for card in range(rules.kinds):
        state.undealt[card] = rules.copies[card]
    continue_deal(state, rules)


@compiled
def continue_deal(state: Record, rules: Record) -> None:
    """Deal to the next seat that is still short of its hand, or begin the game."""
    for _ in range(rules.players):
        if state.hand_size[state.turn] < rules.hand_size[state.turn]:
            return wait_for(state, SETUP, DEAL)
        state.turn = seat_after(state.turn, 1, rules.players)
    state.turn = 0
    if not call_house_rule(state, rules, SETUP_ENDS, 0, 0, 0):
        begin_round(state)
    return None


@compiled
def undealt_cards(state: Record, rules: Record, outcomes: Array, weights: Array) -> int:
    for card in range(rules.kinds):
        outcomes[card] = DEALT_CARD + card
        weights[card] = state.undealt[card]
    return rules.kinds


@compiled
def take_undealt(state: Record, seat: int, card: int) -> None:
    state.undealt[card] -= 1
    state.hand[seat, card] += 1
    state.hand_size[seat] += 1


@compiled
def deal_card(state: Record, rules: Record, card: int) -> None:
    take_undealt(state, state.turn, card)
    state.turn = seat_after(state.turn, 1, rules.players)
    continue_deal(state, rules)
