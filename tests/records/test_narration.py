import pytest

from gamecore.game import ONLOOKER, copy_states
from gamecore.narration import narrate
from gamecore.registry import make_game
from tests.records.playthroughs import NAMES, random_game, stored
from tests.records.scenes import play, ranbhoomi, told, vediic


def test_a_card_and_its_move_are_one_sentence():
    table = vediic(red={"cards": {"green": 1}})
    assert told(table, "play green", "move 0 e5") == ["Red plays green and moves from c7 to e5."]


def test_a_displacement_names_who_goes_where():
    table = vediic(red={"cards": {"red": 2}}, blue={"pawns": ["e5", "i3"]}, green={"pawns": ["e5", "h2"]})
    assert told(table, "move 0 e5", "play red") == [
        "Red heads from c7 for e5, which is occupied.",
        "Red plays 2 red cards, takes e5 and sends Blue and Green to c7.",
    ]


def test_planets_move_then_pay_double_to_their_own_colour():
    table = vediic(red={"pawns": ["d6", "a1"]}, planets={"red": 12}, turn=2)
    lines = told(table, "move 0 e1", "end")
    assert lines[2:4] == ["Jupiter moves to house 4.", "Saturn moves to house 4."]
    assert lines[6] == "Mars moves to house 1."
    assert lines[9:] == ["Mars pays Red 2 red cards.", "Moon pays Red a gray card.", "Round 2 begins."]


def test_a_retrograde_planet_costs_a_card_or_a_turn():
    # Mars turns retrograde in house 4, and then activates h2, an edge of the red house 8.
    def round_end(cards, *steps):
        return told(vediic(red={"pawns": ["a9", "c9"]}, green={"cards": cards}, turn=2), "move 0 i1", *steps)

    lines = round_end({"blue": 1}, "play blue", "end")
    assert "Mars moves to house 4 and is retrograde." in lines
    assert "Retrograde Mars strikes Green on h2: with no card, Green will lose a turn." in lines
    lines = round_end({"blue": 1, "orange": 1}, "play blue", "end", "play orange")
    assert lines[-3:-1] == [
        "Retrograde Mars strikes Green on h2.",
        "Green plays orange against Mars and gets a red card.",
    ]


def test_an_offer_is_told_whole_with_its_answer():
    table = vediic(red={"cards": {"orange": 2}}, blue={"cards": {"gray": 1}})
    assert told(table, "give orange", "give orange", "want gray", "seat +1", "accept") == [
        "Red offers Blue 2 orange cards for a gray card.",
        "Blue accepts Red's offer.",
    ]


def test_the_third_donation_wins():
    table = vediic(red={"pawns": ["b6", "a1"], "cards": {"red": 1, "blue": 1, "gray": 1}, "enlightenment": 2})
    assert told(table, "donate", "pay red", "pay blue", "pay gray") == [
        "Red donates blue, red and gray to charity and now holds 3 Enlightenment cards.",
        "Red wins.",
    ]


def test_an_exchange_for_the_colour_paid_still_tells_the_card_received():
    table = vediic(red={"pawns": ["b6", "a1"], "cards": {"green": 2}})
    assert told(table, "exchange green", "pay green", "pay green")[-1] == (
        "Red pays Mercury a green card and gets a green card."
    )


@pytest.mark.parametrize(
    ("viewer", "card"),
    [(None, "a gray card"), (0, "a gray card"), (1, "a gray card"), (2, "a card"), (ONLOOKER, "a card")],
)
def test_only_thief_and_victim_see_a_stolen_card(viewer, card):
    table = vediic(red={"cards": {"purple": 1}}, blue={"cards": {"gray": 1, "red": 1}})
    assert told(table, "play purple", "seat +1", "steal gray", viewer=viewer)[-1] == f"Red steals {card} from Blue."


def test_a_seat_is_told_only_its_own_deal():
    record = random_game(make_game("ranbhoomi", players=3), seed=1, decisions=0)
    lines = [line.text for line in narrate(record, 1)]
    assert [lines[0], *lines[2:]] == ["Kaurava 0 is dealt 11 cards.", "Kaurava 2 is dealt 11 cards.", "Round 1 begins."]
    held = record.game.position(record.final_state)["seats"][1]["cards"]
    assert all(card.replace("_", " ").title() in lines[1] for card in held)


@pytest.mark.parametrize(
    ("block", "die", "sentence"),
    [
        (7, 1, "Kaurava 0 jumps ahead to 15."),
        (1, 3, "Kaurava 0 falls back to Start."),
        (77, 1, "Kaurava 0 will lose a turn."),
        (96, 1, "Kaurava 0 falls in battle and leaves the game."),
        (96, 1, "Pandava 1 wins."),
        (98, 2, "Kaurava 0 takes the throne."),
        (98, 3, "Kaurava 0 throws 3, too many for the throne, and stays on 98."),
    ],
)
def test_each_kind_of_block_is_told(block, die, sentence):
    assert sentence in told(ranbhoomi({"block": block}, {}), "roll", f"die {die}")


def test_an_area_weapon_names_every_target():
    table = ranbhoomi(
        {"block": 1, "cards": {"brahmastra": 1}}, {"block": 2}, {}, {"block": 20, "cards": {"nagastra": 1}}
    )
    assert told(table, "roll", "die 1", "play brahmastra", "pass")[1:] == [
        "Kaurava 0 attacks Pandava 1 and Pandava 3 with Brahmastra.",
        "Pandava 3 does not counter.",
        "Brahmastra strikes: Pandava 1 falls back to Start and Pandava 3 falls back to 17.",
    ]


@pytest.mark.parametrize(("name", "players"), [("vediic", 3), ("ranbhoomi", 2)])
def test_the_round_limit_is_told(name, players):
    record = random_game(make_game(name, players=players, max_rounds=1), seed=0)
    assert list(narrate(record))[-1].text == "The game stops at its limit of 1 round, with no winner."


@pytest.mark.parametrize("name", NAMES)
def test_a_steps_last_sentence_has_the_state_that_the_compiled_rules_reach(name):
    record = stored(name)
    game, state = record.game, copy_states(record.first_state)
    for _, choice in record.steps:
        before = state.tobytes()
        sentences = game.narrate(state, choice)
        assert state.tobytes() == before
        game.apply(state, choice)
        assert not sentences or sentences[-1].state.tobytes() == state.tobytes()


def test_each_sentence_has_the_state_just_after_it():
    table = play(ranbhoomi({"block": 7}, {}), "roll", "die 1")
    assert [table.game.position(line.state)["seats"][0]["block"] for line in narrate(table)] == [8, 8, 15]


def test_names_replace_the_seats_titles_and_hold_no_control_character():
    table = play(vediic(), "move 0 e5", "end")
    lines = narrate(table, names=["Asha\x1b[2J\n", "", ""], after=1)
    assert [(line.step, line.text) for line in lines] == [(2, "Asha\ufffd[2J\ufffd ends the turn.")]
