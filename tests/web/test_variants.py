"""Options and house rules, as a person plays them."""

from kreeda.web.catalog import Catalog
from tests.docs.pages import ROOT
from tests.web.serving import Remote, refusal, serving, vediic_position

STAND_GROUND = ROOT / "examples" / "house_rules" / "stand_ground.py"


def test_lists_tables_and_shuffled_boards_are_read_as_typed_into_the_lobby(client):
    typed = {"starting_cards": "2, 3", "cards_per_color": "{purple = 6}", "board": "shuffled:7", "max_rounds": "1,000"}
    options = Remote(client, options=typed).view["options"]
    assert [options[key] for key in ("starting_cards", "cards_per_color", "max_rounds")] == [
        [2, 3],
        {"purple": 6},
        1000,
    ]
    assert options["board"]["name"].endswith("shuffled 7")


def test_a_person_discards_down_to_the_hand_limit(client):
    remote = Remote(client, options={"hand_limit": 1}, position=vediic_position({"red": 1, "gray": 2}, {}))
    remote.move("move 1 a3", "end")
    assert remote.view["prompt"] == "You may keep 1: pick 2 cards from your hand to discard."
    assert [choice["label"] for choice in remote.view["choices"]] == ["Discard red", "Discard gray"]


def test_a_person_throws_two_dice(client):
    remote = Remote(client, "ranbhoomi", rules="easy", options={"dice_per_throw": 2, "board": {"events": []}})
    assert remote.view["choices"][0]["label"] == "Throw the dice"
    remote.move("roll")
    first, second = (line["die"] for line in remote.view["lines"] if line["die"])
    assert remote.view["position"]["seats"][0]["block"] == first + second


def test_the_servers_house_rule_is_chosen_shown_and_answered(tmp_path):
    with serving(tmp_path, Catalog(house_rules=[STAND_GROUND])) as client:
        offered = {game["name"]: list(game["house_rules"]) for game in client.get("/api/catalog").json()["games"]}
        assert offered.items() >= {"vediic": ["stand_ground.py"], "ranbhoomi": []}.items()
        position, options = vediic_position({"red": 1}, {"blue": 1}), {"house_rules": "stand_ground.py"}
        remote = Remote(client, players=("person", "person"), position=position, options=options)
        assert "may pay a blue card" in dict(remote.get("/guide").json()["rules"])["House rules"]
        remote.move("move 0 d6", "play red")
        asked = remote.get(viewer=1).json()
        assert asked["prompt"] == "House rule: Pay a blue card to stand your ground?"
        assert [choice["label"] for choice in asked["choices"]] == ["Yes", "No"]
        assert remote.move("accept").json()["position"]["seats"][1]["pawns"][0] == "d6"


def test_a_saved_game_whose_house_rule_the_server_lacks_says_how_to_give_it(tmp_path, monkeypatch):
    with serving(tmp_path, Catalog(house_rules=[STAND_GROUND])) as client:
        remote = Remote(client, options={"house_rules": "stand_ground.py"})
    monkeypatch.setattr("gamecore.house.option._given", {})  # as in a new process
    with serving(tmp_path) as remote.client:
        message = refusal(remote.get(), 400)
    assert "'stand_ground.py'" in message
    assert "--house-rules FILE" in message


def test_a_house_rule_that_fails_leaves_the_game_as_it_was_and_blames_no_agent(tmp_path):
    rule = tmp_path / "broken.py"
    rule.write_text(
        "from ranbhoomi_env.house import Table\n\ndef after_landing(table, seat):\n    table.skip_turn(seat + 9)\n"
    )
    with serving(tmp_path / "games", Catalog(house_rules=[rule])) as client:
        remote = Remote(client, "ranbhoomi", ("random", "person"), rules="easy", options={"house_rules": "broken.py"})
        assert refusal(remote.post("/advance", {"step": 0}), 400).startswith("broken.py, line 4")
        assert remote.get().json() == remote.view
