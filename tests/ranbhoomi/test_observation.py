import math

import pytest

from ranbhoomi_env.state import STATE
from tests.ranbhoomi.scenes import after_throw, game_with, kaurava, landing, pandava, scene
from tests.ranbhoomi.variants import wall

# From 99 a Kaurava needs a 1. With each turn discounted by 0.9, that is worth 0.15 / (1 - 0.75).
TURNS_FOR_ONE_THROW = math.log(0.6) / math.log(0.9)


def test_the_observation_has_one_shape_for_every_rule_set_player_count_and_board():
    variants = [{}, {"rules": "easy", "players": 2}, {"players": 6, "open_hands": True}, {"board": "short"}]
    (names,) = {game_with(**options).observation_names for options in variants}
    assert len(set(names)) == len(names) == 348
    assert STATE.itemsize <= 1024


def test_the_observer_comes_first_and_then_the_seats_after_it():
    seen = scene(kaurava(10), pandava(20), kaurava(30, nagastra=2, skip=True)).seen(1)
    assert [seen[f"seat +{places} block"] for places in range(4)] == pytest.approx([0.2, 0.3, 0.1, 0])
    assert [seen[f"seat +{places} enemy"] for places in range(3)] == [0, 1, 1]
    assert [seen[name] for name in ("pandava", "to_act", "seat +2 turn", "seat +3 present")] == [1, 0, 1, 0]
    assert (seen["seat +1 hand_size"], seen["seat +1 skip"]) == (2 / 8, 1)


def test_unseen_cards_are_those_neither_held_nor_discarded():
    seen = scene(kaurava(nagastra=1), pandava(nagastra=1), discard={"nagastra": 1}).seen(0)
    assert (seen["nagastra held"], seen["nagastra unseen"], seen["nagastra open_1"]) == (1, 1 / 2, 0)


def test_open_hands_show_in_the_observation():
    seen = scene(kaurava(), pandava(), pandava(nagastra=2), open_hands=True).seen(0)
    assert [seen[f"nagastra {name}"] for name in ("open_1", "open_2", "unseen")] == [0, 1, 1 / 2]


def test_turns_left_and_death_risk_near_the_throne():
    seen = scene(kaurava(99), pandava(98), kaurava(96)).seen(0)
    assert seen["seat +0 turns_left"] * 16 == pytest.approx(TURNS_FOR_ONE_THROW)
    assert [seen[f"seat +{places} death_risk"] for places in range(3)] == pytest.approx([0, 1 / 2, 1 / 4])


def test_the_weapon_to_counter_and_the_cost_of_passing_are_shown():
    seen = landing("pandava", 80, narayanastra=1, svarna_kavach=1).seen()
    assert [name for name, value in seen.items() if name.endswith("to_counter") and value] == [
        "narayanastra to_counter"
    ]
    assert (seen["passing_costs"], seen["narayanastra gain"], seen["svarna_kavach gain"]) == (1, 1, 0)


def test_a_knock_back_that_helps_its_target_shows_as_no_gain():
    # From 91 a six kills a Kaurava; from 90 no throw does.
    game = after_throw(1, pandava(90, nagastra=1), kaurava(91, suparnastra=1))
    assert game.seen()["nagastra gain"] == 0
    seen = game.play("nagastra").seen()
    assert (seen["passing_costs"], seen["suparnastra gain"]) == (0, 0)
    assert seen["passing_gains"] > 0


def test_the_chance_that_an_attack_goes_unanswered_is_counted_from_the_unseen_cards():
    seen = after_throw(1, kaurava(20, rudrastra=1), pandava(21, nagastra=3), pandava(21, indrajala=2)).seen()
    assert seen["rudrastra unanswered"] == pytest.approx(1 - 5 / 43)  # only svarna_kavach would stop it


def test_a_card_guards_only_against_weapons_that_may_still_be_met():
    assert scene(kaurava(20, suparnastra=1), pandava()).seen()["suparnastra guards"] > 0
    assert scene(kaurava(94, suparnastra=1), pandava()).seen()["suparnastra guards"] == 0
    assert scene(kaurava(20, antardhyan=1), pandava()).seen()["antardhyan guards"] == 0


def test_a_board_that_cannot_be_crossed_still_gives_finite_numbers():
    game = scene(kaurava(), pandava(), **wall())
    assert all(0 <= value <= game.env.game.observation_high for value in game.seen().values())
