"""Running a house rule's function as a step of the game, and going on after it whatever it has changed."""

import numpy as np

from gamecore.compiler import Array, Record, compiled, local_array
from gamecore.contract import DICE
from gamecore.house import calls
from gamecore.house.calls import DONE, ROUND_ENDS, SETUP_ENDS, TURN_BEGINS, TURN_ENDS
from vediic_env.rules import dealings, moves, planets, steals, turns
from vediic_env.rules.basics import allow, opponent, resume_turn, wait_for, win
from vediic_env.state import (
    ACCEPT,
    AFTER_PENALTY,
    AFTER_REWARD,
    AFTER_STEAL,
    COLORS,
    DECLINE,
    HOUSE_RULE,
    HOUSE_THROW,
    NEXT_REWARD,
    NONE,
    QUESTION,
    SEATS,
    VICTIM,
)


@compiled
def run_call(state: Record, rules: Record) -> None:
    waits_for = calls.run(state, rules)
    if waits_for == DONE:
        resume(state, rules)
    else:
        wait_for(state, waits_for, HOUSE_THROW if waits_for == DICE else QUESTION)


@compiled
def legal_answers(state: Record, rules: Record, actions: Array) -> int:
    count = allow(rules, actions, 0, DECLINE, 0)
    return allow(rules, actions, count, ACCEPT, 0) if calls.may_accept(state, rules) else count


@compiled
def answer(state: Record, given: int) -> None:
    calls.give_answer(state, given)
    wait_for(state, state.turn, HOUSE_RULE)


@compiled
def resume(state: Record, rules: Record) -> None:
    """Play what would have followed the moment without a house rule."""
    moment, spot, is_cut_short = state.moment, state.arguments[3], state.turn_cut_short
    calls.end_call(state)
    winner = enlightened_seat(state, rules)
    if winner != NONE:
        win_at_once(state, winner)
    elif moment == SETUP_ENDS or moment == ROUND_ENDS:
        planets.begin_round(state, rules)
    elif moment == AFTER_REWARD or moment == AFTER_PENALTY:
        state.phase = NEXT_REWARD
    elif moment == TURN_ENDS:
        turns.pass_turn(state, rules)
    elif is_cut_short:
        state.pending = 0
        resume_turn(state)
        turns.end_turn(state, rules)
    elif moment == TURN_BEGINS and state.skip[state.turn]:
        turns.begin_turn(state, rules)
    elif moment == TURN_BEGINS:
        turns.begin_sequence(state)
    elif moment == AFTER_STEAL:
        steals.rob_next_victim(state, rules)
    else:
        resume_turn(state)
        moves.call_for_next_pawn(state, spot)


@compiled
def after_step(state: Record, rules: Record) -> None:
    """The rule may name a winner. And a purple card is spent if the rule shields all its further victims."""
    winner = calls.declared_winner(state, rules)
    if winner != NONE:
        win_at_once(state, winner)
    elif state.phase == VICTIM and state.target != NONE:
        victims = local_array(SEATS, np.int64)
        if calls.count_allowed(state, rules, victims, steals.legal_victims(state, rules, victims)) == 0:
            resume_turn(state)


@compiled
def enlightened_seat(state: Record, rules: Record) -> int:
    """If a rule has brought several seats to the goal at once, the first in turn order wins."""
    for places in range(rules.players):
        if dealings.has_won_by_enlightenment(state, rules, opponent(state, rules, places)):
            return opponent(state, rules, places)
    return NONE


@compiled
def win_at_once(state: Record, seat: int) -> None:
    state.first_action = False
    state.pending = state.rewarded_pawns = 0
    for color in range(COLORS):
        state.given[color] = state.wanted[color] = 0
    win(state, seat)
