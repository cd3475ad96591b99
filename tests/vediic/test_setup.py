from collections import Counter

import pytest

from tests.vediic.rule_book import R_HOUSE, SPOTS
from tests.vediic.scenes import COLORS, Scene

TWO_SEATS = {"players": 2, "colors": ["red", "blue"], "justice": "green"}
CARDS = ("take green", "take green", "take gray", "take yellow")
# Each is activated by one planet only, and not from two houses past its R house.
PAWNS = ("move 0 a3", "move 0 a7", "move 1 c1", "move 1 g1")
ONES = [1] * 14


def openings(count, **options):
    game = Scene(**options)
    for seed in range(count):
        game.env.reset(seed=seed)
        yield game.each("color"), game["justice"]


def test_colours_are_distinct_and_each_is_as_likely():
    dealt = [colors for colors, _ in openings(350, players=4)]
    assert all(len(set(colors)) == 4 for colors in dealt)
    for seat in (0, 3):
        counts = Counter(colors[seat] for colors in dealt)
        assert all(25 < counts[color] < 75 for color in COLORS)  # 50 ± 3.8 standard deviations


def test_listed_colours_go_to_the_seats_in_order():
    assert Scene(players=3, colors=["gray", "red", "blue"]).each("color") == ["gray", "red", "blue"]


def test_with_pick_each_seat_in_order_chooses_a_free_colour():
    game = Scene(players=2, colors="pick")
    assert (game.actor, game.legal(), game["justice"]) == (0, {f"color {color}" for color in COLORS}, None)
    game.play("color red")
    assert (game.actor, game.legal()) == (1, {f"color {color}" for color in COLORS if color != "red"})
    assert game.play("color blue").each("color") == ["red", "blue"]
    assert game["justice"] in set(COLORS) - {"red", "blue"}


def test_without_orange_nobody_is_orange_and_justice_rides_it():
    assert all("orange" not in colors and host == "orange" for colors, host in openings(20, rules="simplified"))
    assert "color orange" not in Scene(rules="simplified", colors="pick").legal()


def test_justice_rides_a_random_colour_that_no_seat_has():
    hosts = {host for _, host in openings(60, players=3, colors=["red", "blue", "gray"])}
    assert hosts == {"yellow", "purple", "green", "orange"}


def test_with_seven_players_justice_rides_any_colour():
    assert {host for _, host in openings(80, players=7, colors=COLORS)} == set(COLORS)


def test_a_named_host_is_not_dealt_to_a_seat_while_a_colour_is_spare():
    assert all(host == "red" and "red" not in colors for colors, host in openings(30, players=6, justice="red"))
    assert all(host == "red" and "red" in colors for colors, host in openings(3, players=7, justice="red"))


def test_a_named_host_may_be_listed_or_picked():
    assert Scene(players=2, colors=["red", "blue"], justice="red")["justice"] == "red"
    assert "color red" in Scene(colors="pick", justice="red").legal()


def test_each_seat_in_order_takes_two_cards_not_of_its_own_colour():
    game = Scene(**TWO_SEATS)
    for actor, own, action in zip((0, 0, 1, 1), ("red", "red", "blue", "blue"), CARDS, strict=True):
        assert (game.actor, game.legal()) == (actor, {f"take {color}" for color in COLORS if color != own})
        game.play(action)
    assert game.each("cards") == game.each("known") == [{"green": 2}, {"gray": 1, "yellow": 1}]
    assert game["bank"] == dict.fromkeys(COLORS, 11) | {"green": 9, "gray": 10, "yellow": 10}


def test_a_starting_card_must_be_in_the_bank():
    assert "take green" not in Scene(**TWO_SEATS, cards_per_color=1).play("take green").legal()


def test_without_orange_there_are_no_orange_cards():
    game = Scene(rules="simplified", cards_per_color=5)
    assert game["bank"] == dict.fromkeys(COLORS[:-1], 5)
    assert "take orange" not in game.legal()


@pytest.mark.parametrize("cards", [0, 3])
def test_starting_cards_option(cards):
    game = Scene(**TWO_SEATS, starting_cards=cards).play(*["take green"] * 2 * cards)
    assert [hand.get("green", 0) for hand in game.each("cards")] == [cards, cards]
    assert game.legal() == game.legal("move 0")


def test_first_pawns_go_up_the_seats_and_second_pawns_back_down_each_on_an_empty_spot():
    game, free = Scene(players=3, starting_cards=0), SPOTS.copy()
    for actor, pawn in [(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1)]:
        assert (game.actor, game["round"]) == (actor, 0)
        assert game.legal() == {f"move {pawn} {spot}" for spot in free}
        spot = free.pop()
        assert game.play(f"move {pawn} {spot}").pawns(actor)[pawn] == spot


def test_each_planet_in_colour_order_goes_two_dice_from_its_r_house():
    game = Scene(**TWO_SEATS, dice=[1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 5, 6])
    assert set(game["planets"].values()) == {None}
    game.play(*CARDS, *PAWNS)
    assert game["planets"] == {"yellow": 12, "purple": 4, "blue": 10, "green": 5, "red": 10, "gray": 3, "orange": 6}


def test_after_a_twelve_a_planet_is_retrograde_and_penalises_in_setup():
    game = Scene(**TWO_SEATS, dice=[*ONES[2:], 6, 6]).play(*CARDS, *PAWNS)
    assert game["planets"]["orange"] == R_HOUSE["orange"]
    assert (game["round"], game.actor, game.legal()) == (0, 0, {"pay green"})


def test_setup_ends_with_rewards_and_seat_0_starts_round_1():
    game = Scene(**TWO_SEATS, dice=ONES).play(*CARDS, "move 0 g9", "move 0 g3", "move 1 c1", "move 1 a3")
    # Yellow in house 12 activates g9; blue in 8 and orange in 9 and gray in 10 activate g3.
    assert game.each("cards") == [{"green": 2, "yellow": 1}, {"gray": 2, "yellow": 1, "blue": 2, "orange": 1}]
    assert (game["round"], game.actor) == (1, 0)


def test_setup_rewards_go_from_seat_0_upwards():
    game = Scene(**TWO_SEATS, starting_cards=0, cards_per_color=1, dice=ONES)
    assert game.play("move 0 g9", "move 0 h8", "move 1 c1", "move 1 a3").each("cards") == [{"yellow": 1}, {}]


@pytest.mark.parametrize(("players", "win_cards", "supply"), [(4, 3, 13), (6, 3, 13), (7, 3, 15), (4, 5, 17)])
def test_the_supply_is_13_or_enough_for_someone_to_win(players, win_cards, supply):
    assert Scene(players=players, win_cards=win_cards)["supply"] == supply
