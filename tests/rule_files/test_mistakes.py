"""A mistake gets one line with the file, the key and the cause."""

from pathlib import Path

import pytest

from gamecore import InputError
from gamecore.registry import make_game
from gamecore.storage.files import read_json
from tests.rule_files.editing import RANBHOOMI, VEDIIC, WHEEL, edit, options_after_reading

pytestmark = pytest.mark.usefixtures("folder")

WIN = "win_cards = 2"
MISTAKES = [
    (VEDIIC, WIN, "win_crads = 2", "unknown option 'win_crads'; did you mean 'win_cards'?"),
    (VEDIIC, WIN, "win_cards = 21", "win_cards: should be less than or equal to 20, not 21"),
    (VEDIIC, WIN, "win_cards = 2.5", "win_cards: should be a whole number, not 2.5"),
    (VEDIIC, WIN, "win_cards = true", "win_cards: should be a whole number, not True"),
    (VEDIIC, WIN, "win_cards = two", "win_cards: should be a whole number, not 'two'"),
    (VEDIIC, WIN, "win_cards = 2; move_range = 3", "win_cards: should be a whole number, not '2; move_range = 3'"),
    (VEDIIC, WIN, f"{WIN}\nWin Cards = 3", "'win_cards' is given twice"),
    (VEDIIC, WIN, f"{WIN}\nwin_cards = 3", "line 9, 'win_cards = 3': this key is given twice"),
    (VEDIIC, WIN, "gray_from_gray = true\ngrey_from_grey = false", "'gray_from_gray' is given twice"),
    (VEDIIC, WIN, "win_cards =", "line 8, 'win_cards ='"),
    (VEDIIC, WIN, "win_cards 2", "line 8, 'win_cards 2'"),
    (VEDIIC, WIN, "win_cards = " + "9" * 5000, "a number is too long"),
    (VEDIIC, WIN, "win_cards = 0x" + "f" * 5000, "win_cards: should be less than or equal to 20"),
    (VEDIIC, WIN, "win_cards = " + "[" * 5000, "nested too deeply"),
    (VEDIIC, WIN, "cards_per_color = 1", "starting_cards: cards_per_color=1 makes the bank too small"),
    (VEDIIC, "= 1000", "= 1.000", "max_rounds: 1.000 can be read in two ways: write 1 or 1000"),
    (VEDIIC, "turn = 1", "turn = none", """exchanges_per_turn: 'none' can be read in two ways: write 0 or "unl"""),
    (VEDIIC, "true", "maybe", "open_hands: should be true or false, not 'maybe'"),
    (VEDIIC, '"red"', '"grey"', "colors: 3 players need 3 different colours"),
    (VEDIIC, '"red"', '"rad"', "colors: unknown colour 'rad'; did you mean 'red'?"),
    (VEDIIC, '["gray", "red", "blue"]', "randon", "colors: unknown way to choose colours 'randon'; did you mean 'ran"),
    (VEDIIC, '"simplified"', '"simplified', "line 4, 'base = \"simplified': a closing quote is missing"),
    (VEDIIC, '"simplified"', '"simple"', "base: unknown rule set 'simple'; did you mean 'simplified'?"),
    (VEDIIC, "base =", "rules =", 'rules: a file names its rule set as base = "NAME"'),
    (VEDIIC, "format = 1", "format = 3", "format: this Kreeda reads formats 1 to 2, not 3"),
    (VEDIIC, '"vediic"', '"ranbhoomi"', "game: these are rules for 'ranbhoomi', not for 'vediic'"),
    (VEDIIC, "players", "[options]\nplayers", "players: stands under [options], but options belong above"),
    (VEDIIC, WHEEL, "lost.toml", "board: lost.toml: cannot be read"),
    (VEDIIC, WHEEL, "sri lanka", "board: unknown board 'sri lanka'; did you mean 'sri_lankan'?"),
    (WHEEL, "format = 1", "format = 3", "format: this Kreeda reads formats 1 to 2, not 3"),
    (WHEEL, 'tile = "red"', 'tile = "pink"', "houses: house 2: tile: unknown colour 'pink'"),
    (WHEEL, 'tile = "red"', 'tiel = "red"', "houses: house 2: unknown key 'tiel'; did you mean 'tile'?"),
    (WHEEL, 'tile = "red",', "", "houses: house 2: tile: is missing"),
    (WHEEL, '"i13 blue"', '"g7 blue"', "houses: house 1: the spot g7 stands twice"),
    (WHEEL, '"g13", ', "", "houses: house 1: 3 corners need as many edges, not 2"),
    (WHEEL, '"g13"', '"c13"', "the edge c13 lies between e13 and i13 in house 1, but between a13 and e13 in house 2"),
    (WHEEL, 'retrograde = "yellow"', 'retrograde = "red"', "yellow needs exactly one retrograde house, not 0"),
    (WHEEL, '{ tile = "green"', '# { tile = "green"', "a board has 12 houses, not 11"),
    (WHEEL, '"f10"] },', '"f10"] }', "a comma or a closing ] is missing"),
    (
        WHEEL, '"g7 purple", "i13 blue", "e13 gray"], edges = ["h10", "g13", "f10"',
        '"x1 red", "z1 red", "z3 red"], edges = ["y1", "z2", "y2"', "the board is in pieces",
    ),
    (RANBHOOMI, "hand_size = 2", "hand_size = 4", "hand_size: the deck's 6 cards are too few to deal 4 each"),
    (RANBHOOMI, "throne = 20", "throne = 501", "board.throne: should be less than or equal to 500"),
    (RANBHOOMI, "throne = 20", "throne = 20\nopen hands = yes", "open_hands: stands under [board], but options"),
    (RANBHOOMI, '8, side = "kaurava"', '8, side = "kurava"', "board.events: block 8: side: unknown side 'kurava'"),
    (RANBHOOMI, "copies = 4", "copies = 100", "cards.cards: card 'indrajala': copies: should be less than or equal"),
    (RANBHOOMI, 'name = "indrajala"', 'name = "Raudrastra"', "cards: rudrastra is listed twice"),
]  # fmt: skip


@pytest.mark.parametrize(("file", "old", "new", "cause"), MISTAKES, ids=[mistake[3][:50] for mistake in MISTAKES])
def test_a_mistake_names_its_file_key_and_cause(file, old, new, cause):
    edit(file, old, new)
    with pytest.raises(InputError) as refusal:
        options_after_reading(file)
    message = str(refusal.value)
    assert message.startswith(f"{VEDIIC}: board: {WHEEL}: " if file == WHEEL else f"{file}: ")
    assert cause in message
    assert "\n" not in message
    assert len(message) < 240


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"{\\rtf1\\ansi players = 3}", "save it as plain text"),
        (b"PK\x03\x04\x14\x00\x06\x00", "save it as plain text"),
        (b"#" * 1_000_001, "larger than the limit of 1,000,000 bytes"),
    ],
    ids=["empty", "rich text", "a Word document", "too large"],
)
def test_a_file_that_holds_no_toml_is_refused(content, cause):
    Path("my.toml").write_bytes(content)
    with pytest.raises(InputError, match=f"^my.toml: .*{cause}"):
        make_game("vediic", "my.toml")


def test_a_board_past_the_limit_of_spots_is_refused():
    board = options_after_reading(VEDIIC)["board"]
    for column, house in zip("nopqrstuvwxy", board["houses"], strict=True):
        house["edges"] = [f"{column}{row}" for row in (1, 2, 3)]
        house["corners"][1:] = [f"{column}4 red", f"{column}5 red"]
    board["houses"][0]["edges"].append("z1")
    board["houses"][0]["corners"].append("z2 red")
    board["houses"][1]["edges"].append("z3")
    board["houses"][1]["corners"].append("z4 red")
    with pytest.raises(InputError, match="board: 65 spots are more than the limit of 64"):
        make_game("vediic", board=board)


def test_a_keywords_fault_is_not_laid_on_the_file():
    with pytest.raises(InputError, match=r"^win_cards: should be"):
        make_game("vediic", VEDIIC, win_cards=0)
    with pytest.raises(InputError, match=r"^unknown option 'win_crads'"):
        make_game("vediic", VEDIIC, win_crads=1)


def test_only_its_plain_name_lets_a_keyword_read_a_file():
    with pytest.raises(InputError, match="'board' is misspelt"):
        make_game("vediic", bo_ard=WHEEL)


def test_a_board_file_given_as_rules_is_explained():
    with pytest.raises(InputError, match=f'name it in a rule file, as board = "{WHEEL}"'):
        make_game("vediic", WHEEL)


def test_two_names_for_one_colour_do_not_overwrite_each_other():
    planets = dict.fromkeys(["yellow", "purple", "blue", "green", "red", "gray", "orange", "Grey"], 1)
    with pytest.raises(InputError, match="planets: gray is given twice, as 'gray' and 'Grey'"):
        make_game("vediic").load_position({"justice": "red", "planets": planets, "seats": []})


def test_a_json_key_given_twice_is_refused():
    Path("twice.json").write_text('{"seed": 1, "seed": 2}')
    with pytest.raises(InputError, match="'seed' is given twice"):
        read_json("twice.json")
