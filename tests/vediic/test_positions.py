import copy
import json

import pytest

from gamecore import InputError
from tests.vediic.scenes import IDLE_PLANETS, Scene, after_round, position_of, scene, seat

EXAMPLE = {
    "round": 3, "turn": 1, "justice": "green",
    "planets": {"yellow": 4, "purple": 9, "blue": 1, "green": 7, "red": 7, "gray": 2, "orange": 11},
    "charity": {"red": 1},
    "seats": [
        {"color": "red", "pawns": ["e5", "c7"], "cards": {"blue": 2}, "enlightenment": 1, "skip": False},
        {"color": "gray", "pawns": ["a1", "i9"], "cards": {}, "enlightenment": 0, "skip": False},
    ],
}  # fmt: skip


def test_the_plain_keys_mean_the_start_of_a_turn_with_nothing_known():
    game = Scene(EXAMPLE, players=2)
    assert (game.actor, game.legal("take"), game.each("known")) == (1, {"take red"}, [{}, {}])
    assert all(game[key] == EXAMPLE[key] for key in ("round", "turn", "justice", "planets", "charity"))
    assert [{key: one[key] for key in EXAMPLE["seats"][0]} for one in game["seats"]] == EXAMPLE["seats"]
    assert (game["bank"]["blue"], game["bank"]["red"], game["bank"]["gray"], game["supply"]) == (9, 10, 11, 12)


def test_a_seat_with_skip_loses_the_turn_that_the_position_gives_it():
    game = scene(seat(), seat(skip=True), turn=1)
    assert (game.actor, game.each("skip")) == (2, [False] * 3)


def test_a_position_may_be_typed_as_people_type_it():
    typed = json.dumps(EXAMPLE).replace("gray", "Grey").replace("e5", " E5").replace('"round": 3', '"Round": "3"')
    assert Scene(json.loads(typed), players=2).env.position() == Scene(EXAMPLE, players=2).env.position()


def test_reset_neither_changes_nor_keeps_the_position_that_it_is_given():
    given = copy.deepcopy(EXAMPLE)
    Scene(given, players=2).play("take red")
    assert given == EXAMPLE


def test_dice_are_the_next_throws_and_random_after_them():
    def throws(seed):
        planets = after_round(planets={"yellow": 10, "red": 4}, dice=[2], seed=seed)["planets"]
        return planets["yellow"] - 10, planets["red"] - 4

    assert {throws(seed) for seed in range(40)} == {(2, die) for die in range(1, 7)}


def test_dice_last_over_actions_until_they_are_used():
    game = scene(planets={"yellow": 10}, turn=2, dice=[6]).step_aside()
    assert game["planets"]["yellow"] == 4


def in_progress(phase, *seats, **progress):
    return position_of(*seats, planets={"green": 1}) | {"progress": {"phase": phase, **progress}}


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        (position_of(seat(red=6), seat(red=5), charity={"red": 1}), "12 red cards are in use, but the box has 11"),
        (position_of(seat(red=-1)), "red"),
        (position_of(seat(red=1.5)), "red"),
        (position_of(seat(red=70_000)), "red"),
        (position_of(seat(pink=1)), "pink"),
        (position_of(seat("e4 a3")), "unknown spot 'e4'"),
        (position_of(seat("e5")), "pawns"),
        (position_of(seat("e5 a3 a5")), "pawns"),
        (position_of(seat("e5 -")), "without ascension"),
        (position_of(seat(color="blue")), "same colour"),
        (position_of(seat() | {"color": None}), "needs a colour"),
        (position_of(seat(enlightenment=3)), "at most 2"),
        (position_of(seat(red=1) | {"known": {"red": 2}}), "known to hold"),
        (position_of(seat() | {"hand_size": 2}), "hand_size"),
        (position_of(players=2), "3 players need 3"),
        (position_of(turn=3), "no seat 3"),
        (position_of(turn=-1), "turn"),
        (position_of(round=0), "round 1"),
        (position_of(round=101), "max_rounds"),
        (position_of(justice=None), "justice"),
        (position_of(planets={"red": 0}), "red"),
        (position_of(planets={"red": 13}), "red"),
        (position_of(planets={"red": None}), "needs a house"),
        (position_of() | {"bank": {"red": 11}}, "bank: 11 yellow cards are left, not 0"),
        (position_of() | {"supply": 12}, "supply: 13"),
        (position_of() | {"planet": IDLE_PLANETS}, "did you mean 'planets'"),
        ({}, "is missing"),
        ("e5", "position"),
        (in_progress("lunch"), "lunch"),
        (in_progress("pawn_placement"), "setup"),
        (in_progress("over", winner=0), "'over'"),
        (in_progress("over"), "'over'"),
        (in_progress("turn", first_action=True, moved=True), "'turn'"),
        (in_progress("turn", offers=3), "'turn'"),
        (in_progress("green_move", moved=True), "'green_move'"),
        (in_progress("victim", due=2), "'victim'"),
        (in_progress("steal", due=2, target=1), "'steal'"),
        (in_progress("answer", seat(red=1), target=1), "'answer'"),
        (in_progress("arrival", seat("e5 a3"), seat("c7 c1"), moving_pawn=0, destination="c7"), "'arrival'"),
        (in_progress("arrival", seat("i9 a3", blue=1), moving_pawn=0, destination="c1"), "'arrival'"),
        (in_progress("donation", seat("e5 a3", red=2, blue=1), due=3), "'donation'"),
        (in_progress("donation", seat("c7 a3", red=1, blue=1, gray=1), due=3), "'donation'"),
        (in_progress("exchange", seat("c7 a3", red=2), due=2, planet="green"), "'exchange'"),
        (in_progress("penalty", seat("e5 a3", red=1), planet="green", rewarded_pawns=1), "'penalty'"),
        (in_progress("reward_choice", seat("e5 a3"), planet="green", rewarded_pawns=1), "'reward_choice'"),
        (in_progress("planet_throw", planet="green"), "'planet_throw'"),
    ],
)
def test_an_impossible_position_is_refused_and_the_game_in_progress_goes_on(position, cause):
    game = scene(seat("e5 a3", red=1), seat(blue=1)).play("give red")
    before = game.env.position()
    with pytest.raises(InputError, match=cause) as refusal:
        game.env.reset(seed=5, options={"position": position})
    assert "\n" not in str(refusal.value)
    assert game.env.position() == before
    assert game.play("want blue", "seat +1", "accept").cards() == {"blue": 1}


@pytest.mark.parametrize(
    ("position", "options", "cause"),
    [
        (position_of(seat(orange=1), justice="orange"), {"orange": False}, "orange cards"),
        (position_of(seat(color="orange"), justice="orange"), {"orange": False}, "orange is not in play"),
        (position_of(justice="green"), {"orange": False}, "rides orange"),
        (position_of(seat(enlightenment=5)), {"ascension": True}, "at most 4"),
        (position_of(seat("- -")), {"ascension": True}, "it has won"),
        (position_of(*[seat(enlightenment=4)] * 4, players=4), {"ascension": True}, "16 Enlightenment"),
    ],
)
def test_a_position_must_fit_the_options(position, options, cause):
    with pytest.raises(InputError, match=cause):
        Scene(position, players=len(position["seats"]), **options)
