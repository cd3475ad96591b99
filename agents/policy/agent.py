"""`ppo`: a trained policy as an agent."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from agents.built_in import Identity
from agents.play.arena import is_choiceless
from agents.policy.files import read_policy_file, require_network
from agents.policy.network import Network, draw, evaluate, highest, pack, to_probabilities
from agents.policy.reading import Policy
from agents.policy.shape import MAX_OBSERVATION
from agents.spec import ON_NETWORK, AgentSpec
from agents.weights.files import Weights
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array
from gamecore.contract import MAX_ACTIONS
from gamecore.game import Game
from gamecore.packages import require_packages
from gamecore.storage.checksums import checksum
from gamecore.view import Decisions

__all__ = ["PolicyAgent"]


def from_spec(game: Game, spec: AgentSpec) -> Policy:
    weights = read_policy_file(game, spec.weights or "")
    require_network(weights, spec.network, f"name it {weights.name}@FILE.py:{weights.facts.get('network')}")
    if spec.network:
        weights = weights._replace(name=f"{weights.name}{ON_NETWORK}{spec.network}")
    if weights.untrained_for(game) and not is_choiceless([game]):
        weights.warn_if_untrained(game)
    if not spec.network:
        return PolicyAgent(game, weights)
    require_packages("torch")
    from agents.policy.modules import ModulePolicy, network_named

    return ModulePolicy(game, network_named(spec.network), weights)


class PolicyAgent(Policy):
    """A policy on our own network."""

    def __init__(self, game: Game, weights: Weights | Mapping[str, Array], sample: bool = False) -> None:
        self.game, self.sample = game, sample
        self.weights = weights if isinstance(weights, Weights) else None
        self.network = pack(game, weights.tensors if isinstance(weights, Weights) else weights)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"weights": self.weights and self.weights._replace(tensors={})}  # the network has them

    def identity(self) -> Identity:
        digest = self.weights.digest if self.weights else checksum(None, self.network._asdict())
        return Identity("ppo", {"sample": self.sample}, digest)

    def choose(self, decisions: Decisions) -> Array:
        actions = np.empty(len(decisions.slots), np.int64)
        choose_actions(*decisions, self.network, self.sample, actions)
        return actions

    def score(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        logits, values = np.full(masks.shape, -np.inf, np.float32), np.empty(len(masks), np.float32)
        score_actions(self.network, observations, masks, logits, values)
        return logits, values


@compiled
def judge_state(state: Record, rules: Record, network: Network, legal: Array, scores: Array) -> float:
    observation = local_array(MAX_OBSERVATION, np.float32)[: network.shapes[0].observation_size]
    driver.write_observation(state, rules, state.actor, observation)
    return evaluate(network, observation, legal, scores)


@compiled
def policy_action(state: Record, rules: Record, network: Network, legal: Array, sample: bool, stream: Array) -> int:
    if len(legal) == 1:
        return legal[0]
    scores = local_array(MAX_ACTIONS, np.float32)
    judge_state(state, rules, network, legal, scores)
    best = highest(scores[: len(legal)])
    if sample:
        to_probabilities(scores[: len(legal)], scores[best])
        best = draw(scores[: len(legal)], stream)
    return legal[best]


@kernel
def choose_actions(
    states: Array,
    rules: Array,
    slots: Array,
    variants: Array,
    seeds: Array,
    network: Network,
    sample: bool,
    actions: Array,
) -> None:
    legal, stream = local_array(MAX_ACTIONS, np.int64), local_array(1, np.uint64)
    for index in range(len(slots)):
        state, variant = states[slots[index]], rules[variants[index]]
        count = contract.legal_actions(state, variant, legal)
        stream[0] = seeds[index]
        actions[index] = policy_action(state, variant, network, legal[:count], sample, stream)


@kernel
def score_actions(network: Network, observations: Array, masks: Array, logits: Array, values: Array) -> None:
    legal, scores = local_array(MAX_ACTIONS, np.int64), local_array(MAX_ACTIONS, np.float32)
    for row in range(len(masks)):
        count = 0
        for action in range(masks.shape[1]):
            if masks[row, action]:
                legal[count] = action
                count += 1
        values[row] = evaluate(network, observations[row], legal[:count], scores)
        for index in range(count):
            logits[row, legal[index]] = scores[index]
