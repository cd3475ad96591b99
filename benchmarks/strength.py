"""Measure the built-in agents, one seat against three copies of another; write the table of docs/models.md.

It takes about half an hour of one core, most of it for `expert`.
"""

import argparse
import time
from pathlib import Path

import agents
from benchmarks.pages import publish, win_rate_cell

PAGE, SEED = Path("docs/models.md"), 2026
HEADER = [
    "| agent | against | Vediic | games | CPU time a game | Ranbhoomi | games |",
    "|---|---|--:|--:|--:|--:|--:|",
]
GAMES = {  # of Vediic, and of Ranbhoomi
    ("greedy", "random"): (8000, 200_000),
    ("heuristic", "random"): (8000, 200_000),
    ("heuristic", "greedy"): (8000, 200_000),
    ("ppo", "heuristic"): (8000, 200_000),
    ("ppo", "planner"): (2000, 8000),
    ("planner", "heuristic"): (4000, 8000),
    ("planner", "ppo"): (4000, 8000),
    ("mcts", "heuristic"): (200, 2000),
    ("expert", "heuristic"): (400, 2000),
    ("expert", "planner"): (100, 2000),
}


def play(game, agent, opponent, games):
    return agents.match(game, [agent, *[opponent] * 3], games=games, seed=SEED, workers=1)


def share_won(result):
    return f"{win_rate_cell(result.agents[0])} | {result.games:,}"


def timed(game, agent, opponent, games):
    """Give the cells of the wins, the games and the time."""
    play(game, agent, opponent, 1)  # compiling is not to be timed
    began = time.process_time()
    result = play(game, agent, opponent, games)
    cost = float(f"{1000 * (time.process_time() - began) / result.games:.2g}")
    return f"{share_won(result)} | {cost:,g} ms"


def row(agent, opponent):
    vediic, ranbhoomi = GAMES[agent, opponent]
    cells = timed("vediic", agent, opponent, vediic), share_won(play("ranbhoomi", agent, opponent, ranbhoomi))
    return f"| `{agent}` | `{opponent}` | {' | '.join(cells)} |"


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    publish(PAGE, "strength", "\n".join([*HEADER, *(row(*pair) for pair in GAMES)]))
