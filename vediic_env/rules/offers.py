"""Offers between players: cards given, cards wanted, a target, and its answer."""

from gamecore.compiler import Array, Record, compiled
from vediic_env.moments import AFTER_TRADE, BEFORE_TRADE
from vediic_env.rules.basics import (
    allow,
    allow_if,
    call_before,
    call_house_rule,
    gain,
    lose,
    opponent,
    resume_turn,
    wait_for,
)
from vediic_env.state import ACCEPT, ANSWER, COLORS, DECLINE, GIVE, LONGEST_OFFER_SIDE, OFFER, SEAT, WANT


@compiled
def total(cards: Array) -> int:
    count = 0
    for color in range(COLORS):
        count += cards[color]
    return count


@compiled
def largest_opposing_hand(state: Record, rules: Record) -> int:
    largest = 0
    for places in range(1, rules.players):
        largest = max(largest, state.hand_size[opponent(state, rules, places)])
    return largest


@compiled
def can_make_offer(state: Record, rules: Record) -> bool:
    return state.offers < rules.offers_per_turn and largest_opposing_hand(state, rules) > 0


@compiled
def allow_gifts(state: Record, rules: Record, actions: Array, count: int) -> int:
    for color in range(rules.colors):
        count = allow_if(state.hand[state.turn, color] > state.given[color], rules, actions, count, GIVE, color)
    return count


@compiled
def legal_offer_steps(state: Record, rules: Record, actions: Array) -> int:
    given, wanted, count = total(state.given), total(state.wanted), 0
    if wanted == 0 and given < LONGEST_OFFER_SIDE:
        count = allow_gifts(state, rules, actions, count)
    most_wanted = LONGEST_OFFER_SIDE if given == 1 else 1  # one side is a single card
    if wanted < min(most_wanted, largest_opposing_hand(state, rules)):
        for color in range(rules.colors):
            count = allow_if(state.given[color] == 0, rules, actions, count, WANT, color)
    for places in range(1, rules.players):
        has_enough = state.hand_size[opponent(state, rules, places)] >= wanted
        count = allow_if((wanted > 0) & has_enough, rules, actions, count, SEAT, places - 1)
    return count


@compiled
def give(state: Record, color: int) -> None:
    seat = state.turn
    state.given[color] += 1
    state.known[seat, color] = max(state.known[seat, color], state.given[color])
    wait_for(state, seat, OFFER)


@compiled
def address_offer(state: Record, target: int) -> None:
    state.target = target
    state.offers += 1
    wait_for(state, target, ANSWER)


@compiled
def legal_answers(state: Record, rules: Record, actions: Array) -> int:
    count = allow(rules, actions, 0, DECLINE, 0)
    for color in range(COLORS):
        if state.hand[state.target, color] < state.wanted[color]:
            return count
    return allow(rules, actions, count, ACCEPT, 0)


@compiled
def answer_offer(state: Record, rules: Record, accepted: bool) -> None:
    if not (accepted and call_before(state, rules, BEFORE_TRADE, state.turn, state.target, 0, 1)):
        finish_offer(state, rules, accepted)


@compiled
def finish_offer(state: Record, rules: Record, accepted: bool) -> None:
    partner = state.target
    for color in range(COLORS):  # a house rule may have taken the cards since
        accepted &= state.hand[state.turn, color] >= state.given[color]
        accepted &= state.hand[partner, color] >= state.wanted[color]
    for color in range(COLORS):
        if accepted:
            lose(state, state.turn, color, state.given[color])
            gain(state, state.target, color, state.given[color])
            lose(state, state.target, color, state.wanted[color])
            gain(state, state.turn, color, state.wanted[color])
        state.given[color] = state.wanted[color] = 0
    resume_turn(state)
    if accepted:
        call_house_rule(state, rules, AFTER_TRADE, state.turn, partner, 0)
