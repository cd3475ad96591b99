import io
import json
import sys

import pytest

from kreeda.cli import main
from kreeda.console import terminal


@pytest.mark.parametrize(
    ("encoding", "shown"),
    [
        ("ascii", "3-4% >= 2 x Zoe \\u0905"),
        ("cp1252", "3–4% >= 2 × Zoë \\u0905"),
        ("utf-8", "3–4% ≥ 2 × Zoë अ"),
    ],
)
def test_what_a_console_cannot_encode_is_spelt_in_ascii(monkeypatch, encoding, shown):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding, write_through=True))
    terminal.show("3–4% ≥ 2 × Zoë अ", terminal.text_table(["agent"], [["≥"]]))
    assert sys.stdout.buffer.getvalue().decode(encoding).splitlines()[0] == shown


@pytest.mark.parametrize("flags", ["--games 1,000 --seed=1,00,000", "--seed 100,000 --games=1,000"])
def test_a_flag_takes_a_number_with_commas(capsys, flags):
    with pytest.raises(SystemExit):
        main(f"match ranbhoomi random random --workers 1 --json {flags}".split())
    printed = json.loads(capsys.readouterr().out)
    assert (printed["games"], printed["seed"]) == (1000, 100_000)
