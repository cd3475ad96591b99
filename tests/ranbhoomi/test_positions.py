import re

import pytest

from gamecore import InputError
from tests.ranbhoomi.scenes import Scene, after_throw, kaurava, pandava, scene

FIGHT = [kaurava(21, nagastra=1), pandava(21, indrajala=1), pandava(21)]
COUNTER = {"phase": "counter", "weapon": "nagastra", "target": 1}
PLAYED = {"nagastra": 1}


def test_a_position_comes_back_with_places_and_progress():
    seats = [kaurava(41, agneyastra=2), pandava(7, skip=True)]
    assert scene(*seats, round=9, discard={"nagastra": 1}).env.position() == {
        "round": 9,
        "turn": 0,
        "discard": {"nagastra": 1},
        "seats": [seat | {"place": None} for seat in seats],
        "progress": {"phase": "turn", "weapon": None, "target": None},
    }


def test_the_sides_of_a_position_outrank_the_option():
    game = after_throw(4, pandava(), kaurava(), sides=("kaurava", "pandava"))
    assert (game.each("side"), game.blocks) == (["pandava", "kaurava"], [11, 0])


def test_the_turn_passes_on_from_a_seat_that_is_dead_or_skips():
    game = scene(kaurava(), pandava(99, alive=False), pandava(skip=True), turn=1, round=3)
    assert (game["round"], game.actor, game.each("skip")) == (4, 0, [False] * 3)


def test_keys_left_out_take_their_values_from_the_start_of_a_game():
    game = Scene({"seats": [{"block": 5}, {}]}, players=2)
    assert game["seats"] == [seat | {"place": None} for seat in (kaurava(5), pandava())]


def test_cards_may_be_spelt_as_the_book_spells_them():
    typed = {"Raudrastra": 1, "Vishosanastra": 1, "Indrajai": 1, "Pragyasthra": 1, "Tvashtashtra": 1}
    held = scene(kaurava(**typed, **{"Svarna Kavach": 1}), pandava()).each("cards")[0]
    assert set(held) == {"rudrastra", "vishoshanastra", "indrajala", "pragyashtra", "tvashtastra", "svarna_kavach"}


def test_places_that_are_not_given_follow_the_seat_order():
    dead, enthroned = kaurava(97, alive=False), pandava(100)
    game = scene(dead, enthroned, dead, pandava(100, place=1), kaurava(), pandava(), victory="ranking")
    assert game.each("place") == [6, 2, 5, 1, None, None]


def test_a_position_in_the_middle_of_a_fight_goes_on():
    game = Scene({"seats": FIGHT, "discard": PLAYED, "progress": COUNTER}, players=3)
    assert game.waits_for == (1, {"pass"})
    assert game.play("pass").blocks == [21, 20, 20]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seats": FIGHT[:2]}, "3 players need 3, not 2"),
        ({"seats": [kaurava()] * 3}, "pandava has 0"),
        ({"seats": [{"side": "kurava"}, {}, {}]}, "did you mean 'kaurava'"),
        ({"seats": [kaurava(101), {}, {}]}, "seats[0]: block 101 is past the throne"),
        ({"seats": [kaurava(10**30), {}, {}]}, "past the throne"),
        ({"seats": [kaurava(-1), {}, {}]}, "seats[0].block"),
        ({"seats": [kaurava(1.5), {}, {}]}, "seats[0].block"),
        ({"seats": [kaurava(nagastr=1), {}, {}]}, "did you mean 'nagastra'"),
        ({"seats": [kaurava(nagastra=-1), {}, {}]}, "seats[0].cards.nagastra"),
        ({"seats": [kaurava(nagastra=256), {}, {}]}, "256 nagastra cards are in use, but the box has 3"),
        ({"seats": [kaurava(rudrastra=1, raudrastra=0), {}, {}]}, "given twice"),
        ({"discard": {"nagastra": 3}}, "4 nagastra cards are in use, but the box has 3"),
        ({"seats": [{"hand_size": 3}, {}, {}]}, "unknown key 'hand_size'"),
        ({"seats": [kaurava(100), {}, {}]}, "already won"),
        ({"seats": [{"alive": False}, {"alive": False}, {}]}, "already won"),
        ({"seats": [{"alive": False}] * 3}, "ends before every seat is dead"),
        ({"seats": [kaurava(100, alive=False), {}, {}]}, "dead seat cannot be on the throne"),
        ({"seats": [kaurava(100), pandava(100), {}]}, "only one seat reaches the throne"),
        ({"seats": [kaurava(place=1), {}, {}]}, "still in the race"),
        ({"seats": [kaurava(97, alive=False, place=2), {}, {}]}, "its place can be 3, not 2"),
        ({"turn": 3}, "there is no seat 3"),
        ({"round": 0}, "turns begin in round 1"),
        ({"round": 1001}, "past max_rounds"),
        ({"progress": {"phase": "landing"}}, "unknown phase"),
        ({"progress": {"phase": "deal"}}, "does not fit"),
        ({"progress": {"phase": "over"}}, "does not fit"),
        ({"progress": {"phase": "defence"}}, "does not fit"),
        ({"progress": {"phase": "attack"}, "turn": 2}, "does not fit"),
        ({"progress": {"phase": "turn", "target": 1}}, "does not fit"),
        ({"progress": {"phase": "turn"}, "seats": [{"alive": False}, {}, {}]}, "does not fit"),
        ({"progress": COUNTER}, "does not fit"),
        ({"progress": COUNTER | {"weapon": None}, "discard": PLAYED}, "does not fit"),
        ({"progress": COUNTER | {"target": 0}, "discard": PLAYED}, "does not fit"),
        ({"progress": COUNTER | {"target": 2}, "discard": PLAYED}, "does not fit"),
        ({"progress": COUNTER | {"target": 5}, "discard": PLAYED}, "there is no seat 5"),
        ({"progress": COUNTER | {"weapon": "suparnastra"}, "discard": {"suparnastra": 1}}, "does not fit"),
    ],
)
def test_an_impossible_position_is_refused_and_changes_nothing(changes, message):
    env = scene(*FIGHT).env
    before = env.position()
    with pytest.raises(InputError, match=f"^position: .*{re.escape(message)}"):
        env.reset(options={"position": {"seats": FIGHT} | changes})
    assert env.position() == before
