"""Playing on one deed ahead, as self-play and rollouts do: a deed is planned once, and its tree is then followed."""

import math

import numpy as np

from agents.planner.search import NO_NODE, Search, gumbel, merit
from gamecore.compiler import Array, Record, compiled

NOISE_REACH = 8  # times its scale: noise does not lift a deed from further below the best


@compiled
def needs_new_tree(state: Record, search: Search, at: int) -> bool:
    """`at` is the state's node in the last tree. A seat does not play what another has expected of it."""
    return at == NO_NODE or search.nodes[at].children == 0 or 0 <= state.actor != search.listing[0].seat


@compiled
def noisy_best(nodes: Array, at: int, noise: float, stream: Array) -> int:
    node, best, best_score = nodes[at], 0, -np.inf
    value = node.chances[node.actor]
    noise *= 2 * math.sqrt(max(value * (1 - value), 0.0))  # a seat that is far ahead or behind still plays with care
    least = merit(node, node.actor) - NOISE_REACH * noise
    for child in nodes[node.first_child : node.first_child + node.children]:
        if merit(child, node.actor) >= least:
            score = merit(child, node.actor) + noise * gumbel(stream)
            if score > best_score:
                best, best_score = child.choice, score
    return np.int64(best)  # type: ignore[return-value]


@compiled
def child_for(nodes: Array, at: int, choice: int) -> int:
    if at != NO_NODE:
        for index in range(nodes[at].first_child, nodes[at].first_child + nodes[at].children):
            if nodes[index].choice == choice:
                return index
    return NO_NODE
