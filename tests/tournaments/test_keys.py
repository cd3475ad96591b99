"""Whatever a bot does with its key, Kreeda neither stores nor shows it."""

from pathlib import Path

import pytest

import agents
from gamecore import InputError
from tests.commands import run
from tests.tournaments.helpers import write

pytestmark = pytest.mark.usefixtures("here")

KEY = "made-up-" + "0123456789abcdef" * 5
SLIPS = {
    "raises": "def act(view): raise ValueError(f'bad header {key!r}')",
    "answers": "def act(view): return key",
    "prints": "def act(view): print(key); os._exit(1)",
    "starts": "def act(view): ...\nprint(key); os._exit(1)",
}


@pytest.fixture(autouse=True)
def bots(here, monkeypatch):
    monkeypatch.setenv("MADE_UP_API_KEY", KEY + "\r")
    for name, code in SLIPS.items():
        write(f"class/{name}.py", f"import os\nkey = {KEY[:4]!r} + {KEY[4:]!r}\n{code}")


def test_a_tournament_has_no_part_of_a_key_in_its_files_or_its_terminal(capsys, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)  # plots are slow
    line = "tournament ranbhoomi class --players 2 --games 4 --set max_rounds=9 --move-time 30 --workers 1 --out cup"
    status, out, err = run(capsys, *line.split(), "--review-games", 0)
    stored = b"".join(file.read_bytes() for file in Path("cup").rglob("*") if file.is_file()).decode(errors="replace")
    assert status == 0
    assert "bad header" in stored
    assert "[key]" in err
    assert KEY[4:20] not in out + err + stored


@pytest.mark.parametrize(
    "name",
    ["class/raises.py", "class/answers.py", f"class/raises.py:key={KEY}", f"cmd:true --key {KEY}",
     "class/raises.py:url=http://me:0123456789ab@127.0.0.1/v1"],
)  # fmt: skip
def test_a_matchs_message_has_no_key(name):
    with pytest.raises(InputError, match=r"\[key\]") as raised:
        agents.match("ranbhoomi", [name, "random"], games=2)
    assert "0123456789ab" not in str(raised.value)
