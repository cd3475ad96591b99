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
from gamecore.compact import write_compact
from gamecore.compiler import kernel
from gamecore.game import copy_states
from gamecore.registry import make_game

STEPS_BEFORE, STEPS_TIMED = 500, 300
WHOLE, REST = "the whole step", "the rest: waiting for memory, dealing new games, checking actions, Python"


@kernel
def observe_all(states, rules, layouts, full, compact):
    for slot in range(len(states)):
        if len(compact):
            write_compact(states, slot, layouts[0, states[slot].actor], compact[0])
        else:
            driver.write_observation(states[slot], rules[0], states[slot].actor, full[0])


@kernel
def mask_all(states, rules, row):
    for state in states:
        driver.write_mask(state, rules[0], state.actor, row)


@kernel
def play_all(states, rules, luck, actions):
    for slot in range(len(states)):
        driver.play_action(states[slot], rules[0], luck[slot], actions[slot])


def profile(name, form):
    """Give each part's median, in nanoseconds a game."""
    game, pick, times = make_game(name), picker(BATCH), defaultdict(list)
    games = Batch(game, BATCH, observation=form)
    step = games.reset()
    rows, mask = games._observer.kernel_rows(step.observation[:1].copy()), step.action_mask[0].copy()

    def timed(part, function, *arguments):
        began = time.thread_time()
        result = function(*arguments)
        times[part].append((time.thread_time() - began) * 1e9 / BATCH)
        return result

    for _ in range(STEPS_BEFORE):
        step = games.step(pick(step.action_mask))
    for _ in range(STEPS_TIMED):
        states, luck = copy_states(games._states), games._luck.copy()
        timed("the observation, in the cache", observe_all, states, game.rules, games._observer.layouts, *rows)
        timed("the mask", mask_all, states, game.rules, mask)
        actions = timed("the random pick", pick, step.action_mask)
        timed("the action and the chance after it", play_all, states, game.rules, luck, actions)
        step = timed(WHOLE, games.step, actions)
    whole = np.add(times.pop(WHOLE), times["the random pick"])
    times |= {REST: whole - np.sum(list(times.values()), axis=0), WHOLE: whole}
    return {part: statistics.median(values) for part, values in times.items()}


def main():
    profiles = [profile(name, form) for name in GAMES for form in ("compact", "full")]
    columns = "Vediic, compact | Vediic, full | Ranbhoomi, compact | Ranbhoomi, full"
    lines = [f"| nanoseconds a game, in a batch of {BATCH:,} | {columns} |", "|---|--:|--:|--:|--:|"]
    lines += [f"| {part} | {' | '.join(f'{each[part]:.0f}' for each in profiles)} |" for part in profiles[0]]
    publish(PAGE, "step-profile", "\n".join(lines))


if __name__ == "__main__":
    main()
