"""Time Kreeda and its peers in one run, interleaved, on one core; write the docs' table and chart.

It counts the processor time of all threads, which on one quiet core is the time on the clock.
"""

import argparse
import contextlib
import importlib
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
WARM_UP_PASSES = 2
STEPS_BEFORE = 1000  # until a batch's games are at all stages, and some end in each step

COMPARISONS = [  # our measure and the peer's
    ("AEC env, compact", "PettingZoo connect_four_v3"),
    ("AEC env", "PettingZoo connect_four_v3"),
    ("batch env, compact", "OpenSpiel maedn from Python"),
    ("batch env, compact", "Pgx connect_four"),
    ("batch env, compact", "EnvPool Backgammon-v1"),
    ("batch env", "Pgx backgammon"),
    ("random playouts", "OpenSpiel maedn playouts in C++"),
    ("vector_env", "make_vec over gym_env"),
    ("PPO", "PettingZoo tutorial PPO"),
]
VECTOR_GAMES = 256


def pin(cores):
    """Pin every thread, the libraries' too. Other systems than Linux cannot, and run as they are."""
    for thread in os.listdir("/proc/self/task") if ALL_CORES else ():
        with contextlib.suppress(ProcessLookupError):  # it has just ended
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
        "PettingZoo tutorial PPO": c.connect_four_ppo(),
    }
    for name in GAMES:
        game, entry = make_game(name), importlib.import_module(f"{name}_env.{name}_v0")
        for observation, suffix in (("full", ""), ("compact", ", compact")):
            plays[f"{name} AEC env{suffix}"] = c.aec(entry.env(observation=observation), 10_000)
            plays[f"{name} batch env{suffix}"] = c.batch(
                game, c.BATCH, observation=observation, steps_before=STEPS_BEFORE
            )
        plays[f"{name} vector_env"] = c.vector(entry.vector_env(VECTOR_GAMES), 20)
        plays[f"{name} make_vec over gym_env"] = c.vector(gymnasium.make_vec(f"kreeda/{name}-v0", VECTOR_GAMES), 2)
        plays[f"{name} random playouts"] = c.matches(game, "random", 1024 if name == "vediic" else 8192)
        plays[f"{name} PPO"] = c.our_ppo(name)
    return plays


def rate(play, clock=time.process_time, seconds=SLICE_SECONDS):
    began, decisions = clock(), 0
    while clock() - began < seconds:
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


def rounded(value):
    return f"{float(f'{value:.3g}'):,.10g}"


def spread(values, unit=""):
    return f"{rounded(statistics.median(values))}{unit} ({rounded(min(values))}–{rounded(max(values))})"


def table(rates, repeats):
    lines = [f"Median (lowest–highest) of {repeats} repeats, on {hardware()}.", ""]
    lines += ["| ours | decisions a second: Vediic; Ranbhoomi | beside | Vediic | Ranbhoomi |", "|---|--:|---|--:|--:|"]
    for ours, peer in COMPARISONS:
        own = "; ".join(rounded(statistics.median(rates[f"{game} {ours}"])) for game in GAMES)
        found = " | ".join(spread(ratios(rates, game, ours, peer), "×") for game in GAMES)
        lines.append(f"| {ours} | {own} | {peer if peer in rates else f'our {peer}'} | {found} |")
    return "\n".join(lines)


def hardware():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return (
        f"{named[1] if named else platform.processor()} with {os.cpu_count()} CPUs, Python {platform.python_version()}"
    )


def draw_chart(rates):
    from matplotlib.figure import Figure

    left_out = ("PPO", "vec", "playouts")
    shown = {name: values for name, values in rates.items() if not any(word in name for word in left_out)}
    names = sorted(shown, key=lambda name: statistics.median(shown[name]))
    medians = [statistics.median(shown[name]) for name in names]
    figure = Figure(figsize=(7.5, 4.4), layout="constrained")
    axes = figure.subplots()
    for row, (name, median) in enumerate(zip(names, medians, strict=True)):
        color = "#0072b2" if name.startswith(GAMES) else "#888888"
        axes.plot([min(shown[name]), max(shown[name])], [row, row], color=color)
        axes.plot(median, row, "o", color=color)
        axes.annotate(rounded(median), (max(shown[name]), row), (8, -3.5), textcoords="offset points")
    axes.set_yticks(range(len(names)), names)
    axes.set(xscale="log", xlim=(medians[0] / 2, medians[-1] * 4))
    axes.set_xlabel("decisions a second on one core, with observations and masks")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.92")
    publish_figure(CHART, figure)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9)
    repeats = parser.parse_args().repeats
    pin(1)  # before the libraries count the cores
    rates = measure(set_up(), repeats)
    publish(PAGE, "speed", table(rates, repeats))
    draw_chart(rates)


if __name__ == "__main__":
    main()
