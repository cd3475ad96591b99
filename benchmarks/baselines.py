"""Train both methods from nothing on a small budget, and write their figures into docs/benchmark.md."""

import argparse
from pathlib import Path

import numpy as np

import kreeda
from benchmarks.pages import publish, win_rate_cell

PAGE, SEEDS = Path("docs/benchmark.md"), 3
STEPS = {"ppo": 2_000_000, "planner": 1_000_000}
HEADER = ["| agent | training | heuristic | held-out boards | planner 0.3.0 |", "|---|---|--:|--:|--:|"]


def shipped_row(agent, workers):
    tasks = kreeda.benchmark("vediic", agent, workers=workers).tasks
    cells = [win_rate_cell(one) for one in tasks]
    return f"| the shipped `{agent}` | see [its card](models.md) | {' | '.join(cells)} |"


def trained_row(method, out, workers):
    sizes = {"steps": STEPS[method], "curve_games": 0, "benchmark_games": 4, "workers": workers}
    (runs,) = kreeda.train("vediic", method=method, seeds=SEEDS, out=Path(out, method), **sizes).runs.values()
    rates = np.array(
        [[one.win_rate for one in kreeda.benchmark("vediic", run.agent, workers=workers).tasks] for run in runs]
    )
    cells = [f"{task.mean():.1%} (seeds: {', '.join(f'{100 * rate:.1f}' for rate in task)})" for task in rates.T]
    return f"| `{method}` from nothing | {STEPS[method]:,} steps | {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help="trained or shipped; by default both")
    parser.add_argument("--out", default="runs/baselines")
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    rows = {
        "trained": lambda one: trained_row(one, given.out, given.workers),
        "shipped": lambda one: shipped_row(one, given.workers),
    }
    for name in given.tables or rows:
        publish(PAGE, name, "\n".join([*HEADER, *map(rows[name], STEPS)]))


if __name__ == "__main__":
    main()
