import io
import sys

import pytest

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
