"""What the page says of the rules, the board and the seats is true under the options in force."""

from gamecore.registry import make_game
from kreeda.presenter import presenter_class
from tests.web.serving import Remote, vediic_position


def presenter(game, rules=None, **options):
    return presenter_class(game)(make_game(game, rules, players=2, **options), ["Asha", "Ben"])


def forecast(position, **options):
    vediic = presenter("vediic", **options)
    return vediic.outlook(vediic.game.load_position(position), 0)["next"]


def test_the_forecast_promises_no_card_that_the_bank_lacks():
    # Venus moves to house 2, whose main tile is blue.
    assert forecast(vediic_position({}, {"blue": 10}))["c9"] == [{"kind": "pays", "color": "blue"}]
    assert forecast(vediic_position({}, {"blue": 11}))["c9"] == [{"kind": "empty", "color": "blue"}]


def test_the_last_round_has_no_forecast():
    assert forecast(vediic_position({}, {}), max_rounds=1) == {}


def test_the_forecast_in_words_names_the_spots():
    vediic = presenter("vediic")
    [venus] = [
        line for line in vediic.forecast(vediic.game.load_position(vediic_position({}, {})), 0) if "Venus" in line
    ]
    assert venus == "When the round ends, Venus will pay blue cards on b8, c9 and d8."


def test_the_forecast_of_a_throw_tells_what_lies_on_its_block():
    ranbhoomi = presenter("ranbhoomi")
    told = ranbhoomi.forecast(ranbhoomi.game.load_position({"seats": [{"block": 94}, {"block": 0}]}), 0)
    assert told[1:3] == ["A throw of 2 leads to 96, a plain block.", "A throw of 3 leads to 97, where you die."]
    assert told[5] == "A throw of 6 reaches the throne."


def test_a_card_names_the_block_on_which_it_does_not_counter():
    cards = presenter("ranbhoomi").guide()["cards"]
    assert [name for name, card in cards.items() if "of block" in card["text"]] == ["svarna_kavach"]
    assert cards["svarna_kavach"]["text"].endswith("It does not counter the Narayanastra of block 80.")


def test_an_area_card_says_all_only_where_it_strikes_all():
    powers = [
        presenter("ranbhoomi", area_attacks=area).guide()["cards"]["brahmastra"]["power"] for area in ("board", "block")
    ]
    assert powers == ["3 back, all", "3 back"]


def test_the_rules_panel_gives_the_house_rules_in_force_and_the_round_limit():
    rules = dict(presenter("vediic", "simplified", exchange_cost=3, max_rounds=7, board="sri_lankan").guide()["rules"])
    assert rules["House rules"].startswith("Exchange cost: 3 (usually 2). Max rounds: 7 (usually 100). Board: Sri")
    assert "after round 7," in rules["Round limit"]
    assert "House rules" not in dict(presenter("ranbhoomi", "easy").guide()["rules"])


def test_the_rules_panel_has_what_a_newcomer_needs():
    text = " ".join(text for _, text in presenter("vediic").guide()["rules"])
    facts = ("Jupiter is yellow", "1 donation in a sequence", "nobody can donate", "one seat further on", "stolen card")
    assert [fact for fact in facts if fact not in text] == []
    assert "one seat further on" not in str(presenter("vediic", rotate_starter=False).guide())


def test_seats_of_one_name_are_numbered(client):
    seats = [{"name": "Asha"}, {"name": "asha "}, {"name": "Ben"}, {}]
    assert Remote(client, "ranbhoomi", seats=seats).view["names"] == ["Asha (1)", "asha (2)", "Ben", "Pandava 3"]


def test_an_option_with_a_few_values_is_a_menu(client):
    [ranbhoomi] = [game for game in client.get("/api/catalog").json()["games"] if game["name"] == "ranbhoomi"]
    choices = {option["name"]: option.get("choices") for option in ranbhoomi["options"]}
    assert (choices["victory"], choices["max_rounds"]) == (["first", "team", "ranking"], None)
