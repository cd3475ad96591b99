"""What many positions of a search share: where the planets will be, and what was last worked out for each seat."""

import numpy as np

from gamecore.bits import bit, lowest, without_lowest
from gamecore.compiler import Record, compiled, record
from gamecore.contract import DIE_FACES
from vediic_env.data import HOUSES, MAX_SPOTS
from vediic_env.players.planner.colors import favoured_spots
from vediic_env.rules.basics import house_after, is_retrograde_in
from vediic_env.state import COLORS, NO_HOUSE, NONE, PLANET_PLACEMENT, SEATS

ROUNDS = 5  # now, and after each of the next four moves
PAY_ROUNDS = 4
NEVER = 7  # as rounds until a planet is retrograde

# What the parts of a seat's features were last worked out from, and what they found out for each other.
OF_EACH_SEAT = (
    "hand_key", "pawns_key", "watched", "starts_after", "waits_for", "stage", "need", "goal", "donations", "shortfall",
    "has_useful_trade", "size_after_pay", "colors_after_pay", "purples_after_pay", "donations_after_pay",
    "shortfall_after_pay", "robbers",
)  # fmt: skip
MEMO = record(
    is_format_1=np.bool_,  # such weights learnt to see a seat's colour whatever it brings
    planets_key=np.int64,
    turn_key=np.int64,
    supplies_key=np.int64,
    sequence_key=np.int64,
    occupied=np.int64,
    shared_spots=np.int64,
    # By round and planet, the spots that it is sure to activate: in the first, only while it is not retrograde.
    serves=(np.int64, (ROUNDS, COLORS)),
    favours=(np.int64, (ROUNDS, COLORS)),  # as `favoured_spots` has them
    justice=(np.int64, ROUNDS),
    justice_after_throw=(np.int64, DIE_FACES),
    ever_activates=(np.int64, COLORS),
    rounds_to_retrograde=(np.int64, COLORS),
    # By round, the spots that pay at least one and at least two cards.
    pays_one=(np.int64, PAY_ROUNDS),
    pays_two=(np.int64, PAY_ROUNDS),
    # By round and spot, sets of planets.
    serving=(np.uint8, (PAY_ROUNDS, MAX_SPOTS)),
    striking=(np.uint8, (PAY_ROUNDS, MAX_SPOTS)),
    sixths=(np.uint8, MAX_SPOTS),  # of a card, from planets that throw a die for their next move
    **dict.fromkeys(OF_EACH_SEAT, (np.int64, SEATS)),
)


@compiled
def house_of(state: Record, planet: int) -> int:
    """A planet is nowhere until both of the dice that place it have been thrown."""
    return NO_HOUSE if state.phase == PLANET_PLACEMENT and planet == state.planet else np.int64(state.house[planet])  # type: ignore[return-value]


@compiled
def planets_key(state: Record) -> int:
    key = np.int64(state.justice + 1)
    for planet in range(COLORS):
        key = key << 4 | state.house[planet]
    return key << 1 | (state.phase == PLANET_PLACEMENT and state.due == 1)


@compiled
def follow_planets(state: Record, rules: Record, memo: Record) -> None:
    for spot in range(MAX_SPOTS):
        memo.sixths[spot] = 0
    for later in range(PAY_ROUNDS):
        memo.pays_one[later] = memo.pays_two[later] = 0
        for spot in range(MAX_SPOTS):
            memo.serving[later, spot] = memo.striking[later, spot] = 0
    for face in range(DIE_FACES):
        memo.justice_after_throw[face] = 0
    for planet in range(COLORS):
        follow_planet(state, rules, memo, planet)
    for later in range(ROUNDS):
        memo.justice[later] = 0 if state.justice == NONE else memo.serves[later, state.justice]


@compiled
def follow_planet(state: Record, rules: Record, memo: Record, planet: int) -> None:
    """Its path is known until it has been retrograde: then it throws a die."""
    house = house_of(state, planet)
    if house != NO_HOUSE and is_retrograde_in(rules, planet, house):
        foresee_throw(state, rules, memo, planet)
    memo.ever_activates[planet] = 0
    for any_house in range(1, HOUSES + 1):
        memo.ever_activates[planet] |= rules.activated[planet, any_house]
    memo.rounds_to_retrograde[planet] = NEVER
    for later in range(NEVER):
        is_retrograde = house != NO_HOUSE and is_retrograde_in(rules, planet, house)
        if later < ROUNDS:
            spots = rules.activated[planet, house]
            memo.favours[later, planet] = favoured_spots(rules, spots, is_retrograde or memo.is_format_1)
            memo.serves[later, planet] = 0 if is_retrograde else spots
            if later < PAY_ROUNDS and planet < rules.colors:
                mark_spots(memo, later, planet, spots, is_retrograde)
        if is_retrograde:
            memo.rounds_to_retrograde[planet] = later
        house = NO_HOUSE if is_retrograde or house == NO_HOUSE else house_after(house, rules.planet_step)


@compiled
def mark_spots(memo: Record, later: int, planet: int, spots: int, is_retrograde: bool) -> None:
    if not is_retrograde:
        memo.pays_two[later] |= memo.pays_one[later] & spots
        memo.pays_one[later] |= spots
    planets = memo.striking if is_retrograde else memo.serving
    while spots:
        planets[later, lowest(spots)] |= bit(planet)
        spots = without_lowest(spots)


@compiled
def foresee_throw(state: Record, rules: Record, memo: Record, planet: int) -> None:
    for face in range(DIE_FACES):
        spots = rules.activated[planet, house_after(state.house[planet], face + 1)]
        if planet == state.justice:
            memo.justice_after_throw[face] = spots
        while spots and planet < rules.colors:
            memo.sixths[lowest(spots)] += 1
            spots = without_lowest(spots)
