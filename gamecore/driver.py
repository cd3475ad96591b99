"""The compiled steps that every driver of a game shares: starting, drawing for chance, looking."""

import numpy as np

from gamecore import contract
from gamecore.bits import count_of, has
from gamecore.compiler import Array, Record, compiled, local_array
from gamecore.contract import CHANCE_STREAMS, DICE, DIE_FACES, DRAW, FINISHED, MAX_ACTIONS, MAX_OUTCOMES, SETUP
from gamecore.streams import random_below, random_index, stream_start

__all__ = ["reward_sole_winner", "reward_winners", "seat_after"]


@compiled
def is_chance(actor: int) -> bool:
    return DRAW <= actor <= SETUP


@compiled
def is_over(actor: int) -> bool:
    return actor <= FINISHED


@compiled
def seat_after(seat: int, places: int, players: int) -> int:
    """Count up to `players` places round the table, without the cost of a division."""
    later = seat + places
    return later - players if later >= players else later


@compiled
def seed_luck(luck: Array, seed: np.uint64, deal: int) -> None:
    for stream in range(CHANCE_STREAMS):
        luck[stream] = stream_start(seed, deal, stream)


@compiled
def agent_stream_start(seed: np.uint64, game_number: int, seat: int) -> np.uint64:
    return stream_start(seed, game_number, CHANCE_STREAMS + seat)


@compiled
def draw_outcome(state: Record, rules: Record, luck: Array) -> int:
    stream = SETUP - state.actor
    if state.actor == DICE:
        return random_below(luck, stream, DIE_FACES)
    outcomes = local_array(MAX_OUTCOMES, np.int64)
    weights = local_array(MAX_OUTCOMES, np.int64)
    count = contract.chance_weights(state, rules, outcomes, weights)
    return outcomes[random_index(luck, stream, weights, count)]


@compiled
def resolve_chance(state: Record, rules: Record, luck: Array) -> None:
    """Play on until a seat is to act or the game is over."""
    while is_chance(state.actor):
        contract.apply(state, rules, draw_outcome(state, rules, luck))


@compiled
def play_action(state: Record, rules: Record, luck: Array, action: int) -> None:
    contract.apply(state, rules, np.int64(action))  # type: ignore[arg-type]
    resolve_chance(state, rules, luck)


@compiled
def clear(values: Array) -> None:
    for index in range(len(values)):
        values[index] = 0


@compiled
def write_mask(state: Record, rules: Record, seat: int, mask: Array) -> None:
    clear(mask)
    if state.actor == seat:
        legal = local_array(MAX_ACTIONS, np.int64)
        for index in range(contract.legal_actions(state, rules, legal)):
            mask[np.uint64(legal[index])] = 1


@compiled
def write_observation(state: Record, rules: Record, seat: int, observation: Array) -> None:
    clear(observation)
    contract.observe(state, rules, np.int64(seat), observation)  # type: ignore[arg-type]


@compiled
def write_rewards(state: Record, rules: Record, rewards: Array) -> None:
    clear(rewards)
    if state.actor == FINISHED:
        contract.result(state, rules, rewards)


@compiled
def reward_winners(winners: int, players: int, rewards: Array) -> None:
    """The set of winners shares 1, and the others -1. If all have won, it is a draw."""
    count = count_of(winners)
    for seat in range(players if count < players else 0):
        rewards[seat] = 1.0 / count if has(winners, seat) else -1.0 / (players - count)


@compiled
def reward_sole_winner(winner: int, players: int, rewards: Array) -> None:
    for seat in range(players):
        rewards[seat] = 1.0 if seat == winner else -1.0 / (players - 1)
