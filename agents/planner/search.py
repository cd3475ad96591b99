"""Looking ahead with the rules: a tree of one seat's deeds, whose leaves the network judges.

A *deed* is a run of actions, with any chance and answers among them, up to the next state at rest. To
*expand* a position is to list and judge all its deeds. The search expands the root, and then, best first,
positions in which the same seat acts again. A seat's node is worth its best child, and chance's the mean.
"""

import math
import threading
from typing import NamedTuple

import numpy as np

from agents.planner import features
from agents.planner.features import AT_REST, AWAITING_CONSENT, LISTING
from agents.planner.network import Evaluator, aligned, evaluate
from agents.planner.simd import load, store, zeros
from agents.play.restrictions import is_barred
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, local_array, record
from gamecore.contract import CAPPED, DICE, DIE_FACES, MAX_ACTIONS, MAX_OUTCOMES, MAX_SEATS, NO_ACTION
from gamecore.streams import random_fraction, stream_start

MAX_NODES = 8192
ROOT, NO_NODE = 0, -1
LEAST_GAIN = 0.001  # that a seat makes an offer for, or is expected to consent for
LEAST_CHANCE = 1e-30
FULL_EFFORT = 1.25  # times a fair share of the wins: a seat with less gains less from a deep look, so it takes less

NODE = record(
    chances=(np.float32, MAX_SEATS),
    weight=np.float32,  # of an outcome among its siblings
    parent=np.int32,
    first_child=np.int32,
    children=np.int32,
    expansions=np.int32,  # at or below it
    choice=np.int16,  # the action or outcome that led here
    actor=np.int16,
    is_open=np.bool_,  # a position at or below it can still be expanded
    is_futile=np.bool_,  # the deed cannot be finished, or is an offer that one side would not want
    is_paused=np.bool_,  # the game's `advance` stopped early
    needs_consent=np.bool_,
)
PLANNING = record(
    expansions=np.int64,
    guesses=np.int64,
    optimism=np.float64,  # how much better than it looks an unexpanded position may be, at even chances
    noise=np.float64,  # the scale of Gumbel noise on the logit of each action's value
    offers=np.bool_,
    thorough=np.bool_,
    nodes=np.int64,  # in the tree
    origin=(np.float32, MAX_SEATS),  # the root's chances, as the network judges it
)

_of_thread = threading.local()


class Search(NamedTuple):
    """All that a planner needs, in the thread that made it."""

    evaluator: Evaluator
    planning: Array
    listing: Array
    barred: Array
    nodes: Array
    states: Array  # one for each node


def new_search(evaluator: Evaluator, planning: Array, barred: Array, state_dtype: np.typing.DTypeLike) -> Search:
    """The searches of one thread share the room for a tree, since fresh memory costs more than a decision."""
    trees = vars(_of_thread)
    if state_dtype not in trees:
        trees[state_dtype] = aligned((MAX_NODES,), NODE), aligned((MAX_NODES,), state_dtype)  # type: ignore[index]
    return Search(evaluator, planning.copy(), np.zeros(1, LISTING), barred, *trees[state_dtype])  # type: ignore[index]


@compiled
def write_result(state: Record, rules: Record, chances: Array) -> None:
    """The seats with the best reward share a win. A capped game pays all alike."""
    rewards = local_array(MAX_SEATS, np.float64)[: rules.players]
    driver.write_rewards(state, rules, rewards)
    best, winners = -np.inf, 0
    for seat in range(rules.players):
        best = max(best, rewards[seat])
    for seat in range(rules.players):
        winners += rewards[seat] == best
    for seat in range(rules.players):
        chances[seat] = (rewards[seat] == best or state.actor == CAPPED) / winners


@compiled
def begin_node(node: Record, parent: int, choice: int, actor: int, is_paused: bool) -> None:
    store(node.chances, 0, zeros(MAX_SEATS))
    node.parent, node.choice, node.actor, node.is_paused = parent, choice, actor, is_paused
    node.children = node.expansions = 0
    node.is_open = node.is_futile = node.needs_consent = False


@compiled
def begin_tree(state: Record, rules: Record, search: Search, is_paused: bool) -> None:
    """Make a state the root, and judge it as it stands."""
    root, planning = search.nodes[ROOT], search.planning[0]
    search.states[ROOT] = state
    planning.nodes = 1
    begin_node(root, NO_NODE, NO_ACTION, state.actor, is_paused)
    if driver.is_over(state.actor):
        write_result(state, rules, root.chances)
    else:
        evaluate(state, rules, search.evaluator, root.chances)
    store(planning.origin, 0, load(root.chances, 0, MAX_SEATS))


@compiled
def list_actions(state: Record, rules: Record, listing: Record, barred: Array, must_act: bool, actions: Array) -> int:
    """List what the actor may try. If it `must_act`, neither bars nor pruning leave it with nothing."""
    count = legal = contract.legal_actions(state, rules, actions)
    if len(barred) and state.actor == listing.seat:
        count = 0
        for index in range(legal):
            if not is_barred(state, barred, actions[index]):
                actions[count], actions[index] = actions[index], actions[count]
                count += 1
        if count == 0 and must_act:
            count = legal
    kept = features.worth_trying(state, rules, listing, actions, count) if count else 0
    return count if kept == 0 and must_act else kept


@compiled
def list_outcomes(state: Record, rules: Record, outcomes: Array, weights: Array) -> int:
    if state.actor == DICE:
        for face in range(DIE_FACES):
            outcomes[face], weights[face] = face, 1
        return DIE_FACES
    count = 0
    for index in range(contract.chance_weights(state, rules, outcomes, weights)):
        if weights[index] > 0:
            outcomes[count], weights[count] = outcomes[index], weights[index]
            count += 1
    return count


@compiled
def add_children(rules: Record, search: Search, at: int, is_first_step: bool) -> None:
    nodes, states, planning, listing = search.nodes, search.states, search.planning[0], search.listing[0]
    node, state = nodes[np.uint64(at)], states[np.uint64(at)]
    choices, weights = local_array(MAX_ACTIONS, np.int64), local_array(MAX_OUTCOMES, np.int64)
    if node.actor >= 0:
        continues = not is_first_step and nodes[node.parent].actor == node.actor
        listing.previous = node.choice if continues else NO_ACTION
        count = list_actions(state, rules, listing, search.barred, at == ROOT and node.actor == listing.seat, choices)
    else:
        count = list_outcomes(state, rules, choices, weights)
    node.first_child, node.children = planning.nodes, count
    for index in range(count):
        child = np.uint64(planning.nodes + index)
        states[child] = state
        is_paused = features.advance(states[child], rules, choices[index])
        begin_node(nodes[child], at, choices[index], states[child].actor, is_paused)
        nodes[child].weight = 1 if node.actor >= 0 else weights[index]
    planning.nodes += count


@compiled
def expand(rules: Record, search: Search, at: int) -> None:
    """List and judge every deed from one node, and bring the values above it up to date."""
    nodes, planning, listing = search.nodes, search.planning[0], search.listing[0]
    listing.offers = planning.offers and at == ROOT  # no later plan leans on a yes
    listing.thorough = planning.thorough
    first, index = planning.nodes, at
    while index < planning.nodes:
        node, state = nodes[np.uint64(index)], search.states[np.uint64(index)]
        is_over = driver.is_over(node.actor)
        situation = AT_REST if is_over or node.is_paused else features.situation(state, rules)
        if is_over:
            write_result(state, rules, node.chances)
        elif index != at and (situation == AT_REST or planning.nodes > MAX_NODES - MAX_ACTIONS):
            evaluate(state, rules, search.evaluator, node.chances)
            node.is_open = node.actor == listing.seat and not node.is_paused
        else:
            node.needs_consent = situation == AWAITING_CONSENT and node.actor != listing.seat
            add_children(rules, search, index, index == at)
            if node.children == 0:
                node.is_futile, node.is_open = True, False
                store(node.chances, 0, load(planning.origin, 0, MAX_SEATS))
        index = first if index == at else index + 1
    for index in range(planning.nodes - 1, first - 1, -1):
        back_up(nodes, planning, listing.seat, index)
    while at != NO_NODE:
        back_up(nodes, planning, listing.seat, at)
        nodes[at].expansions += 1
        at = nodes[at].parent


@compiled
def merit(node: Record, seat: int) -> float:
    """Any deed that can be done comes before a futile one."""
    return node.chances[np.uint64(seat)] - np.float32(2) * node.is_futile


@compiled
def gains(node: Record, planning: Record, seat: int) -> bool:
    return node.chances[seat] >= planning.origin[seat] + LEAST_GAIN


@compiled
def back_up(nodes: Array, planning: Record, seat: int, at: int) -> None:
    node = nodes[np.uint64(at)]
    if node.children == 0:
        return
    first, end, is_open = np.uint64(node.first_child), np.uint64(node.first_child + node.children), False
    for child in range(first, end):
        is_open |= nodes[child].is_open
    if node.actor >= 0:
        best = first
        for child in range(first, end):
            best = child if merit(nodes[child], node.actor) > merit(nodes[best], node.actor) else best  # type: ignore[assignment]
        chances, node.is_futile = load(nodes[best].chances, 0, MAX_SEATS), nodes[best].is_futile
        if node.needs_consent:  # it is judged as it stands, as the seat that is asked will judge it
            is_open = False
            # Without a gain of its own, an offer would only put off bad news that the search has found.
            is_idle = planning.offers and not gains(nodes[best], planning, seat)
            if is_idle or not gains(nodes[best], planning, node.actor):
                chances, node.is_futile = load(planning.origin, 0, MAX_SEATS), True
    else:
        chances, weight = zeros(MAX_SEATS), np.float32(0)
        for child in range(first, end):
            chances = chances + load(nodes[child].chances, 0, MAX_SEATS) * nodes[child].weight
            weight += nodes[child].weight
        chances = chances / weight
    store(node.chances, 0, chances)
    node.is_open = is_open and not node.is_futile


@compiled
def most_promising(nodes: Array, planning: Record) -> int:
    """Go down to an open leaf: by value and optimism where a seat chooses, and evenly by weight where chance does."""
    at = ROOT
    while nodes[at].children:
        node, best, best_score = nodes[at], NO_NODE, -np.inf
        value = node.chances[max(node.actor, 0)]
        optimism = planning.optimism * 4 * value * (1 - value)
        for index in range(node.first_child, node.first_child + node.children):
            child = nodes[index]
            if node.actor >= 0:
                score = child.chances[node.actor] + optimism / (1 + child.expansions)
            else:
                score = child.weight / (1 + child.expansions)
            if child.is_open and score > best_score:
                best, best_score = index, score
        at = best
    return at


@compiled
def is_settled(nodes: Array, players: int, expansions: int) -> bool:
    """No further look is worth its time: the root has but one choice, one that wins for sure, or little at stake."""
    root, choices = nodes[ROOT], 0
    for index in range(root.first_child, root.first_child + root.children):
        choices += not nodes[index].is_futile
    chance = root.chances[root.actor]
    return choices <= 1 or chance == 1 or root.expansions >= expansions * chance * players / FULL_EFFORT


@compiled
def grow_tree(rules: Record, search: Search, seat: int, expansions: int, only_to_choose: bool) -> None:
    """Plan for a seat. A root at rest is left as the network judged it, unless that seat acts in it."""
    root, planning = search.nodes[ROOT], search.planning[0]
    if driver.is_over(root.actor) or root.is_paused:
        return
    if features.situation(search.states[ROOT], rules) == AT_REST and (root.actor != seat or expansions == 0):
        return
    search.listing[0].seat = seat
    at = ROOT
    while True:
        expand(rules, search, at)
        if not root.is_open or root.expansions >= expansions or planning.nodes > MAX_NODES // 2:
            return
        if only_to_choose and is_settled(search.nodes, rules.players, expansions):
            return
        at = most_promising(search.nodes, planning)


@compiled
def guess_hidden(state: Record, rules: Record, seat: int, seed: np.uint64, number: int, guess: Array) -> None:
    """Write into `guess[0]` one of the states that a seat cannot tell from this one."""
    stream = local_array(1, np.uint64)
    stream[0] = stream_start(seed, number, 0)
    guess[0] = state
    contract.resample(guess[0], rules, seat, stream)


@compiled
def gumbel(stream: Array) -> float:
    return -math.log(-math.log(max(random_fraction(stream, 0), LEAST_CHANCE)))


@compiled
def rate_actions(state: Record, rules: Record, search: Search, seed: np.uint64, actions: Array, merits: Array) -> int:
    """List the actor's actions that are worth a look, each with its mean merit over the guesses; say how many."""
    nodes, planning, guess = search.nodes, search.planning[0], search.states[MAX_NODES - 1 :]
    seat, totals = np.int64(state.actor), local_array(MAX_ACTIONS, np.float64)
    driver.clear(totals)
    search.evaluator.accumulator[0].is_fresh = True
    for number in range(planning.guesses):
        guess_hidden(state, rules, seat, seed, number, guess)  # type: ignore[arg-type]
        begin_tree(guess[0], rules, search, False)
        grow_tree(rules, search, seat, planning.expansions, True)  # type: ignore[arg-type]
        for index in range(nodes[ROOT].children):
            child = nodes[nodes[ROOT].first_child + index]
            totals[child.choice] += merit(child, seat)  # type: ignore[arg-type]
            actions[index], merits[index] = child.choice, totals[child.choice] / planning.guesses
    return nodes[ROOT].children


@compiled
def noisy_choice(merits: Array, noise: float, seed: np.uint64) -> int:
    """Give the index of the best merit, after Gumbel noise on their logits."""
    stream = local_array(1, np.uint64)
    stream[0] = seed
    best, best_score = 0, -np.inf
    for index, score in enumerate(merits):
        if noise > 0:
            odds = max(score, LEAST_CHANCE) / max(1 - score, 1e-9)
            score = math.log(odds) + noise * gumbel(stream) if score >= 0 else -np.inf
        if score > best_score:
            best, best_score = index, score
    return best
