"""A trained network, run in compiled code: no torch, and a result that batch size cannot change.

A trunk reads the observation up to the board's sites. Its head gives the value, a score for each
action that names no site, a context for each group of site actions, and a query for each run of
actions with subjects, whose product with the subject's features adds to the score. One small shared
network scores each legal site action from its context, the site's features, the sum of those around
it, and its learned embedding. `training/network.py` is the same network in torch.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gamecore.bits import lowest, set_of, without_lowest
from gamecore.compiler import Array, compiled, local_array, record, vectorised
from gamecore.game import Game, Layout
from gamecore.streams import random_fraction

MAX_WIDTH = 1024
MAX_OBSERVATION = 8192
VALUE = 0  # in the head; then come the plain actions' scores, the contexts and the queries
SCORER_LAYERS = ("site_input", "site_hidden", "site_score")

LAYER = record(start=np.int64, inputs=np.int64, outputs=np.int64)  # its biases, then a row for each input
QUERY = record(in_head=np.int64, in_observation=np.int64, length=np.int64)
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


def layout_for(game: Game, scores_sites: bool) -> Layout:
    """A network without a site scorer is a plain one: its trunk reads all, and its head scores all."""
    return game.layout if scores_sites else Layout()


def pack(game: Game, tensors: Mapping[str, Array]) -> Network:
    layout, observation_size, actions = (
        layout_for(game, "site_embedding" in tensors),
        len(game.observation_names),
        len(game.action_names),
    )
    trunk = [f"trunk.{depth}" for depth in range(sum(key.startswith("trunk.") for key in tensors) // 2)]
    parts: list[Array] = []
    layers, start = [], 0
    for name in (*trunk, "head", *(SCORER_LAYERS if layout.sites else ())):
        outputs, inputs = tensors[f"{name}.weight"].shape
        layers.append((start, inputs, outputs))
        parts += [tensors[f"{name}.bias"], tensors[f"{name}.weight"].T.ravel()]
        start += (inputs + 1) * outputs
    if layout.sites:
        parts.append(tensors["site_embedding"].ravel())
    site_actions = layout.sites * layout.site_groups
    sites = layout.sites, layout.site_features, layout.first_site_action, site_actions
    shape = (observation_size, len(trunk), actions - site_actions, *sites, start)
    queries = np.zeros(actions, QUERY)
    in_head = len(tensors["head.bias"]) - sum(run.features for run in layout.subjects)
    for run in layout.subjects:
        for row in range(run.count):
            queries[run.first_action + row] = in_head, run.first_feature + row * run.features, run.features
        in_head += run.features
    surroundings = np.array([set_of(sites) for sites in layout.surroundings], np.int64)
    return Network(
        np.concatenate(parts, dtype=np.float32),
        np.array(layers, LAYER),
        np.array([shape], SHAPE),
        queries,
        surroundings,
    )


@vectorised
def dense(network: Network, depth: int, inputs: Array, outputs: Array) -> None:
    """Apply a layer to its inputs' positive parts. Observations are never negative, so that is
    the ReLU too, and the many inputs that are zero cost nothing."""
    layer = network.layers[depth]
    width = layer.outputs
    active = local_array(MAX_OBSERVATION, np.int32)
    count = 0
    for index in range(layer.inputs):
        active[count] = index
        count += inputs[index] > 0
    biases = network.numbers[layer.start : layer.start + width]
    for unit in range(width):
        outputs[unit] = biases[unit]
    rows = network.numbers[layer.start + width :]
    for at in range(0, count - 3, 4):  # four rows at a time, so that the sums are stored less often
        i, j, k, m = active[at], active[at + 1], active[at + 2], active[at + 3]
        row_i, row_j, row_k, row_m = rows[i * width :], rows[j * width :], rows[k * width :], rows[m * width :]
        x_i, x_j, x_k, x_m = inputs[i], inputs[j], inputs[k], inputs[m]
        for unit in range(width):
            outputs[unit] += x_i * row_i[unit] + x_j * row_j[unit] + x_k * row_k[unit] + x_m * row_m[unit]
    for at in range(count - count % 4, count):
        row_i, x_i = rows[active[at] * width :], inputs[active[at]]
        for unit in range(width):
            outputs[unit] += x_i * row_i[unit]


@vectorised
def evaluate(network: Network, observation: Array, legal: Array, scores: Array) -> float:
    """Write each legal action's score (its logit); return the observer's expected reward."""
    shape = network.shapes[0]
    head, spare = local_array(MAX_WIDTH, np.float32), local_array(MAX_WIDTH, np.float32)
    dense(network, 0, observation, head)
    for depth in range(1, shape.trunk_layers + 1):
        dense(network, depth, head, spare)
        head, spare = spare, head
    for index in range(len(legal)):
        site_action = legal[index] - shape.first_site_action
        if 0 <= site_action < shape.site_actions:
            scores[index] = site_score(network, observation, head, site_action)
        else:
            query = network.queries[legal[index]]
            wanted, features = head[query.in_head :], observation[query.in_observation :]
            score = head[1 + legal[index] - (shape.site_actions if site_action >= 0 else 0)]
            for feature in range(query.length):
                score += wanted[feature] * features[feature]
            scores[index] = score
    return head[VALUE]


@vectorised
def describe_site(network: Network, sites: Array, site: int, inputs: Array) -> None:
    size = network.shapes[0].site_features
    row, sums = sites[site * size :], inputs[size:]
    for feature in range(size):
        inputs[feature], sums[feature] = row[feature], 0
    near = network.surroundings[site] if len(network.surroundings) else 0
    while near:
        row = sites[lowest(near) * size :]
        for feature in range(size):
            sums[feature] += row[feature]
        near = without_lowest(near)


@vectorised
def site_score(network: Network, observation: Array, head: Array, site_action: int) -> float:
    shape = network.shapes[0]
    first_layer = shape.trunk_layers + 1
    width = network.layers[first_layer].outputs
    group, site = divmod(site_action, shape.sites)
    first, second = local_array(MAX_WIDTH, np.float32), local_array(MAX_WIDTH, np.float32)
    describe_site(network, observation[network.layers[0].inputs :], site, second)
    dense(network, first_layer, second, first)
    context = head[1 + shape.plain_actions + group * width :]
    embedding = network.numbers[shape.embedding_start + site * width :]
    for unit in range(width):
        first[unit] += context[unit] + embedding[unit]
    dense(network, first_layer + 1, first, second)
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
    total = 0.0
    for index in range(len(scores)):
        scores[index] = math.exp(scores[index] - top_score)
        total += scores[index]
    for index in range(len(scores)):
        scores[index] /= total


@compiled
def draw(probabilities: Array, stream: Array) -> int:
    ticket = random_fraction(stream, 0)
    for index in range(len(probabilities)):
        ticket -= probabilities[index]
        if ticket < 0:
            return index
    return highest(probabilities)  # rounding left the ticket over
