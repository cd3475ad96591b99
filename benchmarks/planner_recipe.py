"""Train the shipped planner of a game, on its mix of rule sets, player counts, boards, decks and options."""

import argparse
import random
import time

import numpy as np

from agents.planner.weights import read_planner
from gamecore.registry import make_game
from training.selfplay import SelfPlay, SelfPlaySettings

SAVE_EVERY = 30  # CPU seconds
FIRST_SHUFFLE = 1000  # lower numbers are left for studies, as boards and decks that it has not seen

VEDIIC_CHANGES = {
    "exchange_cost": [3],
    "exchanges_per_turn": [1],
    "favoritism": [1, 3],
    "offers_per_turn": [0],
    "victims_per_purple": [1, 3],
    "donation_size": [2, 4],
    "donations_per_turn": [1, 2],
    "donations_per_sequence": [2],
    "planet_step": [2],
    "starting_cards": [3, [2, 2, 3, 3]],
    "cards_per_color": [8, {"purple": 6}],
    "charity": ["none", "after_turn"],
    "plays_per_turn": [{"purple": 0}, {"purple": 1}, {"yellow": 1}],
    "hand_limit": [5, 7],
    "win_cards": [2, 4],
    "move_range": [1, 3],
    "green_range": [3],
    "retrograde": [False],
    "rotate_starter": [False],
    "gray_from_gray": [True],
    "open_hands": [True],
    "colors": ["pick"],
    "justice": ["purple"],
    "max_rounds": [15],
}
# What designers try against the one-turn win and purple's edge.
FAIRER = {"donations_per_turn": 1, "win_cards": 2, "favoritism": 1, "starting_cards": 0}
FAIRER_STILL = [
    {},
    {"retrograde": False},
    {"plays_per_turn": {"purple": 1}},
    {"justice": "purple"},
    {"donations_per_turn": 2, "win_cards": 3},
    {"donations_per_turn": 2, "win_cards": 3, "retrograde": False},
]
RANBHOOMI_CHANGES = {
    "hand_size": [3, 7, [4, 5, 5, 6]],
    "dice_per_throw": [2],
    "exact_finish": [False, True],
    "open_hands": [True],
    "back_jump": ["own"],
    "area_attacks": ["block"],
}


def single_changes(changes):
    return [{name: value} for name, values in changes.items() for value in values]


def vediic():
    """Give each variant's share and its options."""
    rng, changes = random.Random(5), single_changes(VEDIIC_CHANGES)
    boards = (f"shuffled:{number}" + ":sri_lankan" * (number % 2) for number in range(FIRST_SHUFFLE, 2 * FIRST_SHUFFLE))
    tables = {2: 4, 3: 1.5, 4: 3, 5: 0.7, 6: 1.5}
    rule_sets = {"standard": 1, "simplified": 0.8, "extended": 0.6}
    return [
        (70, {}),
        (6, {"board": "sri_lankan"}),
        *((1.5, FAIRER | change) for change in FAIRER_STILL),
        (0.5, {"players": 7}),
        *((a * b, {"rules": name, "players": n}) for name, a in rule_sets.items() for n, b in tables.items()),
        *((0.25, {"board": next(boards)}) for _ in range(60)),
        *((0.3, change) for change in changes),
        *((0.15, {"board": next(boards)} | a | b | c) for a, b, c in (rng.sample(changes, 3) for _ in range(30))),
    ]


def ranbhoomi():
    return [
        (30, {}),
        (12, {"rules": "easy"}),
        *((3, {"rules": name, "players": n}) for name in ("easy", "hard") for n in (2, 3, 5, 6)),
        *((0.5, {"cards": f"shuffled:{FIRST_SHUFFLE + n}", "players": 2 + n % 5}) for n in range(20)),
        *((1, {"victory": victory, "players": n}) for victory in ("team", "ranking") for n in (3, 4, 6)),
        *((2, {"board": "short", "players": n}) for n in (2, 4)),
        *((0.7, change) for change in single_changes(RANBHOOMI_CHANGES)),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["vediic", "ranbhoomi"])
    parser.add_argument("out", help="a .safetensors file")
    parser.add_argument("--minutes", type=float, default=40, help="of CPU time")
    parser.add_argument("--init", help="weights to go on from")
    parser.add_argument("--learning-rate", type=float, default=0.0012)
    parser.add_argument("--trace-decay", type=float, default=0.8)
    parser.add_argument("--offer-share", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    shares, tables = zip(*{"vediic": vediic, "ranbhoomi": ranbhoomi}[given.game](), strict=True)
    games = [make_game(given.game, options.pop("rules", None), **options) for options in tables]
    init = given.init and read_planner(games[0], given.init)
    settings = SelfPlaySettings(given.learning_rate, given.trace_decay, offer_share=given.offer_share)
    run = SelfPlay(games, shares=shares, seed=given.seed, threads=given.threads, init=init, settings=settings)
    before = init.facts.get("training", {}) if init else {}
    began, seconds, saved, rows = time.process_time(), 0.0, 0.0, []
    while seconds < 60 * given.minutes:
        rows.append(run.iterate(seconds / 60 / given.minutes))
        seconds = time.process_time() - began
        if seconds > min(saved + SAVE_EVERY, 60 * given.minutes):
            done = {"cpu_seconds": round(seconds), "games": run.games}
            run.save(given.out, training={name: count + before.get(name, 0) for name, count in done.items()})
            means = {name: f"{np.mean([row[name] for row in rows]):.4g}" for name in ("loss", "rounds", "capped")}
            print(done | means, flush=True)
            saved, rows = seconds, []


if __name__ == "__main__":
    main()
