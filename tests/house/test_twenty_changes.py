"""Each of the twenty changes, and each other value of the options behind them, in a set position."""

import pytest

import kreeda
from gamecore import InputError
from gamecore.registry import make_game
from tests.house.changes import EXAMPLES, RANBHOOMI, VEDIIC
from tests.ranbhoomi import scenes as race
from tests.ranbhoomi.scenes import kaurava, pandava
from tests.vediic.scenes import IDLE_PLANETS, Scene, after_round, position_of, scene, seat

# In house 3 the green planet, and with it Justice, activates a7, b6 and b8.
AT_JUSTICE = {"planets": {"green": 3}}
DONATE = ("donate", "pay red", "pay blue", "pay gray")


def donor(**cards):
    return seat("b6 g1", **{"red": 2, "blue": 2, "gray": 2} | cards)


def test_an_exchange_costs_three():
    change = AT_JUSTICE | VEDIIC["an exchange costs three"]
    assert not scene(seat("b6 g1", red=2), **change).legal("exchange")
    assert scene(seat("b6 g1", red=3), **change).play("exchange green", *["pay red"] * 3).cards() == {"green": 1}


def test_one_exchange_a_turn():
    game = scene(seat("b6 g1", red=4), **AT_JUSTICE, **VEDIIC["one exchange a turn"])
    assert not game.play("exchange green", "pay red", "pay red").legal("exchange")


def test_ones_own_planet_pays_one():
    game = after_round(seat("b6 g1", color="green"), planets={"green": 2}, **VEDIIC["one's own planet pays one"])
    assert game.cards() == {"green": 1}


def test_no_trading():
    assert scene(seat(red=1), seat(blue=1)).legal("give")
    assert not scene(seat(red=1), seat(blue=1), **VEDIIC["no trading"]).legal("give")


def test_purple_robs_one_seat():
    game = scene(seat(purple=1), seat(blue=1), seat(red=1), **VEDIIC["purple robs one seat"])
    assert game.play("play purple", "seat +2").each("cards") == [{"red": 1}, {"blue": 1}, {}]
    assert not game.legal("seat")


def test_purple_robs_no_seat_twice_however_many_it_robs():
    game = scene(seat(purple=1), *[seat(blue=2)] * 4, players=5, victims_per_purple=4).play("play purple")
    for named, left in (("+2", "134"), ("+4", "13"), ("+1", "3"), ("+3", "")):
        assert game.play(f"seat {named}").legal("seat") == {f"seat +{places}" for places in left}
    assert game.cards() == {"blue": 4}


def test_a_donation_needs_four_colours():
    change = AT_JUSTICE | VEDIIC["a donation needs four colours"]
    assert not scene(donor(), **change).legal("donate")
    game = scene(donor(yellow=1), **change).play(*DONATE)
    assert (game.legal(), game.each("enlightenment")[0]) == ({"pay yellow"}, 0)
    assert game.play("pay yellow").each("enlightenment")[0] == 1


def test_planets_move_two_houses():
    game = after_round(**VEDIIC["planets move two houses"])
    assert game["planets"] == {"yellow": 3, "purple": 5, "blue": 5, "green": 10, "red": 4, "gray": 1, "orange": 2}


def test_the_forecast_follows_the_planets_step():
    game = scene(planets={"green": 1}, planet_step=2)
    seen = dict(zip(game.env.observation_names, game.env.last()[0]["observation"], strict=True))
    assert (seen["b6 justice_next"], seen["a9 justice_next"]) == (1, 0)  # house 3, not house 2
    assert IDLE_PLANETS["red"] == 2
    assert seen["red retrograde_next"] == 1  # its R house is 4


def test_later_seats_start_with_an_extra_card():
    game = Scene(players=3, colors=["red", "blue", "gray"], **VEDIIC["later seats start with an extra card"])
    assert game.play(*["take green"] * 7).each("cards") == [{"green": 2}, {"green": 2}, {"green": 3}]
    assert not game.legal("take")


def test_fewer_purple_cards():
    bank = scene(**VEDIIC["fewer purple cards"])["bank"]
    assert bank == dict.fromkeys(bank, 11) | {"purple": 6}


def test_no_charity():
    game = Scene(position_of(donor(), **AT_JUSTICE), players=3, **VEDIIC["no charity"]).play(*DONATE)
    assert (game["charity"], game["bank"]["red"]) == ({}, 10)


def test_charity_after_turn_keeps_a_donation_from_the_donor_but_not_from_the_next_seat():
    position = position_of(donor(yellow=1), **AT_JUSTICE, charity={"red": 1})
    game = Scene(position, players=3)
    assert game.play(*DONATE, "move 1 h2", "play yellow").legal("take") == {"take red", "take blue", "take gray"}
    game = Scene(position, players=3, charity="after_turn")
    assert game.play(*DONATE, "move 1 h2", "play yellow").legal("take") == {"take red"}
    assert game.step_aside().legal("take") == {"take red", "take blue", "take gray"}


def test_one_donation_a_turn():
    again = (*DONATE, "move 1 h2", "play yellow")
    assert scene(donor(yellow=1), **AT_JUSTICE).play(*again).legal("donate")
    assert not scene(donor(yellow=1), **AT_JUSTICE, **VEDIIC["one donation a turn"]).play(*again).legal("donate")


def test_one_purple_a_turn():
    game = scene(seat(purple=2), seat(purple=2), players=2, **VEDIIC["one purple a turn"])
    assert not game.play("play purple", "seat +1").legal("play purple")
    assert game.step_aside().legal("play purple")


def test_a_cap_of_zero_takes_a_cards_power_away():
    hand, neighbour = seat("a3 g1", red=1, blue=1, green=1, gray=1, yellow=1), seat("a5 c1")
    game = scene(hand, neighbour, plays_per_turn=dict.fromkeys(hand["cards"], 0))
    assert not game.legal("play") | game.legal("move 0 a5")


def test_each_displaced_pawn_counts_as_a_play_of_red():
    crowd = seat("a3 g1", red=2), seat("a5 a5")
    assert scene(*crowd, plays_per_turn={"red": 2}).legal("move 0 a5")
    assert not scene(*crowd, plays_per_turn={"red": 1}).legal("move 0 a5")


def test_a_cap_on_orange_holds_for_each_seats_penalties_of_a_round():
    # Gray enters its R house, and then activates a5 and g7.
    game = after_round(seat("a5 g7", orange=2), planets={"gray": 7}, plays_per_turn={"orange": 1})
    assert game.play("play orange").legal() == {"pay orange", "pay gray"}


def test_a_catch_up_bonus():
    def yellow_cards(most, **constants):
        game = after_round(seat(enlightenment=most), seat(enlightenment=1), **VEDIIC["a catch-up bonus"], **constants)
        return [cards.get("yellow", 0) for cards in game.each("cards")]

    assert (yellow_cards(2), yellow_cards(1)) == ([0, 0, 1], [0, 0, 0])
    assert yellow_cards(1, lead=1) == [0, 0, 1]


def test_a_hand_limit_of_seven():
    game = scene(seat(red=5, blue=4), **VEDIIC["a hand limit of seven"]).step_aside()
    assert (game.actor, game.legal()) == (0, {"pay red", "pay blue"})
    assert game.play("pay red").actor == 0
    assert (game.play("pay red").actor, game.cards(), game["bank"]["red"]) == (1, {"red": 3, "blue": 4}, 8)


def displaced(**cards):
    game = scene(seat("a3 g1", red=1), seat("a5 c1", **cards), **VEDIIC["stand your ground"])
    return game.play("move 0 a5", "play red")


def test_a_displaced_seat_may_pay_a_blue_to_stand_its_ground():
    game = displaced(blue=1)
    assert (game.actor, game.legal()) == (1, {"accept", "decline"})
    assert (game.play("accept").actor, game.pawns(0)[0], game.pawns(1)[0], game.cards(1)) == (0, "a5", "a5", {})
    assert game.env.narration()[-4:] == [
        "House rule, to Blue: Pay a blue card to stand your ground?",
        "Blue accepts.",
        "House rule: Blue pays 1 blue card to the bank.",
        "House rule: Blue's pawn goes to a5.",
    ]
    game = displaced(blue=1).play("decline")
    assert (game.pawns(1)[0], game.cards(1)) == ("a3", {"blue": 1})


def test_a_seat_without_a_blue_is_asked_too_and_can_only_decline():
    game = displaced(gray=1)
    assert (game.actor, game.legal()) == (1, {"decline"})


def test_a_new_weapon_card():
    game = race.after_throw(1, kaurava(19, pashupata=1), pandava(20), **RANBHOOMI["a new weapon card"])
    assert game.play("pashupata").blocks == [20, 14]


def test_a_death_block_moved():
    moved = RANBHOOMI["a death block moved"]
    assert race.landing("kaurava", 90, moved).each("alive") == [False, True]
    assert race.landing("kaurava", 97, moved).each("alive") == [True, True]


def test_hand_size_by_seat():
    game = race.Scene(players=3, **RANBHOOMI["hand size by seat"])
    assert ([sum(cards.values()) for cards in game.each("cards")], game.actor) == ([9, 10, 11], 0)
    assert [sum(cards.values()) for cards in race.Scene(players=2, hand_size=[0, 2]).each("cards")] == [0, 2]


def test_two_dice():
    game = race.after_throw(3, kaurava(0), pandava(0), dice=[4], **RANBHOOMI["two dice"])
    assert game.blocks == [7, 0]
    assert game.env.narration() == [
        "Kaurava 0 throws 3 with one die.",
        "Kaurava 0 throws 4, which makes 7, and moves to 7.",
    ]


def test_ruling_a_seat_throws_no_more_dice_than_it_has_blocks_to_go():
    assert race.after_throw(1, kaurava(99), pandava(0), dice=[6], dice_per_throw=2).rewards == [1, -1]
    assert race.after_throw(1, kaurava(98), pandava(0), dice=[6], dice_per_throw=2).blocks == [98, 0]


def test_the_solver_follows_two_dice():
    """On a track of two plain blocks only a double 1 wins, so the first seat has 36 chances in 71."""
    solved = kreeda.solve("ranbhoomi", players=2, dice_per_throw=2, board={"throne": 2, "events": []})
    assert solved.seat_win_rates[0] == pytest.approx(36 / 71)


def test_a_card_drawn_on_ones_own_event():
    change = RANBHOOMI["a card drawn on one's own event"]
    game = race.landing("kaurava", 8, change)
    assert (sum(game.each("cards")[0].values()), game.blocks[0]) == (1, 15)
    assert "Kaurava 0 draws a card." in game.env.narration(viewer=1)
    assert race.landing("kaurava", 4, change).each("cards") == [{}, {}]


def test_no_example_takes_more_than_twenty_lines():
    lengths = [len(file.read_text().splitlines()) for file in EXAMPLES.glob("*.py")]
    assert len(lengths) >= 3
    assert max(lengths) <= 20


@pytest.mark.parametrize(
    ("game", "option", "typed", "meant"),
    [
        ("vediic", "starting_cards", "2, 2, 3, 3", [2, 2, 3, 3]),
        ("vediic", "starting_cards", ["2", 2.0, 3, 3], [2, 2, 3, 3]),
        ("vediic", "cards_per_color", "Purple=6, grey: 9", {"purple": 6, "gray": 9}),
        ("vediic", "plays_per_turn", {"Saturn": "1"}, {"purple": 1}),
        ("vediic", "plays_per_turn", "none", {}),
        ("vediic", "charity", "After turn", "after_turn"),
        ("vediic", "hand_limit", "no limit", None),
        ("ranbhoomi", "hand_size", "[9 10 11 11]", [9, 10, 11, 11]),
    ],
)
def test_an_option_is_read_as_people_type_it(game, option, typed, meant):
    assert make_game(game, **{option: typed}).every_option()[option] == meant


@pytest.mark.parametrize(
    ("game", "options", "cause"),
    [
        ("vediic", {"starting_cards": [2, 3]}, "4 players need 4 numbers, not 2"),
        ("vediic", {"starting_cards": [2, 2, 2, -1]}, "starting_cards: seat 3: should be greater"),
        ("vediic", {"cards_per_color": {"pink": 3}}, "unknown colour 'pink'"),
        ("vediic", {"cards_per_color": {"gray": 3, "white": 4}}, "gray is given twice"),
        ("vediic", {"rules": "simplified", "donation_size": 7}, "there are cards of 6 colours"),
        ("vediic", {"donations_per_turn": "none"}, "can be read in two ways"),
        ("vediic", {"plays_per_turn": 1}, "plays_per_turn: should be a table"),
        ("ranbhoomi", {"hand_size": [11, 11, 11, 12]}, "too few to deal 45 in all"),
        ("ranbhoomi", {"dice_per_throw": 0}, "dice_per_throw"),
    ],
)
def test_an_impossible_value_is_refused(game, options, cause):
    with pytest.raises(InputError, match=cause):
        make_game(game, options.pop("rules", None), **options)
