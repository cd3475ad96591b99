"""Changing one event, card or house and keeping the rest."""

import json
from pathlib import Path

import pytest

import kreeda
from gamecore import InputError
from gamecore.registry import make_game

pytestmark = pytest.mark.usefixtures("folder")


def table(game, option, rules=None, **options):
    if rules:
        Path("my.toml").write_text(rules)
    return make_game(game, rules and "my.toml", **options).resolved_options()[option]


def events(rules=None, **options):
    return {event.pop("block"): event for event in table("ranbhoomi", "board", rules, **options)["events"]}


@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ("[board.events.97]\nblock = 90", {}),
        ("[Board.97]\nBlock: 90", {}),
        ("board.events.97.block = 90", {}),
        (None, {"board": {"events": {97: {"block": 90}}}}),
        (None, {"board.events.97.block": 90}),
    ],
)
def test_a_death_block_moves_and_the_other_events_stay(rules, options):
    wanted = events()
    wanted[90] = wanted.pop(97)
    assert events(rules, **options) == wanted


def test_with_a_base_a_list_changes_adds_and_removes_events():
    wanted = events(board="short")
    wanted[10]["weapon"] = None
    wanted[5] = wanted.pop(4) | {"text": ""}
    rows = '{block = 10, weapon = "unset"}, {block = 4, remove = true}, {block = 5, side = "pandava"}'
    assert events(f'[board]\nbase = "short"\nevents = [{rows}]') == wanted


def test_a_bare_list_is_still_a_whole_board_but_warns(caplog):
    assert list(events('[board]\nevents = [{block = 90, side = "pandava"}]')) == [90]
    assert 'my.toml: board: this list replaces all 34 events with 1; to keep the rest, add base = "k' in caplog.text


def test_so_does_one_that_is_given_as_an_option(caplog):
    assert list(events(board={"events": [{"block": block, "side": "pandava"} for block in (8, 9)]})) == [8, 9]
    assert "board: this list replaces all 34 events with 2" in caplog.text


def test_a_card_is_changed_and_one_added_after_the_rest():
    before = table("ranbhoomi", "cards")["cards"]
    deck = table("ranbhoomi", "cards", "[cards.Raudrastra]\ncopies = 3\n[cards.pashupata]\nlevel = 1\nsteps = 6")
    assert deck["name"] == "Divyastras, changed"
    assert deck["cards"][:21] == [card | {"copies": 3} if card["name"] == "rudrastra" else card for card in before]
    assert [(card["name"], card["steps"]) for card in deck["cards"][21:]] == [("pashupata", 6)]


@pytest.mark.parametrize("header", ["[board.houses.2]", "[[board.houses]]\nnumber = 2"])
def test_one_house_and_one_of_its_corners_change(header):
    wanted = table("vediic", "board")["houses"]
    wanted[1] |= {"tile": "gray", "corners": ["e9 purple", "a9 red", "c7 yellow"]}
    assert table("vediic", "board", f'{header}\ntile = "grey"\ncorners = {{ A9 = "Mars" }}')["houses"] == wanted


def test_a_keyword_changes_the_board_of_the_file_which_changes_another_file():
    Path("parts").mkdir()
    Path("parts/first.toml").write_text('base = "short"\nthrone = 60')
    Path("parts/second.toml").write_text('base = "first.toml"\n[events.47]\nblock = 57')
    board = table("ranbhoomi", "board", 'board = "parts/second.toml"', **{"board.49.block": 59})
    assert (board["throne"], [event["block"] for event in board["events"][-3:]]) == (60, [40, 57, 59])


@pytest.mark.parametrize(("game", "option"), [("vediic", "board"), ("ranbhoomi", "board"), ("ranbhoomi", "cards")])
def test_a_complete_rule_file_serves_as_its_board_or_deck(game, option):
    kreeda.rules(game, out="real.toml", **{option: {"name": "Mine"}})
    assert table(game, option, **{option: "real.toml"}) == table(game, option) | {"name": "Mine"}


@pytest.mark.parametrize(
    ("game", "rules", "fault"),
    [
        ("ranbhoomi", "[cards.nagastr]\ncopies = 1", r"did you mean 'nagastra'\? \(a new one needs its level"),
        ("ranbhoomi", "[board.events.96]\nblock = 90", "block 96: the base has nothing there"),
        ("ranbhoomi", "[board.events.96]\nremove = true", "block 96: the base has nothing there$"),
        ("ranbhoomi", "[board.events.97]\nblock = 95", "block 95 has 2 events"),
        ("ranbhoomi", "[board.events.97]\nblok = 90", "did you mean 'block'"),
        ("ranbhoomi", "[board.97]\nblock = 90\n[board.events.97]\nblock = 91", "block 97 is changed twice"),
        ("ranbhoomi", "[board.events]\nblock = 90", "known by its number, not by 'block'"),
        ("ranbhoomi", '[board]\nbase = "short"\nevents = [{side = "kaurava"}]', "gives its block"),
        ("ranbhoomi", '[board]\nbase = "shrt"', "base: unknown board 'shrt'; did you mean 'short'"),
        ("ranbhoomi", '[board]\nbase = "my.toml"', "name each other in a circle"),
        ("ranbhoomi", 'board = "shuffled:1"', "no series of shuffled boards"),
        ("vediic", 'board = "shuffled"', "write shuffled:N"),
        ("vediic", '[board.houses.13]\ntile = "red"', "house 13: the base has nothing there"),
        ("vediic", '[board.houses.1]\ncorners = {a1 = "red"}', "house 1: unknown corner 'a1'"),
    ],
)
def test_a_mistaken_change_is_refused(game, rules, fault):
    with pytest.raises(InputError, match=rf"^my\.toml: .*{fault}"):
        table(game, "board", rules)


@pytest.mark.parametrize("options", [{"board": {"base": "own.toml"}}, {"board.base": "own.toml"}])
def test_options_from_json_cannot_open_a_file_as_a_base(options):
    Path("own.toml").write_text('base = "short"')
    assert table("ranbhoomi", "board", board={"base": Path("own.toml")})["throne"] == 50
    with pytest.raises(InputError, match="only a file, or a Path"):
        make_game("ranbhoomi", **json.loads(json.dumps(options)))
