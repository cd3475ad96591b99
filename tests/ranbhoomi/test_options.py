import json
import re

import pytest
import tomlkit

from gamecore import InputError
from ranbhoomi_env.data import BUILT_IN_BOARDS, BUILT_IN_DECKS
from ranbhoomi_env.game import Ranbhoomi
from tests.ranbhoomi.scenes import after_throw, game_with, kaurava, landing, pandava
from tests.ranbhoomi.variants import tiny, tiny_board, tiny_deck


def with_event(**event):
    return tiny(board=tiny_board() | {"events": [*tiny_board()["events"], {"block": 1, "side": "pandava"} | event]})


def with_card(**card):
    return tiny(cards={"cards": [*tiny_deck()["cards"], {"name": "net", "level": 3, "steps": 1} | card]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": "standard"}, "unknown ranbhoomi rule set"),
        ({"players": 1}, "players"),
        ({"players": 7}, "players"),
        ({"backjumps": "own"}, "did you mean 'back_jump'"),
        ({"back_jump": "mine"}, "choose from enemy, own"),
        ({"area_attacks": "all"}, "choose from board, block"),
        ({"victory": "teams"}, "did you mean 'team'"),
        ({"max_rounds": 0}, "max_rounds"),
        ({"sides": ["kaurava", "kaurava"]}, "pandava has 0"),
        ({"sides": ["kaurava"] * 5 + ["pandava"]}, "1 to 4 seats, but kaurava has 5"),
        ({"sides": ["kaurava", "pandava"], "players": 3}, "3 players need 3 sides, not 2"),
        ({"sides": ["kaurava", "pandva"]}, "did you mean 'pandava'"),
        ({"sides": 2}, "a list of sides"),
        ({"hand_size": 12}, "44 cards are too few to deal 12 each to 4 players"),
        ({"hand_size": -1}, "0 to 100"),
        ({"hand_size": True}, "0 to 100"),
        ({"hand_size": "many"}, "0 to 100"),
        ({"board": "shrt"}, "did you mean 'short'"),
        ({"board": "nowhere/board.toml"}, "cannot be read"),
        ({"cards": tiny_deck(), "hand_size": 1}, "block 11 names a card that the deck lacks"),
        (tiny(hand_size="auto"), "10 cards are too few"),
        (tiny(board={"throne": 501, "events": []}), "500"),
        (with_event(block=0), "block"),
        (with_event(block=12), "block 12 is not before the throne"),
        (with_event(block=4), "block 4 has 2 events"),
        (with_event(special="dead"), "did you mean 'death'"),
        (with_event(weapon="speer"), "did you mean 'spear'"),
        (with_event(weapon="fog", countered_only_by=["sheild"]), "did you mean 'shield'"),
        (with_event(countered_only_by=["shield"]), "but no weapon"),
        (with_card(name="Spear"), "spear is listed twice"),
        (with_card(name="<b>"), "a card's name is"),
        (with_card(copies=100), "99"),
        (with_card(steps=0), "net needs steps"),
        (with_card(impact="skip"), "net has steps"),
        (with_card(impact="defensive", steps=0, area=True), "cannot strike an area"),
        (with_card(countered_by="shield, fogg"), "did you mean 'fog'"),
        (tiny(cards={"cards": []}), "1 to 48 kinds of card, not 0"),
        (tiny(cards={"cards": [{"name": f"c{n}", "level": 1, "steps": 1} for n in range(49)]}), "not 49"),
    ],
)
def test_a_bad_option_board_or_deck_is_refused_with_its_cause(options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Ranbhoomi(**options)


@pytest.mark.parametrize("sides", [["Pandavas", "KAURAVA", "pandav"], "pandava, kaurava pandava", "p,k,p"])
def test_sides_may_be_typed_freely_and_give_the_number_of_players(sides):
    game = Ranbhoomi(sides=sides)
    assert (game.players, game.options.seat_sides) == (3, ("pandava", "kaurava", "pandava"))


def test_default_sides_and_hand_size_follow_a_later_change_of_players():
    options = game_with().with_options(players=5).options
    assert (len(options.seat_sides), options.cards_dealt) == (5, 7)


@pytest.mark.parametrize("options", [{}, tiny(sides=["pandava", "kaurava"], victory="team")])
def test_resolved_options_make_the_same_game_again(options):
    game = Ranbhoomi(**options)
    again = Ranbhoomi(**json.loads(json.dumps(game.resolved_options())))
    assert again.rules.tobytes() == game.rules.tobytes()


def test_a_board_and_a_deck_are_the_same_from_a_name_a_file_or_a_table(tmp_path):
    by_path = Ranbhoomi(board=BUILT_IN_BOARDS / "kurukshetra.toml", cards=str(BUILT_IN_DECKS / "divyastras.toml"))
    assert by_path.options == game_with().options
    for name, table in {"board": tiny_board(), "deck": tiny_deck()}.items():
        (tmp_path / f"{name}.toml").write_text(tomlkit.dumps(table), encoding="utf-16", newline="\r\n")
    (tmp_path / "rules.toml").write_text('board = "board.toml"\ncards = "deck.toml"\nhand_size = 2\n')
    assert Ranbhoomi(tmp_path / "rules.toml").options == Ranbhoomi(**tiny()).options


def test_events_may_be_listed_in_any_order():
    reversed_board = tiny_board() | {"events": tiny_board()["events"][::-1]}
    assert Ranbhoomi(**tiny(board=reversed_board)).options == Ranbhoomi(**tiny()).options


def test_a_card_may_be_named_in_devanagari():
    assert Ranbhoomi(**with_card(name="नागास्त्र")).action_names[-1] == "play नागास्त्र"


def test_the_books_board_is_not_reconstructed_but_the_deck_and_the_short_track_are():
    options = game_with().options
    assert (options.board.reconstructed, options.cards.reconstructed) == (False, True)
    assert game_with(board="short").options.board.reconstructed


def test_the_short_track_ends_on_block_50():
    assert landing("kaurava", 50, {"board": "short"}).rewards == [1, -1]


def test_an_own_deck_gives_its_own_actions_and_impacts():
    game = after_throw(1, kaurava(6, fog=1, spear=1), kaurava(), pandava(7), pandava(3), **tiny())
    assert game.env.action_names == ("roll", "pass", "play shield", "play spear", "play fog")
    assert game.play("fog").each("skip") == [False, False, True, True]


def test_ruling_a_sides_last_event_leads_nowhere_if_it_is_not_special():
    assert landing("kaurava", 8, tiny()).blocks[0] == 8


def test_a_deadly_block_with_a_weapon_can_be_countered():
    assert landing("kaurava", 10, tiny(), shield=1).play("shield").each("alive") == [True, True]
    assert landing("kaurava", 10, tiny(), shield=1).play("pass").each("alive") == [False, True]
