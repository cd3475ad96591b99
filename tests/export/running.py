"""Making exports, and running JavaScript on them in Node."""

import functools
import json
import subprocess
import tempfile
from pathlib import Path

import kreeda
from gamecore.registry import make_game

HERE = Path(__file__).parent
RULES = HERE.parent / "house" / "rules"
ADVANCE = HERE.parents[1] / "examples" / "house_rules" / "advance.py"
VEDIIC_HOUSE_RULES = f"{RULES / 'vediic_meddling.py'}+{ADVANCE}+{HERE / 'lists.py'}"
PREAMBLE = """
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { load } from "./index.js";
const rules = await load();
const given = JSON.parse(readFileSync(0, "utf8"));
const answer = (data) => process.stdout.write(JSON.stringify(data));
"""

_scratch = tempfile.TemporaryDirectory()


@functools.cache
def exported(name, agent=None, rules=None, **options):
    """Give the game and its export's folder."""
    game, folder = make_game(name, rules, **options), Path(tempfile.mkdtemp(dir=_scratch.name))
    kreeda.export(game, agent=agent, out=folder)
    return game, folder


def node(folder, code, given=None):
    """Run code that has `rules`, `given` and `assert`, and give what it passes to `answer`."""
    command = ["node", "--input-type=module", "--eval", PREAMBLE + code]
    done = subprocess.run(command, cwd=folder, input=json.dumps(given), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout or "null")
