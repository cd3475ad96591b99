"""Measure the built-in agents, one seat against copies of another; write the tables of docs/models.md."""

import argparse
import time
from pathlib import Path

import agents
from agents import mcts
from benchmarks.pages import publish

PAGE, SEED = Path("docs/models.md"), 2026
HEADER = ["| agent | against | wins | 95% interval | games | CPU time a game |", "|---|---|--:|--:|--:|--:|"]


def play(game, agent, opponent, games, players=4, **options):
    return agents.match(game, [agent, *[opponent] * (players - 1)], games=games, seed=SEED, **options)


def row(game, agent, opponent, games):
    began = time.process_time()
    result = play(game, agent, opponent, games)
    own, cost = result.agents[0], float(f"{1000 * (time.process_time() - began) / result.games:.2g}")
    figures = f"{own.win_rate:.1%} | {100 * own.low:.1f}–{100 * own.high:.1f} | {result.games:,} | {cost:,g} ms"
    return f"| `{own.name}` | `{opponent}` | {figures} |"


def vediic_policy():
    pairs = [("heuristic", "greedy"), *(("ppo", name) for name in ("greedy", "heuristic", "hoarder", "thief"))]
    rows = [row("vediic", agent, opponent, 8000) for agent, opponent in pairs]
    return [*HEADER, *rows, row("vediic", "haggler=benchmarks.haggler:Haggler", "ppo", 2000)]


def vediic_rules():
    def cell(rules, players):
        own = play("vediic", "ppo", "heuristic", 2400, players, rules=rules).agents[0]
        return f"{own.win_rate:.1%} ({100 * own.low:.1f}–{100 * own.high:.1f})"

    rows = [f"| {r} | {' | '.join(cell(r, n) for n in (2, 4, 6))} |" for r in ("simplified", "standard", "extended")]
    return ["| rules | 2 players (par 50%) | 4 (25%) | 6 (16.7%) |", "|---|--:|--:|--:|", *rows]


def vediic_mcts():
    budgets = ("mcts:10", "mcts:40", f"mcts:{mcts.DEFAULT_BUDGET}")
    return [*HEADER, *(row("vediic", agent, "heuristic", 400) for agent in budgets)]


def vediic_expert():
    return [*HEADER, *(row("vediic", "expert", opponent, 400) for opponent in ("heuristic", "ppo"))]


def ranbhoomi():
    pairs = [("heuristic", "random"), ("ppo", "random"), ("ppo", "heuristic")]
    rows = [row("ranbhoomi", agent, opponent, 200_000) for agent, opponent in pairs]
    return [*HEADER, *rows, row("ranbhoomi", "expert", "heuristic", 12_000)]


def main():
    tables = {make.__name__: make for make in (vediic_policy, vediic_rules, vediic_mcts, vediic_expert, ranbhoomi)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"by default all: {', '.join(tables)}")
    for name in parser.parse_args().tables or tables:
        publish(PAGE, name, "\n".join(tables[name]()))


if __name__ == "__main__":
    main()
