"""A seat's dealings with the planets in its turn: donation, exchange and ascension."""

from gamecore.bits import bit, has
from gamecore.compiler import Array, Record, compiled
from vediic_env.rules.basics import (
    allow_if,
    call_house_rule,
    different_colors,
    draw_from_bank,
    has_ascended,
    lose,
    pay_to_bank,
    resume_turn,
    served,
    spots_of,
    wait_for,
    win,
)
from vediic_env.state import (
    AFTER_DONATION,
    AFTER_EXCHANGE,
    AFTER_TURN,
    ASCENSION_COST,
    DONATION,
    EXCHANGE,
    MOST_ENLIGHTENMENT,
    NO_CHARITY,
    NONE,
    PAY,
    UNLIMITED,
)


@compiled
def may_gain_enlightenment(state: Record, rules: Record, seat: int) -> bool:
    return state.supply > 0 and not (rules.ascension and state.enlightenment[seat] >= MOST_ENLIGHTENMENT)


@compiled
def has_won_by_enlightenment(state: Record, rules: Record, seat: int) -> bool:
    return not rules.ascension and state.enlightenment[seat] >= rules.win_cards


@compiled
def donations_left(state: Record, rules: Record) -> int:
    return min(rules.donations_per_sequence - state.donations, rules.donations_per_turn - state.turn_donations)


@compiled
def can_donate(state: Record, rules: Record) -> bool:
    seat = state.turn
    return (
        spots_of(state, seat) & served(state, rules, state.justice) != 0
        and different_colors(state, seat) >= rules.donation_size
        and donations_left(state, rules) > 0
        and may_gain_enlightenment(state, rules, seat)
    )


@compiled
def begin_donation(state: Record, rules: Record) -> None:
    state.due = rules.donation_size
    wait_for(state, state.turn, DONATION)


@compiled
def donate_card(state: Record, rules: Record, color: int) -> None:
    seat = state.turn
    if rules.charity == NO_CHARITY:
        pay_to_bank(state, seat, color, 1)
    else:
        lose(state, seat, color, 1)
        state.charity[color] += 1
        if rules.charity == AFTER_TURN:
            state.held_back[color] += 1
    state.paid |= bit(color)
    state.due -= 1
    if state.due == 0:
        state.donations += 1
        if rules.donations_per_turn != UNLIMITED:
            state.turn_donations += 1
        state.supply -= 1
        state.enlightenment[seat] += 1
        if has_won_by_enlightenment(state, rules, seat):
            win(state, seat)
        else:
            resume_turn(state)
            call_house_rule(state, rules, AFTER_DONATION, seat, 0, 0)


@compiled
def can_exchange(state: Record, rules: Record, planet: int) -> bool:
    return (
        (spots_of(state, state.turn) & served(state, rules, planet) != 0)
        & (state.bank[planet] > 0)
        & (state.hand_size[state.turn] >= rules.exchange_cost)
        & (state.exchanges < rules.exchanges_per_turn)
    )


@compiled
def begin_exchange(state: Record, rules: Record, planet: int) -> None:
    state.planet = planet
    state.due = rules.exchange_cost
    wait_for(state, state.turn, EXCHANGE)


@compiled
def exchange_card(state: Record, rules: Record, color: int) -> None:
    pay_to_bank(state, state.turn, color, 1)
    state.due -= 1
    if state.due == 0:
        planet = state.planet
        draw_from_bank(state, state.turn, planet, 1)
        state.exchanges += 1
        resume_turn(state)
        call_house_rule(state, rules, AFTER_EXCHANGE, state.turn, planet, 0)


@compiled
def legal_payments(state: Record, rules: Record, actions: Array) -> int:
    """Any card pays for an exchange, a penalty or the hand limit; a donation takes each colour once."""
    count = 0
    for color in range(rules.colors):
        held = state.hand[state.actor, color] > 0
        count = allow_if(held & (not has(state.paid, color)), rules, actions, count, PAY, color)
    return count


@compiled
def ascension_spots(state: Record, rules: Record, seat: int) -> int:
    return served(state, rules, state.color[seat]) | served(state, rules, state.justice)


@compiled
def can_ascend(state: Record, rules: Record, pawn: int) -> bool:
    seat = state.turn
    return (
        rules.ascension
        and state.enlightenment[seat] >= ASCENSION_COST
        and state.pawn[seat, pawn] != NONE
        and has(ascension_spots(state, rules, seat), state.pawn[seat, pawn])
        and not (has_ascended(state, seat) and state.hand_size[seat] > 0)
    )


@compiled
def ascend(state: Record, pawn: int) -> None:
    seat = state.turn
    is_last_pawn = has_ascended(state, seat)
    state.pawn[seat, pawn] = NONE
    state.enlightenment[seat] -= ASCENSION_COST
    state.supply += ASCENSION_COST
    if is_last_pawn:
        win(state, seat)
