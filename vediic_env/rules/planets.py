"""The end of a round: the planets move, then reward and penalise."""

from gamecore.bits import has
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import DICE
from gamecore.driver import seat_after
from gamecore.house.calls import ROUND_ENDS, SETUP_ENDS
from vediic_env.data import HOUSES
from vediic_env.moments import AFTER_PENALTY, AFTER_PLANET_MOVE, AFTER_REWARD, PENALTY_SIZE, PLANET_MOVE, REWARD_SIZE
from vediic_env.rules.basics import (
    activated,
    allow,
    call_before,
    call_house_rule,
    draw_from_bank,
    has_ascended,
    house_after,
    is_retrograde,
    pay_to_bank,
    playable,
    starter_of,
    strikes,
    wait_for,
)
from vediic_env.rules.dealings import legal_payments
from vediic_env.state import (
    COLORS,
    NEXT_PLANET,
    NEXT_REWARD,
    NEXT_TURN,
    NONE,
    ORANGE,
    PAWNS,
    PENALTY,
    PLANET_THROW,
    PLAY,
    REWARD_CHOICE,
    SEATS,
)


@compiled
def move_next_planet(state: Record, rules: Record) -> None:
    if is_retrograde(state, rules, state.planet):
        wait_for(state, DICE, PLANET_THROW)
    else:
        move_planet(state, rules, rules.planet_step)


@compiled
def move_planet(state: Record, rules: Record, houses: int) -> None:
    if not call_before(state, rules, PLANET_MOVE, state.planet, 0, 0, houses):
        advance_planet(state, rules, houses)


@compiled
def advance_planet(state: Record, rules: Record, houses: int) -> None:
    state.house[state.planet] = house_after(state.house[state.planet], houses)
    if not (houses and call_house_rule(state, rules, AFTER_PLANET_MOVE, state.planet, 0, 0)):
        go_to_next_planet(state)


@compiled
def go_to_next_planet(state: Record) -> None:
    state.planet += 1
    if state.planet < COLORS:
        state.phase = NEXT_PLANET
    else:
        begin_rewards(state)


@compiled
def planet_after(state: Record, planet: int) -> int:
    """Planets reward by house, and within a house by colour. After NONE comes the first."""
    last = -1 if planet == NONE else state.house[planet] * COLORS + planet
    following, earliest = NONE, (HOUSES + 1) * COLORS
    for other in range(COLORS):
        order = state.house[other] * COLORS + other
        if last < order < earliest:
            following, earliest = other, order
    return following


@compiled
def begin_rewards(state: Record) -> None:
    state.planet = planet_after(state, NONE)
    state.rewarded_pawns = 0
    state.phase = NEXT_REWARD


@compiled
def give_next_reward(state: Record, rules: Record) -> None:
    """Reward or penalise the next activated pawn; after the last, begin the next round."""
    starter = starter_of(rules, state.round_number)
    while state.planet != NONE:
        spots = activated(state, rules, state.planet) if state.planet < rules.colors else 0
        for place in range(state.rewarded_pawns, PAWNS * rules.players):
            seat = seat_after(starter, place // PAWNS, rules.players)
            spot = state.pawn[seat, place % PAWNS]
            if spot != NONE and has(spots, spot):
                state.rewarded_pawns = place + 1
                return reward_or_penalise(state, rules, seat)
        state.planet = planet_after(state, state.planet)
        state.rewarded_pawns = 0
    if not call_house_rule(state, rules, ROUND_ENDS if state.round_number else SETUP_ENDS, 0, 0, 0):
        begin_round(state, rules)
    return None


@compiled
def seat_at_hand(state: Record, rules: Record) -> int:
    """Give the seat whose pawn the planet is dealing with."""
    return seat_after(starter_of(rules, state.round_number), (state.rewarded_pawns - 1) // PAWNS, rules.players)


@compiled
def begin_round(state: Record, rules: Record) -> None:
    state.round_number += 1
    state.round_steps = 0
    for seat in range(SEATS):
        state.protections[seat] = 0
    state.turn = starter_of(rules, state.round_number)
    state.phase = NEXT_TURN


@compiled
def reward_or_penalise(state: Record, rules: Record, seat: int) -> None:
    planet = state.planet
    if strikes(state, rules, planet, seat):
        if not call_before(state, rules, PENALTY_SIZE, seat, planet, 0, 1):
            penalise(state, rules, seat, 1)
    elif has_ascended(state, seat) and state.bank[planet] > 0:
        wait_for(state, seat, REWARD_CHOICE)
    else:
        reward(state, rules, seat)


@compiled
def reward(state: Record, rules: Record, seat: int) -> None:
    cards = rules.favoritism if state.planet == state.color[seat] else 1
    if not call_before(state, rules, REWARD_SIZE, seat, state.planet, 0, cards):
        pay_reward(state, rules, seat, cards)


@compiled
def pay_reward(state: Record, rules: Record, seat: int, cards: int) -> None:
    state.phase = NEXT_REWARD
    call_house_rule(state, rules, AFTER_REWARD, seat, state.planet, draw_from_bank(state, seat, state.planet, cards))


@compiled
def answer_reward(state: Record, rules: Record, accepted: bool) -> None:
    state.phase = NEXT_REWARD
    if accepted:
        reward(state, rules, state.actor)


@compiled
def penalise(state: Record, rules: Record, seat: int, cards: int) -> None:
    """A seat that has no card to pay loses a turn."""
    if cards == 0:
        state.phase = NEXT_REWARD
    elif state.hand_size[seat] == 0:
        state.skip[seat] = True
        end_penalty(state, rules, seat)
    else:
        state.due = cards - 1
        wait_for(state, seat, PENALTY)


@compiled
def legal_penalties(state: Record, rules: Record, actions: Array) -> int:
    count = legal_payments(state, rules, actions)
    if playable(state, rules, state.actor, ORANGE) > 0:
        count = allow(rules, actions, count, PLAY, ORANGE)
    return count


@compiled
def pay_penalty(state: Record, rules: Record, color: int) -> None:
    seat = state.actor
    pay_to_bank(state, seat, color, 1)
    if state.due > 0 and state.hand_size[seat] > 0:
        state.due -= 1
    else:
        end_penalty(state, rules, seat)


@compiled
def protect(state: Record, rules: Record, seat: int) -> None:
    """An orange card turns the penalty into the planet's card."""
    draw_from_bank(state, seat, state.planet, 1)
    end_penalty(state, rules, seat)


@compiled
def end_penalty(state: Record, rules: Record, seat: int) -> None:
    state.due = 0
    state.phase = NEXT_REWARD
    call_house_rule(state, rules, AFTER_PENALTY, seat, state.planet, 0)
