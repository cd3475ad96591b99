"""Charity, donations, exchanges with planets, and the win."""

import pytest

from tests.vediic.scenes import scene, seat

ON_E5 = {"planets": {"green": 1}}  # green, which carries Justice, activates e5 from house 1
SET = {"red": 1, "blue": 1, "gray": 1}
TWO_SETS = {"red": 2, "blue": 2, "gray": 2}
DONATION = ("donate", "pay red", "pay blue", "pay gray")


def test_a_sequence_may_begin_with_one_card_from_the_charity_pile():
    game = scene(charity={"red": 2, "blue": 1})
    assert game.legal("take") == {"take red", "take blue"}
    game.play("take red")
    assert (game.cards(), game["charity"], game.legal("take")) == ({"red": 1}, {"red": 1, "blue": 1}, set())


@pytest.mark.parametrize("first", [["move 0 c7"], ["exchange green", "pay red", "pay blue"], DONATION])
def test_charity_is_optional_and_only_the_first_action(first):
    assert not scene(seat("e5 a3", **SET), charity={"red": 1}, **ON_E5).play(*first).legal("take")


def test_each_sequence_has_its_own_charity_card_even_from_ones_own_donation():
    game = scene(seat("e5 a3", yellow=1, **SET), **ON_E5).play(*DONATION, "move 0 c7", "play yellow")
    assert game.legal("take") == {"take red", "take blue", "take gray"}


def test_a_donation_is_three_different_colours_to_charity_for_one_enlightenment():
    game = scene(seat("e5 a3", red=2, blue=1, gray=1, green=1), **ON_E5).play("donate", "pay red")
    assert game.legal() == {"pay blue", "pay gray", "pay green"}
    assert game.play("pay blue").each("enlightenment")[0] == 0
    game.play("pay gray")
    assert (game.cards(), game["charity"]) == ({"red": 1, "green": 1}, SET)
    assert (game.each("enlightenment"), game["supply"]) == ([1, 0, 0], 12)


def test_a_donation_needs_a_pawn_on_a_spot_that_justice_activates_before_or_after_the_move():
    assert "donate" in scene(seat("a3 e5", **SET), **ON_E5).legal()
    assert "donate" not in scene(seat("e5 a3", **SET), justice="gray", **ON_E5).legal()
    game = scene(seat("c7 a3", **SET), **ON_E5)
    assert "donate" not in game.legal()
    assert "donate" in game.play("move 0 e5").legal()


def test_a_donation_needs_three_colours():
    assert "donate" not in scene(seat("e5 a3", red=3, blue=3), **ON_E5).legal()


def test_no_donation_while_the_host_is_retrograde():
    assert "donate" not in scene(seat("e5 a3", **SET), planets={"green": 12}).legal()


def test_one_donation_a_sequence():
    game = scene(seat("e5 a3", yellow=1, **TWO_SETS), **ON_E5).play(*DONATION)
    assert "donate" not in game.legal()
    assert "donate" not in game.play("move 1 a5").legal()
    assert game.play("play yellow", *DONATION).each("enlightenment")[0] == 2


def test_donations_per_sequence_option():
    game = scene(seat("e5 a3", red=3, blue=3, gray=3), donations_per_sequence=2, **ON_E5).play(*DONATION, *DONATION)
    assert (game.each("enlightenment")[0], game.legal("donate")) == (2, set())


def test_no_donation_when_the_supply_is_empty():
    others = [seat(enlightenment=4)] * 3
    assert "donate" in scene(seat("e5 a3", **SET), *others, players=4, rules="extended", **ON_E5).legal()
    game = scene(seat("e5 a3", enlightenment=1, **SET), *others, players=4, rules="extended", **ON_E5)
    assert (game["supply"], game.legal("donate")) == (0, set())


def test_the_orange_planet_carries_justice_when_orange_is_out_of_play_but_does_not_trade():
    game = scene(seat("c7 a3", **SET), planets={"orange": 1}, rules="simplified")
    assert (game.legal("donate"), game.legal("exchange")) == ({"donate"}, set())


@pytest.mark.parametrize("players", [2, 4, 7])
def test_the_third_enlightenment_wins_at_once_and_the_others_share_the_loss(players):
    game = scene(seat(), seat("e5 a5", enlightenment=2, **SET), players=players, turn=1, **ON_E5).play(*DONATION)
    assert game.over
    assert game.rewards == pytest.approx([1 if one == 1 else -1 / (players - 1) for one in range(players)])


@pytest.mark.parametrize(("win_cards", "held", "wins"), [(1, 0, True), (3, 1, False), (4, 2, False), (4, 3, True)])
def test_win_cards_option(win_cards, held, wins):
    assert scene(seat("e5 a3", enlightenment=held, **SET), win_cards=win_cards, **ON_E5).play(*DONATION).over == wins


def test_an_exchange_is_any_two_cards_to_the_bank_for_one_of_the_planets():
    game = scene(seat("e5 a3", red=2, green=1), **ON_E5)
    assert game.legal("exchange") == {"exchange green"}  # the host trades like any planet
    assert game.play("exchange green", "pay red").legal() == {"pay red", "pay green"}
    game.play("pay red")
    assert (game.cards(), game["bank"]["red"], game["bank"]["green"], game["charity"]) == ({"green": 2}, 11, 9, {})


def test_an_exchange_may_be_paid_in_the_planets_own_colour():
    assert scene(seat("e5 a3", green=2), **ON_E5).play("exchange green", *["pay green"] * 2).cards() == {"green": 1}


def test_ones_own_planet_gives_one_card_in_an_exchange():
    game = scene(seat("d6 a3", blue=2), planets={"red": 1}).play("exchange red", "pay blue", "pay blue")
    assert game.cards() == {"red": 1}


def test_every_planet_that_activates_either_pawn_trades_before_or_after_the_move():
    game = scene(seat("e5 a3", red=2), planets={"green": 1, "yellow": 4, "orange": 5, "gray": 3})
    assert game.legal("exchange") == {"exchange green", "exchange yellow", "exchange orange"}
    assert game.play("move 1 a5").legal("exchange") == {"exchange green", "exchange yellow", "exchange gray"}


def test_a_retrograde_planet_does_not_trade_even_with_its_own_seat():
    assert not scene(seat("d6 a3", blue=2), planets={"red": 4}).legal("exchange")


def test_an_exchange_needs_the_card_in_the_bank_beforehand():
    assert not scene(seat("e5 a3", green=11), **ON_E5).legal("exchange")


def test_an_exchange_needs_two_cards():
    assert not scene(seat("e5 a3", red=1, enlightenment=2), **ON_E5).legal("exchange")


def test_exchange_cost_option():
    assert not scene(seat("e5 a3", red=2), exchange_cost=3, **ON_E5).legal("exchange")
    game = scene(seat("e5 a3", red=3), exchange_cost=3, **ON_E5).play("exchange green", *["pay red"] * 3)
    assert game.cards() == {"green": 1}


def test_exchanges_have_no_limit():
    game = scene(seat("e5 a3", red=10), **ON_E5).play(*["exchange green", "pay red", "pay red"] * 5)
    assert game.cards() == {"green": 5}


def test_exchanges_per_turn_option_spans_the_sequences_of_one_turn():
    game = scene(seat("e5 a3", red=4, yellow=1), seat("e5 c1", red=2), exchanges_per_turn=1, **ON_E5)
    assert not game.play("exchange green", "pay red", "pay red", "move 1 a5", "play yellow").legal("exchange")
    assert game.play("move 1 a3", "end").legal("exchange") == {"exchange green"}
    assert not scene(seat("e5 a3", red=4), exchanges_per_turn=0, **ON_E5).legal("exchange")
