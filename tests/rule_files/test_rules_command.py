import json
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

import kreeda
from gamecore.registry import make_game
from kreeda.cli import main
from tests.rule_files.editing import RANBHOOMI, VEDIIC, WHEEL, edit

pytestmark = pytest.mark.usefixtures("folder")

VARIANTS = [
    *(("vediic", rules, {}) for rules in ("simplified", "standard", "extended", VEDIIC)),
    *(("ranbhoomi", rules, {}) for rules in ("easy", "hard", RANBHOOMI)),
    ("vediic", None, {"board": "sri_lankan", "justice": "moon", "colors": "pick", "players": 7}),
    ("vediic", None, {"plays_per_turn": {"purple": 1}, "cards_per_color": {"red": 6}, "starting_cards": [2, 2, 3, 3]}),
    ("ranbhoomi", None, {"board": "short", "sides": ["pandava", "kaurava", "kaurava"], "hand_size": 3}),
]


@pytest.fixture
def run(capsys):
    def run(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(["rules", *line.split()])
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else printed.out

    return run


@pytest.mark.parametrize(("game", "rules", "options"), VARIANTS)
def test_a_written_file_is_complete_and_loads_back(game, rules, options):
    wanted = make_game(game, rules, **options)
    kreeda.rules(game, rules=rules, out="all.toml", **options)
    text = Path("all.toml").read_text(encoding="utf-8")
    assert tomllib.loads(text).keys() == {"format", "game", "base", *wanted.every_option()}
    loaded = make_game(game, "all.toml")
    assert (loaded.rule_set, loaded.resolved_options()) == (wanted.rule_set, wanted.resolved_options())


@pytest.mark.parametrize("game", ["vediic", "ranbhoomi"])
def test_every_option_is_printed_under_a_comment(run, game):
    lines = run(game).splitlines()
    for option in make_game(game).every_option():
        number = next(n for n, line in enumerate(lines) if line.startswith((f"{option} =", f"[{option}]")))
        assert lines[number - 1].startswith("# ")


def test_flags_reach_the_printed_file(run):
    printed = run("vediic --rules extended --players 3 --set move-range=5")
    assert "From 1 to 20.\nmove_range = 5\n" in printed
    assert {"base": "extended", "ascension": True, "players": 3}.items() <= tomllib.loads(printed).items()


def test_a_users_name_stays_text(run):
    name = '<b>"A" & \\ \x1b[31m\n# é</b>'
    board = make_game("vediic").resolved_options()["board"] | {"name": name}
    kreeda.rules("vediic", board=board, out="odd.toml")
    assert tomllib.loads(Path("odd.toml").read_text(encoding="utf-8"))["board"]["name"] == name
    assert "\x1b" not in run("--check odd.toml --out odd.svg")
    assert not [element for element in ElementTree.parse("odd.svg").iter() if element.tag.endswith("}b")]


def test_check_lists_the_changes_and_draws_the_board(run):
    printed = run(f"--check {VEDIIC} --out board.png")
    assert "is valid: vediic, simplified rules" in printed
    assert "  win_cards = 2\n" in printed
    assert "\n  retrograde =" not in printed
    assert Path("board.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("text", "game"),
    [
        ("win cards = 4", "vediic"),
        ('base = "easy"', "ranbhoomi"),
        ('board = "short"', "ranbhoomi"),
        (f'board = "{WHEEL}"', "vediic"),
        ('throne = 9\nevents = [{ block = 3, side = "kaurava" }]', "ranbhoomi"),
    ],
)
def test_check_tells_the_game_from_the_file(run, text, game):
    Path("my.toml").write_text(text)
    assert json.loads(run("--check my.toml --json"))["game"] == game


def test_check_takes_a_board_file_by_itself(run):
    checked = json.loads(run(f"--check {WHEEL} --rules extended --json"))
    assert (checked["rules"], checked["changed"]) == ("extended", ["board"])


def test_check_asks_for_the_game_when_both_fit(run):
    Path("my.toml").write_text("players = 3")
    assert "could be ranbhoomi or vediic" in run("--check my.toml", status=2)
    assert "is valid: vediic" in run("vediic --check my.toml")


def test_check_reports_a_fault_in_one_line(run):
    edit(VEDIIC, 'game = "vediic"', "move_rnage = 3")
    wanted = f"kreeda: {VEDIIC}: unknown option 'move_rnage'; did you mean 'move_range'?\n"
    assert run(f"--check {VEDIIC}", status=2) == wanted


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "name a game"),
        (f"--check {VEDIIC} --rules standard", "names its own base"),
        (f"ranbhoomi --check {VEDIIC}", "these are rules for 'vediic'"),
        ("vediic --out rules.txt", "should end in .toml"),
        ("vediic --set out=x.toml", "no option"),
    ],
)
def test_a_mistaken_command_is_refused(run, line, cause):
    assert cause in run(line, status=2)


def test_out_never_replaces_an_edited_rule_file(run):
    before = Path(VEDIIC).read_bytes()
    assert "exists already" in run(f"vediic --out {VEDIIC}", status=2)
    assert Path(VEDIIC).read_bytes() == before


def test_check_says_what_differs_in_a_board_and_a_deck(run):
    Path("my.toml").write_text("[board.events.97]\nblock = 90\n[cards.nagastra]\ncopies = 5")
    printed = run("--check my.toml")
    assert '    block 97: removed\n    block 90: added, { block = 90, side = "pandava", special' in printed
    assert "    card nagastra: copies = 5 (was 3)\n" in printed
    assert "block 99" not in printed.partition("\n\n")[0]


def test_check_says_when_a_list_drops_the_other_events(run):
    Path("my.toml").write_text('[board]\nevents = [{ block = 90, side = "pandava" }]')
    printed = run("--check my.toml")
    assert "board (events: 1, where the base has 34)" in printed
    assert "Warning: board: this list replaces all 34 events with 1" in printed


def test_check_compares_with_the_built_in_board_that_was_changed(run):
    Path("my.toml").write_text('[board]\nbase = "sri_lankan"\nname = "Sri Lankan chart"\nhouses.4.tile = "red"')
    assert 'board, from sri_lankan:\n    house 4: tile = "red" (was "gray")\n\n' in run("--check my.toml")


def test_lists_and_tables_can_be_set_and_are_listed_as_changes(run):
    Path("my.toml").write_text('game = "vediic"\nhand_limit = 7')
    printed = run("--check my.toml --set starting_cards=2,2,3,3 --set plays_per_turn={Saturn=1}")
    for line in ("hand_limit = 7", "starting_cards = [2, 2, 3, 3]", "plays_per_turn = { purple = 1 }"):
        assert f"  {line}\n" in printed


def test_check_plays_a_house_rule_and_reports_how_it_fired(run):
    rule = "from ranbhoomi_env.house import KAURAVA\n\ndef round_ends(table):\n    table.skip_turn(0)\n"
    Path("rest.py").write_text(rule)
    printed = run("--check rest.py --set games=8")
    assert "rest.py is a valid house rule for ranbhoomi" in printed
    assert "round_ends: fired in" in printed
    assert "as a .json file" in run("--check rest.py --out rest.svg", status=2)
