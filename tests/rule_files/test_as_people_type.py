"""A file as people save and type it gives the same rules as a clean one."""

import tomllib
from pathlib import Path

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from gamecore import InputError
from gamecore.reading.typed_toml import parse_toml
from gamecore.registry import make_game
from tests.rule_files.editing import RANBHOOMI, VEDIIC, WHEEL, edit, options_after_reading

pytestmark = pytest.mark.usefixtures("folder")


def test_the_samples_of_format_1_open():
    vediic = options_after_reading(VEDIIC)
    assert (vediic["players"], vediic["win_cards"], vediic["colors"]) == (3, 2, ["gray", "red", "blue"])
    assert (vediic["retrograde"], vediic["move_range"]) == (False, 2)  # from the base, and from the defaults
    assert len(make_game("vediic", VEDIIC).options.board.spots) == 1 + 12 + 12 + 12
    ranbhoomi = options_after_reading(RANBHOOMI)
    assert (ranbhoomi["board"]["throne"], ranbhoomi["victory"]) == (20, "team")
    assert make_game("ranbhoomi", RANBHOOMI).action_names == ("roll", "pass", "play rudrastra", "play indrajala")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_any_encoding_and_line_end(encoding, line_end):
    edit(WHEEL, "Wheel", "Café wheel")
    for file in (VEDIIC, WHEEL):
        Path(file).write_bytes(Path(file).read_text(encoding="utf-8").replace("\n", line_end).encode(encoding))
    options = options_after_reading(VEDIIC)
    assert (options["board"]["name"], options["win_cards"]) == ("Café wheel", 2)


SPELLINGS = {
    (VEDIIC, "win_cards = 2"): [
        "Win_Cards = 2", "win-cards=2", "win cards = 2", '"Win Cards" = 2', "WinCards = 2", "win–cards = 2",
        'win_cards = "2"', 'win_cards = " 2 "', "win_cards = “2”", "win_cards = 2.0", "win_cards = 02",
        "win_cards: 2", "win_cards = 2,", "win_cards = 2;", "win_cards = 2 // fewer", "; fewer\nwin_cards = 2",
        "win_cards\u00a0=\u00a02", "\ufeffwin_cards = 2\u200b", "\twin cards = 2  # it's \"quick\"",
    ],
    (VEDIIC, "true"): ["True", "TRUE", "yes", "Yes", "on", '"true"', "1"],
    (VEDIIC, "= 1000"): ["= 1,000", "= 1 000", "= 1_000", '= "1,000"', "= 1e3"],
    (VEDIIC, '"simplified"'): ["simplified", "Simplified  # easy", "“simplified”", '“simplified"', "‘SIMPLIFIED’"],
    (VEDIIC, '"gray"'): ['"grey"', '"White"', '"Moon"', "grey"],
    (VEDIIC, '["gray", "red", "blue"]'): [
        "gray, red, blue", '"gray red blue"', "[Moon, Mars, Venus,]", "[\n  gray,  # first\n  red, blue\n]",
    ],
    (VEDIIC, "format = 1"): ["```toml\nformat = 1"],
    (RANBHOOMI, "Two weapons"): ["Two\u00a0weapons "],
    (VEDIIC, "colors"): ["Colours"],
    (VEDIIC, 'format = 1\ngame = "vediic"'): ["", 'Format = "1"\nGAME = Vediic'],
    (VEDIIC, f'"{WHEEL}"'): [WHEEL, f'".\\{WHEEL}"', f"'.\\{WHEEL}'", f"./{WHEEL}"],
    (WHEEL, '"g7 purple"'): ['"G7 Saturn"', '"g7: purple"', '"purple g7"', "g7 purple"],
    (WHEEL, '["g7 purple", "i13 blue", "e13 gray"]'): [
        '"g7 purple, i13 blue, e13 white"', "{ g7 = purple, i13 = blue, e13 = grey }",
    ],
    (WHEEL, '["h10", "g13", "f10"]'): ['"h10 g13 f10"', "[H10, G13, F10]"],
    (WHEEL, 'retrograde = "yellow",'): ['Retrograde = ["Jupiter"],\n   '],
    (RANBHOOMI, 'weapon = "rudrastra"'): ['weapon = "Raudrastra"', "Weapon = RUDRASTRA"],
    (RANBHOOMI, 'name = "indrajala"'): ["name = Indrajai"],
    (RANBHOOMI, 'countered_by = ["rudrastra"] }'): ["countered by = Raudrastra, }"],
    (RANBHOOMI, "[board]"): ["[ Board ]"],
}  # fmt: skip


@pytest.mark.parametrize(("file", "old", "new"), [(*place, new) for place, news in SPELLINGS.items() for new in news])
def test_another_spelling_gives_the_same_rules(file, old, new):
    clean = options_after_reading(file)
    edit(file, old, new)
    assert options_after_reading(file) == clean


def test_accents_as_macos_stores_them():
    edit(WHEEL, "Wheel", "Cafe\u0301")
    assert options_after_reading(VEDIIC)["board"]["name"] == "Caf\u00e9"


def test_a_windows_path_keeps_the_letter_after_its_backslash(folder):
    (folder / "boards").mkdir()
    Path(WHEEL).rename("boards/new.toml")
    edit(VEDIIC, WHEEL, "boards\\new.toml")
    assert options_after_reading(VEDIIC)["board"]["name"] == "Wheel"


def test_a_board_is_found_beside_its_rule_file(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    assert make_game("vediic", folder / VEDIIC).options.board.name == "Wheel"


def test_a_keyword_outranks_the_file_in_any_spelling():
    game = make_game("vediic", VEDIIC, WinCards=5)
    assert game.options.win_cards == 5
    assert make_game(game, None, favouritism=1).options.favoritism == 1


WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\x1b\ufeff\u200b\u2060"), max_size=8)
VALUES = st.recursive(
    st.integers(-9999, 9999) | st.booleans() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.dictionaries(WORDS, VALUES, max_size=4))
def test_tidying_one_line_leaves_the_strict_ones_as_they_were(table):
    strict = tomlkit.dumps(table)
    assert parse_toml(f"a loose key = Yes\n{strict}") == {"a loose key": "Yes"} | tomllib.loads(strict)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text("ab1 =:.,#\"'“”[]{}\\/\n", max_size=24))
def test_any_text_is_read_or_refused_in_one_line(text):
    try:
        outcome = parse_toml(text)
    except InputError as error:
        outcome = str(error)
    assert isinstance(outcome, dict) or (outcome.startswith("not valid TOML: line ") and "\n" not in outcome)
