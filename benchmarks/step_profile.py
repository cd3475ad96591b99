"""Measure where the time of a batch step goes, by running each part alone on the batch's own states."""

import statistics
import time
from collections import defaultdict

import numpy as np

from benchmarks.contestants import BATCH, picker
from benchmarks.pages import publish
from benchmarks.speed import GAMES, PAGE
from gamecore import driver
from gamecore.batch import Batch
from gamecore.compiler import kernel
from gamecore.game import copy_states
from gamecore.registry import make_game

STEPS_BEFORE, STEPS_TIMED = 500, 300
WHOLE, REST = "the whole step", "the rest: waiting for memory, dealing new games, checking actions, Python"


@kernel
def observe_all(states, rules, row):
    for state in states:
        driver.write_observation(state, rules[0], state.actor, row)


@kernel
def mask_all(states, rules, row):
    for state in states:
        driver.write_mask(state, rules[0], state.actor, row)


@kernel
def play_all(states, rules, luck, actions):
    for slot in range(len(states)):
        driver.play_action(states[slot], rules[0], luck[slot], actions[slot])


def profile(name):
    """Give each part's median, in nanoseconds a game."""
    game, pick, times = make_game(name), picker(BATCH), defaultdict(list)
    games = Batch(game, BATCH)
    step = games.reset()
    observation, mask = step.observation[0].copy(), step.action_mask[0].copy()

    def timed(part, function, *arguments):
        began = time.thread_time()
        result = function(*arguments)
        times[part].append((time.thread_time() - began) * 1e9 / BATCH)
        return result

    for _ in range(STEPS_BEFORE):
        step = games.step(pick(step.action_mask))
    for _ in range(STEPS_TIMED):
        states, luck = copy_states(games._states), games._luck.copy()
        timed("the observation, in the cache", observe_all, states, game.rules, observation)
        timed("the mask", mask_all, states, game.rules, mask)
        actions = timed("the random pick", pick, step.action_mask)
        timed("the action and the chance after it", play_all, states, game.rules, luck, actions)
        step = timed(WHOLE, games.step, actions)
    whole = np.add(times.pop(WHOLE), times["the random pick"])
    times |= {REST: whole - np.sum(list(times.values()), axis=0), WHOLE: whole}
    return {part: statistics.median(values) for part, values in times.items()}


def main():
    profiles = [profile(name) for name in GAMES]
    lines = [f"| nanoseconds a game, in a batch of {BATCH:,} | Vediic | Ranbhoomi |", "|---|--:|--:|"]
    lines += [f"| {part} | {' | '.join(f'{each[part]:.0f}' for each in profiles)} |" for part in profiles[0]]
    publish(PAGE, "step-profile", "\n".join(lines))


if __name__ == "__main__":
    main()
