from pathlib import Path

import pytest

from gamecore import InputError
from gamecore.reading.settings_files import join_options, read_settings_file
from gamecore.reading.values import read_value, split_at_commas
from gamecore.schema import Schema, Whole, parse
from gamecore.storage.files import read_json
from vediic_env.game import Vediic


class Settings(Schema):
    games: Whole = 0
    minutes: float | None = None
    shares: tuple[float, ...] = ()
    widths: tuple[Whole, ...] = ()
    own_luck: bool = False
    title: str = ""


def read(tmp_path, text):
    (tmp_path / "run.toml").write_text(text, "utf-8")
    return parse(Settings, read_settings_file(tmp_path / "run.toml", Settings.model_fields).table)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("games = 1,00,000", {"games": 100_000}),
        ('games = "12,34,56,789"', {"games": 123_456_789}),
        ("games = 100,000", {"games": 100_000}),
        ("games = 1 00 000", {"games": 100_000}),
        ("widths = [256,256,128]", {"widths": (256, 256, 128)}),
        ("widths = [64,128, 256]", {"widths": (64, 128, 256)}),
        ('widths = ["1,024", 256]  # not [1,024, 256]', {"widths": (1024, 256)}),
        (f'title = "{"a." * 99}"', {"title": "a." * 99}),
        ('Format = "1"\nown luck = True', {"own_luck": True}),
        ("format = 1.0\nminutes = 1", {"minutes": 1}),
    ],
)
def test_settings_are_read_as_meant(tmp_path, text, meant):
    assert read(tmp_path, text) == Settings(**meant)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("widths = [1,024, 256]", "line 1: '1,024' in a list can be read in two ways"),
        ("\nwidths = [1,536, 256]", "line 2: '1,536' in a list"),
        ("widths = [10,000]", "'10,000' in a list"),
        ("widths = [5, 1,00,000]", "'1,00,000' in a list"),
        ("games = 1,0,000", "should be a whole number"),
        ("minutes = true", "minutes: should be a number, not true"),
        ("shares = [0.5, false]", "shares: should be a number, not false"),
        ("format = 2", "not 2; a newer Kreeda"),
        ('format = "2"', "not '2'; a newer Kreeda"),
        ("format = true", "reads format 1, not True"),
        ("format = 0", "reads format 1, not 0"),
        ("a." * 2000 + "b = 1", "limit of 32 dotted parts"),
        ("[" + '"a".' * 2000 + "b]", "limit of 32 dotted parts"),
        ("games = " + "{a.a.a.a = " * 20 + "1" + "}" * 20, "nested too deeply"),
    ],
)
def test_unclear_settings_are_refused(tmp_path, text, fault):
    with pytest.raises(InputError, match=fault):
        read(tmp_path, text)


def test_deep_json_is_refused(tmp_path):
    (tmp_path / "deep.json").write_text("[" * 400 + "]" * 400)
    with pytest.raises(InputError, match=r"deep\.json: .*nested too deeply"):
        read_json(tmp_path / "deep.json")


def test_a_flag_tells_a_list_from_a_grouped_number():
    assert split_at_commas("100,200") == ["100", "200"]
    assert Settings(games=read_value("1,00,000")).games == 100_000
    for unclear in ("1,024,256, 128", "[1,024]", "500,1,000"):
        with pytest.raises(InputError, match="two ways"):
            read_value(unclear)


def test_an_option_in_two_places_must_agree():
    assert join_options({"Players": 3}, {"players": 3, "max rounds": 9}) == {"players": 3, "max_rounds": 9}
    with pytest.raises(InputError, match="players is given twice, as 3 and 5"):
        join_options({"players": 3}, {"Players": 5})


def test_named_files_are_found_beside_the_file_that_names_them(tmp_path):
    (tmp_path / "mine").touch()
    (tmp_path / "run.toml").write_text('Board = ["boards\\new.toml", "mine", "sri_lankan", "~/b.toml"]\ntitle = "a.b"')
    file = read_settings_file(tmp_path / "run.toml")
    boards = [str(tmp_path / "boards/new.toml"), str(tmp_path / "mine"), "sri_lankan", str(Path.home() / "b.toml")]
    assert file.options(file.table, Vediic) == {"board": boards, "title": "a.b"}
