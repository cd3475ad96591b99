"""The search tree. A node is a choice, an action's or chance's, as the searching seat would see it."""

import math

import numpy as np

from gamecore.compiler import Array, compiled, local_array, record
from gamecore.contract import MAX_ACTIONS

NO_NODE = -1
ROOT = 0

NODE = record(
    choice=np.int32,
    chooser=np.int32,  # the seat that made the choice, or chance
    parent=np.int32,
    first_child=np.int32,
    next_sibling=np.int32,
    visits=np.int32,
    total=np.float64,  # of the chooser's rewards: each seat plays for itself
)


@compiled
def clear(tree: Array) -> None:
    tree[ROOT].first_child = tree[ROOT].parent = NO_NODE
    tree[ROOT].choice = 1  # the root has no choice, so it counts the nodes


@compiled
def child(tree: Array, parent: int, chooser: int, choice: int) -> int:
    """Find a choice's node, adding it if it is new and there is room."""
    node = np.int64(tree[parent].first_child)
    while node != NO_NODE and (tree[node].choice != choice or tree[node].chooser != chooser):
        node = tree[node].next_sibling
    if node == NO_NODE and tree[ROOT].choice < len(tree):
        node = tree[ROOT].choice
        tree[ROOT].choice += 1
        added = tree[node]
        added.choice, added.chooser, added.parent = choice, chooser, parent
        added.first_child, added.next_sibling = NO_NODE, tree[parent].first_child
        added.visits, added.total = 0, 0.0
        tree[parent].first_child = node
    return node  # type: ignore[return-value]


@compiled
def select(tree: Array, parent: int, seat: int, legal: Array, priors: Array, exploration: float) -> int:
    """Pick by PUCT among the actions that are legal with these hidden cards."""
    nodes = local_array(MAX_ACTIONS, np.int64)
    visits, total = 0, 0.0
    for index in range(len(legal)):
        node = np.int64(tree[parent].first_child)
        while node != NO_NODE and (tree[node].choice != legal[index] or tree[node].chooser != seat):
            node = tree[node].next_sibling
        nodes[index] = node
        if node != NO_NODE:
            visits += tree[node].visits
            total += tree[node].total
    average = total / max(visits, 1)
    best, best_urge = 0, -1e9
    for index in range(len(legal)):
        tries, rewards = (0, 0.0) if nodes[index] == NO_NODE else (tree[nodes[index]].visits, tree[nodes[index]].total)
        urge = (rewards + average) / (tries + 1) + exploration * priors[index] * math.sqrt(visits + 1) / (tries + 1)
        if urge > best_urge:
            best, best_urge = index, urge
    return legal[best]


@compiled
def back_up(tree: Array, node: int, rewards: Array) -> None:
    while node != ROOT:
        tree[node].visits += 1
        if tree[node].chooser >= 0:
            tree[node].total += rewards[tree[node].chooser]
        node = tree[node].parent
