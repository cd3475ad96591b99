"""What a seat cannot see: the cards of other hands that have not been counted."""

import numpy as np

from gamecore.bits import count_of
from gamecore.compiler import Array, Record, compiled, inlined, local_array
from gamecore.compiling.lanes import Lanes, lane_numbers, lanes, store, where
from gamecore.streams import random_index
from vediic_env.rules import moves
from vediic_env.rules.basics import colors_held
from vediic_env.state import ARRIVAL, COLORS, DONATION, GRAY_MOVE, GREEN_MOVE, MOST_ACTIONS


@compiled
def cards_seen(state: Record, rules: Record, viewer: int, seat: int, color: int) -> int:
    """Give the fewest cards of a colour that the viewer knows a seat to hold."""
    return state.hand[seat, color] if seat == viewer or rules.open_hands else state.known[seat, color]


@inlined
def cards_unseen(state: Record, rules: Record, viewer: int) -> Lanes:
    """By colour. The bank and the charity pile are public, so the viewer can count these but not place them."""
    cards = rules.cards_per_color - lanes(state.bank) - lanes(state.charity)
    cards = cards - (lanes(state.hand[viewer]) - lanes(state.known[viewer]))
    for seat in range(rules.players):
        cards = cards - lanes(state.known[seat])
    return where((lane_numbers() < rules.colors) & (not rules.open_hands), cards, 0)


@compiled
def resample(state: Record, rules: Record, seat: int, stream: Array) -> None:
    if not rules.open_hands:
        deal_unseen_cards(state, rules, seat, stream)
        while not can_finish_action(state, rules):  # the mask has promised that the mover can
            deal_unseen_cards(state, rules, seat, stream)


@compiled
def deal_unseen_cards(state: Record, rules: Record, viewer: int, stream: Array) -> None:
    unseen = local_array(COLORS, np.int64)
    store(unseen, 0, cards_unseen(state, rules, viewer), COLORS)
    for seat in range(rules.players):
        if seat != viewer:
            uncounted = state.hand_size[seat]
            for color in range(COLORS):
                state.hand[seat, color] = state.known[seat, color]
                uncounted -= state.known[seat, color]
            for _ in range(uncounted):
                color = random_index(stream, 0, unseen, COLORS)
                unseen[color] -= 1
                state.hand[seat, color] += 1


@compiled
def can_finish_action(state: Record, rules: Record) -> bool:
    actions = local_array(MOST_ACTIONS, np.int64)
    if state.phase == DONATION:
        return count_of(colors_held(state, state.turn) & ~state.paid) >= state.due
    if state.phase == ARRIVAL:
        return moves.legal_arrivals(state, rules, actions) > 0
    if state.phase == GREEN_MOVE or state.phase == GRAY_MOVE:
        return moves.legal_card_moves(state, rules, actions) > 0
    return True
