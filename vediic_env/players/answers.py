"""Answering a house rule's question: try both answers, and keep the one that leaves the seat better off."""

from gamecore.bits import count_of
from gamecore.compiler import Array, Record, compiled
from gamecore.compiling.branches import seldom_run
from gamecore.house import calls
from gamecore.house.entry_points import copy_of
from gamecore.streams import random_fraction
from vediic_env.forecast import served_in
from vediic_env.players.hands import Aim, packed, worth
from vediic_env.rules import resample
from vediic_env.rules.basics import spots_of

ENLIGHTENMENT_WORTH, TURN_WORTH, RIVALS_SHARE = 8.0, 3.0, 0.25  # roughly in cards


@compiled
def answers_yes(state: Record, rules: Record, style: Record, aim: Aim, stream: Array) -> bool:
    seldom_run()
    guess = copy_of(state)  # the rule may read any hand
    resample(guess, rules, state.actor, stream)
    gain = worth_of_answer(guess, rules, style, aim, 1) - worth_of_answer(guess, rules, style, aim, 0)
    return gain + style.noise * (random_fraction(stream, 0) - 0.5) > 0


@compiled
def worth_of_answer(state: Record, rules: Record, style: Record, aim: Aim, answer: int) -> float:
    seat, after = state.actor, copy_of(state)
    calls.give_answer(after, answer)
    calls.run(after, rules)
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
