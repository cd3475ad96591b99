"""Whether play can go on from a state that a user has written. Compiled code checks nothing."""

import numpy as np

from gamecore.bits import count_of, has
from gamecore.compiler import Record
from gamecore.contract import CAPPED, DICE, DRAW, FINISHED, SETUP
from gamecore.errors import require
from gamecore.game import copy_states
from gamecore.house.calls import NO_MOMENT, ROUND_ENDS, SETUP_ENDS, WINNER, is_endless
from gamecore.reading.positions import check_seats_and_round
from vediic_env import moments
from vediic_env.rules.basics import activated, has_ascended, is_retrograde, served, spots_of, strikes
from vediic_env.rules.flow import legal_by_the_book
from vediic_env.rules.guesses import can_finish_action
from vediic_env.rules.house_calls import OF_A_PLAY
from vediic_env.rules.moves import gray_reach, green_reach
from vediic_env.rules.planets import seat_at_hand
from vediic_env.rules.setup import continue_setup
from vediic_env.rules.steals import stealable_enlightenment
from vediic_env.state import (
    AFTER_TURN,
    ANSWER,
    ARRIVAL,
    BLUE,
    COLOR_DRAW,
    DONATION,
    EXCHANGE,
    GRAY_MOVE,
    GREEN_MOVE,
    HAND_LIMIT,
    HOUSE_THROW,
    JUSTICE_DRAW,
    LONGEST_OFFER_SIDE,
    MOST_ACTIONS,
    MOST_ENLIGHTENMENT,
    NEXT_TURN,
    NO_HOUSE,
    NONE,
    OFFER,
    ORANGE,
    OVER,
    PAWNS,
    PENALTY,
    PHASE_NAMES,
    PLANET_PLACEMENT,
    PLANET_THROW,
    QUESTION,
    RED,
    REWARD_CHOICE,
    STEAL,
    TURN,
    UNLIMITED,
    VICTIM,
)

CHANCE_PHASES = {COLOR_DRAW: SETUP, JUSTICE_DRAW: SETUP, PLANET_PLACEMENT: DICE, PLANET_THROW: DICE, STEAL: DRAW}
REWARD_PHASES = (REWARD_CHOICE, PENALTY)
MOVE_PHASES = (GREEN_MOVE, GRAY_MOVE, ARRIVAL)
TURN_PHASES = (TURN, *MOVE_PHASES, VICTIM, STEAL, DONATION, EXCHANGE, OFFER, ANSWER, HAND_LIMIT, OVER)
CALL_PHASES = (QUESTION, HOUSE_THROW)
# While a house rule waits, the state holds what it would in one of the book's phases: by default, in a turn.
PHASE_AROUND_CALL = {
    SETUP_ENDS: NEXT_TURN, ROUND_ENDS: NEXT_TURN, moments.BEFORE_STEAL: STEAL, moments.AFTER_STEAL: VICTIM,
    moments.BEFORE_MOVE: ARRIVAL, moments.BEFORE_DISPLACEMENT: ARRIVAL, moments.BEFORE_TRADE: ANSWER,
    moments.PLANET_MOVE: PLANET_THROW, moments.AFTER_PLANET_MOVE: PLANET_THROW, moments.REWARD_SIZE: PENALTY,
    moments.AFTER_REWARD: PENALTY, moments.PENALTY_SIZE: PENALTY, moments.AFTER_PENALTY: PENALTY,
}  # fmt: skip
PHASE_AROUND_PLAY = {BLUE: ARRIVAL, RED: ARRIVAL, ORANGE: PENALTY}

# The phases in which each part of an action in progress has a meaning.
USED_IN = {
    "planet": (PLANET_PLACEMENT, EXCHANGE, PLANET_THROW, *REWARD_PHASES),
    "target": (VICTIM, STEAL, ANSWER),
    "moving_pawn": (ARRIVAL,),
    "destination": (ARRIVAL,),
    "winner": (OVER,),
}
COUNTED_IN = {
    "first_action": (TURN,),
    "moved": tuple(phase for phase in TURN_PHASES if phase not in MOVE_PHASES),
    "donations": TURN_PHASES,
    "exchanges": TURN_PHASES,
    "offers": TURN_PHASES,
    "due": (PLANET_PLACEMENT, VICTIM, STEAL, DONATION, EXCHANGE, HAND_LIMIT, PENALTY),
    "paid": (DONATION,),
    "given": (OFFER, ANSWER),
    "wanted": (OFFER, ANSWER),
    "rewarded_pawns": REWARD_PHASES,
    "turn_donations": TURN_PHASES,
    "plays": TURN_PHASES,
    "held_back": TURN_PHASES,
    "robbed": (VICTIM, STEAL),
    "played": (*TURN_PHASES, PENALTY),
}


def whose_move(state: Record, rules: Record) -> int:
    if state.phase == OVER:
        return CAPPED if state.winner == NONE else FINISHED
    if state.phase in REWARD_PHASES:
        return int(seat_at_hand(state, rules) % rules.players)
    return CHANCE_PHASES.get(state.phase, state.target if state.phase == ANSWER else state.turn)


def check_state(state: Record, rules: Record) -> None:
    check_seats_and_round(state, rules, ("turn", "target", "winner"))
    _check_seats(state, rules)
    if state.phase < TURN:
        _check_setup(state, rules)
    else:
        _check_table(state, rules)
    fits = _holds_only_its_phase(state) and _counts_fit_options(state, rules) and _phase_can_go_on(state, rules)
    require(fits, f"progress: does not fit the phase {PHASE_NAMES[state.phase]!r} in this position")


def _check_seats(state: Record, rules: Record) -> None:
    colors = [color for color in state.color.tolist() if color != NONE]
    require(len(set(colors)) == len(colors), "seats: two seats have the same colour")
    require(max(colors, default=0) < rules.colors, "seats: orange is not in play")
    has_any_host = rules.colors > ORANGE or rules.house_key
    require(has_any_host or state.justice in (NONE, ORANGE), "justice: without orange in play it rides orange")
    require((state.known <= state.hand).all(), "seats: a seat is known to hold cards that it does not hold")
    for seat in range(rules.players):
        may_be_at_goal = seat == state.winner or (rules.house_key and state.phase == OVER)
        most = MOST_ENLIGHTENMENT if rules.ascension else rules.win_cards - (not may_be_at_goal)
        require(state.enlightenment[seat] <= most, f"seats[{seat}]: enlightenment can be at most {most} here")


def _check_table(state: Record, rules: Record) -> None:
    is_in_setup = (
        _book_phase(state) in REWARD_PHASES or state.moment == SETUP_ENDS or (rules.house_key and state.phase == OVER)
    )
    require(state.round_number > 0 or is_in_setup, "round: turns begin in round 1")
    require(state.justice != NONE, "justice: needs a colour once setup is over")
    require(NO_HOUSE not in state.house, "planets: each of the seven needs a house once setup is over")
    for seat in range(rules.players):
        require(state.color[seat] != NONE, f"seats[{seat}]: needs a colour once setup is over")
        off_board = int((state.pawn[seat] == NONE).sum())
        require(rules.ascension or not off_board, f"seats[{seat}]: without ascension no pawn leaves the board")
        require(off_board < PAWNS or seat == state.winner, f"seats[{seat}]: with both pawns ascended it has won")


def _check_setup(state: Record, rules: Record) -> None:
    fault = "progress: this is not a point that setup passes through"
    untouched = not (state.round_number or state.charity.any() or state.enlightenment.any() or state.skip.any())
    require(untouched and (state.hand_size <= rules.starting_cards).all(), fault)
    expected = copy_states(np.array([state]))[0]
    if state.phase == PLANET_PLACEMENT and state.due == 1 and state.planet != NONE:
        expected.house[state.planet] = NO_HOUSE  # between its two dice
    continue_setup(expected, rules)
    placed = [spot for spot in state.pawn.ravel().tolist() if spot != NONE]
    require(len(set(placed)) == len(placed), "seats: in setup no two pawns share a spot")
    require(all(expected[key] == state[key] for key in ("phase", "turn", "planet", "justice")), fault)


def _book_phase(state: Record) -> int:
    if state.phase not in CALL_PHASES:
        return state.phase
    color = state.arguments[1]
    if has(OF_A_PLAY, state.moment) and (state.moment != moments.AFTER_PLAY or color == ORANGE):
        return PHASE_AROUND_PLAY.get(color, TURN)
    return PHASE_AROUND_CALL.get(state.moment, TURN)


def _may_have_been_upset(rules: Record) -> object:
    """A rule that runs before an effect can change what the book had checked when the deed began."""
    return rules.house_moments & moments.BEFORE_AN_EFFECT


def _holds_only_its_phase(state: Record) -> bool:
    phase = _book_phase(state)
    named = all(state[key] == NONE or phase in phases for key, phases in USED_IN.items())
    counted = all(not state[key].any() or phase in phases for key, phases in COUNTED_IN.items())
    return named and counted and (state.moment != NO_MOMENT) == (state.phase in CALL_PHASES)


def _counts_fit_options(state: Record, rules: Record) -> object:
    caps = np.where(rules.plays_per_turn == UNLIMITED, 0, rules.plays_per_turn)
    return (
        (state.plays <= caps).all()
        and not state.plays[ORANGE]
        and (state.protections <= caps[ORANGE]).all()
        and (state.held_back <= state.charity * (rules.charity == AFTER_TURN)).all()
        and state.turn_donations + (state.phase == DONATION) <= rules.donations_per_turn
        and (not state.turn_donations or rules.donations_per_turn != UNLIMITED)
        and count_of(state.robbed) <= max(0, rules.victims_per_purple - 2)
        and state.robbed >> rules.players == 0
        and (not state.played or has(rules.house_moments, moments.AFTER_PLAY))
        and (not state.due or _book_phase(state) != PENALTY or has(rules.house_moments, moments.PENALTY_SIZE))
    )


def _phase_can_go_on(state: Record, rules: Record) -> bool:
    within_limits = (
        state.donations + (state.phase == DONATION) <= rules.donations_per_sequence
        and state.exchanges + (state.phase == EXCHANGE) <= rules.exchanges_per_turn
        and state.offers + (state.phase == OFFER) <= rules.offers_per_turn
    )
    if not (within_limits and _has_what_its_phase_needs(state, rules) and can_finish_action(state, rules)):
        return False
    has_choice = state.phase < OVER and state.actor >= 0
    return not has_choice or legal_by_the_book(state, rules, np.empty(MOST_ACTIONS, np.int64)) > 0


def _has_what_its_phase_needs(state: Record, rules: Record) -> object:
    phase, seat = state.phase, state.turn
    has_target = state.target not in (NONE, seat)
    if phase in CALL_PHASES:
        return _is_a_call(state, rules)
    if phase == HAND_LIMIT:
        return 0 < state.due == state.hand_size[seat] - rules.hand_limit
    if phase in USED_IN["planet"] and state.planet == NONE:
        return False
    if phase == PLANET_PLACEMENT:
        return state.due == (2 if state.house[state.planet] == NO_HOUSE else 1)
    if phase == TURN:
        return not (state.first_action and (state.moved or (state.donations and not rules.house_key)))
    if phase == ARRIVAL:
        return state.moving_pawn != NONE and state.destination != NONE and _is_an_arrival(state, rules)
    if phase == VICTIM:
        return (
            state.due == rules.victims_per_purple
            if state.target == NONE
            else has_target and 0 < state.due < rules.victims_per_purple
        )
    if phase == STEAL:
        loot = has_target and state.hand_size[state.target] + stealable_enlightenment(state, rules, state.target)
        return loot and 0 < state.due <= rules.victims_per_purple
    if phase == DONATION:
        has_room = not rules.ascension or state.enlightenment[seat] < MOST_ENLIGHTENMENT
        may_donate = has_room and state.supply > 0 and spots_of(state, seat) & served(state, rules, state.justice)
        return may_donate and 0 < state.due == rules.donation_size - count_of(state.paid)
    if phase == EXCHANGE:
        may_exchange = state.bank[state.planet] > 0 and spots_of(state, seat) & served(state, rules, state.planet)
        return may_exchange and 0 < state.due <= min(rules.exchange_cost, state.hand_size[seat])
    if phase in (OFFER, ANSWER):
        return _is_an_offer(state, rules) and (phase == OFFER or (has_target and state.wanted.any()))
    if phase == PLANET_THROW:
        return is_retrograde(state, rules, state.planet) and state.round_number < rules.max_rounds
    if phase in REWARD_PHASES:
        in_order = 0 < state.rewarded_pawns <= PAWNS * rules.players and state.round_number < rules.max_rounds
        return in_order and (_may_have_been_upset(rules) or _is_a_reward_or_penalty(state, rules))
    if phase == OVER:
        is_capped = state.round_number == rules.max_rounds or is_endless(state)
        return is_capped if state.winner == NONE else _has_won(state, rules)
    return True


def _is_a_call(state: Record, rules: Record) -> object:
    phase, moment = _book_phase(state), state.moment
    if phase in (PENALTY, NEXT_TURN, PLANET_THROW) and state.round_number >= rules.max_rounds:
        return False
    if any(state[key] == NONE and phase in phases for key, phases in USED_IN.items()):
        return False
    if state.rewarded_pawns > PAWNS * rules.players or state.target == state.turn:
        return False
    if phase in (STEAL, VICTIM) and not 0 < state.due + (phase == VICTIM) <= rules.victims_per_purple:
        return False
    if moment == moments.AFTER_WIN or (moment == moments.BEFORE_WIN and state.arguments[1] >= PAWNS):
        return False
    may_await = moment == moments.BEFORE_DISPLACEMENT
    return (
        (state.pending | state.awaited) >> PAWNS * rules.players == 0
        and (may_await or phase == ARRIVAL or not state.awaited)
        and (may_await or moment == moments.AFTER_DISPLACEMENT or not state.pending)
    )


def _is_an_arrival(state: Record, rules: Record) -> object:
    origin = state.pawn[state.turn, state.moving_pawn]
    reach = rules.in_move_range[origin] | green_reach(rules, origin) | gray_reach(rules, origin)
    return (
        origin != NONE
        and (has(reach, state.destination) or _may_have_been_upset(rules))
        and state.destination in state.pawn
    )


def _is_a_reward_or_penalty(state: Record, rules: Record) -> object:
    seat, planet = state.actor, state.planet
    spot = state.pawn[seat, (state.rewarded_pawns - 1) % PAWNS]
    if spot == NONE or planet >= rules.colors or not has(activated(state, rules, planet), spot):
        return False
    if strikes(state, rules, planet, seat):
        return state.phase == PENALTY
    return state.phase == REWARD_CHOICE and has_ascended(state, seat) and state.bank[planet] > 0


def _has_won(state: Record, rules: Record) -> object:
    if has(rules.house_moments, WINNER) or has(rules.house_moments, moments.AFTER_WIN) or _may_have_been_upset(rules):
        return True
    if rules.ascension:
        return not spots_of(state, state.winner) and not state.hand_size[state.winner]
    return state.enlightenment[state.winner] == rules.win_cards


def _is_an_offer(state: Record, rules: Record) -> object:
    given, wanted = state.given.sum(), state.wanted.sum()
    largest_opposing_hand = np.delete(state.hand_size, state.turn).max()
    return (
        0 < given <= LONGEST_OFFER_SIDE
        and max(wanted, 1) <= min(LONGEST_OFFER_SIDE if given == 1 else 1, largest_opposing_hand)
        and (state.given <= state.known[state.turn]).all()
        and not (state.given * state.wanted).any()
        and not state.wanted[rules.colors :].any()
    )
