"""The door from Python into the search: one kernel, which answers a batch of questions about states."""

from typing import NamedTuple

import numpy as np

from agents.planner import features
from agents.planner.features import AT_REST
from agents.planner.search import (
    MAX_NODES,
    ROOT,
    Search,
    begin_tree,
    gains,
    grow_tree,
    guess_hidden,
    merit,
    noisy_choice,
    rate_actions,
)
from agents.planner.simd import load, store, zeros
from gamecore.compiler import Array, Record, compiled, kernel, local_array, record
from gamecore.contract import MAX_ACTIONS, MAX_SEATS, NO_ACTION

CHOOSE, JUDGE, PLAN = range(3)  # the actor's action; the chances as things stand; those after the seat's best play
SETUP_NOISE = 1e-6  # breaks ties, or the first seat would always pick the same of several equal colours
OFFER_COST = 0.001  # in a rating, so that a pupil makes no idle offers
FACE_UP = -1  # in place of the seat whose guesses are used
LONGEST_DEED = 24

QUERY = record(
    slot=np.int64,
    variant=np.int64,
    seed=np.uint64,
    seat=np.int64,
    deed=(np.int16, LONGEST_DEED + 1),  # played first, up to a NO_ACTION
    # The answer.
    chances=(np.float32, MAX_SEATS),
    action=np.int64,
    is_futile=np.bool_,
    is_at_rest=np.bool_,
    # Of the root's actions, on the last guess.
    choices=np.int64,
    second_best=np.float32,
    average=np.float32,
)


class Ratings(NamedTuple):
    """Both are [decision, action], and -inf where they do not apply. An action that is not worth a look has neither."""

    chances: Array  # the actor's chance to win after it
    gains: Array  # for a step of an offer, which only adds to whatever the seat does next


def new_ratings(decisions: int, actions: int) -> Ratings:
    return Ratings(*np.full((2, decisions, actions), -np.inf, np.float32))


NO_RATINGS = new_ratings(0, 0)


def new_queries(slots: Array, variants: Array | int = 0, seeds: Array | int = 0, seats: Array | int = FACE_UP) -> Array:
    queries = np.zeros(len(slots), QUERY)
    queries["slot"], queries["variant"], queries["seed"], queries["seat"] = slots, variants, seeds, seats
    queries["deed"] = NO_ACTION
    return queries


@kernel
def answer(states: Array, rules: Array, search: Search, kind: int, queries: Array, ratings: Ratings) -> None:
    """To CHOOSE also writes the `ratings`, unless they are empty."""
    actions, merits = local_array(MAX_ACTIONS, np.int64), local_array(MAX_ACTIONS, np.float64)
    last_variant = -1
    for number, query in enumerate(queries):
        state, variant = states[query.slot], rules[query.variant]
        search.evaluator.accumulator[0].is_fresh |= query.variant != last_variant
        last_variant = query.variant
        if kind == CHOOSE:
            count = rate_actions(state, variant, search, query.seed, actions, merits)
            noise = max(search.planning[0].noise, SETUP_NOISE if state.round_number == 0 else 0.0)
            query.action = actions[noisy_choice(merits[:count], noise, query.seed)]
            if len(ratings.chances):
                for index in range(count):
                    if merits[index] >= 0 or actions[index] == query.action:
                        ratings.chances[number, actions[index]] = max(merits[index], 0)
                rate_offers(search, state.actor, ratings.chances[number], ratings.gains[number])
        else:
            appraise(state, variant, search, search.planning[0].expansions if kind == PLAN else 0, query)


@compiled
def rate_offers(search: Search, seat: int, chances: Array, offer_gains: Array) -> None:
    """Rate an action by the best offer that it begins. One that should be refused gains nothing, but may still harm."""
    nodes, planning = search.nodes, search.planning[0]
    for at in range(ROOT + 1, planning.nodes):
        offer, gain = nodes[at], np.float32(0)
        if offer.needs_consent:
            if offer.children:
                accepted = nodes[offer.first_child]
                gain = accepted.chances[seat] - planning.origin[seat]
                gain = gain if gains(accepted, planning, offer.actor) else min(gain, np.float32(0))
            first_step = at
            while nodes[first_step].parent != ROOT:
                first_step = nodes[first_step].parent
            action = nodes[first_step].choice
            chances[action], offer_gains[action] = -np.inf, max(offer_gains[action], gain - OFFER_COST)


@compiled
def appraise(state: Record, rules: Record, search: Search, expansions: int, query: Record) -> None:
    guess, root = search.states[MAX_NODES - 1 :], search.nodes[ROOT]
    guesses = 1 if query.seat == FACE_UP else search.planning[0].guesses
    chances, query.is_futile = zeros(MAX_SEATS), True
    for number in range(guesses):
        guess[0] = state
        if query.seat != FACE_UP:
            guess_hidden(state, rules, query.seat, query.seed, number, guess)
        is_paused = False
        for action in query.deed:
            if action == NO_ACTION:
                break
            is_paused = features.advance(guess[0], rules, np.int64(action))  # type: ignore[arg-type]
        begin_tree(guess[0], rules, search, is_paused)
        grow_tree(rules, search, np.int64(state.actor), expansions, False)  # type: ignore[arg-type]
        chances = chances + load(root.chances, 0, MAX_SEATS)
        query.is_futile &= root.is_futile
    store(query.chances, 0, chances / guesses)
    if expansions and root.actor >= 0:
        query.is_at_rest = features.situation(search.states[ROOT], rules) == AT_REST
        describe_choices(search.nodes, query)


@compiled
def describe_choices(nodes: Array, query: Record) -> None:
    root = nodes[ROOT]
    best = second = total = 0.0
    for index in range(root.children):
        value = merit(nodes[root.first_child + index], root.actor)
        if value >= 0:
            best, second = max(best, value), max(second, min(best, value))
            total += value
            query.choices += 1
    query.second_best, query.average = second if query.choices > 1 else best, total / max(query.choices, 1)
