"""The rule-of-thumb player. It values its hand, and takes each chance that raises that value."""

from gamecore.bits import count_of, has
from gamecore.compiler import Array, Record, compiled
from gamecore.house.choices import is_yes_or_no
from gamecore.streams import random_fraction
from vediic_env.data import HOUSES
from vediic_env.players import trades
from vediic_env.players.answers import answers_yes, best_choice
from vediic_env.players.hands import Aim, card, cheapest_card, colors_in, packed, power_of, worth
from vediic_env.players.moves import CHOICE_OPEN, ON_FOOT, WINNING, best_arrival, best_move, can_play
from vediic_env.players.rivals import donations_needed, is_shedding, steal_worth, victim_appeal
from vediic_env.rules import dealings, moves, offers, steals
from vediic_env.rules.basics import (
    charity_available,
    has_ascended,
    opponent,
    opposing_spots,
    served,
    served_from,
    spots_of,
)
from vediic_env.state import (
    ACCEPT,
    ANSWER,
    ARRIVAL,
    ASCEND,
    COLOR,
    DECLINE,
    DONATE,
    END,
    EXCHANGE,
    GIVE,
    GRAY,
    GRAY_MOVE,
    GREEN,
    GREEN_MOVE,
    MOVE,
    NONE,
    OFFER,
    ORANGE,
    PASS,
    PAWNS,
    PAY,
    PLAY,
    PURPLE,
    QUESTION,
    REWARD_CHOICE,
    SEAT,
    TAKE,
    TRADE,
    TURN,
    YELLOW,
)


@compiled
def heuristic_action(state: Record, rules: Record, style: Record, legal: Array, stream: Array) -> int:
    phase, hand = state.phase, packed(state.hand[state.actor])
    aim = current_aim(state, rules, style, True)
    if (phase == TURN and rules.new_actions > 0) or (phase == QUESTION and not is_yes_or_no(state, rules)):
        action = best_choice(state, rules, style, aim, legal, stream)
        if action != NONE:
            return action
    if phase == TURN:
        verb, detail = turn_action(state, rules, style, aim, hand, legal, stream)
    elif phase == GREEN_MOVE or phase == GRAY_MOVE:
        played = GREEN if phase == GREEN_MOVE else GRAY
        lasting = current_aim(state, rules, style, False)
        move = best_move(state, rules, style, lasting, hand, may_donate(state, rules), played, stream)
        verb, detail = MOVE, move.pawn * rules.spots + move.spot
    elif phase == ARRIVAL:
        verb, detail = PLAY, best_arrival(state, rules, style, aim, hand, worth(style, aim, hand), state.destination)[0]
    elif phase == OFFER:
        verb, detail = trades.continue_offer(state, rules, style, aim, hand, stream)
    elif phase == ANSWER:
        verb, detail = ACCEPT if trades.accepts_offer(state, rules, style, aim, hand) else DECLINE, 0
    elif phase == REWARD_CHOICE:
        verb, detail = ACCEPT if worth(style, aim, hand + card(state.planet)) > worth(style, aim, hand) else DECLINE, 0
    elif phase == QUESTION:
        verb, detail = ACCEPT if answers_yes(state, rules, style, aim, stream) else DECLINE, 0
    elif phase == EXCHANGE:
        verb, detail = PAY, cheapest_card(style, aim, hand, 0 if state.planet == PURPLE else card(state.planet))
    else:
        return most_appealing(state, rules, style, aim, hand, legal, stream)
    return rules.first_action[verb] + detail


@compiled
def may_donate(state: Record, rules: Record) -> bool:
    return dealings.donations_left(state, rules) > 0


@compiled
def current_aim(state: Record, rules: Record, style: Record, counting_this_turn: bool) -> Aim:
    """A set is worth far more while it can still be donated in this sequence."""
    seat = state.actor
    if state.round_number == 0:
        return Aim(rules.donation_size, style.full_set, 1.0, False)
    set_worth = style.full_set
    if counting_this_turn and seat == state.turn and state.phase < ANSWER and may_donate(state, rules):
        in_reach = spots_of(state, seat)
        if not state.moved:
            opposing = opposing_spots(state, rules, seat)
            affordable = moves.affordable_spots(state, rules, seat, opposing)
            for pawn in range(PAWNS):
                in_reach |= moves.plain_reach(rules, state.pawn[seat, pawn], opposing) & affordable
        if in_reach & served(state, rules, state.justice) and dealings.may_gain_enlightenment(state, rules, seat):
            set_worth += style.set_at_justice * (4 if donations_needed(state, rules, seat) == 1 else 1)
    last_donation = rules.ascension and has_ascended(state, seat) and state.enlightenment[seat] == 1
    card_worth = style.card_before_ascent if last_donation else 1.0
    return Aim(rules.donation_size, set_worth, card_worth, is_shedding(state, rules, seat))


@compiled
def turn_action(
    state: Record, rules: Record, style: Record, aim: Aim, hand: int, legal: Array, stream: Array
) -> tuple[int, int]:
    now = worth(style, aim, hand)
    if state.first_action:
        color = best_charity(state, rules, style, aim, hand, now)
        if color != NONE and is_allowed(rules, legal, TAKE, color):
            return TAKE, color
    for pawn in range(PAWNS):
        if dealings.can_ascend(state, rules, pawn) and is_allowed(rules, legal, ASCEND, pawn):
            return ASCEND, pawn
    if dealings.can_donate(state, rules) and is_allowed(rules, legal, DONATE, 0):
        return DONATE, 0
    if can_play(state, rules, hand, PURPLE) and not aim.shedding and steals.possible_victims(state, rules) > 0:
        kept = now - worth(style, aim, hand - card(PURPLE))
        if aim.card_worth * steal_worth(state, rules, style) > kept and is_allowed(rules, legal, PLAY, PURPLE):
            return PLAY, PURPLE
    if hand and offers.can_make_offer(state, rules):
        color = trades.first_gift(state, rules, style, aim, hand, now)
        if color != NONE and is_allowed(rules, legal, GIVE, color):
            return GIVE, color
    planet = trades.best_exchange(state, rules, style, aim, hand, now)
    if planet != NONE and is_allowed(rules, legal, TRADE, planet):
        return TRADE, planet
    lasting = current_aim(state, rules, style, False)  # a move's worth counts the donation itself
    if not state.moved:
        return move_action(state, rules, style, lasting, hand, legal, stream)
    has_yellow = can_play(state, rules, hand, YELLOW) and is_allowed(rules, legal, PLAY, YELLOW)
    if has_yellow and wants_new_sequence(state, rules, style, lasting, hand, stream):
        return PLAY, YELLOW
    return END, 0


@compiled
def best_charity(state: Record, rules: Record, style: Record, aim: Aim, hand: int, now: float) -> int:
    best, best_worth = NONE, now
    for color in range(rules.colors):
        if charity_available(state, color) > 0:
            value = worth(style, aim, hand + card(color))
            if color == PURPLE and not aim.shedding:
                value = max(value, now + aim.card_worth * steal_worth(state, rules, style))
            if value > best_worth:
                best, best_worth = color, value
    return best


@compiled
def move_action(
    state: Record, rules: Record, style: Record, aim: Aim, hand: int, legal: Array, stream: Array
) -> tuple[int, int]:
    move = best_move(state, rules, style, aim, hand, may_donate(state, rules), CHOICE_OPEN, stream)
    if can_play(state, rules, hand, YELLOW) and is_allowed(rules, legal, PLAY, YELLOW):
        staying = worth(style, aim, hand - card(YELLOW)) - worth(style, aim, hand)
        if staying > max(move.gain, 0.0 if is_listed(legal, rules.first_action[PASS]) else -WINNING):
            return PLAY, YELLOW
    if move.gain < 0 and is_listed(legal, rules.first_action[PASS]):
        return PASS, 0
    if move.means == ON_FOOT:
        return MOVE, move.pawn * rules.spots + move.spot
    return PLAY, move.means


@compiled
def is_listed(legal: Array, wanted: int) -> bool:
    for action in legal:
        if action == wanted:
            return True
    return False


@compiled
def is_allowed(rules: Record, legal: Array, verb: int, detail: int) -> bool:
    """Say that no house rule forbids an action that the book allows."""
    return not rules.house_key or is_listed(legal, rules.first_action[verb] + detail)


@compiled
def wants_new_sequence(state: Record, rules: Record, style: Record, aim: Aim, hand: int, stream: Array) -> bool:
    """A yellow card buys a charity card, another donation and another move."""
    if aim.shedding:
        return True
    after = hand - card(YELLOW)
    taken = best_charity(state, rules, style, aim, after, worth(style, aim, after))
    gain = -worth(style, aim, hand)
    if taken != NONE:
        after += card(taken)
        gain += (taken == PURPLE) * max(0.0, steal_worth(state, rules, style) - style.purple)
    at_justice = spots_of(state, state.turn) & served(state, rules, state.justice) != 0
    again = state.turn_donations < rules.donations_per_turn
    has_set = colors_in(after) >= aim.set_size
    if again and at_justice and has_set and dealings.may_gain_enlightenment(state, rules, state.turn):
        return True
    gain += worth(style, aim, after)
    return gain + best_move(state, rules, style, aim, after, again, CHOICE_OPEN, stream).gain > style.yellow_margin


@compiled
def most_appealing(
    state: Record, rules: Record, style: Record, aim: Aim, hand: int, legal: Array, stream: Array
) -> int:
    """Decide the simple phases, in which each action can be judged by itself."""
    noise = style.opening_noise if state.phase < TURN else style.noise
    best, best_appeal = legal[0], -1e9
    for action in legal:
        verb = rules.verb[action]
        detail = action - rules.first_action[verb]
        if verb == PAY:
            appeal = worth(style, aim, hand - card(detail))
        elif verb == PLAY:
            appeal = worth(style, aim, hand - card(ORANGE) + card(state.planet))
        elif verb == SEAT:
            appeal = victim_appeal(state, rules, style, hand, opponent(state, rules, detail + 1))
        elif verb == TAKE:
            appeal = worth(style, aim, hand + card(detail))
        elif verb == COLOR:
            appeal = power_of(style, detail)
        else:
            appeal = opening_appeal(state, rules, detail % rules.spots)
        appeal += noise * random_fraction(stream, 0)
        if appeal > best_appeal:
            best, best_appeal = action, appeal
    return best


@compiled
def opening_appeal(state: Record, rules: Record, spot: int) -> float:
    """Before the planets are placed, prefer spots that many of them can pay and that reach far."""
    cards = 0
    for planet in range(rules.colors):
        for house in range(1, HOUSES + 1):
            if has(served_from(rules, planet, house), spot):
                cards += rules.favoritism if planet == state.color[state.turn] else 1
    return 0.25 * cards + 0.05 * count_of(rules.in_move_range[spot])
