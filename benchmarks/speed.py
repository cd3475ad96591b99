"""Time Kreeda and its peers in one run, interleaved, on one core; write the docs' table and chart.

It counts the processor time of all threads, which on one quiet core is the time on the clock.
"""

import argparse
import importlib
import math
import os
import platform
import re
import statistics
import time
from pathlib import Path

from benchmarks.pages import publish, publish_figure

ALL_CORES = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
PAGE, CHART = Path("docs/speed.md"), Path("docs/images/speed.svg")
GAMES = ("vediic", "ranbhoomi")
SLICE_SECONDS = 0.25
WARM_UP_PASSES = 2  # the first goes on compiling, and may end no game, which has code of its own to compile

# What is compared: our measure, the peer's, and the ratio that we aim for.
COMPARISONS = [
    ("batch env, compact", "OpenSpiel maedn from Python", 15),
    ("batch env, compact", "Pgx connect_four", 1.5),
    ("batch env, compact", "EnvPool Backgammon-v1", 30),
    ("AEC env, compact", "PettingZoo connect_four_v3", 25),
    ("batch env", "PettingZoo connect_four_v3", 150),
    ("batch env", "Pgx backgammon", 30),
    ("AEC env", "PettingZoo connect_four_v3", 15),
    ("vector_env", "make_vec over gym_env", 10),
    ("random playouts", "OpenSpiel maedn playouts in C++", 3),
    ("PPO", "PettingZoo tutorial PPO", 40),
    ("PPO without thinning", "PettingZoo tutorial PPO", 40),
    ("planner's self-play, positions", "batch env", 0.5),
]
VECTOR_GAMES = 256


def pin(cores):
    """Pin every thread, the libraries' too. Other systems than Linux cannot, and run as they are."""
    for thread in os.listdir("/proc/self/task") if ALL_CORES else ():
        os.sched_setaffinity(int(thread), sorted(ALL_CORES)[:cores])


def set_up():
    import gymnasium
    import pgx
    import pyspiel
    import torch
    from pettingzoo.classic import connect_four_v3

    from benchmarks import contestants as c
    from gamecore.registry import make_game

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    maedn, backgammon, four = (
        pyspiel.load_game("maedn", {"players": 4}),
        pgx.make("backgammon"),
        pgx.make("connect_four"),
    )
    plays = {
        "PettingZoo connect_four_v3": c.aec(connect_four_v3.env(), 500),
        "PettingZoo connect_four_v3 without wrappers": c.aec(connect_four_v3.raw_env(), 500),
        "OpenSpiel maedn from Python": fastest(c.maedn_from_python(maedn)),
        "OpenSpiel maedn playouts in C++": c.maedn_playouts(maedn),
        "Pgx backgammon": fastest(c.pgx_batch(backgammon, 2)),
        "Pgx connect_four": fastest(c.pgx_batch(four, 50, has_dice=False)),
        "EnvPool Backgammon-v1": fastest(c.envpool_batch("Backgammon-v1", 4)),
        "EnvPool ConnectFour-v1": fastest(c.envpool_batch("ConnectFour-v1", 4)),
        "PettingZoo tutorial PPO": c.connect_four_ppo(),
    }
    sizes = {
        "maedn": (maedn.observation_tensor_size(), maedn.num_distinct_actions()),
        "backgammon": (math.prod(backgammon.observation_shape), backgammon.num_actions),
        "connect four": (math.prod(four.observation_shape), four.num_actions),
    }
    for name in GAMES:
        game, entry = make_game(name), importlib.import_module(f"{name}_env.{name}_v0")
        sizes[name] = len(game.observation_names), len(game.action_names)
        sizes[f"{name}, compact"] = len(entry.env(observation="compact").observation_names), len(game.action_names)
        for observation, suffix in (("full", ""), ("compact", ", compact")):
            plays[f"{name} AEC env{suffix}"] = c.aec(entry.env(observation=observation), 10_000)
            plays[f"{name} batch env{suffix}"] = c.batch(game, c.BATCH, observation=observation)
        plays[f"{name} vector_env"] = c.vector(entry.vector_env(VECTOR_GAMES), 20)
        plays[f"{name} make_vec over gym_env"] = c.vector(gymnasium.make_vec(f"kreeda/{name}-v0", VECTOR_GAMES), 2)
        plays[f"{name} random playouts"] = c.matches(game, "random", 1024 if name == "vediic" else 8192)
        plays[f"{name} PPO"] = c.our_ppo(name)
        plays[f"{name} PPO without thinning"] = c.our_ppo(name, fitted_share=1)
        plays[f"{name} planner's self-play, positions"] = c.planner_self_play(game)
    return plays, sizes


def rate(play, clock=time.process_time):
    began, decisions = clock(), 0
    while clock() - began < SLICE_SECONDS:
        decisions += play()
    return decisions / (clock() - began)


def fastest(ways):
    return max(ways, key=lambda play: max(rate(play) for _ in range(4)))  # the first try compiles


def measure(plays, repeats):
    rates = {name: [] for name in plays}
    for _ in range(WARM_UP_PASSES + repeats):
        for name, play in plays.items():
            rates[name].append(rate(play))
    return {name: values[WARM_UP_PASSES:] for name, values in rates.items()}


def ratios(rates, game, ours, peer):
    others = rates[peer] if peer in rates else rates[f"{game} {peer}"]
    return [own / other for own, other in zip(rates[f"{game} {ours}"], others, strict=True)]


def spread(values, unit=""):
    def rounded(value):
        return f"{float(f'{value:.3g}'):,.10g}"

    return f"{rounded(statistics.median(values))}{unit} ({rounded(min(values))}–{rounded(max(values))})"


def verdict(ratios, aim):
    return spread(ratios, "×") + (", **short**" if statistics.median(ratios) < aim else "")


def tables(rates, sizes, repeats):
    lines = [f"Median (lowest–highest) of {repeats} repeats, on {hardware()}.", ""]
    lines += ["| ours | beside | aim | Vediic | Ranbhoomi |", "|---|---|--:|--:|--:|"]
    for ours, peer, aim in COMPARISONS:
        found = [ratios(rates, game, ours, peer) for game in GAMES]
        beside = peer if peer in rates else f"our {peer}"
        lines.append(f"| {ours} | {beside} | {aim}× | {' | '.join(verdict(each, aim) for each in found)} |")
    lines += ["", "| what | thousands a second |", "|---|--:|"]
    lines += [f"| {name} | {spread([value / 1000 for value in values])} |" for name, values in rates.items()]
    lines += ["", "| game | observation size | actions |", "|---|--:|--:|"]
    lines += [f"| {name} | {observation:,} | {actions} |" for name, (observation, actions) in sizes.items()]
    return "\n".join(lines)


def hardware():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return (
        f"{named[1] if named else platform.processor()} with {os.cpu_count()} CPUs, Python {platform.python_version()}"
    )


def draw_chart(rates):
    from matplotlib.figure import Figure

    left_out = ("PPO", "planner", "vec", "playouts")
    shown = {name: values for name, values in rates.items() if not any(word in name for word in left_out)}
    names = sorted(shown, key=lambda name: statistics.median(shown[name]))
    medians = [statistics.median(shown[name]) for name in names]
    figure = Figure(figsize=(7.5, 4.4), layout="constrained")
    axes = figure.subplots()
    for row, (name, median) in enumerate(zip(names, medians, strict=True)):
        color = "#0072b2" if name.startswith(GAMES) else "#888888"
        axes.plot([min(shown[name]), max(shown[name])], [row, row], color=color)
        axes.plot(median, row, "o", color=color)
        axes.annotate(f"{float(f'{median:.3g}'):,.0f}", (max(shown[name]), row), (8, -3.5), textcoords="offset points")
    axes.set_yticks(range(len(names)), names)
    axes.set(xscale="log", xlim=(medians[0] / 2, medians[-1] * 4))
    axes.set_xlabel("decisions a second on one core, with observations and masks")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.92")
    publish_figure(CHART, figure)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    pin(1)  # before the libraries count the cores
    plays, sizes = set_up()
    rates = measure(plays, repeats)
    publish(PAGE, "speed", tables(rates, sizes, repeats))
    draw_chart(rates)


if __name__ == "__main__":
    main()
