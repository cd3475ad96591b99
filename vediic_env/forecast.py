"""Where the planets are going, as anyone at the table can work out."""

import numpy as np

from gamecore.compiler import Record, compiled, inlined
from gamecore.compiling.lanes import Lanes, lane_numbers, lanes, lanes_of, where
from vediic_env.data import HOUSES
from vediic_env.rules.basics import house_after, is_retrograde, is_retrograde_in
from vediic_env.state import COLORS, NO_HOUSE, NONE


@compiled
def next_house(state: Record, rules: Record, planet: int) -> int:
    """Give the house that a planet moves to, or NO_HOUSE if that depends on a die."""
    if planet == NONE or state.house[planet] == NO_HOUSE or is_retrograde(state, rules, planet):
        return NO_HOUSE
    return house_after(state.house[planet], 1)


@compiled
def served_in(state: Record, rules: Record, planet: int, rounds: int) -> int:
    """Give the spots that a planet is sure to serve after up to two moves."""
    return 0 if planet == NONE else rules.served[rounds, planet, state.house[planet]]


@compiled
def turns_retrograde(state: Record, rules: Record, planet: int) -> bool:
    return is_retrograde_in(rules, planet, next_house(state, rules, planet))


@inlined
def served_by_each(state: Record, rules: Record, rounds: int) -> Lanes:
    """As `served_in`, for every planet in play."""
    served = lanes_of((0,))
    for planet in range(COLORS):
        served = where(lane_numbers() == planet, rules.served[rounds, planet, np.uint8(state.house[planet])], served)
    return where(lane_numbers() < rules.colors, served, 0)


@inlined
def retrograde_planets(state: Record, rules: Record) -> tuple[Lanes, Lanes]:
    """Flag the planets that are retrograde, and those that their next move makes so."""
    house, retrograde_house = lanes(state.house), lanes(rules.retrograde_house)
    placed = rules.retrograde & (house != NO_HOUSE)
    return placed & (house == retrograde_house), placed & (where(house == HOUSES, 1, house + 1) == retrograde_house)
