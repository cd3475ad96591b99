"""Measure the planner's levels, and how true its win chances are; write the tables of docs/planner.md."""

import argparse
import math
from pathlib import Path

import numpy as np

from agents.planner import Planner
from agents.play.arena import Arena
from agents.spec import TOP_LEVEL
from benchmarks.pages import publish
from benchmarks.strength import SEED, play, share_won
from gamecore.game import join_records
from gamecore.registry import make_game
from gamecore.table import Table

PAGE, GAMES = Path("docs/planner.md"), 1000


def levels():
    results = {level: play("vediic", f"level:{level}", "heuristic", GAMES) for level in range(1, TOP_LEVEL - 1)}
    rows = [f"| {level} | {share_won(result)} |" for level, result in results.items()]
    return ["| level | wins | games |", "|---|--:|--:|", *rows]


def predictions():
    """Give every seat's chance as each turn begins, whether it then won, and the game's number."""
    game = make_game("vediic")
    planner, slots = Planner(game), np.arange(GAMES)
    arena = Arena([game], [planner], GAMES, SEED, keep_actions=True)
    arena.begin(slots, slots, slots, np.zeros((GAMES, game.players), np.int64))
    arena.play(slots)
    won = arena.rewards(slots)[:, : game.players] > 0
    predicted, happened, numbers = [], [], []
    for number in range(GAMES):
        replay, states, turn = Table(game, SEED, number), [], None
        replay.resolve_chance()
        for action in arena.actions(number).tolist():
            now = replay.state[0]
            if now.round_number and turn != (turn := (int(now.round_number), int(now.turn))):
                states.append(join_records([replay.state]))
            replay.play(action)
        predicted.append(planner.win_chances(join_records(states)).ravel())
        happened.append(np.tile(won[number], len(states)))
        numbers.append(np.full(len(predicted[-1]), number))
    return map(np.concatenate, (predicted, happened, numbers))


def calibration():
    predicted, happened, numbers = predictions()
    rows = []
    for chosen in np.array_split(np.argsort(predicted), 5):
        errors = happened[chosen] - predicted[chosen]
        by_game = np.bincount(numbers[chosen], errors - errors.mean())  # a game's predictions are not independent
        won, margin = happened[chosen].mean(), 1.96 * math.sqrt((by_game**2).sum()) / len(chosen)
        interval = f"{100 * (won - margin):.1f}–{100 * (won + margin):.1f}"
        rows.append(f"| {predicted[chosen].mean():.1%} | {won:.1%} ({interval}) |")
    return ["| predicted | won |", "|--:|--:|", *rows]


def main():
    tables = {make.__name__: make for make in (levels, calibration)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"by default all: {', '.join(tables)}")
    for name in parser.parse_args().tables or tables:
        publish(PAGE, name, "\n".join(tables[name]()))


if __name__ == "__main__":
    main()
