"""Time Kreeda and its peers in one run, interleaved, on one core; write the docs' table and chart."""

import argparse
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

# What is compared: our measure, the peer's, and the ratio that we aim for.
COMPARISONS = [
    ("AEC env", "PettingZoo connect_four_v3", 15),
    ("batch env", "PettingZoo connect_four_v3", 150),
    ("batch env", "OpenSpiel maedn from Python", 15),
    ("batch env", "Pgx backgammon", 30),
    ("batch env", "Pgx connect_four", 1),
    ("random playouts", "OpenSpiel maedn playouts in C++", 3),
    ("PPO", "PettingZoo tutorial PPO", 40),
    ("PPO without thinning", "PettingZoo tutorial PPO", 40),
    ("large batch, two cores", "large batch", 1.7),
    ("match, two cores", "match", 1.7),
]


def pin(cores):
    """Pin every thread, the libraries' too. Other systems than Linux cannot, and run as they are."""
    for thread in os.listdir("/proc/self/task") if ALL_CORES else ():
        os.sched_setaffinity(int(thread), sorted(ALL_CORES)[:cores])


def set_up():
    import pgx
    import pyspiel
    import torch
    from pettingzoo.classic import connect_four_v3

    from benchmarks import contestants as c
    from gamecore.aec import GameEnv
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
        "OpenSpiel maedn from Python": fastest(c.maedn_from_python(maedn)),
        "OpenSpiel maedn playouts in C++": c.maedn_playouts(maedn),
        "Pgx backgammon": fastest(c.pgx_batch(backgammon, 2)),
        "Pgx connect_four": fastest(c.pgx_batch(four, 50)),
        "PettingZoo tutorial PPO": c.connect_four_ppo(),
    }
    sizes = {
        "maedn": (maedn.observation_tensor_size(), maedn.num_distinct_actions()),
        "backgammon": (math.prod(backgammon.observation_shape), backgammon.num_actions),
        "connect four": (math.prod(four.observation_shape), four.num_actions),
    }
    for name in GAMES:
        game = make_game(name)
        sizes[name] = len(game.observation_names), len(game.action_names)
        plays[f"{name} AEC env"] = c.aec(GameEnv(game), 10_000)
        plays[f"{name} batch env"] = c.batch(game, c.BATCH)
        plays[f"{name} random playouts"] = c.matches(game, "random", 1024 if name == "vediic" else 8192)
        plays[f"{name} PPO"] = c.our_ppo(name)
        plays[f"{name} PPO without thinning"] = c.our_ppo(name, fitted_share=1)
        for cores, suffix in ((1, ""), (2, ", two cores")):
            plays[f"{name} large batch{suffix}"] = c.batch(game, 8 * c.BATCH, steps=10, threads=cores)
            plays[f"{name} match{suffix}"] = c.matches(game, "heuristic", 2048 if name == "vediic" else 16_384, cores)
    return plays, sizes


def rate(play):
    began, decisions = time.perf_counter(), 0
    while time.perf_counter() - began < SLICE_SECONDS:
        decisions += play()
    return decisions / (time.perf_counter() - began)


def fastest(ways):
    return max(ways, key=lambda play: max(rate(play) for _ in range(4)))  # the first try compiles


def measure(plays, repeats):
    rates = {name: [] for name in plays}
    for _ in range(repeats + 1):
        for name, play in plays.items():
            pin(2 if "two cores" in name else 1)
            rates[name].append(rate(play))
    return {name: values[1:] for name, values in rates.items()}  # the first pass compiles


def ratios(rates, game, ours, peer):
    others = rates[peer] if peer in rates else rates[f"{game} {peer}"]
    return [own / other for own, other in zip(rates[f"{game} {ours}"], others, strict=True)]


def spread(values, unit=""):
    def rounded(value):
        return f"{float(f'{value:.3g}'):,.10g}"

    return f"{rounded(statistics.median(values))}{unit} ({rounded(min(values))}–{rounded(max(values))})"


def tables(rates, sizes, repeats):
    lines = [f"Median (lowest–highest) of {repeats} repeats, on {hardware()}.", ""]
    lines += ["| ours | beside | aim | Vediic | Ranbhoomi |", "|---|---|--:|--:|--:|"]
    for ours, peer, aim in COMPARISONS:
        found = [ratios(rates, game, ours, peer) for game in GAMES]
        cells = [spread(each, "×") + (", **short**" if statistics.median(each) < aim else "") for each in found]
        lines.append(f"| {ours} | {peer if peer in rates else 'one core'} | {aim}× | {' | '.join(cells)} |")
    lines += ["", "| what | thousand decisions a second |", "|---|--:|"]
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

    left_out = ("PPO", "match", "large", "playouts")
    shown = {name: values for name, values in rates.items() if not any(word in name for word in left_out)}
    names = sorted(shown, key=lambda name: statistics.median(shown[name]))
    medians = [statistics.median(shown[name]) for name in names]
    figure = Figure(figsize=(7.5, 3.4), layout="constrained")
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
