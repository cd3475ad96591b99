"""A trained network, run in compiled code: no torch, and a result that batch size cannot change.

A trunk reads the observation up to the board's sites. Its head gives the value, a score for each
action that names no site, and a context for each group of site actions. One small shared network
scores each legal site action from that context, the site's features and its learned embedding.
`training/network.py` is the same network in torch.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gamecore.compiler import Array, compiled, local_array, record, vectorised
from gamecore.game import Game, Layout
from gamecore.streams import random_fraction

MAX_WIDTH = 1024
MAX_OBSERVATION = 8192
VALUE = 0  # in the head; then come the plain actions' scores, then the contexts
SCORER_LAYERS = ("site_input", "site_hidden", "site_score")

LAYER = record(start=np.int64, inputs=np.int64, outputs=np.int64)  # its biases, then a row for each input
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
    return Network(np.concatenate(parts, dtype=np.float32), np.array(layers, LAYER), np.array([shape], SHAPE))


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
            scores[index] = head[1 + legal[index] - (shape.site_actions if site_action >= 0 else 0)]
    return head[VALUE]


@vectorised
def site_score(network: Network, observation: Array, head: Array, site_action: int) -> float:
    shape = network.shapes[0]
    first_layer = shape.trunk_layers + 1
    width = network.layers[first_layer].outputs
    group, site = divmod(site_action, shape.sites)
    first, second = local_array(MAX_WIDTH, np.float32), local_array(MAX_WIDTH, np.float32)
    dense(network, first_layer, observation[network.layers[0].inputs + site * shape.site_features :], first)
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
