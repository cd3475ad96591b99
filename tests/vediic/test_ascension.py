import pytest

from tests.vediic.scenes import after_round, scene, seat

EXTENDED = {"rules": "extended"}
ON_E5 = {"planets": {"green": 1}, **EXTENDED}  # green, which carries Justice, activates e5 from house 1
SET = {"red": 1, "blue": 1, "gray": 1}
DONATION = ("donate", "pay red", "pay blue", "pay gray")


def test_a_pawn_on_justices_spot_ascends_for_two_enlightenment_which_return_to_the_supply():
    game = scene(seat("a3 e5", enlightenment=3, red=1), **ON_E5)
    assert (game.legal("ascend"), game["supply"]) == ({"ascend 1"}, 10)
    game.play("ascend 1")
    assert (game.pawns(), game.each("enlightenment")[0], game["supply"], game.over) == (["a3", None], 1, 12, False)
    assert not game.reach(1)


def test_a_pawn_also_ascends_by_its_own_planet_but_by_no_other():
    game = scene(seat("d6 e5", enlightenment=2), planets={"red": 1, "yellow": 4}, **EXTENDED)
    assert game.legal("ascend") == {"ascend 0"}


@pytest.mark.parametrize("planets", [{"red": 4}, {"green": 12}])
def test_no_ascension_by_a_retrograde_planet(planets):
    assert not scene(seat("d6 e5", enlightenment=2), planets=planets, **EXTENDED).legal("ascend")


def test_ascension_needs_two_enlightenment():
    assert not scene(seat("e5 a3", enlightenment=1), **ON_E5).legal("ascend")


def test_ascension_needs_its_rule_and_is_playable_without_retrograde():
    assert not scene(seat("e5 a3", enlightenment=2), planets={"green": 1}).legal("ascend")
    assert scene(seat("e5 a3", enlightenment=2), retrograde=False, **ON_E5).legal("ascend")


def test_a_pawn_may_ascend_after_the_move_and_is_never_forced_to():
    assert scene(seat("c7 a3", enlightenment=4), **ON_E5).play("move 0 e5").legal() == {"ascend 0", "end"}


def test_the_last_pawn_ascends_only_with_no_benefit_card():
    game = scene(seat("e5 -", enlightenment=2, yellow=1), **ON_E5)
    assert not game.legal("ascend")
    assert game.play("play yellow").legal("ascend") == {"ascend 0"}


def test_ascending_both_pawns_wins():
    game = scene(seat("e5 e5", enlightenment=4), **ON_E5).play("ascend 0", "ascend 1")
    assert (game.over, game.rewards) == (True, [1, -0.5, -0.5])


def test_spare_enlightenment_does_not_stop_the_last_pawn():
    assert scene(seat("- e5", enlightenment=3), **ON_E5).play("ascend 1").over


def test_with_ascension_enlightenment_alone_does_not_win():
    assert not scene(seat("e5 a3", enlightenment=2, **SET), **ON_E5).play(*DONATION).over


def test_nobody_donates_past_four_enlightenment():
    assert "donate" in scene(seat("e5 a3", enlightenment=3, **SET), **ON_E5).legal()
    game = scene(seat("e5 e5", enlightenment=4, **SET), **ON_E5)
    assert "donate" not in game.legal()
    assert "donate" in game.play("ascend 0").legal()


def test_once_its_own_pawn_has_ascended_a_seat_may_pass_for_free():
    game = scene(seat("e5 a3", enlightenment=2), **ON_E5)
    assert "pass" not in game.legal()
    assert "pass" not in game.play("ascend 0", "pass", "end").legal()
    assert game.actor == 1


@pytest.mark.parametrize(("answer", "cards"), [("accept", {"red": 2}), ("decline", {})])
def test_a_seat_with_an_ascended_pawn_is_asked_before_each_reward(answer, cards):
    game = after_round(seat("- d6"), planets={"red": 12}, **EXTENDED)
    assert (game["round"], game.actor, game.legal()) == (1, 0, {"accept", "decline"})
    assert (game.play(answer).cards(), game["round"]) == (cards, 2)


def test_it_is_asked_too_when_its_own_planet_is_retrograde():
    assert after_round(seat("- d6"), planets={"red": 3}, **EXTENDED).legal() == {"accept", "decline"}


def test_it_is_not_asked_when_the_bank_has_none():
    assert after_round(seat("- d6"), seat(red=11), planets={"red": 12}, **EXTENDED)["round"] == 2


def test_it_still_pays_penalties():
    assert after_round(seat("- e5", blue=1), planets={"gray": 7}, **EXTENDED).legal() == {"pay blue"}
