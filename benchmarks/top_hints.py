"""What the review says of a player who follows every top hint, against three `heuristic`.

The review charges such a player nothing, by its definition. So this also gives a figure that need not be 0: how far
the chart, which knows every card and looks afresh from each position, moves across that player's own deeds.
"""

import argparse
import itertools
import json
import statistics
import time

import agents
from agents.stats.estimate import wilson_interval
from gamecore.records import GameRecord
from gamecore.registry import make_game
from gamecore.table import Table
from kreeda.coach import review
from kreeda.coach.hints import hint
from kreeda.presenter import presenter_class


def measure(name: str, games: int, seed: int) -> dict:
    game = make_game(name)
    presenter, rival = presenter_class(name)(game, [""] * game.players), agents.load("heuristic", game)
    wins, mistakes, decisions, own, chart, hint_times, review_times = 0, 0, 0, [], [], [], []
    for number in range(games):
        table, seat = Table(game, seed, number), number % game.players
        table.resolve_chance()
        while not table.over:
            if table.actor != seat:
                table.play(table.ask(rival))
                continue
            start = time.process_time()
            deed = [game.action_numbers[action] for action in hint(presenter, table.state)["choices"][0]["actions"]]
            hint_times.append(time.process_time() - start)
            for action in deed:
                table.play(action)
        start = time.process_time()
        result = review(GameRecord.from_table(table), seat)
        review_times.append(time.process_time() - start)
        wins += result.chart[-1].win[seat] == 1
        mistakes, decisions = mistakes + len(result.mistakes), decisions + result.decisions
        own.append(100 * result.swings[seat]["own"])
        own_steps = [(one, after) for one, after in itertools.pairwise(result.chart) if after.cause == seat]
        chart.append(100 * sum(after.win[seat] - one.win[seat] for one, after in own_steps))
    return {
        "games": games,
        "wins": [wins / games, *wilson_interval(wins / games, games)],
        "decisions": decisions,
        "mistakes": mistakes,
        "points_to_own_choices": statistics.mean(own),
        "chart_points_across_own_deeds": [statistics.mean(chart), 1.96 * statistics.stdev(chart) / games**0.5],
        "median_cpu_seconds": {"hint": statistics.median(hint_times), "review": statistics.median(review_times)},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()
    print(json.dumps({name: measure(name, flags.games, flags.seed) for name in ("vediic", "ranbhoomi")}, indent=1))
