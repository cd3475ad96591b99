"""The end of a round: the planets move, then reward and penalise."""

from gamecore.bits import has
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import DICE
from gamecore.driver import seat_after
from vediic_env.data import HOUSES
from vediic_env.rules.basics import (
    activated,
    allow,
    draw_from_bank,
    has_ascended,
    house_after,
    is_retrograde,
    pay_to_bank,
    starter_of,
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
)


@compiled
def move_next_planet(state: Record, rules: Record) -> None:
    if is_retrograde(state, rules, state.planet):
        wait_for(state, DICE, PLANET_THROW)
    else:
        move_planet(state, 1)


@compiled
def move_planet(state: Record, houses: int) -> None:
    state.house[state.planet] = house_after(state.house[state.planet], houses)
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
    state.round_number += 1
    state.turn = starter_of(rules, state.round_number)
    state.phase = NEXT_TURN
    return None


@compiled
def reward_or_penalise(state: Record, rules: Record, seat: int) -> None:
    planet = state.planet
    if is_retrograde(state, rules, planet) and planet != state.color[seat]:
        if state.hand_size[seat] == 0:
            state.skip[seat] = True
        else:
            wait_for(state, seat, PENALTY)
    elif has_ascended(state, seat) and state.bank[planet] > 0:
        wait_for(state, seat, REWARD_CHOICE)
    else:
        reward(state, rules, seat)


@compiled
def reward(state: Record, rules: Record, seat: int) -> None:
    draw_from_bank(state, seat, state.planet, rules.favoritism if state.planet == state.color[seat] else 1)


@compiled
def answer_reward(state: Record, rules: Record, accepted: bool) -> None:
    if accepted:
        reward(state, rules, state.actor)
    state.phase = NEXT_REWARD


@compiled
def legal_penalties(state: Record, rules: Record, actions: Array) -> int:
    count = legal_payments(state, rules, actions)
    if state.hand[state.actor, ORANGE] > 0:
        count = allow(rules, actions, count, PLAY, ORANGE)
    return count


@compiled
def pay_penalty(state: Record, color: int, protected: bool) -> None:
    """Pay a card; an orange that is played as protection earns the planet's card."""
    pay_to_bank(state, state.actor, color, 1)
    if protected:
        draw_from_bank(state, state.actor, state.planet, 1)
    state.phase = NEXT_REWARD
