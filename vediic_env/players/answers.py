"""A house rule's questions and new actions: try each, and keep the one that leaves the seat best off."""

from gamecore.bits import count_of
from gamecore.compiler import Array, Record, compiled
from gamecore.compiling.branches import seldom_run
from gamecore.house import calls, choices
from gamecore.house.entry_points import copy_of
from gamecore.streams import random_fraction
from vediic_env.forecast import served_in
from vediic_env.players.hands import Aim, packed, worth
from vediic_env.rules import resample
from vediic_env.rules.basics import spots_of
from vediic_env.state import NONE

ENLIGHTENMENT_WORTH, TURN_WORTH, RIVALS_SHARE = 8.0, 3.0, 0.25  # roughly in cards
LEAST_GAIN = 0.05  # that a new action is taken for


@compiled
def answers_yes(state: Record, rules: Record, style: Record, aim: Aim, stream: Array) -> bool:
    seldom_run()
    guess = copy_of(state)  # the rule may read any hand
    resample(guess, rules, state.actor, stream)
    gain = worth_of_answer(guess, rules, style, aim, 1) - worth_of_answer(guess, rules, style, aim, 0)
    return gain + style.noise * (random_fraction(stream, 0) - 0.5) > 0


@compiled
def best_choice(state: Record, rules: Record, style: Record, aim: Aim, legal: Array, stream: Array) -> int:
    """Give the best answer to a question. In a turn, give the best new action, or NONE if none gains."""
    seldom_run()
    guess, is_asked = copy_of(state), state.moment != calls.NO_MOMENT
    resample(guess, rules, state.actor, stream)
    best, best_worth = NONE, -1e9 if is_asked else worth_to(state.actor, guess, rules, style, aim) + LEAST_GAIN
    for action in legal:
        if is_asked or choices.is_new_action(rules, action):
            after = copy_of(guess)
            choices.try_choice(after, rules, action)
            value = worth_to(state.actor, after, rules, style, aim) + LEAST_GAIN * random_fraction(stream, 0)
            if value > best_worth:
                best, best_worth = action, value
    return best


@compiled
def worth_of_answer(state: Record, rules: Record, style: Record, aim: Aim, answer: int) -> float:
    after = copy_of(state)
    calls.give_answer(after, answer)
    calls.run(after, rules)
    return worth_to(state.actor, after, rules, style, aim)


@compiled
def worth_to(seat: int, after: Record, rules: Record, style: Record, aim: Aim) -> float:
    value = worth(style, aim, packed(after.hand[seat]))
    for other in range(rules.players):
        if other == seat:
            value += standing(after, rules, style, seat)
        else:
            value -= RIVALS_SHARE * (standing(after, rules, style, other) + after.hand_size[other])
    return value


@compiled
def standing(state: Record, rules: Record, style: Record, seat: int) -> float:
    """Value all that a seat has besides its hand."""
    spots, turns = spots_of(state, seat), state.extra_turns[seat] - state.skip[seat]
    value = ENLIGHTENMENT_WORTH * state.enlightenment[seat] + TURN_WORTH * turns
    for planet in range(rules.colors):
        value += style.income * count_of(spots & served_in(state, rules, planet, 1))
    justice = served_in(state, rules, state.justice, 0) | served_in(state, rules, state.justice, 1)
    return value + style.justice_next * (spots & justice != 0)
