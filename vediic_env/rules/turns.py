"""A turn: one or more sequences, each before its move and then after it."""

from gamecore.bits import has
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import CAPPED
from gamecore.house.calls import TURN_BEGINS, TURN_ENDS
from vediic_env.rules import dealings, moves, offers, plays, steals
from vediic_env.rules.basics import (
    allow,
    allow_if,
    begin_sequence,
    call_house_rule,
    charity_available,
    gain,
    opponent,
    pay_to_bank,
    playable,
    starter_of,
    wait_for,
)
from vediic_env.state import (
    ASCEND,
    COLORS,
    DONATE,
    END,
    GIVE,
    HAND_LIMIT,
    NEXT_PLANET,
    NEXT_TURN,
    OVER,
    PASS,
    PAWNS,
    PLAY,
    PURPLE,
    TAKE,
    TRADE,
    YELLOW,
)


@compiled
def begin_turn(state: Record, rules: Record) -> None:
    if state.skip[state.turn]:
        state.skip[state.turn] = False
        pass_turn(state, rules)
    elif not call_house_rule(state, rules, TURN_BEGINS, state.turn, 0, 0):
        begin_sequence(state)


@compiled
def end_turn(state: Record, rules: Record) -> None:
    """A seat above the hand limit first pays cards of its choice, one at a time."""
    seat = state.turn
    state.due = max(0, state.hand_size[seat] - rules.hand_limit)
    if state.due > 0:
        wait_for(state, seat, HAND_LIMIT)
    elif not call_house_rule(state, rules, TURN_ENDS, seat, 0, 0):
        pass_turn(state, rules)


@compiled
def pay_down_to_limit(state: Record, rules: Record, color: int) -> None:
    pay_to_bank(state, state.turn, color, 1)
    end_turn(state, rules)


@compiled
def pass_turn(state: Record, rules: Record) -> None:
    state.first_action = state.moved = False
    state.donations = state.turn_donations = state.exchanges = state.offers = 0
    for color in range(COLORS):
        state.plays[color] = state.held_back[color] = 0
    following = opponent(state, rules, 1)
    if state.extra_turns[state.turn] > 0:
        state.extra_turns[state.turn] -= 1
        state.phase = NEXT_TURN
    elif following != starter_of(rules, state.round_number):
        state.turn = following
        state.phase = NEXT_TURN
    elif state.round_number >= rules.max_rounds:
        wait_for(state, CAPPED, OVER)
    else:
        state.planet = YELLOW
        state.phase = NEXT_PLANET


@compiled
def legal_turn_actions(state: Record, rules: Record, actions: Array) -> int:
    seat, count, planets = state.turn, 0, dealings.planets_to_exchange_with(state, rules)
    if state.first_action or planets:
        for color in range(rules.colors):
            may_take = state.first_action & (charity_available(state, color) > 0)
            count = allow_if(may_take, rules, actions, count, TAKE, color)
            count = allow_if(has(planets, color), rules, actions, count, TRADE, color)
    if playable(state, rules, seat, PURPLE) > 0 and steals.possible_victims(state, rules) > 0:
        count = allow(rules, actions, count, PLAY, PURPLE)
    if dealings.can_donate(state, rules):
        count = allow(rules, actions, count, DONATE, 0)
    if offers.can_make_offer(state, rules):
        count = offers.allow_gifts(state, rules, actions, count)
    for pawn in range(PAWNS):
        if dealings.can_ascend(state, rules, pawn):
            count = allow(rules, actions, count, ASCEND, pawn)
    if not state.moved:
        return moves.allow_ways_to_move(state, rules, actions, count)
    count = allow_if(playable(state, rules, seat, YELLOW) > 0, rules, actions, count, PLAY, YELLOW)
    return allow(rules, actions, count, END, 0)


@compiled
def act_in_turn(state: Record, rules: Record, verb: int, detail: int) -> None:
    """Play any action of the turn's own phase, other than a pawn's move."""
    if verb == TAKE:
        state.charity[detail] -= 1
        gain(state, state.turn, detail, 1)
    elif verb == TRADE:
        dealings.begin_exchange(state, rules, detail)
    elif verb == DONATE:
        dealings.begin_donation(state, rules)
    elif verb == GIVE:
        offers.give(state, detail)
    elif verb == ASCEND:
        dealings.ascend(state, rules, detail)
    elif verb == PASS:
        state.moved = True
    elif verb == END:
        end_turn(state, rules)
    else:
        plays.play(state, rules, state.turn, detail)
