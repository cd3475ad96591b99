"""A seat's dealings with the planets in its turn: donation, exchange and ascension."""

from gamecore.bits import bit, has
from gamecore.compiler import Array, Record, compiled
from vediic_env.rules.basics import (
    allow_if,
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
from vediic_env.state import ASCENSION_COST, DONATION, DONATION_SIZE, EXCHANGE, MOST_ENLIGHTENMENT, NONE, PAY


@compiled
def may_gain_enlightenment(state: Record, rules: Record, seat: int) -> bool:
    return state.supply > 0 and not (rules.ascension and state.enlightenment[seat] >= MOST_ENLIGHTENMENT)


@compiled
def can_donate(state: Record, rules: Record) -> bool:
    seat = state.turn
    return (
        spots_of(state, seat) & served(state, rules, state.justice) != 0
        and different_colors(state, seat) >= DONATION_SIZE
        and state.donations < rules.donations_per_sequence
        and may_gain_enlightenment(state, rules, seat)
    )


@compiled
def begin_donation(state: Record) -> None:
    state.due = DONATION_SIZE
    wait_for(state, state.turn, DONATION)


@compiled
def donate_card(state: Record, rules: Record, color: int) -> None:
    seat = state.turn
    lose(state, seat, color, 1)
    state.charity[color] += 1
    state.paid |= bit(color)
    state.due -= 1
    if state.due == 0:
        state.donations += 1
        state.supply -= 1
        state.enlightenment[seat] += 1
        if not rules.ascension and state.enlightenment[seat] >= rules.win_cards:
            win(state, seat)
        else:
            resume_turn(state)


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
def exchange_card(state: Record, color: int) -> None:
    pay_to_bank(state, state.turn, color, 1)
    state.due -= 1
    if state.due == 0:
        draw_from_bank(state, state.turn, state.planet, 1)
        state.exchanges += 1
        resume_turn(state)


@compiled
def legal_payments(state: Record, rules: Record, actions: Array) -> int:
    """Any card pays for an exchange or a penalty; a donation takes each colour once."""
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
