"""The seven answers of the book's FAQ."""

import pytest

from tests.ranbhoomi.scenes import Scene, after_throw, kaurava, landing, pandava


def test_faq_1_a_kaurava_on_4_goes_back_to_start():
    assert landing("kaurava", 4).blocks[0] == 0


def test_faq_2_a_pandava_on_8_goes_back_to_start():
    assert landing("pandava", 8).blocks[0] == 0


@pytest.mark.parametrize("throw", [4, 5, 6])
def test_faq_3_a_pandava_stays_on_97_and_does_not_move_with_4_or_more(throw):
    game = after_throw(1, pandava(96), kaurava(), dice=[1, throw])
    assert game.blocks[0] == 97
    assert (game.play("roll", "roll").blocks[0], game.over) == (97, False)


def test_faq_4_a_kaurava_stays_on_99_until_it_throws_a_1():
    game = after_throw(1, kaurava(98), pandava(), dice=[1, 2, 1, 6, 1, 1])
    assert (game.play(*["roll"] * 5).blocks[0], game.over) == (99, False)
    assert game.play("roll").rewards == [1, -1]


@pytest.mark.parametrize(("block", "throw"), [(95, 6), (96, 5), (98, 3)])
def test_faq_5_a_throw_past_the_throne_does_not_move(block, throw):
    assert after_throw(throw, kaurava(block), pandava()).blocks[0] == block


def test_faq_6_a_weapon_strikes_only_enemies_and_any_of_them_may_counter_for_all():
    def attack():
        others = pandava(21, suparnastra=1), kaurava(21, suparnastra=1), pandava(21, suparnastra=1)
        return after_throw(1, kaurava(20, nagastra=1), *others).play("nagastra")

    assert attack().play("pass", "pass").blocks == [21, 20, 21, 20]
    assert attack().play("pass", "suparnastra").blocks == [21] * 4
    first_counters = attack().play("suparnastra")
    assert (first_counters.blocks, first_counters.waits_for) == ([21] * 4, (1, {"roll"}))


@pytest.mark.parametrize("throw", [2, 3, 5])
def test_faq_7_no_special_throw_is_needed_to_start(throw):
    assert Scene(dice=[throw]).play("roll").blocks == [throw, 0, 0, 0]
