"""How much of a match's speed each example house rule keeps, and how long an edited one takes to compile.

python -m benchmarks.house_rules
"""

import secrets
import tempfile
import time
from pathlib import Path

import kreeda
from gamecore.registry import make_game

EXAMPLES = Path(__file__).parents[1] / "examples" / "house_rules"
RULES = {"catch_up.py": "vediic", "stand_ground.py": "vediic", "draw_on_own_event.py": "ranbhoomi"}
GAMES = {"vediic": 200, "ranbhoomi": 2000}
REPEATS = 7


def decisions_a_second(game):
    began = time.process_time()
    result = kreeda.match(game, ["heuristic"] * game.players, games=GAMES[game.name], workers=1)
    return result.decisions / (time.process_time() - began)


def seconds_to_compile(name, file):
    """Add a function that no cache can have seen."""
    with tempfile.TemporaryDirectory() as folder:
        edited = Path(folder) / file
        novelty = f"\n\ndef setup_ends(table):\n    return {secrets.randbits(40)}\n"
        edited.write_text((EXAMPLES / file).read_text() + novelty)
        began = time.process_time()
        make_game(name, house_rules=edited)
        return time.process_time() - began


if __name__ == "__main__":
    for file, name in RULES.items():
        games = make_game(name), make_game(name, house_rules=EXAMPLES / file)
        book, house = map(
            max, zip(*([decisions_a_second(game) for game in games] for _ in range(REPEATS)), strict=True)
        )
        print(f"{file}: {house / book:.2f} of the speed; compiles in {seconds_to_compile(name, file):.1f} CPU-seconds")
