import json
from pathlib import Path

import pytest

from kreeda import cli

BOTS = Path(__file__).with_name("bots.py")
LAST_LEGAL = "class Bot:\n    def act(self, view):\n        return view.action_mask.nonzero()[0][-1]\n"
FIRST_LEGAL = LAST_LEGAL.replace("[-1]", "[0]")


def bot(kind):
    return f"{kind}={BOTS}:{kind}"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def run(capsys, *arguments):
    """Run the command, and give its status, stdout and stderr."""
    with pytest.raises(SystemExit) as stop:
        cli.main(list(map(str, arguments)))
    return stop.value.code, *capsys.readouterr()


def run_json(capsys, *arguments):
    status, out, err = run(capsys, *arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def by_name(result):
    return {standing.name: standing for standing in result.ranking}
