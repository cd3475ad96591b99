"""A forbidden action is not legal, and neither is one that only a forbidden action could finish."""

from tests.house.changes import RULES
from tests.vediic.rule_book import SPOTS
from tests.vediic.scenes import scene, seat

RULE = {"house_rules": RULES / "like_options.py"}
RED = 4


def test_no_move_leads_to_a_spot_that_only_a_forbidden_card_could_pay_for():
    crowd = seat("a3 g1", red=1), seat("a5 c1")
    assert scene(*crowd, **RULE).legal("move 0 a5")
    assert not scene(*crowd, **RULE, dead_color=RED).legal("move 0 a5")


def test_purple_cannot_be_played_if_its_only_victim_is_shielded():
    assert not scene(seat(purple=1), seat(blue=1), **RULE, shielded_seat=1).legal("play purple")


def test_purple_is_spent_after_one_steal_if_the_second_victim_is_shielded():
    game = scene(seat(purple=1), seat(blue=1), seat(red=1), **RULE, shielded_seat=1).play("play purple")
    assert game.legal() == {"seat +2"}
    assert game.play("seat +2").legal("move")


def test_a_seat_may_pass_if_the_rule_closes_its_only_empty_spot():
    # Both pawns stand on a3, between a5 and a1.
    hemmed_in = seat("a3 a3"), seat("a5 c1")
    assert not scene(*hemmed_in, **RULE, move_range=1).legal("pass")
    assert scene(*hemmed_in, **RULE, move_range=1, closed_spot=SPOTS.index("a1")).legal() == {"pass"}
