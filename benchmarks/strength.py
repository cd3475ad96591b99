"""Measure the built-in agents, one seat against copies of another; write the tables of docs/models.md."""

import argparse
import time
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import agents
from agents.spec import MCTS_BUDGET
from benchmarks.pages import publish, publish_figure
from training.run.curves import LINE

PAGE, SEED = Path("docs/models.md"), 2026
BUDGET_CHART = Path("docs/images/mcts_budget.svg")
HEADER = ["| agent | against | wins | 95% interval | games | CPU time a game |", "|---|---|--:|--:|--:|--:|"]


def play(game, agent, opponent, games, players=4, **options):
    return agents.match(game, [agent, *[opponent] * (players - 1)], games=games, seed=SEED, **options)


def share_won(result):
    own = result.agents[0]
    return f"{own.win_rate:.1%} ({100 * own.low:.1f}–{100 * own.high:.1f})"


def timed(game, agent, opponent, games):
    """Give the agent's result, and its row of a table."""
    play(game, agent, opponent, 1)  # compiling is not to be timed
    began = time.process_time()
    result = play(game, agent, opponent, games)
    own, cost = result.agents[0], float(f"{1000 * (time.process_time() - began) / result.games:.2g}")
    figures = f"{own.win_rate:.1%} | {100 * own.low:.1f}–{100 * own.high:.1f} | {result.games:,} | {cost:,g} ms"
    return own, f"| `{own.name}` | `{opponent}` | {figures} |"


def row(game, agent, opponent, games):
    return timed(game, agent, opponent, games)[1]


def vediic_policy():
    opponents = "greedy", "heuristic", "hoarder", "thief"
    pairs = [("heuristic", "greedy"), *(("ppo", name) for name in opponents), ("haggler", "ppo")]
    rows = [row("vediic", agent, opponent, 8000) for agent, opponent in pairs]
    return [*HEADER, *rows, row("vediic", "lopsided=benchmarks.lopsided:Lopsided", "ppo", 2000)]


def vediic_rules():
    def cell(rules, players):
        return share_won(play("vediic", "ppo", "heuristic", 2400, players, rules=rules))

    rows = [f"| {r} | {' | '.join(cell(r, n) for n in (2, 4, 6))} |" for r in ("simplified", "standard", "extended")]
    return ["| rules | 2 players (par 50%) | 4 (25%) | 6 (16.7%) |", "|---|--:|--:|--:|", *rows]


def vediic_mcts():
    budgets = 1, 10, 40, MCTS_BUDGET
    results, rows = zip(*(timed("vediic", f"mcts:{budget}", "heuristic", 400) for budget in budgets), strict=True)
    draw_budget_curve(budgets, results)
    return [*HEADER, *rows]


def draw_budget_curve(budgets, results):
    figure = Figure(figsize=(6, 3), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0.25, color="0.35", linestyle="--", linewidth=1, label="par")
    bounds = zip(*((own.low, own.high) for own in results), strict=True)
    axes.fill_between(budgets, *bounds, color=LINE, alpha=0.2, linewidth=0, label="95% interval")
    axes.plot(budgets, [own.win_rate for own in results], color=LINE, marker="o", label="wins")
    axes.set(xscale="log", xlabel="the budget of mcts, against three heuristic players", ylim=(0, 1))
    axes.set_xticks(budgets, map(str, budgets))
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right", ncols=3)
    publish_figure(BUDGET_CHART, figure)


def ranbhoomi():
    pairs = [("heuristic", "random"), ("ppo", "random"), ("ppo", "heuristic")]
    rows = [row("ranbhoomi", agent, opponent, 200_000) for agent, opponent in pairs]
    return [*HEADER, *rows]


def main():
    tables = {make.__name__: make for make in (vediic_policy, vediic_rules, vediic_mcts, ranbhoomi)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"by default all: {', '.join(tables)}")
    for name in parser.parse_args().tables or tables:
        publish(PAGE, name, "\n".join(tables[name]()))


if __name__ == "__main__":
    main()
