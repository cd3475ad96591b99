"""A turn: one or more sequences, each before its move and then after it."""

from gamecore.compiler import Array, Record, compiled
from gamecore.contract import CAPPED
from vediic_env.rules import dealings, moves, offers, steals
from vediic_env.rules.basics import allow, allow_if, gain, opponent, pay_to_bank, resume_turn, starter_of, wait_for
from vediic_env.state import (
    ASCEND,
    DONATE,
    END,
    GIVE,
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
        end_turn(state, rules)
    else:
        begin_sequence(state)


@compiled
def begin_sequence(state: Record) -> None:
    state.first_action = True
    state.moved = False
    state.donations = 0
    resume_turn(state)


@compiled
def end_turn(state: Record, rules: Record) -> None:
    state.first_action = state.moved = False
    state.donations = state.exchanges = state.offers = 0
    following = opponent(state, rules, 1)
    if following != starter_of(rules, state.round_number):
        state.turn = following
        state.phase = NEXT_TURN
    elif state.round_number >= rules.max_rounds:
        wait_for(state, CAPPED, OVER)
    else:
        state.planet = YELLOW
        state.phase = NEXT_PLANET


@compiled
def legal_turn_actions(state: Record, rules: Record, actions: Array) -> int:
    seat, count = state.turn, 0
    for color in range(rules.colors):
        count = allow_if(state.first_action & (state.charity[color] > 0), rules, actions, count, TAKE, color)
        count = allow_if(dealings.can_exchange(state, rules, color), rules, actions, count, TRADE, color)
    if state.hand[seat, PURPLE] > 0 and steals.possible_victims(state, rules) > 0:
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
    count = allow_if(state.hand[seat, YELLOW] > 0, rules, actions, count, PLAY, YELLOW)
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
        dealings.begin_donation(state)
    elif verb == GIVE:
        offers.give(state, detail)
    elif verb == ASCEND:
        dealings.ascend(state, detail)
    elif verb == PASS:
        state.moved = True
    elif verb == END:
        end_turn(state, rules)
    elif detail == PURPLE:
        steals.play_purple(state)
    elif detail == YELLOW:
        play_yellow(state)
    else:
        moves.play_moving_card(state, detail)


@compiled
def play_yellow(state: Record) -> None:
    """Before the move it stands for the move; after it, it begins a new sequence."""
    pay_to_bank(state, state.turn, YELLOW, 1)
    if state.moved:
        begin_sequence(state)
    else:
        state.moved = True
