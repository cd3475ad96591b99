"""Turn order, the planets' moves, rewards and penalties. `after_round` moves each planet on from the house given."""

import pytest

from tests.vediic.rule_book import ACTIVATED, R_HOUSE, SPOTS, everywhere
from tests.vediic.scenes import COLORS, IDLE_PLANETS, Scene, after_round, position_of, scene, seat

GRAY_TURNS_RETROGRADE = {"planets": {"gray": 7}}  # it then activates e5, d4 and b6, among others


def turns(game, count):
    played = []
    for _ in range(count):
        played.append((game["round"], game.actor))
        game.step_aside()
    return played


def test_each_round_starts_one_seat_further_on():
    order = turns(scene(retrograde=False), 10)
    assert order == [(1, 0), (1, 1), (1, 2), (2, 1), (2, 2), (2, 0), (3, 2), (3, 0), (3, 1), (4, 0)]


def test_rotate_starter_option():
    assert turns(scene(retrograde=False, rotate_starter=False), 5) == [(1, 0), (1, 1), (1, 2), (2, 0), (2, 1)]


def test_a_seat_with_the_skip_flag_clears_it_and_loses_one_whole_turn():
    game = scene(seat(), seat(skip=True), charity={"red": 1})
    assert turns(game, 3) == [(1, 0), (1, 2), (2, 1)]
    assert game.each("skip") == [False] * 3


def test_a_round_in_which_everyone_skips_still_moves_the_planets():
    game = scene(*[seat(skip=True)] * 3)
    assert (game["round"], game.actor, game["planets"]["yellow"]) == (2, 1, 2)


def test_after_the_last_turn_of_max_rounds_the_game_is_truncated_and_pays_nothing():
    game = scene(seat(enlightenment=2), max_rounds=1)
    turns(game, 2)
    assert not any(game.env.truncations.values())
    game.step_aside()
    assert all(game.env.truncations.values())
    assert (game.over, game.rewards, game["round"], game["planets"]) == (False, [0, 0, 0], 1, IDLE_PLANETS)


def test_the_round_cap_is_100_and_holds_when_the_last_turn_is_skipped():
    assert not any(after_round(round=99).env.truncations.values())
    assert all(after_round(round=100).env.truncations.values())


def test_each_planet_moves_one_house_up_and_12_leads_to_1():
    expected = {"yellow": 2, "purple": 4, "blue": 4, "green": 9, "red": 3, "gray": 12, "orange": 1}
    assert after_round()["planets"] == expected


def test_only_a_retrograde_planet_throws_one_die_in_colour_order():
    game = after_round(planets={"yellow": 10, "red": 4}, dice=[5, 2, 6])
    assert game["planets"] == {"yellow": 3, "purple": 4, "blue": 4, "green": 9, "red": 6, "gray": 12, "orange": 1}


def test_without_the_retrograde_rule_nothing_is_thrown_and_nobody_penalised():
    game = after_round(seat("e5 a3", red=1), planets={"yellow": 10, "gray": 7}, dice=[5], retrograde=False)
    assert (game["planets"]["yellow"], game["round"], game.cards()) == (11, 2, {"red": 1})


@pytest.mark.parametrize("color", COLORS)
def test_a_planet_activates_the_edges_of_its_main_tiles_and_its_own_corners(color):
    game = Scene(players=2, retrograde=False)
    for house in range(1, 13):
        position = position_of(seat(red=2), players=2, planets={color: house})
        game.env.reset(seed=0, options={"position": position})
        seen = dict(zip(game.env.observation_names, game.env.observe("player_0")["observation"], strict=True))
        assert {spot for spot in SPOTS if seen[f"{spot} trades_now"]} == ACTIVATED[color, house]


@pytest.mark.parametrize("color", COLORS)
def test_a_retrograde_planet_activates_its_tiles_in_all_twelve_houses(color):
    game, own = Scene(players=2), "red" if color != "red" else "gray"
    planets = {color: (R_HOUSE[color] - 2) % 12 + 1}
    asked = set()
    for spot in SPOTS:
        seats = seat(f"{spot} {spot}", color=own, yellow=2), seat(skip=True)
        game.env.reset(seed=0, options={"position": position_of(*seats, players=2, turn=1, planets=planets)})
        asked |= {spot} if game.legal("pay") else set()
    assert asked == everywhere(color)


def test_an_activated_pawn_earns_one_card_of_the_planets_colour_from_the_bank():
    game = after_round(seat("e5 a3"), planets={"yellow": 3})
    assert (game.each("cards"), game.each("known")[0]) == ([{"yellow": 1}, {}, {}], {"yellow": 1})
    assert game["bank"]["yellow"] == 10


def test_rewards_come_after_the_planets_have_moved():
    assert after_round(seat("e5 a3"), planets={"yellow": 4}).cards() == {}


def test_each_pawn_earns_from_each_planet_justices_host_included():
    game = after_round(seat("e5 e5"), planets={"yellow": 3, "blue": 9}, justice="blue")
    assert game.cards() == {"yellow": 2, "blue": 2}


@pytest.mark.parametrize(("options", "cards"), [({}, 2), ({"favoritism": 1}, 1), ({"favoritism": 3}, 3)])
def test_a_seats_own_planet_pays_double_or_as_favoritism_says(options, cards):
    assert after_round(seat("d6 a3"), planets={"red": 12}, **options).cards() == {"red": cards}


def test_a_short_bank_pays_what_it_has_left():
    game = after_round(seat("d6 f6"), seat(red=8), planets={"red": 12})
    assert (game.cards(), game["bank"].get("red", 0)) == ({"red": 3}, 0)


@pytest.mark.parametrize(("round", "served"), [(1, 0), (2, 1), (3, 2), (4, 0)])
def test_seats_are_paid_in_the_order_of_the_round_just_played(round, served):
    seats = seat("e5 a3"), seat("e5 a7"), seat("e5 g9")
    game = after_round(*seats, round=round, planets={"gray": 6}, cards_per_color=1)
    assert game.each("cards") == [{"gray": 1} if one == served else {} for one in range(3)]


def test_a_colour_out_of_play_never_pays_or_penalises():
    assert after_round(seat("a5 g1"), planets={"orange": 3}, rules="simplified").cards() == {}
    game = after_round(seat("a5 g1", red=1), planets={"orange": 6}, orange=False)
    assert (game["round"], game.cards(), game.each("skip")[0]) == (2, {"red": 1}, False)


def test_a_retrograde_planet_out_of_play_still_throws_and_suspends_donations():
    assert after_round(planets={"orange": 7}, orange=False, dice=[4])["planets"]["orange"] == 11
    assert not scene(seat("a5 g1", red=1, blue=1, gray=1), planets={"orange": 7}, orange=False).legal("donate")


def test_a_penalty_is_one_card_of_the_seats_choice_to_the_bank_and_belongs_to_the_round_just_played():
    game = after_round(seat("e5 a3", red=1, blue=2), **GRAY_TURNS_RETROGRADE)
    assert (game["round"], game.actor, game.legal()) == (1, 0, {"pay red", "pay blue"})
    game.play("pay blue")
    assert (game["round"], game.cards(), game["bank"]["blue"], game["charity"]) == (2, {"red": 1, "blue": 1}, 10, {})


def test_each_pawn_pays_its_own_penalty_and_is_asked_even_without_a_choice():
    game = after_round(seat("e5 d4", red=2), seat("b6 c1", blue=1), **GRAY_TURNS_RETROGRADE)
    for actor, only in [(0, "pay red"), (0, "pay red"), (1, "pay blue")]:
        assert (game.actor, game.legal()) == (actor, {only})
        game.play(only)
    assert game.each("cards") == [{}, {}, {}]


def test_a_seat_with_no_benefit_card_skips_instead_and_keeps_its_enlightenment():
    game = after_round(seat("e5 a3", enlightenment=2), **GRAY_TURNS_RETROGRADE)
    assert (game.each("skip"), game.each("enlightenment")) == ([True, False, False], [2, 0, 0])


def test_skips_do_not_stack():
    game = after_round(seat("e5 d4"), dice=[3], **GRAY_TURNS_RETROGRADE)
    assert turns(game, 2) == [(2, 1), (2, 2)]
    assert (game["round"], game.each("skip")[0]) == (3, False)


def test_a_retrograde_planet_pays_its_own_seat_double():
    assert after_round(seat("e5 a3", color="gray"), **GRAY_TURNS_RETROGRADE).cards() == {"gray": 2}


def test_justices_host_penalises_like_any_planet():
    assert after_round(seat("e5 a3", red=1), justice="gray", **GRAY_TURNS_RETROGRADE).legal() == {"pay red"}


def test_orange_turns_one_pawns_penalty_into_a_card():
    game = after_round(seat("e5 d4", orange=1), **GRAY_TURNS_RETROGRADE)
    assert game.legal() == {"pay orange", "play orange"}
    game.play("play orange")
    assert (game.cards(), game["bank"]["orange"], game.legal()) == ({"gray": 1}, 11, {"pay gray"})


def test_orange_that_is_paid_earns_nothing():
    assert after_round(seat("e5 a3", orange=1), **GRAY_TURNS_RETROGRADE).play("pay orange").cards() == {}


def test_orange_earns_nothing_from_an_empty_bank():
    game = after_round(seat("e5 a3", orange=1), seat(gray=11), **GRAY_TURNS_RETROGRADE)
    assert game.play("play orange").cards() == {}


def test_against_the_orange_planet_the_card_played_comes_back_even_if_the_bank_had_none():
    game = after_round(seat("a3 g1", orange=1), seat(orange=10), planets={"orange": 6})
    assert game.play("play orange").cards() == {"orange": 1}


def test_orange_has_no_use_in_a_turn():
    assert not scene(seat(orange=1)).legal("play")


def test_lower_houses_come_first_so_an_earlier_reward_can_pay_a_later_penalty():
    assert after_round(seat("e5 a3"), planets={"yellow": 3, "gray": 7}).legal() == {"pay yellow"}  # houses 4 and 8
    game = after_round(seat("e5 a3"), planets={"blue": 9, "gray": 7})  # houses 10 and 8
    assert (game.cards(), game.each("skip")[0]) == ({"blue": 1}, True)


def test_within_a_house_planets_come_in_colour_order():
    assert after_round(seat("e5 g3"), planets={"blue": 7, "gray": 7}).legal() == {"pay blue"}
    game = after_round(seat("e5 i1"), planets={"gray": 7, "orange": 7, "green": 4}, dice=[1])
    assert (game.cards(), game.each("skip")[0]) == ({"orange": 1}, True)
