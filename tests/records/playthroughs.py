"""The stored playthroughs: a record and its transcript for each rule set of each game.

After a deliberate change to a rule or a sentence, run `python -m tests.records.playthroughs` and read the
diff. It tells the stored games anew, and plays a new one only where a record is missing. Two of them are pictured in
the manual:

    kreeda replay tests/records/samples/vediic-standard.json --stop 204 --out docs/images/vediic.svg
    kreeda replay tests/records/samples/ranbhoomi-hard.json --stop 170 --out docs/images/ranbhoomi.svg
"""

from pathlib import Path

import numpy as np

from agents.entrants import entrant
from gamecore.narration import narrate
from gamecore.records import GameRecord, load_record
from gamecore.registry import game_class, make_game
from gamecore.storage.files import write_atomically
from gamecore.table import Table

SAMPLES = Path(__file__).parent / "samples"
GAMES = ("vediic", "ranbhoomi")
NAMES = [f"{game}-{rules}" for game in GAMES for rules in game_class(game).rule_sets]
AGENTS = ("heuristic", "greedy", "random", "heuristic")
SEEDS = {"vediic-simplified": 3, "vediic-standard": 9, "vediic-extended": 11, "ranbhoomi-hard": 11}  # eventful ones


def stored(name):
    return load_record(SAMPLES / f"{name}.json")


def transcript(record):
    lines = [f"{line.step:>4}  {line.text}" for line in narrate(record)]
    return "\n".join([*lines, "", record.game.describe(record.final_state), ""])


def random_game(game, seed, decisions=10**9):
    """Record a game of seats that choose at random, though they never miss a donation or an ascension."""
    table, rng = Table(game, seed), np.random.default_rng(seed)
    table.resolve_chance()
    while not table.over and decisions:
        legal = game.legal_actions(table.state)
        keen = [action for action in legal if game.action_names[action].startswith(("donate", "ascend"))]
        table.play(rng.choice(keen or legal))
        decisions -= 1
    return GameRecord.from_table(table)


def agents_game(name, seed):
    game = make_game(*name.split("-"))
    table, agents = Table(game, seed), [entrant(agent, game).make() for agent in AGENTS]
    table.resolve_chance()
    while not table.over:
        table.play(table.ask(agents[table.actor]))
    return GameRecord.from_table(table, AGENTS)


if __name__ == "__main__":
    for name in NAMES:
        if not (SAMPLES / f"{name}.json").exists():
            agents_game(name, SEEDS.get(name, 0)).save(SAMPLES / f"{name}.json")
        write_atomically(SAMPLES / f"{name}.txt", transcript(stored(name)))
