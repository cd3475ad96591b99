"""Measure start-up, compile time, memory, and how the cost of a step grows with the batch."""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit

import psutil

from benchmarks import contestants
from benchmarks.against import FIRST_STEP, cold_seconds
from benchmarks.pages import publish
from benchmarks.speed import GAMES, PAGE, spread
from gamecore.aec import GameEnv
from gamecore.registry import make_game

SIZES = (1_000, 100_000)
PEERS_FIRST_STEP = FIRST_STEP.replace("{0}_env", "pettingzoo.classic").replace("{0}_v0", "connect_four_v3")


def seconds_to_run(program, bytecode):
    """Python keeps its bytecode for both sides alike, as it does for any installed package."""
    variables = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", program], env=variables, check=True, capture_output=True)
    return time.perf_counter() - began


def warm_start(name, repeats=9):
    with tempfile.TemporaryDirectory() as bytecode:
        programs = FIRST_STEP.format(name), PEERS_FIRST_STEP
        _, *pairs = ([seconds_to_run(program, bytecode) for program in programs] for _ in range(repeats + 1))
    ratios = spread([ours / peers for ours, peers in pairs], "×")
    return f"{statistics.median(ours for ours, _ in pairs):.2f} s; {ratios} `connect_four_v3`'s"


def cold_start(name):
    with tempfile.TemporaryDirectory() as scratch:
        return f"{cold_seconds(FIRST_STEP.format(name), os.environ, scratch):.0f} s"


def growth(name):
    game = make_game(name)
    plays = contestants.aec(GameEnv(game), 100_000), contestants.batch(game, 1000, steps=100)
    sizes = []
    for _ in range(2):  # the first million fill the allocators' pools
        for play in plays * 10:
            play()
        sizes.append(psutil.Process().memory_info().rss)
    return f"{(sizes[1] - sizes[0]) / 1024:,.0f} KiB"


def step_cost(name, size):
    """Every size is timed over the same steps, and so at the same stage of its games."""
    play = contestants.batch(make_game(name), size, steps=1, observation="compact")
    seconds = timeit.repeat(play, timer=time.process_time, number=1, repeat=200)
    return f"{1e9 * statistics.median(seconds[100:]) / size:,.0f} ns"


def main():
    rows = [
        ("first step, with a warm cache", warm_start),
        ("first step, with an empty cache", cold_start),
        ("a game's state", lambda name: f"{make_game(name).state_dtype.itemsize} bytes"),
        ("memory gained in two million steps", growth),
        *((f"a compact step in a batch of {size:,}", functools.partial(step_cost, size=size)) for size in SIZES),
    ]
    lines = ["| what | Vediic | Ranbhoomi |", "|---|--:|--:|"]
    lines += [f"| {what} | {' | '.join(map(measure, GAMES))} |" for what, measure in rows]
    publish(PAGE, "footprint", "\n".join(lines))


if __name__ == "__main__":
    main()
