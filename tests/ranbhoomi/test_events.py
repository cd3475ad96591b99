import pytest

from tests.ranbhoomi.rule_book import CARDS, ENEMY, EVENTS, counters, sent_to
from tests.ranbhoomi.scenes import after_throw, kaurava, landing, pandava

WEAPON_BLOCKS = [(ENEMY[side], block, fired) for side in EVENTS for block, fired in EVENTS[side].items() if fired]
ONE_OF_EACH = dict.fromkeys(CARDS, 1)


@pytest.mark.parametrize("back_jump", ["enemy", "own"])
@pytest.mark.parametrize("side", EVENTS)
def test_every_block_sends_a_token_where_the_book_says(side, back_jump):
    reached = [landing(side, block, {"back_jump": back_jump}).blocks[0] for block in range(1, 101)]
    assert reached == [sent_to(side, block, back_jump) for block in range(1, 101)]


def test_an_own_event_jumps_to_the_next_and_no_further():
    assert landing("pandava", 4).blocks[0] == 11
    assert landing("kaurava", 95).blocks[0] == 99


def test_an_own_weapon_asks_for_no_card():
    assert landing("pandava", 11, aindrastra=1).waits_for == (1, {"roll"})


def test_ruling_a_setback_leads_to_the_previous_event_of_the_enemy():
    assert landing("kaurava", 37).blocks[0] == 32
    assert landing("pandava", 30).blocks[0] == 24


def test_with_back_jump_own_a_setback_leads_to_the_movers_previous_event_or_start():
    own = {"back_jump": "own"}
    assert [landing("kaurava", 37, own).blocks[0], landing("pandava", 8, own).blocks[0]] == [35, 4]
    assert landing("kaurava", 4, own).blocks[0] == 0


def test_an_event_with_no_weapon_cannot_be_countered():
    game = landing("kaurava", 37, **ONE_OF_EACH)
    assert (game.blocks[0], game.waits_for) == (32, (1, {"roll"}))


@pytest.mark.parametrize(("side", "block", "weapon"), [case for case in WEAPON_BLOCKS if case[1] != 80])
def test_a_weapon_on_the_board_is_countered_as_its_card_is(side, block, weapon):
    assert landing(side, block, **ONE_OF_EACH).waits_for == (0, {"pass", *counters(weapon)})


def test_a_counter_keeps_the_token_on_the_block_and_is_discarded_face_up():
    game = landing("kaurava", 19, varunastra=2).play("varunastra")
    assert (game.blocks[0], game.each("cards")[0], game.actor) == (19, {"varunastra": 1}, 1)
    assert game.env.view("player_1").position()["discard"] == {"varunastra": 1}


def test_ruling_a_seat_that_could_counter_may_pass():
    game = landing("kaurava", 19, varunastra=1).play("pass")
    assert (game.blocks[0], game.each("cards")[0]) == (11, {"varunastra": 1})


def test_a_seat_is_asked_even_if_no_card_fits():
    assert landing("kaurava", 19, nagastra=1).waits_for == (0, {"pass"})


def test_a_seat_with_no_cards_is_not_asked():
    game = landing("kaurava", 19)
    assert (game.blocks[0], game.actor) == (11, 1)


@pytest.mark.parametrize(("side", "block"), [("pandava", 78), ("kaurava", 80), ("pandava", 97), ("kaurava", 99)])
def test_the_favoured_side_just_stays_on_a_special_block(side, block):
    game = landing(side, block, narayanastra=1)
    assert (game.blocks[0], game.each("skip")[0], game.each("alive")[0], game.actor) == (block, False, True, 1)


@pytest.mark.parametrize(("side", "block"), [("kaurava", 78), ("pandava", 80)])
def test_on_78_and_80_the_enemy_stays_and_loses_one_turn(side, block):
    game = landing(side, block)
    assert (game.blocks[0], game.each("skip")) == (block, [True, False])
    game.env.reset(options={"position": game.env.position(), "dice": [1, 1]})
    assert [game.play("roll").actor, game.play("roll").actor] == [1, 0]


def test_nothing_counters_ghatotkachas_fall():
    game = landing("kaurava", 78, **ONE_OF_EACH)
    assert (game.actor, game.each("skip")[0]) == (1, True)


def test_ruling_on_block_80_only_narayanastra_counters():
    game = landing("pandava", 80, **ONE_OF_EACH)
    assert game.legal() == {"pass", "narayanastra"}
    assert game.play("narayanastra").each("skip") == [False, False]
    assert landing("pandava", 80, svarna_kavach=1).play("pass").each("skip") == [True, False]


@pytest.mark.parametrize(("soldier", "block"), [(kaurava, 97), (pandava, 99)])
def test_on_97_and_99_the_enemy_dies_and_its_cards_stay_hidden(soldier, block):
    game = after_throw(1, soldier(block - 1, svarna_kavach=1), kaurava(), pandava())
    assert (game.each("alive"), game.blocks[0], game.actor) == ([False, True, True], block, 1)
    assert (game.each("cards")[0], game["discard"]) == ({"svarna_kavach": 1}, {})
    seen = game.env.view("player_1").position()["seats"][0]
    assert ("cards" in seen, seen["hand_size"]) == (False, 1)


def test_ruling_a_block_reached_by_a_setback_triggers_nothing():
    game = landing("kaurava", 82)
    assert (game.blocks[0], game.each("skip")[0]) == (78, False)
    game = landing("pandava", 24, pragyashtra=1).play("pass")
    assert (game.blocks[0], game.actor) == (15, 1)


def test_ruling_a_jump_or_a_setback_onto_an_enemy_starts_no_fight():
    assert after_throw(4, pandava(nagastra=1), kaurava(11)).waits_for == (1, {"roll"})
    assert after_throw(4, kaurava(nagastra=1), pandava()).waits_for == (1, {"roll"})
