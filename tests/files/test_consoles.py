import io
import json
import sys

import pytest

from gamecore.storage.files import read_toml
from kreeda.cli import main


@pytest.mark.parametrize(("encoding", "shown"), [("ascii", "Zo? ?"), ("cp1252", "Zoë ?"), ("utf-8", "Zoë अ")])
def test_what_a_console_cannot_encode_stops_no_command(monkeypatch, encoding, shown):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding, write_through=True))
    with pytest.raises(SystemExit, match="0"):
        main(["match", "ranbhoomi", "Zoë अ=random", "random", "--games", "2", "--workers", "1"])
    assert shown in sys.stdout.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Своя доска для игры с друзьями по вечерам, с новыми правилами", "cp1251"),
        ("友達と遊ぶための新しい盤面です。ルールを少し変えました。", "shift_jis"),
        ("ලංකා", "utf-8"),
        ("🙂🎲🃏", "utf-8-sig"),
    ],
)
def test_a_file_is_read_in_the_encoding_of_its_language(tmp_path, text, encoding):
    (tmp_path / "rules.toml").write_bytes(f'name = "{text}"\nplayers = 3\n'.encode(encoding))
    assert read_toml(tmp_path / "rules.toml") == {"name": text, "players": 3}


@pytest.mark.parametrize("flags", ["--games 1,000 --seed=1,00,000", "--seed 100,000 --games=1,000"])
def test_a_flag_takes_a_number_with_commas(capsys, flags):
    with pytest.raises(SystemExit):
        main(f"match ranbhoomi random random --workers 1 --json {flags}".split())
    printed = json.loads(capsys.readouterr().out)
    assert (printed["games"], printed["seed"]) == (1000, 100_000)
