"""Running a house rule's function as a step of the game, and going on after it whatever it has changed."""

import numpy as np

from gamecore.bits import bit, has, lowest
from gamecore.compiler import Record, compiled, local_array
from gamecore.contract import CAPPED, FINISHED
from gamecore.house import calls, choices
from gamecore.house.calls import DONE, ROUND_ENDS, SETUP_ENDS, TURN_BEGINS, TURN_ENDS
from vediic_env import moments
from vediic_env.moments import AFTER_PLAY, AFTER_WIN, BEFORE_AN_EFFECT
from vediic_env.rules import dealings, moves, offers, planets, plays, steals, turns
from vediic_env.rules.basics import begin_sequence, call_house_rule, end_game, opponent, resume_turn, wait_for, win
from vediic_env.rules.guesses import can_finish_action
from vediic_env.state import (
    ARRIVAL,
    COLORS,
    HOUSE_RULE,
    HOUSE_THROW,
    NEXT_REWARD,
    NONE,
    ORANGE,
    OVER,
    QUESTION,
    SEATS,
    TURN,
    VICTIM,
)

OUTSIDE_A_TURN = sum(
    1 << moment
    for moment in (
        SETUP_ENDS, ROUND_ENDS, moments.PLANET_MOVE, moments.AFTER_PLANET_MOVE, moments.REWARD_SIZE,
        moments.AFTER_REWARD, moments.PENALTY_SIZE, moments.AFTER_PENALTY, AFTER_WIN,
    )
)  # fmt: skip
OF_A_PLAY = 1 << moments.PLAY_COST | 1 << moments.BEFORE_EFFECT | 1 << AFTER_PLAY


@compiled
def is_called_in_a_turn(state: Record) -> bool:
    is_protection = has(OF_A_PLAY, state.moment) and state.arguments[1] == ORANGE
    return not (has(OUTSIDE_A_TURN, state.moment) or is_protection)


@compiled
def run_call(state: Record, rules: Record) -> None:
    waits_for = calls.run(state, rules)
    if waits_for != DONE:
        wait_for(state, waits_for, QUESTION if waits_for >= 0 else HOUSE_THROW)


@compiled
def answer(state: Record, rules: Record, choice: int) -> None:
    choices.take_answer(state, rules, choice)
    wait_for(state, state.turn, HOUSE_RULE)


@compiled
def resume(state: Record, rules: Record) -> None:
    """Play what would have followed the moment without a house rule."""
    moment, verdict, arguments = np.int64(state.moment), np.int64(state.verdict), state.arguments
    seat, detail, more, spot = np.int64(arguments[0]), np.int64(arguments[1]), np.int64(arguments[2]), arguments[3]
    is_cut_short = state.turn_cut_short and is_called_in_a_turn(state)
    calls.end_call(state)
    winner = enlightened_seat(state, rules)
    if moment == AFTER_WIN:
        end_game(state, seat)  # type: ignore[arg-type]
    elif winner != NONE:
        drop_deed(state)
        win(state, rules, winner)
    elif moment == TURN_ENDS:
        turns.pass_turn(state, rules)
    elif is_cut_short:
        drop_deed(state)
        turns.end_turn(state, rules)
    elif has(BEFORE_AN_EFFECT, moment):  # type: ignore[arg-type]
        carry_out(state, rules, moment, seat, detail, more, verdict)  # type: ignore[arg-type]
    else:
        carry_on(state, rules, moment, detail, spot)  # type: ignore[arg-type]


@compiled
def carry_out(state: Record, rules: Record, moment: int, seat: int, detail: int, more: int, verdict: int) -> None:
    """Let an effect happen as the rule has left it. A deed that is cancelled is used up."""
    if moment == moments.PLAY_COST:
        plays.play(state, rules, seat, plays.pay_for_play(state, rules, seat, detail, verdict))
    elif moment == moments.BEFORE_EFFECT and verdict:
        plays.play(state, rules, seat, plays.take_effect(state, rules, seat, detail))
    elif moment == moments.BEFORE_EFFECT:
        plays.lose_effect(state, rules, seat, detail)
    elif moment == moments.BEFORE_MOVE and verdict:
        moves.set_out(state, rules)
    elif moment == moments.BEFORE_MOVE:
        moves.stay_put(state)
    elif moment == moments.BEFORE_DISPLACEMENT:
        if verdict:
            moves.drive_off(state, rules, detail, more)
        moves.displace_next_pawn(state, rules)
    elif moment == moments.BEFORE_STEAL:
        steals.reach_for_card(state, rules, verdict != 0)
    elif moment == moments.BEFORE_DONATION:
        dealings.ask_for_donation(state, rules, verdict != 0, detail)
    elif moment == moments.DONATION_YIELD:
        dealings.earn_enlightenment(state, rules, verdict)
    elif moment == moments.EXCHANGE_YIELD:
        dealings.finish_exchange(state, rules, detail, verdict)
    elif moment == moments.BEFORE_TRADE:
        offers.finish_offer(state, rules, verdict != 0)
    elif moment == moments.PLANET_MOVE:
        planets.advance_planet(state, rules, verdict)
    elif moment == moments.REWARD_SIZE:
        planets.pay_reward(state, rules, seat, verdict)
    elif moment == moments.PENALTY_SIZE:
        planets.penalise(state, rules, seat, verdict)
    elif rules.ascension:
        dealings.finish_ascent(state, rules, detail, verdict != 0)
    else:
        dealings.take_enlightenment(state, rules, rules.win_cards if verdict else 0)
    has_no_victim = state.phase == VICTIM and steals.possible_victims(state, rules) == 0
    if has_no_victim or not can_finish_action(state, rules):  # the rule has taken away what the deed needs
        state.moved |= state.phase == ARRIVAL
        resume_turn(state)


@compiled
def carry_on(state: Record, rules: Record, moment: int, detail: int, spot: int) -> None:
    if moment in (SETUP_ENDS, ROUND_ENDS):
        planets.begin_round(state, rules)
    elif moment == moments.AFTER_PLANET_MOVE:
        planets.go_to_next_planet(state)
    elif moment in (moments.AFTER_REWARD, moments.AFTER_PENALTY) or (moment == AFTER_PLAY and detail == ORANGE):
        state.phase = NEXT_REWARD
    elif moment == TURN_BEGINS and state.skip[state.turn]:
        turns.begin_turn(state, rules)
    elif moment == TURN_BEGINS:
        donations = state.donations  # that the rule has made
        begin_sequence(state)
        state.donations = donations
    elif moment == moments.AFTER_STEAL:
        steals.rob_next_victim(state, rules)
    else:
        resume_turn(state)
        moves.call_for_next_pawn(state, spot)


@compiled
def after_step(state: Record, rules: Record) -> None:
    winner = calls.declared_winner(state, rules)
    if winner != NONE:
        drop_deed(state)
        end_game(state, winner)
    elif state.actor == FINISHED:
        calls.share_win(state, rules, state.winner)
    elif calls.is_endless(state):
        calls.end_call(state)
        drop_deed(state)
        wait_for(state, CAPPED, OVER)
    elif state.phase == VICTIM and state.target != NONE:  # a purple is spent if all further victims are shielded
        victims = local_array(SEATS, np.int64)
        if calls.count_allowed(state, rules, victims, steals.legal_victims(state, rules, victims)) == 0:
            resume_turn(state)


@compiled
def tell_of_played_card(state: Record, rules: Record) -> None:
    """Once the deed that a card belongs to is done, the rule hears of it."""
    if state.played and (state.phase == TURN or state.phase == NEXT_REWARD):
        color = lowest(np.int64(state.played))  # type: ignore[arg-type]
        state.played &= ~bit(color)
        seat = planets.seat_at_hand(state, rules) if color == ORANGE else state.turn
        call_house_rule(state, rules, AFTER_PLAY, seat, color, 0)


@compiled
def enlightened_seat(state: Record, rules: Record) -> int:
    """If a rule has brought several seats to the goal at once, the first in turn order wins."""
    for places in range(rules.players):
        if dealings.has_won_by_enlightenment(state, rules, opponent(state, rules, places)):
            return opponent(state, rules, places)
    return NONE


@compiled
def drop_deed(state: Record) -> None:
    state.first_action = False
    state.pending = state.awaited = state.played = state.rewarded_pawns = 0
    for color in range(COLORS):
        state.given[color] = state.wanted[color] = 0
    resume_turn(state)
