"""An export's size, its time to a first move, and its planner beside Python's. It needs Node."""

import argparse
import gzip
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import kreeda
from agents.planner import Planner
from gamecore.game import join_records
from gamecore.records import load_record, states_of
from gamecore.registry import make_game
from gamecore.view import Decisions

PLAYING = """
const began = performance.now();
const rules = await (await import("./index.js")).load();
rules.newGame({ seed: 0 }).choose();
const firstMove = performance.now() - began;
let seconds = 0;
const records = Array.from({ length: GAMES }, (_, seed) => {
  const game = rules.newGame({ seed });
  while (!game.over) {
    const before = process.cpuUsage();
    const action = game.choose({ seed: game.steps.length });
    const { user, system } = process.cpuUsage(before);
    seconds += (user + system) / 1e6;
    game.play(action);
  }
  return game.record();
});
process.stdout.write(JSON.stringify({ firstMove, seconds, records }));
"""


def measure(name, games):
    game = make_game(name)
    with tempfile.TemporaryDirectory() as folder:
        kreeda.export(game, out=folder)
        size = sum(len(gzip.compress(file.read_bytes())) for file in Path(folder).iterdir())
        command = ["node", "--input-type=module", "--eval", PLAYING.replace("GAMES", str(games))]
        played = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    steps = [
        (state, number, step.choice)
        for record in map(load_record, played["records"])
        for number, (state, step) in enumerate(zip(states_of(record), record.steps, strict=False))
        if len(game.legal_actions(state)) > 1
    ]
    states, seeds, chosen = zip(*steps, strict=True)
    slots, planner = np.arange(len(steps)), Planner(game)
    planner.choose(Decisions.single(game, states[0], 0))  # compiling is not to be timed
    decisions = Decisions(join_records(states), game.rules, slots, 0 * slots, np.array(seeds, np.uint64))
    began = time.process_time()
    same = planner.choose(decisions) == chosen
    ratio = played["seconds"] / (time.process_time() - began)
    print(
        f"{name}: {size / 1e6:.2f} MB gzipped; first move after {played['firstMove']:.0f} ms; a decision costs"
        f" {ratio:.1f} times the native one; {same.sum():,} of {len(same):,} decisions are the same"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=60)
    for name in ("vediic", "ranbhoomi"):
        measure(name, parser.parse_args().games)
