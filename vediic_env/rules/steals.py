"""The purple card: one card, drawn at random, from each of two opponents (or `victims_per_purple`)."""

from gamecore.bits import bit, has
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import DRAW
from vediic_env.moments import AFTER_STEAL, BEFORE_STEAL
from vediic_env.rules.basics import allow, call_before, call_house_rule, gain, lose, opponent, resume_turn, wait_for
from vediic_env.rules.memory import remember_steal
from vediic_env.state import COLORS, ENLIGHTENMENT, MOST_ENLIGHTENMENT, NONE, SEAT, STEAL, STOLEN_CARD, VICTIM


@compiled
def stealable_enlightenment(state: Record, rules: Record, victim: int) -> int:
    hoards = rules.ascension and state.enlightenment[victim] == MOST_ENLIGHTENMENT
    return MOST_ENLIGHTENMENT if hoards and state.enlightenment[state.turn] < MOST_ENLIGHTENMENT else 0


@compiled
def can_be_robbed(state: Record, rules: Record, victim: int) -> bool:
    """The target, if there is one, is this card's latest victim."""
    has_cards = state.hand_size[victim] > 0 or stealable_enlightenment(state, rules, victim) > 0
    return has_cards and victim != state.target and not has(state.robbed, victim)


@compiled
def possible_victims(state: Record, rules: Record) -> int:
    victims = 0
    for places in range(1, rules.players):
        victims += can_be_robbed(state, rules, opponent(state, rules, places))
    return victims


@compiled
def begin_stealing(state: Record, rules: Record) -> None:
    state.due = rules.victims_per_purple
    wait_for(state, state.turn, VICTIM)


@compiled
def legal_victims(state: Record, rules: Record, actions: Array) -> int:
    count = 0
    for places in range(1, rules.players):
        if can_be_robbed(state, rules, opponent(state, rules, places)):
            count = allow(rules, actions, count, SEAT, places - 1)
    return count


@compiled
def name_victim(state: Record, rules: Record, victim: int) -> None:
    if state.target != NONE and state.due > 1:  # with one victim to go, no seat can be named again anyway
        state.robbed |= bit(state.target)
    state.target = victim
    if not call_before(state, rules, BEFORE_STEAL, state.turn, victim, 0, 1):
        wait_for(state, DRAW, STEAL)


@compiled
def reach_for_card(state: Record, rules: Record, is_allowed: bool) -> None:
    """A victim that a house rule has shielded, or left with nothing, still counts as robbed."""
    if is_allowed and state.hand_size[state.target] + stealable_enlightenment(state, rules, state.target) > 0:
        wait_for(state, DRAW, STEAL)
    else:
        state.due -= 1
        rob_next_victim(state, rules)


@compiled
def steal_weights(state: Record, rules: Record, outcomes: Array, weights: Array) -> int:
    for card in range(COLORS + 1):
        outcomes[card] = STOLEN_CARD + card
    for color in range(COLORS):
        weights[color] = state.hand[state.target, color]
    weights[ENLIGHTENMENT] = stealable_enlightenment(state, rules, state.target)
    return COLORS + 1


@compiled
def steal(state: Record, rules: Record, card: int) -> None:
    thief, victim = state.turn, state.target
    if card == ENLIGHTENMENT:
        state.enlightenment[victim] -= 1
        state.enlightenment[thief] += 1
    elif rules.players == 2 or rules.open_hands:  # nobody is left who does not see the card
        lose(state, victim, card, 1)
        gain(state, thief, card, 1)
    else:
        remember_steal(state, rules, thief, victim, card)
        state.hand[victim, card] -= 1
        state.hand_size[victim] -= 1
        state.hand[thief, card] += 1
        state.hand_size[thief] += 1
        for color in range(COLORS):  # to the onlookers it could have been any colour
            state.known[victim, color] = max(0, state.known[victim, color] - 1)
    state.due -= 1
    if not call_house_rule(state, rules, AFTER_STEAL, thief, victim, card):
        rob_next_victim(state, rules)


@compiled
def rob_next_victim(state: Record, rules: Record) -> None:
    if state.due > 0 and possible_victims(state, rules) > 0:
        wait_for(state, state.turn, VICTIM)
    else:
        resume_turn(state)
