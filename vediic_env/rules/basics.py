"""What every other rule builds on: cards changing hands, pawns, planets and whose move it is."""

import numpy as np

from gamecore.bits import bit, count_of, has
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import FINISHED
from gamecore.driver import seat_after
from gamecore.house import calls
from vediic_env.data import HOUSES
from vediic_env.moments import AFTER_WIN
from vediic_env.state import COLORS, HOUSE_RULE, NONE, ORANGE, OVER, PAWNS, TURN, UNLIMITED


@compiled
def wait_for(state: Record, actor: int, phase: int) -> None:
    state.actor = actor
    state.phase = phase


@compiled
def resume_turn(state: Record) -> None:
    """Finish the action in progress."""
    state.planet = state.target = state.moving_pawn = state.destination = NONE
    state.due = state.paid = state.robbed = 0
    wait_for(state, state.turn, TURN)


@compiled
def begin_sequence(state: Record) -> None:
    state.first_action = True
    state.moved = False
    state.donations = 0
    resume_turn(state)


@compiled
def win(state: Record, rules: Record, seat: int) -> None:
    resume_turn(state)
    if not call_house_rule(state, rules, AFTER_WIN, seat, 0, 0):
        end_game(state, seat)


@compiled
def end_game(state: Record, winner: int) -> None:
    state.winner = winner
    wait_for(state, FINISHED, OVER)


@compiled
def call_house_rule(state: Record, rules: Record, moment: int, seat: int, detail: int, count: int) -> bool:
    """Make the house rule's function for this moment the next step, if it has one.

    `house_calls.resume` then takes over what would have followed.
    """
    if not has(rules.house_moments, moment):
        return False
    calls.begin_call(state, moment, seat, detail, count, 0)
    wait_for(state, state.turn, HOUSE_RULE)
    return True


@compiled
def call_before(state: Record, rules: Record, moment: int, seat: int, detail: int, more: int, amount: int) -> bool:
    """Likewise before an effect of so much, which `house_calls.carry_out` then lets happen."""
    if not has(rules.house_moments, moment):
        return False
    calls.begin_call_before(state, moment, seat, detail, more, amount)
    wait_for(state, state.turn, HOUSE_RULE)
    return True


@compiled
def allow(rules: Record, actions: Array, count: int, verb: int, detail: int) -> int:
    """Add an action to the list of legal ones; return the list's new length."""
    actions[np.uint64(count)] = rules.first_action[verb] + detail
    return count + 1


@compiled
def allow_if(legal: bool, rules: Record, actions: Array, count: int, verb: int, detail: int) -> int:
    """As `allow`, with no branch to guess wrong: an action that is not legal lands past the list's end."""
    allow(rules, actions, count, verb, detail)
    return count + legal


@compiled
def starter_of(rules: Record, round_number: int) -> int:
    return (round_number - 1) % rules.players if rules.rotate_starter and round_number > 0 else 0


@compiled
def opponent(state: Record, rules: Record, places: int) -> int:
    """Give the seat so many places after the one whose turn it is."""
    return seat_after(state.turn, places, rules.players)


@compiled
def gain(state: Record, seat: int, color: int, count: int) -> None:
    """Add cards to a hand, in everyone's sight."""
    state.hand[seat, color] += count
    state.known[seat, color] += count
    state.hand_size[seat] += count


@compiled
def lose(state: Record, seat: int, color: int, count: int) -> None:
    """Take cards from a hand, in everyone's sight."""
    state.hand[seat, color] -= count
    state.known[seat, color] = max(0, state.known[seat, color] - count)
    state.hand_size[seat] -= count


@compiled
def draw_from_bank(state: Record, seat: int, color: int, count: int) -> int:
    """Give a seat so many cards, or what the bank has left; return how many that was."""
    available = min(count, state.bank[color])
    state.bank[color] -= available
    gain(state, seat, color, available)
    return available


@compiled
def pay_to_bank(state: Record, seat: int, color: int, count: int) -> None:
    lose(state, seat, color, count)
    state.bank[color] += count


@compiled
def plays_left(state: Record, rules: Record, seat: int, color: int) -> int:
    """Orange is played between the turns, so its cap is for each seat's penalties of one round."""
    if color == ORANGE:
        return rules.plays_per_turn[color] - state.protections[seat]
    return rules.plays_per_turn[color] - (state.plays[color] if seat == state.turn else 0)


@compiled
def playable(state: Record, rules: Record, seat: int, color: int) -> int:
    """Count the cards of a colour that a seat holds and may still play."""
    return min(state.hand[seat, color], plays_left(state, rules, seat, color))


@compiled
def count_plays(state: Record, rules: Record, seat: int, color: int, cards: int) -> None:
    if rules.plays_per_turn[color] != UNLIMITED:
        if color == ORANGE:
            state.protections[seat] += cards
        else:
            state.plays[color] += cards


@compiled
def charity_available(state: Record, color: int) -> int:
    return state.charity[color] - state.held_back[color]


@compiled
def colors_held(state: Record, seat: int) -> int:
    colors = 0
    for color in range(COLORS):
        colors |= (state.hand[seat, color] > 0) * bit(color)
    return colors


@compiled
def different_colors(state: Record, seat: int) -> int:
    return count_of(colors_held(state, seat))


@compiled
def spots_of(state: Record, seat: int) -> int:
    spots = 0
    for pawn in range(PAWNS):
        if state.pawn[seat, pawn] != NONE:
            spots |= bit(state.pawn[seat, pawn])
    return spots


@compiled
def opposing_spots(state: Record, rules: Record, seat: int) -> int:
    spots = 0
    for places in range(1, rules.players):
        spots |= spots_of(state, seat_after(seat, places, rules.players))
    return spots


@compiled
def has_ascended(state: Record, seat: int) -> bool:
    return state.pawn[seat, 0] == NONE or state.pawn[seat, 1] == NONE


@compiled
def house_after(house: int, steps: int) -> int:
    later = house + steps
    return later - HOUSES if later > HOUSES else later


@compiled
def is_retrograde_in(rules: Record, planet: int, house: int) -> bool:
    return rules.retrograde and house == rules.retrograde_house[planet]


@compiled
def is_retrograde(state: Record, rules: Record, planet: int) -> bool:
    return is_retrograde_in(rules, planet, state.house[planet])


@compiled
def is_penalty(retrograde: bool, own_color: bool) -> bool:
    """A retrograde planet strikes every seat but the one of its own colour, which it pays as usual."""
    return retrograde and not own_color


@compiled
def strikes(state: Record, rules: Record, planet: int, seat: int) -> bool:
    return is_penalty(is_retrograde(state, rules, planet), planet == state.color[seat])


@compiled
def activated(state: Record, rules: Record, planet: int) -> int:
    return rules.activated[planet, state.house[planet]]


@compiled
def served_from(rules: Record, planet: int, house: int) -> int:
    """Give the spots where a planet in this house trades, or takes donations: none if retrograde."""
    return rules.served[0, planet, house]


@compiled
def served(state: Record, rules: Record, planet: int) -> int:
    return served_from(rules, planet, state.house[planet])
