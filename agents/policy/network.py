"""A trained network, run in compiled code: no torch, and a result that batch size cannot change.

A trunk reads the observation up to the board's sites. Its head gives the value, a score for each
action that names no site, a context for each group of site actions, and a query for each run of
actions with subjects, whose product with the subject's features adds to the score. One small shared
network scores each legal site action from its context, the site's features, the sum of those around
it, and its learned embedding. `training/ppo/network.py` is the same network in torch.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from agents.policy.shape import MAX_OBSERVATION, MAX_WIDTH, layout_for, require_fit
from gamecore.bits import bit, has, lowest, set_of, without_lowest
from gamecore.compiler import Array, Record, compiled, inlined, local_array, record, vectorised
from gamecore.compiling.lanes import LANES, lane_numbers, lanes, load, store, total, where
from gamecore.compiling.processor import CACHE_LINE
from gamecore.game import Game, Layout
from gamecore.streams import random_fraction

BLOCK = 4 * LANES  # outputs whose sums stay in registers
EVERY_BLOCK = -1
VALUE = 0  # in the head; then come the plain actions' scores, the contexts and the queries
SCORER_LAYERS = ("site_input", "site_hidden", "site_score")
# For each pattern of eight flags, read as a byte, the lanes that are set come first.
_PATTERNS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
LANES_IN_PATTERN = np.argsort(1 - _PATTERNS, kind="stable").astype(np.int32).ravel()

# For each block of a layer: its biases, then a row for each input.
LAYER = record(start=np.int64, inputs=np.int64, outputs=np.int64)
# `blocks` is the set of the head's blocks that an action's score needs.
QUERY = record(in_head=np.int64, in_observation=np.int64, length=np.int64, blocks=np.int64)
SHAPE = record(
    observation_size=np.int64,
    trunk_layers=np.int64,
    plain_actions=np.int64,
    sites=np.int64,
    site_features=np.int64,
    first_site_action=np.int64,
    site_actions=np.int64,
    embedding_start=np.int64,
)


class Network(NamedTuple):
    numbers: Array  # every weight, as float32
    layers: Array  # the trunk's, the head, then the scorer's
    shapes: Array  # one record
    queries: Array  # for each action
    surroundings: Array  # for each site, the set of sites near it


NO_NETWORK = Network(*(np.zeros(0, kind) for kind in (np.float32, LAYER, SHAPE, QUERY, np.int64)))


def pack(game: Game, tensors: Mapping[str, Array]) -> Network:
    require_fit(game, tensors)
    layout = layout_for(game, "site_embedding" in tensors)
    trunk = [f"trunk.{depth}" for depth in range(sum(key.startswith("trunk.") for key in tensors) // 2)]
    parts: list[Array] = []
    layers, start = [], 0
    for name in (*trunk, "head", *(SCORER_LAYERS if layout.sites else ())):
        weights = tensors[f"{name}.weight"]
        rows = np.vstack([tensors[f"{name}.bias"], weights.T])
        parts.append(rows.ravel() if name == "site_score" else _in_blocks(rows))
        layers.append((start, *weights.T.shape))
        start += len(parts[-1])
    if layout.sites:
        parts.append(tensors["site_embedding"].ravel())
    site_actions = layout.sites * layout.site_groups
    sites = layout.sites, layout.site_features, layout.first_site_action, site_actions
    shapes = np.array(
        [(len(game.observation_names), len(trunk), len(game.action_names) - site_actions, *sites, start)], SHAPE
    )
    size = sum(map(len, parts))
    return Network(
        np.concatenate(parts, out=aligned_zeros(1, size, np.dtype(np.float32))[0, :size]),
        np.array(layers, LAYER),
        shapes,
        _queries(
            replace(layout, surroundings=(), subjects=tuple(layout.subjects)),
            len(game.action_names),
            len(tensors["head.bias"]),
        ),
        np.array([set_of(sites) for sites in layout.surroundings], np.int64),
    )


def _in_blocks(rows: Array) -> Array:
    padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % BLOCK)))
    return padded.reshape(len(rows), -1, BLOCK).swapaxes(0, 1).ravel()


@functools.lru_cache(16)
def _queries(layout: Layout, actions: int, head_size: int) -> Array:
    queries, site_actions = np.zeros(actions, QUERY), layout.sites * layout.site_groups
    first_context = 1 + actions - site_actions
    in_head = head_size - sum(run.features for run in layout.subjects)
    contexts = range(first_context, in_head)
    for run in layout.subjects:
        for row in range(run.count):
            queries[run.first_action + row] = in_head, run.first_feature + row * run.features, run.features, 0
        in_head += run.features
    for action, query in enumerate(queries):
        site_action = action - layout.first_site_action
        own_score = 1 + action - (site_actions if site_action >= 0 else 0)
        units = [own_score, *range(query.in_head, query.in_head + query.length)]
        query.blocks = set_of({unit // BLOCK for unit in (contexts if 0 <= site_action < site_actions else units)})
    return queries


def stacked(networks: Sequence[Network | None]) -> Network:
    """Give each array a row for each network, padded with zeros, so that compiled code can pick a network."""
    present = {index: network for index, network in enumerate(networks) if network} or {0: NO_NETWORK}
    stacks = []
    for arrays in zip(*present.values(), strict=True):
        stacks.append(aligned_zeros(len(networks), max(map(len, arrays)), arrays[0].dtype))
        for index, array in zip(present, arrays, strict=True):
            stacks[-1][index, : len(array)] = array
    return Network(*stacks)


def aligned_zeros(rows: int, least_length: int, dtype: np.dtype) -> Array:
    """Start each row on a cache line: a vector that straddles two is twice as slow to load."""
    length = (least_length // CACHE_LINE + 1) * CACHE_LINE
    memory = np.zeros(rows * length * dtype.itemsize + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][: len(memory) - CACHE_LINE].view(dtype).reshape(rows, length)


@compiled
def member_of(stack: Network, index: int) -> Network:
    numbers, layers, shapes, queries, surroundings = stack
    return Network(numbers[index], layers[index], shapes[index], queries[index], surroundings[index])


@compiled
def unit_of(shape: Record, action: int) -> int:
    """Find the head's score for an action that names no site."""
    return 1 + action - (shape.site_actions if action >= shape.first_site_action else 0)


@compiled
def blocks_in(outputs: int) -> int:
    return (outputs + BLOCK - 1) // BLOCK


@inlined
def list_active(values: Array, indices: Array, relu: bool) -> int:
    """Write the indices of the values that are not zero, or with `relu` of the positive ones, and count them."""
    count = 0
    for first in range(0, len(values), LANES):
        some = load(values, first) if first + LANES <= len(values) else lanes(values[first:])
        is_active = some > 0 if relu else (some > 0) | (some < 0)
        pattern = total(where(is_active, 128 >> lane_numbers(), 0))
        store(indices, count, load(LANES_IN_PATTERN, pattern * LANES) + first, LANES)
        count += total(is_active)
    return count


@inlined
def dense(network: Network, depth: int, inputs: Array, outputs: Array, blocks: int, relu: bool) -> None:
    """Apply a layer, for a set of its blocks. The many inputs that are zero cost nothing, and with
    `relu` the negative ones are left out too, which is the ReLU of the layer before."""
    layer, numbers = network.layers[depth], network.numbers
    active = local_array(MAX_OBSERVATION, np.int32)
    count = list_active(inputs[: layer.inputs], active, relu)
    for block in range(blocks_in(layer.outputs)):
        if has(blocks, block):
            at = layer.start + block * (1 + layer.inputs) * BLOCK
            first, second = load(numbers, at), load(numbers, at + LANES)
            third, fourth = load(numbers, at + 2 * LANES), load(numbers, at + 3 * LANES)
            for place in range(count):
                row, size = at + (1 + active[place]) * BLOCK, inputs[np.uint32(active[place])]
                first = first + size * load(numbers, row)
                second = second + size * load(numbers, row + LANES)
                third = third + size * load(numbers, row + 2 * LANES)
                fourth = fourth + size * load(numbers, row + 3 * LANES)
            store(outputs, block * BLOCK, first, LANES)
            store(outputs, block * BLOCK + LANES, second, LANES)
            store(outputs, block * BLOCK + 2 * LANES, third, LANES)
            store(outputs, block * BLOCK + 3 * LANES, fourth, LANES)


@vectorised
def evaluate(network: Network, observation: Array, legal: Array, scores: Array) -> float:
    """Write each legal action's score (its logit); return the observer's expected reward."""
    shape = network.shapes[0]
    head, spare = local_array(MAX_WIDTH, np.float32), local_array(MAX_WIDTH, np.float32)
    needed = bit(VALUE // BLOCK)
    for action in legal:
        needed |= network.queries[action].blocks
    dense(network, 0, observation, head, EVERY_BLOCK, False)
    for depth in range(1, shape.trunk_layers + 1):
        dense(network, depth, head, spare, needed if depth == shape.trunk_layers else EVERY_BLOCK, True)
        head, spare = spare, head
    for index in range(len(legal)):
        site_action = legal[index] - shape.first_site_action
        if 0 <= site_action < shape.site_actions:
            scores[index] = site_score(network, observation, head, site_action)
        else:
            query = network.queries[legal[index]]
            wanted, features = head[query.in_head :], observation[query.in_observation :]
            score = head[unit_of(shape, legal[index])]
            for feature in range(query.length):
                score += wanted[feature] * features[feature]
            scores[index] = score
    return head[VALUE]


@inlined
def describe_site(network: Network, sites: Array, site: int, inputs: Array) -> None:
    """Write a site's features, then the sums of those around it."""
    size = network.shapes[0].site_features
    surroundings = network.surroundings[site] if site < len(network.surroundings) else 0
    for first in range(0, size - LANES + 1, LANES):
        own = load(sites, site * size + first)
        sums, near = own - own, surroundings
        while near:
            sums, near = sums + load(sites, lowest(near) * size + first), without_lowest(near)
        store(inputs, first, own, LANES)
        store(inputs, size + first, sums, LANES)
    for feature in range(size - size % LANES, size):
        inputs[feature], inputs[size + feature], near = sites[site * size + feature], 0, surroundings
        while near:
            inputs[size + feature] += sites[lowest(near) * size + feature]
            near = without_lowest(near)


@vectorised
def site_score(network: Network, observation: Array, head: Array, site_action: int) -> float:
    shape = network.shapes[0]
    first_layer = shape.trunk_layers + 1
    width = network.layers[first_layer].outputs
    group, site = divmod(site_action, shape.sites)
    first, second = local_array(MAX_WIDTH, np.float32), local_array(MAX_WIDTH, np.float32)
    describe_site(network, observation[network.layers[0].inputs :], site, second)
    dense(network, first_layer, second, first, EVERY_BLOCK, False)
    context = head[1 + shape.plain_actions + group * width :]
    embedding = network.numbers[shape.embedding_start + site * width :]
    for unit in range(width):
        first[unit] += context[unit] + embedding[unit]
    dense(network, first_layer + 1, first, second, EVERY_BLOCK, True)
    last = network.numbers[network.layers[first_layer + 2].start :]
    score, weights = last[0], last[1:]
    for unit in range(width):
        score += max(second[unit], np.float32(0)) * weights[unit]
    return score


@compiled
def highest(scores: Array) -> int:
    best = 0
    for index in range(len(scores)):
        if scores[index] > scores[best]:
            best = index
    return best


@compiled
def to_probabilities(scores: Array, top_score: float) -> None:
    whole = 0.0
    for index in range(len(scores)):
        scores[index] = math.exp(scores[index] - top_score)
        whole += scores[index]
    for index in range(len(scores)):
        scores[index] /= whole


@compiled
def draw(probabilities: Array, stream: Array) -> int:
    ticket = random_fraction(stream, 0)
    for index in range(len(probabilities)):
        ticket -= probabilities[index]
        if ticket < 0:
            return index
    return highest(probabilities)  # rounding left the ticket over
