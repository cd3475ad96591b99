"""Tune a scripted agent's weights by self-play, with an evolution strategy. It prints the weights.

Every seat of every game gets its own perturbed copy, and the weights move towards those that won.

    python benchmarks/tune_heuristic.py vediic --generations 20
"""

import argparse

import numpy as np

from agents.entrants import Entrant
from agents.play.games import play_games
from agents.play.schedule import Schedule
from agents.scripted import ScriptedAgent
from gamecore.registry import make_game

POPULATION = 512
SPREAD = 0.35  # of a weight's logarithm
KEPT = ("noise", "opening_noise", "card_before_ascent")  # variety, and a weight of other rules


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--generations", type=int, default=20)
    parser.add_argument("--games", type=int, default=20_000)
    arguments = parser.parse_args()
    game, rng = make_game(arguments.game), np.random.default_rng(0)
    weights = {k: v for k, v in ScriptedAgent(game, "heuristic").weights.items() if v and k not in KEPT}
    centre = np.array(list(weights.values()))
    for generation in range(arguments.generations):
        nudges = rng.standard_normal((POPULATION, len(centre)))
        copies = [dict(zip(weights, row, strict=True)) for row in centre * np.exp(SPREAD * nudges)]
        entrants = [Entrant("", "", ScriptedAgent(game, "heuristic", **copy)) for copy in copies]
        numbers = np.arange(arguments.games)
        seatings = rng.integers(POPULATION, size=(arguments.games, game.players))
        wins = play_games(game, entrants, Schedule(numbers, numbers, seatings), seed=10_000 + generation).wins
        slope = ((wins - wins.mean(axis=0))[..., None] * nudges[seatings]).mean(axis=(0, 1))
        step = 40 * (1 - 0.8 * generation / arguments.generations)
        centre *= np.exp(np.clip(step * slope, -SPREAD, SPREAD))
    print(",".join(f"{name}={value:.3g}" for name, value in zip(weights, centre, strict=True)))


if __name__ == "__main__":
    main()
