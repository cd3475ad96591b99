"""A seat's dealings with the planets in its turn: donation, exchange and ascension."""

from gamecore.bits import bit, has
from gamecore.compiler import Array, Record, compiled
from vediic_env.moments import (
    AFTER_DONATION,
    AFTER_EXCHANGE,
    BEFORE_DONATION,
    BEFORE_WIN,
    DONATION_YIELD,
    EXCHANGE_YIELD,
)
from vediic_env.rules.basics import (
    allow_if,
    call_before,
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
def may_donate(state: Record, rules: Record) -> bool:
    """Whatever cards the seat holds."""
    return (
        spots_of(state, state.turn) & served(state, rules, state.justice) != 0
        and donations_left(state, rules) > 0
        and may_gain_enlightenment(state, rules, state.turn)
    )


@compiled
def can_donate(state: Record, rules: Record) -> bool:
    return may_donate(state, rules) and different_colors(state, state.turn) >= rules.donation_size


@compiled
def begin_donation(state: Record, rules: Record) -> None:
    if not call_before(state, rules, BEFORE_DONATION, state.turn, state.donations, 0, 1):
        ask_for_donation(state, rules, True, state.donations)


@compiled
def ask_for_donation(state: Record, rules: Record, is_allowed: bool, made_before: int) -> None:
    """One that a house rule has cancelled is used up, unless the rule has made another in its place."""
    if is_allowed and can_donate(state, rules):
        state.due = rules.donation_size
        wait_for(state, state.turn, DONATION)
    else:
        if state.donations == made_before:
            count_donation(state, rules)
        resume_turn(state)


@compiled
def count_donation(state: Record, rules: Record) -> None:
    if donations_left(state, rules) > 0:
        state.donations += 1
        if rules.donations_per_turn != UNLIMITED:
            state.turn_donations += 1


@compiled
def give_away(state: Record, rules: Record, color: int, cards: int) -> None:
    if rules.charity == NO_CHARITY:
        pay_to_bank(state, state.turn, color, cards)
    else:
        lose(state, state.turn, color, cards)
        state.charity[color] += cards
        if rules.charity == AFTER_TURN:
            state.held_back[color] += cards


@compiled
def donate_card(state: Record, rules: Record, color: int) -> None:
    give_away(state, rules, color, 1)
    state.paid |= bit(color)
    state.due -= 1
    if state.due == 0:
        count_donation(state, rules)
        resume_turn(state)
        if not call_before(state, rules, DONATION_YIELD, state.turn, 0, 0, 1):
            earn_enlightenment(state, rules, 1)


@compiled
def would_win(state: Record, rules: Record, seat: int, cards: int) -> bool:
    return not rules.ascension and state.enlightenment[seat] + min(cards, state.supply) >= rules.win_cards


@compiled
def gain_enlightenment(state: Record, rules: Record, seat: int, cards: int) -> int:
    """Give a seat so many from the supply, up to what it may hold; return how many that was."""
    most = MOST_ENLIGHTENMENT if rules.ascension else rules.win_cards
    gained = min(cards, state.supply, most - state.enlightenment[seat])
    state.supply -= gained
    state.enlightenment[seat] += gained
    return gained


@compiled
def earn_enlightenment(state: Record, rules: Record, cards: int) -> None:
    seat = state.turn
    if not (would_win(state, rules, seat, cards) and call_before(state, rules, BEFORE_WIN, seat, 0, 0, 1)):
        take_enlightenment(state, rules, cards)


@compiled
def take_enlightenment(state: Record, rules: Record, cards: int) -> None:
    seat = state.turn
    gain_enlightenment(state, rules, seat, cards)
    if has_won_by_enlightenment(state, rules, seat):
        win(state, rules, seat)
    else:
        resume_turn(state)
        call_house_rule(state, rules, AFTER_DONATION, seat, 0, 0)


@compiled
def planets_to_exchange_with(state: Record, rules: Record) -> int:
    """Give the set of those that serve one of the seat's pawns and have a card left."""
    if state.hand_size[state.turn] < rules.exchange_cost or state.exchanges >= rules.exchanges_per_turn:
        return 0
    spots, planets = spots_of(state, state.turn), 0
    for planet in range(rules.colors):
        planets |= bit(planet) * ((spots & served(state, rules, planet) != 0) & (state.bank[planet] > 0))
    return planets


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
        state.exchanges += 1
        resume_turn(state)
        if not call_before(state, rules, EXCHANGE_YIELD, state.turn, planet, 0, 1):
            finish_exchange(state, rules, planet, 1)


@compiled
def finish_exchange(state: Record, rules: Record, planet: int, cards: int) -> None:
    draw_from_bank(state, state.turn, planet, cards)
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
def ascend(state: Record, rules: Record, pawn: int) -> None:
    seat = state.turn
    if not (has_ascended(state, seat) and call_before(state, rules, BEFORE_WIN, seat, pawn, 0, 1)):
        finish_ascent(state, rules, pawn, True)


@compiled
def finish_ascent(state: Record, rules: Record, pawn: int, is_allowed: bool) -> None:
    seat = state.turn
    cost = min(ASCENSION_COST, state.enlightenment[seat])
    state.enlightenment[seat] -= cost
    state.supply += cost
    if is_allowed:
        state.pawn[seat, pawn] = NONE
    if spots_of(state, seat):
        resume_turn(state)
    else:
        win(state, rules, seat)
