import pytest

from tests.ranbhoomi.rule_book import AREA_WEAPONS, BOX, CARDS, WEAPONS, counters
from tests.ranbhoomi.scenes import after_throw, kaurava, pandava


def meeting(cards, *others, block=21, **keys):
    """A Kaurava with these cards has just landed on a plain block."""
    return after_throw(1, kaurava(block - 1, **cards), *others, **keys)


def answers_to(weapon, **cards):
    return meeting({weapon: 1}, pandava(21, **cards)).play(weapon).legal() - {"pass"}


def test_meeting_an_ally_starts_no_fight():
    assert meeting({"nagastra": 1}, kaurava(21), pandava()).waits_for == (1, {"roll"})


def test_meeting_a_dead_enemy_starts_no_fight():
    assert meeting({"nagastra": 1}, pandava(21, alive=False), pandava()).waits_for == (2, {"roll"})


def test_there_is_no_fight_on_an_event_block():
    game = meeting({"varunastra": 2}, pandava(19), block=19).play("varunastra")
    assert (game.blocks, game.waits_for) == ([19, 19], (1, {"roll"}))
    assert meeting({"nagastra": 1}, pandava(80), block=80).waits_for == (1, {"roll"})


def test_only_the_seat_that_arrives_may_attack():
    assert meeting({}, pandava(21, nagastra=1)).waits_for == (1, {"roll"})


def test_any_card_that_is_not_defensive_may_attack():
    assert meeting(dict.fromkeys(CARDS, 1), pandava(21)).waits_for == (0, {"pass", *WEAPONS})


def test_ruling_antardhyan_is_defensive_and_its_holder_is_asked_all_the_same():
    assert meeting({"antardhyan": 1}, pandava(21)).waits_for == (0, {"pass"})


def test_the_attacker_may_pass():
    game = meeting({"nagastra": 1}, pandava(21)).play("pass")
    assert (game.blocks, game.each("cards")[0], game.waits_for) == ([21, 21], {"nagastra": 1}, (1, {"roll"}))


@pytest.mark.parametrize("weapon", WEAPONS)
def test_each_weapon_has_the_impact_on_its_card(weapon):
    game = meeting({weapon: 1}, kaurava(), pandava(21)).play(weapon)
    impact = CARDS[weapon][1]
    assert game.blocks == [21, 0, 21 if impact == "skip" else 21 - impact]
    assert game.each("skip") == [False, False, impact == "skip"]
    assert (game.each("cards")[0], game["discard"]) == ({}, {weapon: 1})


@pytest.mark.parametrize("weapon", WEAPONS)
def test_each_weapon_has_exactly_the_counters_of_the_book(weapon):
    rest_of_the_box = BOX | {weapon: BOX[weapon] - 1}
    assert answers_to(weapon, **rest_of_the_box) == {card for card in counters(weapon) if rest_of_the_box[card]}


def test_a_level_3_weapon_is_countered_by_any_card_of_level_2_or_1():
    assert answers_to("indrajala", tvashtastra=1, rudrastra=1, nagastra=1) == {"tvashtastra", "rudrastra"}


def test_a_level_2_weapon_is_countered_by_any_card_of_level_1():
    assert answers_to("aindrastra", narayanastra=1, shailastra=1, nagastra=1) == {"narayanastra"}


def test_a_weapon_is_countered_by_itself():
    assert answers_to("aindrastra", aindrastra=1) == {"aindrastra"}


def test_ruling_a_level_1_weapon_is_countered_by_the_cards_that_it_lists():
    assert answers_to("brahmastra", rudrastra=1, bhargavastra=1) == {"rudrastra"}


def test_ruling_svarna_kavach_stops_the_narayanastra_card():
    assert answers_to("narayanastra", svarna_kavach=1, brahmashira=1) == {"svarna_kavach"}


def test_ruling_a_countered_attack_moves_nobody_and_both_cards_are_discarded():
    game = meeting({"agneyastra": 1}, pandava(21, varunastra=1)).play("agneyastra", "varunastra")
    assert (game.blocks, game.each("cards")) == ([21, 21], [{}, {}])
    assert (game["discard"], game.waits_for) == ({"agneyastra": 1, "varunastra": 1}, (1, {"roll"}))


def test_a_target_is_asked_even_if_no_card_fits():
    game = meeting({"agneyastra": 1}, pandava(21, nagastra=1)).play("agneyastra")
    assert game.waits_for == (1, {"pass"})
    assert game.play("pass").blocks == [21, 19]


def test_targets_with_cards_are_asked_in_turn_order_after_the_attacker():
    seats = pandava(21, indrajala=1), pandava(21), kaurava(20, nagastra=1), kaurava(21, nagastra=1)
    game = after_throw(1, *seats, pandava(21, indrajala=1), turn=2).play("nagastra")
    assert [game.actor, game.play("pass").actor] == [4, 0]
    assert (game.play("pass").blocks, game.actor) == ([20, 20, 21, 21, 20], 3)


def test_a_knock_back_stops_at_start():
    assert meeting({"rudrastra": 1}, pandava(2), block=2).play("rudrastra").blocks == [2, 0]


@pytest.mark.parametrize("block", [5, 9, 16, 81])
def test_the_event_that_a_target_is_knocked_back_onto_does_nothing(block):
    game = meeting({"nagastra": 1}, pandava(block, narayanastra=1), block=block).play("nagastra", "pass")
    assert (game.blocks, game.each("skip"), game.waits_for) == ([block, block - 1], [False] * 2, (1, {"roll"}))


def test_a_knock_back_onto_a_deadly_block_does_not_kill():
    game = after_throw(1, pandava(97, nagastra=1), kaurava(98)).play("nagastra")
    assert (game.blocks, game.each("alive")) == ([98, 97], [True, True])


def test_a_knock_back_onto_an_enemy_starts_no_fight():
    game = meeting({"nagastra": 1}, pandava(21, indrajala=1), kaurava(20)).play("nagastra", "pass")
    assert game.waits_for == (1, {"roll"})


def test_ruling_lost_turns_do_not_stack():
    game = meeting({"narayanastra": 1}, pandava(21, skip=True), dice=[1]).play("narayanastra")
    assert [game.actor, game.play("roll").actor] == [0, 1]


@pytest.mark.parametrize("weapon", AREA_WEAPONS)
def test_ruling_an_area_weapon_strikes_the_living_enemies_on_all_plain_blocks(weapon):
    others = pandava(21), pandava(60), pandava(62), pandava(44, alive=False), kaurava(60)
    assert meeting({weapon: 1}, *others).play(weapon).blocks == [21, 18, 57, 62, 44, 60]


def test_an_enemy_on_start_or_on_the_throne_is_no_target():
    others = pandava(21), pandava(0, svarna_kavach=1), pandava(100, rudrastra=1)
    game = meeting({"brahmastra": 1}, *others, victory="ranking").play("brahmastra")
    assert (game.blocks, game.waits_for) == ([21, 18, 0, 100], (1, {"roll"}))


def test_a_distant_target_may_counter_an_area_weapon_for_all():
    game = meeting({"brahmastra": 1}, pandava(21), pandava(60, rudrastra=1)).play("brahmastra", "rudrastra")
    assert game.blocks == [21, 21, 60]


def test_an_area_weapon_still_needs_an_enemy_on_the_attackers_block():
    assert meeting({"brahmastra": 1}, pandava(60)).waits_for == (1, {"roll"})


def test_with_area_attacks_block_an_area_weapon_strikes_only_the_attackers_block():
    game = meeting({"brahmastra": 1}, pandava(21), pandava(60, rudrastra=1), area_attacks="block")
    assert game.play("brahmastra").blocks == [21, 18, 60]
