import pytest

from tests.vediic.scenes import scene, seat, spots

AROUND_E5 = spots("d6 f6 d4 f4 c7 g7 c3 g3")
GRAY_SPOTS = spots("g7 a5 b4 d4 d6 b6 a1 e5 i5 g3 e9")


def hemmed_in(**cards):
    """Both of seat 0's pawns stand between two opposing ones."""
    return scene(seat("a3 g1", **cards), seat("a5 a1"), seat("e1 i1"))


def test_a_plain_move_takes_either_pawn_one_or_two_steps():
    game = scene(seat("e5 d8"))
    assert game.reach(0) == AROUND_E5
    assert game.reach(1) == spots("e9 c7 f8 c9 d6 b8 b6")  # g9 is taken
    assert game.play("move 1 b6").pawns() == ["e5", "b6"]


@pytest.mark.parametrize(("steps", "more"), [(1, ""), (3, "c7 g7 c3 g3 d8 b8 b6 f8 h6 h8 b4 b2 d2 f2 h2 h4")])
def test_move_range_option(steps, more):
    assert scene(seat("e5 a3"), move_range=steps).reach() == spots(f"d6 f6 d4 f4 {more}")


def test_the_move_is_mandatory_and_comes_once():
    game = scene(seat("e5 a3"))
    assert game.legal() == game.legal("move")
    assert game.play("move 0 c7").legal() == {"end"}


def test_a_plain_move_does_not_pass_an_opposing_pawn():
    assert scene(seat("e5 a3", blue=1), seat("d6 c1")).reach() == AROUND_E5 - {"c7"}


def test_a_plain_move_passes_ones_own_pawn():
    assert scene(seat("e5 d6")).reach() == AROUND_E5 - {"d6"}


def test_ones_own_pawn_does_not_open_a_spot_that_an_opponent_shares():
    assert "c7" not in scene(seat("e5 d6"), seat("d6 c1")).reach()


def test_an_opponent_on_the_starting_spot_does_not_block():
    assert scene(seat("e5 a3"), seat("e5 c1")).reach() == AROUND_E5


def test_a_move_never_ends_where_it_began():
    hand = seat("e5 a3", blue=1, green=1, gray=1)
    assert "e5" not in scene(hand).reach()
    assert "e5" not in scene(hand).play("play green").reach()
    assert "e5" not in scene(hand).play("play gray").reach()


def test_green_goes_one_to_four_steps_over_anything():
    game = scene(seat("a1 i9", green=1), seat("a3 b2"), seat("c1 c3")).play("play green")
    assert game.reach() == spots("a5 e1 a7 b6 b4 d4 d2 f2 g1 a9 c7 e5 g3 i1")


def test_green_range_option():
    assert scene(seat("e5 a3", green=1), green_range=2, move_range=1).play("play green").reach() == AROUND_E5


@pytest.mark.parametrize("color", ["green", "gray"])
def test_a_moving_card_goes_to_the_bank_at_once_and_only_its_move_may_follow(color):
    game = scene(seat("e5 a3", green=2, gray=2, yellow=1, purple=1), seat(blue=1)).play(f"play {color}")
    assert (game.cards()[color], game["bank"][color]) == (1, 10)
    assert game.legal() == game.legal("move")


def test_moving_cards_cannot_be_played_after_the_move():
    assert not scene(seat("e5 a3", green=1, gray=1, red=1, blue=1)).play("move 0 c7").legal("play")


def test_gray_goes_from_anywhere_to_any_gray_spot_as_the_whole_move():
    game = scene(seat("a3 g1", gray=1)).play("play gray")
    assert game.reach(0) == game.reach(1) == GRAY_SPOTS
    assert game.play("move 1 e9").legal() == {"end"}


def test_gray_from_gray_option():
    assert "play gray" not in scene(seat("a3 g1", gray=1), gray_from_gray=True).legal()
    game = scene(seat("a3 d4", gray=1), gray_from_gray=True).play("play gray")
    assert (game.reach(0), game.reach(1)) == (set(), GRAY_SPOTS - {"d4"})


def test_a_card_whose_move_could_not_be_finished_cannot_be_played():
    blocked = seat("a3 g1", green=1), seat("a5 a1"), seat("e1 i1")
    assert "play green" not in scene(*blocked, green_range=1).legal()


def test_yellow_before_the_move_stands_for_it():
    game = scene(seat("e5 a3", yellow=1)).play("play yellow")
    assert (game.pawns(), game.cards(), game["bank"]["yellow"], game.legal()) == (["e5", "a3"], {}, 11, {"end"})


def test_yellow_after_the_move_starts_a_new_sequence_in_which_the_same_pawn_may_move():
    game = scene(seat("e5 a3", yellow=1)).play("move 0 c7", "play yellow")
    assert game.legal() == game.legal("move")
    assert game.play("move 0 e9", "end").pawns() == ["e9", "a3"]


def test_pass_is_free_when_no_plain_move_reaches_an_empty_spot():
    assert hemmed_in().legal() == {"pass"}
    game = hemmed_in(blue=1, green=1, yellow=1).play("pass")
    assert game.cards() == {"blue": 1, "green": 1, "yellow": 1}
    assert game.legal() == {"play yellow", "end"}


def test_pass_needs_both_pawns_to_be_stuck():
    assert "pass" not in scene(seat("a3 e5"), seat("a5 a1")).legal()


def test_an_occupied_spot_is_closed_to_a_mover_who_cannot_pay():
    assert hemmed_in(blue=1).reach() == hemmed_in(red=1).reach() == {"a5", "a1"}
    assert not hemmed_in(yellow=1).reach()


def test_the_payment_is_asked_even_if_only_one_is_legal_and_the_pawn_arrives_with_it():
    game = hemmed_in(blue=1).play("move 0 a5")
    assert (game.actor, game.legal(), game.pawns()) == (0, {"play blue"}, ["a3", "g1"])
    assert game.play("play blue").pawns() == ["a5", "g1"]


def test_one_blue_shares_a_spot_with_everyone_there():
    game = scene(seat("e5 c7", blue=2), seat("c7 c7"), seat("c7 g9")).play("move 0 c7", "play blue")
    assert game.each("pawns") == [["c7", "c7"], ["c7", "c7"], ["c7", "g9"]]
    assert (game.cards(), game["bank"]["blue"]) == ({"blue": 1}, 10)


def test_joining_ones_own_pawn_takes_a_blue_and_never_a_red():
    assert "c7" not in scene(seat("e5 c7", red=1)).reach()
    assert scene(seat("e5 c7", red=1, blue=1)).play("move 0 c7").legal() == {"play blue"}


def test_red_sends_the_opposing_pawn_to_the_spot_that_the_mover_left():
    game = scene(seat("e5 a3", red=1, blue=1), seat("a7 c7")).play("move 0 c7")
    assert game.legal() == {"play red", "play blue"}
    assert game.play("play red").each("pawns")[:2] == [["c7", "a3"], ["a7", "e5"]]
    assert (game.cards(), game["bank"]["red"]) == ({"blue": 1}, 11)


def test_red_costs_one_card_for_each_opposing_pawn():
    others = seat("c7 c7"), seat("c7 g9")
    assert "c7" not in scene(seat("e5 a3", red=2), *others).reach()
    game = scene(seat("e5 a3", red=4), *others).play("move 0 c7", "play red")
    assert game.each("pawns") == [["c7", "a3"], ["e5", "e5"], ["e5", "g9"]]
    assert game.cards() == {"red": 1}


def test_displaced_pawns_go_to_the_spot_left_whoever_else_stands_there():
    game = scene(seat("e5 e5", red=1), seat("c7 c1"), seat("e5 g9")).play("move 1 c7", "play red")
    assert game.each("pawns") == [["e5", "c7"], ["e5", "c1"], ["e5", "g9"]]


def test_red_onto_ones_own_pawn_also_costs_a_blue():
    assert "c7" not in scene(seat("e5 c7", red=1), seat("c7 c1")).reach()
    game = scene(seat("e5 c7", red=1, blue=1), seat("c7 c1")).play("move 0 c7", "play red")
    assert game.each("pawns")[:2] == [["c7", "c7"], ["e5", "c1"]]
    assert game.cards() == {}


@pytest.mark.parametrize("mover", ["green", "gray"])
@pytest.mark.parametrize(("payment", "opponent_ends_on"), [("red", "e5"), ("blue", "e9")])
def test_green_and_gray_combine_with_red_and_blue(mover, payment, opponent_ends_on):
    game = scene(seat("e5 a3", **{mover: 1, payment: 1}), seat("e9 c1"))
    game.play(f"play {mover}", "move 0 e9", f"play {payment}")
    assert (game.pawns(0)[0], game.pawns(1)[0], game.cards()) == ("e9", opponent_ends_on, {})
