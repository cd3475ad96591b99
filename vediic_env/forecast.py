"""Where the planets are going, as anyone at the table can work out."""

from gamecore.compiler import Record, compiled
from vediic_env.rules.basics import house_after, is_penalty, is_retrograde, is_retrograde_in
from vediic_env.state import NO_HOUSE, NONE


@compiled
def next_house(state: Record, rules: Record, planet: int) -> int:
    """Give the house that a planet moves to, or NO_HOUSE if that depends on a die."""
    if planet == NONE or state.house[planet] == NO_HOUSE or is_retrograde(state, rules, planet):
        return NO_HOUSE
    return house_after(state.house[planet], rules.planet_step)


@compiled
def served_in(state: Record, rules: Record, planet: int, rounds: int) -> int:
    """Give the spots that a planet is sure to serve after up to two moves."""
    return 0 if planet == NONE else rules.served[rounds, planet, state.house[planet]]


@compiled
def turns_retrograde(state: Record, rules: Record, planet: int) -> bool:
    return is_retrograde_in(rules, planet, next_house(state, rules, planet))


@compiled
def will_strike(state: Record, rules: Record, planet: int, seat: int) -> bool:
    """Say whether a planet's next move is sure to make it penalise this seat's pawns, where it activates them."""
    return is_penalty(turns_retrograde(state, rules, planet), planet == state.color[seat])
