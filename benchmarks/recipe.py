"""Train briefly with three seeds, and without each ingredient; write the table and curves of docs/training.md."""

import argparse
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import kreeda
from benchmarks.pages import publish, publish_figure
from benchmarks.strength import play, share_won
from training.run.folder import TrainingFolder

PAGE, CHART = Path("docs/training.md"), Path("docs/images/recipe.svg")
MINUTES, GAMES = 2, 4000
RUNS = {
    "the recipe, seed 1": {"seed": 1},
    "the recipe, seed 2": {"seed": 2},
    "the recipe, seed 3": {"seed": 3},
    "no warm start": {"seed": 1, "warm_start": 0},
    "a plain MLP": {"seed": 1, "site_width": 0},
    "no self-play": {"seed": 1, "self_play": 0},
    "no thinning": {"seed": 1, "fitted_share": 1},
}
SPARRING_PARTNER = "the recipe, seed 3"
COLORS = ["#0072b2"] * 3 + ["#000000", "#d55e00", "#009e73", "#cc79a7"]


def train(out, name):
    """A finished run is only read again."""
    folder = Path(out, name.replace(",", "").replace(" ", "_"))
    sizes = {"minutes": MINUTES, "curve_games": 400, "benchmark_games": 4}
    return kreeda.train("vediic", out=folder, resume=True, workers=1, **sizes, **RUNS[name])


def table(runs):
    lines = ["| run | decisions | against `heuristic` | against seed 3's policy |", "|---|--:|--:|--:|"]
    for name, run in runs.items():
        opponents = ["heuristic"] + ([runs[SPARRING_PARTNER].agent] if name != SPARRING_PARTNER else [])
        cells = [share_won(play("vediic", run.agent, opponent, GAMES)) for opponent in opponents]
        lines.append(f"| {name} | {run.steps / 1e6:.1f} million | {' | '.join([*cells, ''][:2])} |")
    return "\n".join(lines)


def draw_curves(runs):
    figure = Figure(figsize=(7.5, 3.8), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0.25, color="0.6", linewidth=1)
    for (name, run), color, dashes in zip(runs.items(), COLORS, ["-", "--", ":", *"----"], strict=True):
        points = [row for row in TrainingFolder(run.out).read_progress() if "curve/win_rate" in row]
        minutes, rates = [row["seconds"] / 60 for row in points], [row["curve/win_rate"] for row in points]
        axes.plot(minutes, rates, dashes, color=color, label=name, linewidth=1.4)
    axes.set(xlabel="minutes on one core", ylabel="wins against three heuristic players", xlim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside right center")
    publish_figure(CHART, figure)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/recipe", help="where the runs are kept; the same folder resumes")
    out = parser.parse_args().out
    runs = {name: train(out, name) for name in RUNS}
    publish(PAGE, "recipe", table(runs))
    draw_curves(runs)


if __name__ == "__main__":
    main()
