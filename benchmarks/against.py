"""Give this checkout's speed as a ratio to another's, such as a release's, measured in the same run.

    git worktree add ../released RELEASE_COMMIT
    python -m benchmarks.against ../released

Each checkout has a process of its own, and the two take turns at the same short piece of work. Only public
names are used and only processor time is counted. The exit status is 1 if a median is more than 5% slower.
With --cold it times first uses instead, by the clock and with an empty cache, which takes some minutes.
"""

import argparse
import configparser
import importlib
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import numpy as np

GAMES = ("vediic", "ranbhoomi")
LEAST_RATIO = 0.95
FIRST_STEP = """
from {0}_env import {0}_v0
env = {0}_v0.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""
FIRST_PLAYTEST = "import kreeda; kreeda.playtest('{0}', games=4, fit_minutes=0, out='playtest')"
FIRST_USES = {"first step": FIRST_STEP, "shortest playtest": FIRST_PLAYTEST}


def batch_step(entry, name):
    games, rng = entry.batch(1024, seed=0, observation="compact"), np.random.default_rng(0)
    step, noise = games.reset(), 1 + rng.random((1024 + 64, len(games.action_names)), np.float32)
    while True:
        seconds = 0.0
        for shift in rng.integers(64, size=60):
            actions = (step.action_mask * noise[shift : shift + 1024]).argmax(axis=1)
            began = time.process_time()
            step = games.step(actions)
            seconds += time.process_time() - began
        yield seconds


def vector_step(entry, name):
    envs, rng = entry.vector_env(256, "heuristic", seed=0), np.random.default_rng(0)
    info, noise = envs.reset()[1], 1 + rng.random((256 + 64, len(envs.action_names)), np.float32)
    while True:
        seconds = 0.0
        for shift in rng.integers(64, size=40):
            actions = (info["action_mask"] * noise[shift : shift + 256]).argmax(axis=1)
            began = time.process_time()
            info = envs.step(actions)[-1]
            seconds += time.process_time() - began
        yield seconds


def aec_step(entry, name):
    env, rng = entry.env(), random.Random(0)
    env.reset(seed=0)
    while True:
        began = time.process_time()
        for _ in range(8000):
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.reset()
            else:
                env.step(rng.choice(observation["action_mask"].nonzero()[0].tolist()))
        yield time.process_time() - began


def match_of(agent, **games):
    def measure(entry, name):
        import agents

        game = entry.env().game
        while True:
            began = time.process_time()
            agents.match(game, [agent] * 4, games=games[name], seed=0, workers=1)
            yield time.process_time() - began

    return measure


MEASURES = {
    "batch step": batch_step,
    "vector step": vector_step,
    "AEC step": aec_step,
    "heuristic match": match_of("heuristic", vediic=256, ranbhoomi=4096),
    "planner match": match_of("planner", vediic=4, ranbhoomi=32),
}


def serve():
    """For each line that names a game and a measure, do the next piece of that work and print its seconds."""
    running = {}
    for line in sys.stdin:
        name, _, measure = line.strip().partition(" ")
        if line not in running:
            running[line] = MEASURES[measure](importlib.import_module(f"{name}_env.{name}_v0"), name)
        print(next(running[line]), flush=True)


def variables_for(checkout, scratch):
    """Run a checkout as if it were the installed one: that takes its own entry points."""
    groups = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]["entry-points"]
    installed = Path(tempfile.mkdtemp(dir=scratch), "kreeda-0.dist-info")
    installed.mkdir()
    (installed / "METADATA").write_text("Name: kreeda\nVersion: 0\n")
    points = configparser.ConfigParser()
    points.read_dict(groups)
    with (installed / "entry_points.txt").open("w") as file:
        points.write(file)
    path = os.pathsep.join(map(str, (installed.parent, checkout)))
    return os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def start(variables):
    command = [sys.executable, "-P", __file__, "--serve", "."]
    return subprocess.Popen(command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def cold_seconds(program, variables, scratch):
    folder = tempfile.mkdtemp(dir=scratch)
    began, variables = time.perf_counter(), variables | {"KREEDA_CACHE_DIR": folder}
    subprocess.run([sys.executable, "-P", "-c", program], env=variables, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def cold_ratios(ours, theirs, scratch):
    for name, (use, program) in itertools.product(GAMES, FIRST_USES.items()):
        own, other = (cold_seconds(program.format(name), one, scratch) for one in (ours, theirs))
        print(f"{name} {use}: {other / own:.2f} times the other's speed ({own:.0f} s and {other:.0f} s)", flush=True)
        yield other / own


def warm_ratios(our_variables, their_variables, repeats):
    with start(our_variables) as ours, start(their_variables) as theirs:
        for work in (f"{name} {measure}" for name in GAMES for measure in MEASURES):
            ratios = [seconds(theirs, work) / seconds(ours, work) for _ in range(repeats + 1)]
            low, median, high = statistics.quantiles(ratios[1:])  # the first turn compiles
            print(f"{work}: {median:.2f} times the other's speed (quartiles {low:.2f} to {high:.2f})", flush=True)
            yield median


def seconds(process, work):
    print(work, file=process.stdin, flush=True)
    answer = process.stdout.readline()
    if not answer:
        raise SystemExit(f"a checkout could not play: {work}")
    return float(answer)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", type=Path, help="the other checkout's folder")
    parser.add_argument("--repeats", type=int, default=21)
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        return serve()
    if not (arguments.other / "gamecore").is_dir() or arguments.repeats < 2:
        parser.error("name a checkout of Kreeda, and two repeats or more")
    with tempfile.TemporaryDirectory() as scratch:
        both = [variables_for(one.resolve(), scratch) for one in (Path(__file__).parents[1], arguments.other)]
        ratios = cold_ratios(*both, scratch) if arguments.cold else warm_ratios(*both, arguments.repeats)
        return int(min(ratios) < LEAST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
