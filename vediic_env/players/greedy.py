"""The greedy player: it takes whatever pays at once, and plans nothing."""

from gamecore.bits import has
from gamecore.compiler import Array, Record, compiled
from gamecore.streams import random_fraction
from vediic_env.forecast import served_in
from vediic_env.rules.basics import different_colors, opposing_spots, spots_of
from vediic_env.rules.offers import total
from vediic_env.state import ACCEPT, ANSWER, ASCEND, DONATE, END, MOVE, ORANGE, PASS, PAY, PLAY, PURPLE, TAKE, TURN


@compiled
def greedy_action(state: Record, rules: Record, legal: Array, stream: Array) -> int:
    best, best_gain = legal[0], -1e9
    for action in legal:
        verb = rules.verb[action]
        gain = gain_at_once(state, rules, verb, action - rules.first_action[verb]) + 0.1 * random_fraction(stream, 0)
        if gain > best_gain:
            best, best_gain = action, gain
    return best


@compiled
def gain_at_once(state: Record, rules: Record, verb: int, detail: int) -> float:
    seat = state.actor
    if verb == TAKE:
        return 40.0 + (state.hand[seat, detail] == 0)
    if verb == ASCEND or verb == DONATE:
        return 30.0
    if verb == PLAY and (detail == PURPLE or detail == ORANGE):
        return 20.0
    if verb == PAY:
        return 0.2 * state.hand[seat, detail]
    if verb == ACCEPT:
        return 0.0 if state.phase != ANSWER or total(state.given) > total(state.wanted) else -200.0
    if verb == MOVE:
        return move_gain(state, rules, detail // rules.spots, detail % rules.spots) if state.phase >= TURN else 0.0
    return 0.0 if verb == END or verb == PASS else -100.0


@compiled
def move_gain(state: Record, rules: Record, pawn: int, spot: int) -> float:
    seat, gain = state.turn, 0.0
    for planet in range(rules.colors):
        paying = served_in(state, rules, planet, 1)
        cards = rules.favoritism if planet == state.color[seat] else 1
        gain += cards * (1.0 * has(paying, spot) - 1.0 * has(paying, state.pawn[seat, pawn]))
    if has(spots_of(state, seat) | opposing_spots(state, rules, seat), spot):
        gain -= 1.0
    if has(served_in(state, rules, state.justice, 0), spot) and different_colors(state, seat) >= rules.donation_size:
        gain += 10.0
    return gain
