from collections import Counter

import pytest

from tests.vediic.scenes import Scene, position_of, scene, seat


def loot(position, tries, **options):
    """Count what the first seat steals from the next, over many seeds."""
    game, stolen = Scene(position, players=len(position["seats"]), **options), Counter()
    for seed in range(tries):
        game.env.reset(seed=seed, options={"position": position})
        stolen.update(game.play("play purple", "seat +1").cards() or ["enlightenment"])
    return stolen


def test_purple_steals_one_card_from_each_of_two_different_opponents():
    game = scene(seat(purple=1), seat(red=2), seat(blue=1), seat(gray=1), players=4).play("play purple")
    assert (game["bank"]["purple"], game.legal()) == (11, {"seat +1", "seat +2", "seat +3"})
    assert game.play("seat +1").legal() == {"seat +2", "seat +3"}
    game.play("seat +3")
    assert game.each("cards") == [{"red": 1, "gray": 1}, {"red": 1}, {"blue": 1}, {}]
    assert game.legal("move")


def test_seats_are_counted_on_from_the_actor():
    game = scene(seat(), seat(red=1), seat(purple=1), turn=2).play("play purple")
    assert game.legal() == {"seat +2"}


def test_there_is_no_second_steal_without_a_second_victim():
    game = scene(seat(purple=1), seat(red=2)).play("play purple", "seat +1")
    assert (game.each("cards"), game.legal("seat")) == ([{"red": 1}, {"red": 1}, {}], set())


def test_purple_needs_an_opponent_with_a_benefit_card():
    assert "play purple" not in scene(seat(purple=2), seat(enlightenment=2)).legal()


def test_purple_may_be_played_again_and_after_the_move_and_its_loot_at_once():
    game = scene(seat("e5 a3", purple=1), seat(purple=1), seat(yellow=2))
    game.play("move 0 c7", "play purple", "seat +1", "seat +2", "play purple", "seat +2", "play yellow")
    assert game.each("cards") == [{"yellow": 1}, {}, {}]


def test_each_card_of_the_hand_is_as_likely_to_be_stolen():
    stolen = loot(position_of(seat(purple=1), seat(red=3, blue=1, enlightenment=2)), 240)
    assert set(stolen) == {"red", "blue"}
    assert 35 < stolen["blue"] < 85  # 60 ± 3.7 standard deviations


def test_with_ascension_four_enlightenment_are_in_the_draw():
    stolen = loot(position_of(seat(purple=1), seat(red=1, enlightenment=4)), 200, rules="extended")
    assert 140 < stolen["enlightenment"] < 180  # 160 ± 3.5 standard deviations


def test_a_stolen_enlightenment_card_changes_hands():
    game = scene(seat(purple=1), seat(enlightenment=4), rules="extended").play("play purple", "seat +1")
    assert (game.each("enlightenment"), game["supply"]) == ([1, 3, 0], 9)
    assert game.env.view("player_2").history[-1].name == "steal enlightenment"


@pytest.mark.parametrize(
    ("thief", "victim", "options"), [(0, 3, {"ascension": True}), (4, 4, {"ascension": True}), (0, 4, {"win_cards": 5})]
)
def test_enlightenment_is_safe_below_four_from_a_thief_with_four_and_without_ascension(thief, victim, options):
    assert (
        "play purple" not in scene(seat(purple=1, enlightenment=thief), seat(enlightenment=victim), **options).legal()
    )


def test_only_thief_and_victim_see_the_stolen_colour():
    game = scene(seat(purple=1), seat(red=2)).play("play purple", "seat +1")
    seen = [game.env.view(agent).history[-1].name for agent in game.env.agents]
    assert seen == ["steal red", "steal red", "steal ?"]


def test_after_a_steal_onlookers_count_one_fewer_of_every_colour():
    game = scene(seat(purple=1), seat(red=3, blue=1) | {"known": {"red": 2, "blue": 1}})
    assert game.play("play purple", "seat +1").each("known") == [{}, {"red": 1}, {}]


@pytest.mark.parametrize("options", [{"players": 2}, {"open_hands": True}])
def test_a_steal_that_everyone_sees_stays_counted(options):
    victim = seat(red=1, blue=1) | {"known": {"red": 1, "blue": 1}}
    game = scene(seat(purple=1), victim, **options).play("play purple", "seat +1")
    assert game.each("known") == game.each("cards")
    assert not any("?" in game.env.view(agent).history[-1].name for agent in game.env.agents)


def test_cards_taken_and_played_in_sight_are_counted():
    game = scene(seat("e5 a3", yellow=1), charity={"yellow": 1})
    assert game.each("known") == [{}, {}, {}]
    assert game.play("take yellow").each("known")[0] == {"yellow": 1}
    assert (game.play("play yellow").each("known")[0], game.cards()) == ({}, {"yellow": 1})


def test_a_view_shows_other_hands_by_size_only():
    seats = scene(seat(red=1), seat(blue=2, enlightenment=1)).env.view("player_0").position()["seats"]
    assert [(one.get("cards"), one.get("hand_size")) for one in seats] == [({"red": 1}, None), (None, 2), (None, 0)]
    assert seats[1]["enlightenment"] == 1


def test_open_hands_option():
    game = scene(seat(red=1), seat(blue=2), open_hands=True)
    view = game.env.view("player_0")
    assert view.position() == game.env.position()
    assert view.observation[game.env.observation_names.index("seat +1 known_blue")] > 0
