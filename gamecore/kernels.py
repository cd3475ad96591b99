"""Doors from Python into the contract, for one game. `state` and `rules` are arrays of one record."""

import numpy as np

from gamecore import contract, driver
from gamecore.compiler import Array, kernel, local_array


@kernel
def start(state: Array, rules: Array) -> None:
    contract.start(state[0], rules[0])


@kernel
def seed_streams(seed: np.uint64, deal: int, game_number: int, luck: Array, agent_streams: Array) -> None:
    driver.seed_luck(luck, seed, deal)
    for seat in range(len(agent_streams)):
        agent_streams[seat] = driver.agent_stream_start(seed, game_number, seat)


@kernel
def chance_weights(state: Array, rules: Array, outcomes: Array, weights: Array) -> int:
    return contract.chance_weights(state[0], rules[0], outcomes, weights)


@kernel
def draw_outcome(state: Array, rules: Array, luck: Array) -> int:
    return driver.draw_outcome(state[0], rules[0], luck)


@kernel
def apply(state: Array, rules: Array, choice: int) -> int:
    contract.apply(state[0], rules[0], choice)
    return state[0].actor


@kernel
def legal_actions(state: Array, rules: Array, actions: Array) -> int:
    return contract.legal_actions(state[0], rules[0], actions)


@kernel
def observe(state: Array, rules: Array, seat: int, observation: Array) -> None:
    driver.write_observation(state[0], rules[0], seat, observation)


@kernel
def result(state: Array, rules: Array, rewards: Array) -> None:
    driver.write_rewards(state[0], rules[0], rewards)


@kernel
def resample(state: Array, rules: Array, seat: int, seed: np.uint64) -> None:
    stream = local_array(1, np.uint64)
    stream[0] = seed
    contract.resample(state[0], rules[0], seat, stream)
