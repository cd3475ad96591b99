import pytest

from tests.vediic.scenes import COLORS, scene, seat

OFFER = ("give red", "want blue", "seat +1")


def wants(*but):
    return {f"want {color}" for color in COLORS if color not in but}


def test_an_accepted_offer_swaps_the_cards_and_the_turn_goes_on():
    game = scene(seat(red=2), seat(blue=1, gray=1)).play(*OFFER)
    assert (game.actor, game.legal(), game.cards()) == (1, {"accept", "decline"}, {"red": 2})
    game.play("accept")
    assert game.each("cards") == [{"red": 1, "blue": 1}, {"red": 1, "gray": 1}, {}]
    assert game.each("known") == [{"blue": 1}, {"red": 1}, {}]
    assert game.actor == 0
    assert game.legal("move")


def test_a_declined_offer_changes_no_hand_but_has_shown_the_cards_offered():
    game = scene(seat(red=2), seat(blue=1)).play(*OFFER, "decline")
    assert (game.actor, game.each("cards")) == (0, [{"red": 2}, {"blue": 1}, {}])
    assert game.each("known") == [{"red": 1}, {}, {}]


def test_a_target_that_cannot_pay_is_asked_all_the_same():
    game = scene(seat(red=1), seat(blue=1, gray=1)).play("give red", "want blue", "want blue", "seat +1")
    assert (game.actor, game.legal()) == (1, {"decline"})


def test_an_offer_needs_an_opponent_with_a_benefit_card():
    assert not scene(seat(red=1), seat(enlightenment=2)).legal("give")


def test_the_giver_holds_all_that_it_gives():
    game = scene(seat(red=2, gray=1), seat(blue=1))
    assert game.legal("give") == game.play("give red").legal("give") == {"give red", "give gray"}
    assert game.play("give red").legal("give") == {"give gray"}


def test_there_are_no_gifts_and_a_wanted_colour_is_not_among_those_given():
    assert scene(seat(red=1, gray=1), seat(blue=3)).play("give red", "give gray").legal() == wants("red", "gray")


def test_a_wanted_colour_is_in_play():
    assert scene(seat(red=1), seat(blue=1), rules="simplified").play("give red").legal() == wants("red", "orange")


def test_up_to_three_cards_are_given_for_exactly_one():
    game = scene(seat(red=4), seat(blue=3)).play(*["give red"] * 3)
    assert game.legal() == wants("red")
    assert game.play("want blue").legal() == {"seat +1"}
    assert game.play("seat +1", "accept").each("cards")[:2] == [{"red": 1, "blue": 1}, {"red": 3, "blue": 2}]


def test_after_two_gives_comes_exactly_one_want():
    assert scene(seat(red=3), seat(blue=3)).play("give red", "give red", "want blue").legal() == {"seat +1"}


def test_up_to_three_cards_are_wanted_for_one_and_no_give_follows_a_want():
    game = scene(seat(red=2), seat(blue=2, gray=2)).play("give red", "want blue")
    assert game.legal() == wants("red") | {"seat +1"}
    assert game.play("want blue", "want gray").legal() == {"seat +1"}
    assert game.play("seat +1", "accept").cards() == {"red": 1, "blue": 2, "gray": 1}


def test_the_target_has_as_many_cards_as_are_wanted():
    game = scene(seat(red=1), seat(gray=1), seat(gray=2), players=4).play("give red", "want blue")
    assert game.legal("seat") == {"seat +1", "seat +2"}
    assert game.play("want blue").legal() == {"seat +2"}


def test_two_offers_a_turn_accepted_or_not_whatever_the_sequence():
    game = scene(seat("e5 a3", red=3, yellow=1), seat(blue=2)).play(*OFFER, "decline", "move 0 c7", *OFFER, "accept")
    assert not game.legal("give")
    assert not game.play("play yellow").legal("give")
    assert game.play("move 0 e5", "end").legal("give")


@pytest.mark.parametrize("offers", [0, 1, 3])
def test_offers_per_turn_option(offers):
    assert (
        not scene(seat(red=1), seat(blue=1), offers_per_turn=offers).play(*[*OFFER, "decline"] * offers).legal("give")
    )


def test_every_seat_sees_the_offer():
    game = scene(seat(red=1), seat(blue=1)).play(*OFFER)
    seen = dict(zip(game.env.observation_names, game.env.observe("player_2")["observation"], strict=True))
    assert (seen["red given"], seen["blue wanted"], seen["seat +1 turn"], seen["seat +2 target"]) == (1, 1, 1, 1)
