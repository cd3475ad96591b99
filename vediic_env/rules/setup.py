"""Setup: colours, Justice's host, starting cards, pawns and planets."""

from gamecore.bits import bit, has
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import DICE, SETUP
from vediic_env.rules.basics import allow, draw_from_bank, house_after, opposing_spots, spots_of, wait_for
from vediic_env.rules.moves import allow_moves
from vediic_env.rules.planets import begin_rewards
from vediic_env.state import (
    COLOR,
    COLOR_DRAW,
    COLOR_PICK,
    COLORS,
    JUSTICE_DRAW,
    NO_HOUSE,
    NONE,
    PAWN_PLACEMENT,
    PAWNS,
    PLANET_PLACEMENT,
    SEATS,
    STARTING_CARD,
    TAKE,
)


@compiled
def start(state: Record, rules: Record) -> None:
    state.winner = state.justice = state.planet = state.target = NONE
    state.moving_pawn = state.destination = NONE
    state.supply = rules.enlightenment_cards
    for color in range(rules.colors):
        state.bank[color] = rules.cards_per_color[color]
    for seat in range(SEATS):
        state.color[seat] = rules.listed_color[seat]
        state.pawn[seat, 0] = state.pawn[seat, 1] = NONE
    continue_setup(state, rules)


@compiled
def continue_setup(state: Record, rules: Record) -> None:
    """Wait for the first thing that setup still lacks."""
    for seat in range(rules.players):
        if state.color[seat] == NONE:
            state.turn = seat
            if rules.pick_colors:
                return wait_for(state, seat, COLOR_PICK)
            return wait_for(state, SETUP, COLOR_DRAW)
    if state.justice == NONE:
        if rules.listed_host == NONE:
            return wait_for(state, SETUP, JUSTICE_DRAW)
        state.justice = rules.listed_host
    for seat in range(rules.players):
        if state.hand_size[seat] < rules.starting_cards[seat]:
            state.turn = seat
            return wait_for(state, seat, STARTING_CARD)
    for pawn in range(PAWNS):
        for place in range(rules.players):
            seat = place if pawn == 0 else rules.players - 1 - place
            if state.pawn[seat, pawn] == NONE:
                state.turn = seat
                return wait_for(state, seat, PAWN_PLACEMENT)
    for planet in range(COLORS):
        if state.house[planet] == NO_HOUSE:
            state.planet = planet
            state.due = 2
            return wait_for(state, DICE, PLANET_PLACEMENT)
    return begin_rewards(state)


@compiled
def free_colors(state: Record, rules: Record) -> int:
    colors = bit(rules.colors) - 1
    for seat in range(rules.players):
        if state.color[seat] != NONE:
            colors &= ~bit(state.color[seat])
    return colors


@compiled
def drawable_colors(state: Record, rules: Record) -> int:
    """A host named in the options stays free, as a random one would, if there is a spare colour."""
    if rules.listed_host != NONE and rules.players < COLORS:
        return free_colors(state, rules) & ~bit(rules.listed_host)
    return free_colors(state, rules)


@compiled
def possible_hosts(state: Record, rules: Record) -> int:
    return free_colors(state, rules) if rules.players < COLORS else bit(COLORS) - 1


@compiled
def legal_setup_actions(state: Record, rules: Record, actions: Array) -> int:
    seat, count = state.turn, 0
    if state.phase == PAWN_PLACEMENT:
        empty = rules.every_spot & ~spots_of(state, seat) & ~opposing_spots(state, rules, seat)
        return allow_moves(rules, actions, count, 0 if state.pawn[seat, 0] == NONE else 1, empty)
    for color in range(rules.colors):
        if state.phase == COLOR_PICK:
            if has(free_colors(state, rules), color):
                count = allow(rules, actions, count, COLOR, color)
        elif state.bank[color] > 0 and color != state.color[seat]:
            count = allow(rules, actions, count, TAKE, color)
    return count


@compiled
def make_setup_choice(state: Record, rules: Record, detail: int) -> None:
    if state.phase == JUSTICE_DRAW:
        state.justice = detail
    elif state.phase == STARTING_CARD:
        draw_from_bank(state, state.turn, detail, 1)
    elif state.phase == PAWN_PLACEMENT:
        state.pawn[state.turn, detail // rules.spots] = detail % rules.spots
    else:
        state.color[state.turn] = detail
    continue_setup(state, rules)


@compiled
def place_planet(state: Record, rules: Record, die: int) -> None:
    """Move a planet by one of the two dice that take it forward from its R house."""
    planet = state.planet
    house = rules.retrograde_house[planet] if state.house[planet] == NO_HOUSE else state.house[planet]
    state.house[planet] = house_after(house, die)
    state.due -= 1
    if state.due == 0:
        continue_setup(state, rules)
