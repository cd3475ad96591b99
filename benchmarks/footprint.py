"""Measure start-up, compile time, memory, and how the cost of a step grows with the batch, in processor time."""

import functools
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit

import psutil

from benchmarks import contestants
from benchmarks.pages import publish
from benchmarks.speed import GAMES, PAGE
from gamecore.aec import GameEnv
from gamecore.registry import make_game

SIZES = (1_000, 10_000, 100_000)
FIRST_STEP = """
from {0}_env import {0}_v0
env = {0}_v0.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""


def processor_seconds_of_children():
    return os.times().children_user + os.times().children_system


def seconds_to_run(*arguments, repeats=5, **variables):
    def once():
        began = processor_seconds_of_children()
        subprocess.run([sys.executable, *arguments], env=os.environ | variables, check=True, capture_output=True)
        return processor_seconds_of_children() - began

    return statistics.median(once() for _ in range(repeats))


def cold_compile(name):
    with tempfile.TemporaryDirectory() as cache:
        return f"{seconds_to_run('-c', FIRST_STEP.format(name), repeats=1, KREEDA_CACHE_DIR=cache):.0f} s"


def growth(name):
    game = make_game(name)
    plays = contestants.aec(GameEnv(game), 100_000), contestants.batch(game, 1000, steps=100)
    sizes = []
    for _ in range(2):  # the first million fill the allocators' pools
        for play in plays * 10:
            play()
        sizes.append(psutil.Process().memory_info().rss)
    return f"{(sizes[1] - sizes[0]) / 1024:,.0f} KiB"


def step_cost(name, size, observation):
    """Every size is timed over the same steps, and so at the same stage of its games."""
    play = contestants.batch(make_game(name), size, steps=1, observation=observation)
    seconds = timeit.repeat(play, timer=time.process_time, number=1, repeat=200)
    return f"{1e9 * statistics.median(seconds[100:]) / size:,.0f} ns"


def main():
    help_time = f"{seconds_to_run('-m', 'kreeda', '--help'):.2f} s"
    rows = [
        ("`kreeda --help`", "0.3 s", lambda name: help_time),
        ("first step, warm cache", "1.5 s", lambda name: f"{seconds_to_run('-c', FIRST_STEP.format(name)):.2f} s"),
        ("first step, cold cache", "30 s", cold_compile),
        ("a game's state", "1 KiB", lambda name: f"{make_game(name).state_dtype.itemsize} bytes"),
        ("memory gained in a million AEC steps and a million in a batch", "none", growth),
    ]
    for observation, size in itertools.product(("compact", "full"), SIZES):
        cost = functools.partial(step_cost, size=size, observation=observation)
        rows.append((f"a step in a batch of {size:,}, {observation}", "within 20%", cost))
    lines = ["| what | aim | Vediic | Ranbhoomi |", "|---|--:|--:|--:|"]
    lines += [f"| {what} | {aim} | {' | '.join(map(measure, GAMES))} |" for what, aim, measure in rows]
    publish(PAGE, "footprint", "\n".join(lines))


if __name__ == "__main__":
    main()
