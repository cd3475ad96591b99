"""Where the planets are going, as anyone at the table can work out."""

from gamecore.compiler import Record, compiled
from gamecore.contract import DIE_FACES
from vediic_env.rules.basics import house_after, is_retrograde_in, served_from
from vediic_env.state import NO_HOUSE, NONE


@compiled
def house_in(state: Record, rules: Record, planet: int, rounds: int) -> int:
    """Give a planet's house after so many moves, or NO_HOUSE if that depends on a die."""
    house = NO_HOUSE if planet == NONE else state.house[planet]
    for _ in range(rounds):
        if house == NO_HOUSE or is_retrograde_in(rules, planet, house):
            return NO_HOUSE
        house = house_after(house, 1)
    return house


@compiled
def served_in(state: Record, rules: Record, planet: int, rounds: int) -> int:
    """Give the spots that a planet is sure to serve after so many moves."""
    house = house_in(state, rules, planet, rounds)
    return 0 if house == NO_HOUSE else served_from(rules, planet, house)


@compiled
def turns_retrograde(state: Record, rules: Record, planet: int) -> bool:
    return is_retrograde_in(rules, planet, house_in(state, rules, planet, 1))


@compiled
def served_after_throw(rules: Record, planet: int) -> int:
    """Give the spots that a retrograde planet may serve next, each for at least one face of the die."""
    spots = 0
    for die in range(1, DIE_FACES + 1):
        spots |= rules.activated[planet, house_after(rules.retrograde_house[planet], die)]
    return spots
