from collections import Counter

import pytest

from gamecore.table import Table
from ranbhoomi_env import ranbhoomi_v0
from tests.ranbhoomi.rule_book import BOX, CARDS
from tests.ranbhoomi.scenes import Scene, game_with


def hand_sizes(game):
    return [sum(cards.values()) for cards in game.each("cards")]


def test_the_default_is_four_players_by_the_hard_rules_with_every_token_on_start():
    env = ranbhoomi_v0.env()
    env.reset(seed=0)
    position = env.unwrapped.position()
    assert (position["round"], position["turn"], position["discard"]) == (1, 0, {})
    assert [(seat["block"], sum(seat["cards"].values())) for seat in position["seats"]] == [(0, 11)] * 4


def test_the_actions_are_roll_pass_and_the_21_cards_in_order():
    assert game_with().action_names == ("roll", "pass", *(f"play {card}" for card in CARDS))


def test_ruling_the_deck_has_one_two_and_three_copies_by_level_which_makes_44():
    dealt = sum(map(Counter, Scene(players=4).each("cards")), Counter())
    assert dealt == BOX
    assert dealt.total() == 44


@pytest.mark.parametrize(("players", "cards"), [(2, 11), (3, 11), (4, 11), (5, 7), (6, 7)])
def test_hard_deals_11_cards_to_up_to_four_players_and_7_to_more(players, cards):
    assert hand_sizes(Scene(players=players)) == [cards] * players


def test_easy_deals_no_cards():
    assert hand_sizes(Scene(rules="easy")) == [0] * 4


def test_hand_size_outranks_the_rule_set():
    assert hand_sizes(Scene(rules="easy", hand_size=3)) == [3] * 4


def test_each_card_in_the_stock_is_as_likely_to_be_dealt_as_any_other():
    game = game_with()
    table = Table(game)
    table.take_step(game.outcome_numbers["deal nagastra"])
    table.take_step(game.outcome_numbers["deal brahmastra"])
    weights = {game.outcome_names[outcome]: n for outcome, n in game.chance_weights(table.state).items()}
    assert weights == {f"deal {card}": n for card, n in (Counter(BOX) - Counter(["nagastra", "brahmastra"])).items()}


def test_a_seat_sees_only_its_own_cards_being_dealt():
    game = Scene(players=3)
    names = [event.name for event in game.env.view("player_1").history]
    assert Counter(name.removeprefix("deal ") for name in names) == game.each("cards")[1] | {"?": 22}


def test_open_hands_are_dealt_face_up():
    game = Scene(players=2, open_hands=True)
    view = game.env.view("player_1")
    assert "deal ?" not in [event.name for event in view.history]
    assert [seat["cards"] for seat in view.position()["seats"]] == game.each("cards")


def test_ruling_sides_alternate_from_a_kaurava_who_throws_first():
    game = Scene(players=5)
    assert game.each("side") == ["kaurava", "pandava", "kaurava", "pandava", "kaurava"]
    assert game.waits_for == (0, {"roll"})


def test_ruling_a_list_of_sides_may_let_a_pandava_throw_first():
    game = Scene(sides=("pandava", "pandava", "kaurava"))
    assert game.each("side") == ["pandava", "pandava", "kaurava"]
    assert game.waits_for == (0, {"roll"})
