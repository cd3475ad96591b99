"""`ppo`: a trained policy as an agent."""

from collections.abc import Mapping

import numpy as np

from agents.choiceless import is_choiceless
from agents.network import Network, draw, evaluate, highest, pack, to_probabilities
from agents.network_shape import MAX_OBSERVATION
from agents.policy_files import read_policy_file
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array
from gamecore.contract import MAX_ACTIONS
from gamecore.game import Game
from gamecore.view import CompiledAgent, Decisions

__all__ = ["PolicyAgent"]


def from_name(game: Game, argument: str) -> "PolicyAgent":
    weights = read_policy_file(game, argument)
    if weights.untrained_for(game) and not is_choiceless([game]):
        weights.warn_if_untrained(game)
    return PolicyAgent(game, weights.tensors)


class PolicyAgent(CompiledAgent):
    """Plays the action that a network scores highest, or with `sample` one drawn by its softmax."""

    def __init__(self, game: Game, tensors: Mapping[str, Array], sample: bool = False) -> None:
        self.game = game
        self.network = pack(game, tensors)
        self.sample = sample

    def choose(self, decisions: Decisions) -> Array:
        actions = np.empty(len(decisions.slots), np.int64)
        _choose(*decisions, self.network, self.sample, actions)
        return actions

    def judge(self, state: Array) -> tuple[dict[int, float], float]:
        """Give the acting seat's probability for each legal action, and its expected reward."""
        legal = np.array(self.game.legal_actions(state), np.int64)
        scores = np.empty(len(legal), np.float32)
        value = _judge(state, self.game.rules, self.network, legal, scores)
        weights = np.exp(scores - scores.max())
        return dict(zip(legal.tolist(), (weights / weights.sum()).tolist(), strict=True)), float(value)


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
def _choose(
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
def _judge(state: Array, rules: Array, network: Network, legal: Array, scores: Array) -> float:
    return judge_state(state[0], rules[0], network, legal, scores)
