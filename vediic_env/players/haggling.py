"""The haggler: `heuristic`, but it spends its offers on asking two or three cards for one."""

from gamecore.compiler import Array, Record, compiled
from gamecore.streams import random_fraction
from vediic_env.players.heuristic import heuristic_action
from vediic_env.rules.basics import opponent
from vediic_env.rules.hidden import cards_seen
from vediic_env.rules.offers import total
from vediic_env.state import COLORS, END, GIVE, MOVE, NONE, OFFER, SEAT, TURN, WANT

THIRD_CARD = 0.25  # the share of offers that ask for one


@compiled
def haggler_action(state: Record, rules: Record, style: Record, legal: Array, stream: Array) -> int:
    if state.phase == OFFER:
        return most_grasping(state, rules, legal, stream)
    action = heuristic_action(state, rules, style, legal, stream)
    if state.phase == TURN and (rules.verb[action] == MOVE or rules.verb[action] == END):
        gift = most_grasping(state, rules, legal, stream)
        return gift if rules.verb[gift] == GIVE else action
    return action


@compiled
def most_grasping(state: Record, rules: Record, legal: Array, stream: Array) -> int:
    """Give one card, want what the best-known hand holds, and ask a seat that can pay."""
    wants_more = total(state.wanted) < 2 + (random_fraction(stream, 0) < THIRD_CARD)
    best, best_appeal = legal[0], -1e9
    for action in legal:
        verb = rules.verb[action]
        detail, appeal = action - rules.first_action[verb], -100.0
        if verb == GIVE and state.phase == TURN:
            appeal = 0.5 * state.hand[state.turn, detail]
        elif verb == WANT and wants_more:
            appeal = -1e9
            for places in range(1, rules.players):
                appeal = max(appeal, 100.0 - shortfall(state, rules, opponent(state, rules, places), detail))
        elif verb == SEAT:
            appeal = -shortfall(state, rules, opponent(state, rules, detail + 1), NONE)
        appeal += random_fraction(stream, 0)
        if appeal > best_appeal:
            best, best_appeal = action, appeal
    return best


@compiled
def shortfall(state: Record, rules: Record, other: int, further_color: int) -> float:
    """Count the wanted cards, and one of a further colour, that this seat is not known to hold."""
    missing = 0.0
    for color in range(COLORS):
        wanted = state.wanted[color] + (color == further_color)
        missing += max(0, wanted - cards_seen(state, rules, state.turn, other, color))
    return missing
