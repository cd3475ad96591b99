"""How much of a rollout's time went to the learner's own network. The rest is the env's."""

import time

import numpy as np

from agents.policy.network import Network, evaluate
from agents.policy.shape import MAX_OBSERVATION
from gamecore import contract, driver
from gamecore.compiler import Array, kernel, local_array
from gamecore.contract import MAX_ACTIONS
from training.ppo.rollouts import Rollout

SAMPLE = 512


def acting_seconds(rollout: Rollout, network: Network) -> float:
    """The compiled loop has no clock, so a sample of its decisions is made again, with the network and without."""
    count = min(SAMPLE, rollout.steps.size)
    decisions = rollout.decisions(np.linspace(0, rollout.steps.size - 1, count, dtype=np.int64))
    seconds = []
    for with_network in (True, False, True):  # the first pass brings the weights into the cache
        began = time.thread_time()
        _decide(*decisions[:4], network, with_network)
        seconds.append(time.thread_time() - began)
    return max(0.0, seconds[2] - seconds[1]) * rollout.steps.size / count


@kernel
def _decide(states: Array, rules: Array, slots: Array, variants: Array, network: Network, with_network: bool) -> float:
    observation = local_array(MAX_OBSERVATION, np.float32)[: network.shapes[0].observation_size]
    legal, scores = local_array(MAX_ACTIONS, np.int64), local_array(MAX_ACTIONS, np.float32)
    total = 0.0
    for index in range(len(slots)):
        state, variant = states[slots[index]], rules[variants[index]]
        count = contract.legal_actions(state, variant, legal)
        driver.write_observation(state, variant, state.actor, observation)
        if with_network:
            total += evaluate(network, observation, legal[:count], scores) + scores[0]
    return total  # so that the compiler cannot drop the work
