"""A tap does what it looks like, every message is true, and every choice can be made."""

import json
import threading

import pytest
from playwright.sync_api import expect

import kreeda
from kreeda.web.catalog import Catalog
from kreeda.web.server import Server
from tests.house.changes import EXAMPLES
from tests.web.clicking import click, hand, has, narration, press, settle, start, visit
from tests.web.serving import COMPILING, PLANETS, Remote, refusal, seats, serving, vediic_position
from tests.web.test_browser import PHONE, move_a_pawn, shared_game, shows_a_hand

PEACE = """\"\"\"For ranbhoomi_env: one card may not be played, and a die follows each throw.\"\"\"


def forbids(table, seat, action):
    return action == "play agneyastra"


def after_throw(table, seat):
    table.throw_die()
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "peace.py").write_text(PEACE)
    rules = 'game = "vediic"\nhouse_rules = { name = "catch_up.py", constants = { lead = 1 } }\n'
    (folder / "kind.toml").write_text(rules)
    return folder


@pytest.fixture(scope="module")
def client(files):
    catalog = Catalog([files / "kind.toml"], house_rules=[files / "peace.py", EXAMPLES / "catch_up.py"])
    with serving(files / "games", catalog) as client:
        yield client


def finished(client, game="ranbhoomi", **more):
    remote = Remote(client, game, players=("greedy", "random"), **more)
    remote.play_on()
    return remote


def test_a_card_does_what_its_face_says_during_a_penalty(page, client):
    progress = {"phase": "penalty", "planet": "purple", "rewarded_pawns": 1}
    game = kreeda.rules("vediic", players=2).game
    house = int(game.rules[0].retrograde_house[1])
    struck = next(spot for n, spot in enumerate(game.options.board.spots) if game.rules[0].activated[1, house] >> n & 1)
    position = vediic_position({"orange": 1, "red": 1}, {}, pawns=[(struck, "a1"), ("d6", "i1")], progress=progress)
    visit(page, Remote(client, position=position | {"planets": PLANETS | {"purple": house}}))
    assert page.locator(".hand .card small").all_inner_texts() == ["Lose", "Shield"]
    assert has(page, "button:text-is('Pay orange')")
    click(page, ".card[data-card=orange]")
    assert "pays Saturn" not in narration(page).splitlines()[0]
    assert hand(page)["purple"] >= 1


def test_a_stalled_move_covers_the_hand_and_ends_after_a_time(page, client):
    shared_game(page, client, {"red": 1}, {"gray": 2})
    page.route("**/moves*", lambda route: None)
    click(page, "[aria-label='Your pawn on a1']")
    page.click("[data-reach=a3]")
    page.click("text=Hide my cards")
    assert not shows_a_hand(page)
    page.unroute_all(behavior="ignoreErrors")

    page.goto("/")
    shared_game(page, client, {"red": 1}, {"gray": 2})
    move_a_pawn(page)
    page.route("**/moves*", lambda route: None)
    page.evaluate("() => { const wait = setTimeout; setTimeout = (f, ms) => wait(f, ms === 15000 ? 300 : ms); }")
    page.click("text=End turn")
    assert not shows_a_hand(page)
    page.wait_for_selector(".table[data-mode=failed]")
    assert "has not answered in 15 seconds" in page.inner_text(".prompt")


def upload(page, content):
    page.goto("/")
    page.set_input_files("[type=file]", {"name": "a.json", "mimeType": "application/json", "buffer": content})


def test_a_changed_record_says_so_for_good_and_a_broken_file_gets_a_plain_sentence(page, client):
    record = finished(client, rules="easy").get("/record").json()
    upload(page, json.dumps(record).encode())
    settle(page)
    assert not has(page, ".warning")
    record |= {"steps": [record["steps"][0], "chance: die 1"], "result": None}
    for _ in range(2):  # the second time it is a download, whose checksum is sound
        upload(page, json.dumps(record).encode())
        settle(page)
        assert "edited or damaged" in page.inner_text(".warning")
        path = f"/api/games/{page.url.rpartition('/')[2]}"
        record = client.get(f"{path}/record").json()
    assert client.post(f"{path}/forks", json={"step": 0, "seats": seats("person", "greedy")}).json()["warning"]
    broken = client.post("/api/records", json=record | {"steps": record["steps"][1:] * 2})
    assert refusal(broken, 400).startswith("This record was edited or damaged")
    for content, cause in ((json.dumps(record).encode()[:99], "cut short"), (b"\x89PNG\r\n\x1a\n\0", "a .json file")):
        upload(page, content)
        page.wait_for_selector(f"#notice:has-text('This is not a game record'):has-text('{cause}')")


def test_a_review_charges_nobody_with_what_came_before_and_stops_at_the_cap(page, client):
    remote = Remote(client, players=("random", "random", "random"), options={"max_rounds": 2})
    remote.play_on()
    before = remote.get("/review", seat=0).json()
    assert before["mistake_count"]
    assert len(set(before["chart"][-1]["win"])) > 1
    fork = remote.post("/forks", {"step": remote.view["step"] - 1, "seats": seats("person", "random", "random")}).json()
    client.post(f"/api/games/{fork['id']}/stop")
    after = client.get(f"/api/games/{fork['id']}/review?seat=0").json()
    assert (after["decisions"], after["swings"][0]["own"]["value"]) == (0, 0)

    page.set_viewport_size({"width": 320, "height": 568})
    visit(page, remote)
    press(page, "Review with the coach")
    told = page.inner_text(".explanation")
    assert ("round cap ended the game with no winner" in told, "a sum can pass 100" in told) == (True, True)
    close = page.locator("[aria-label='Close the coach']").bounding_box()
    assert close["x"] + close["width"] <= 320


def test_the_board_and_the_rules_tell_the_truth(page, client):
    position = vediic_position({}, {"green": 11})
    position["seats"][0]["color"], position["seats"][1]["color"] = "blue", "red"
    named = [{"name": "red"}, {"agent": "greedy"}]
    visit(page, Remote(client, rules="extended", seats=named, position=position, options={"cards_per_color": 11}))
    assert "Mercury would trade here, but the bank has no green" in page.text_content(".spot[data-spot=g3] > title")
    assert "+2" in page.text_content("[data-next=c9]")  # Venus is the seat's own planet
    assert page.locator(".seat .name bdi").all_inner_texts() == ["red (seat 0)", "Red (seat 1)"]
    page.click("button:text-matches('rules$', 'i')")
    assert "refuse each card" in page.inner_text("dialog")


def test_a_forbidden_weapon_is_not_denied_and_a_house_rules_die_stands_alone(page, client):
    racers = [{"block": 2, "cards": {"agneyastra": 1}}, {"block": 2}]
    position, options = {"seats": racers, "progress": {"phase": "attack"}}, {"house_rules": "peace.py"}
    visit(page, Remote(client, "ranbhoomi", position=position, options=options))
    assert "The house rule leaves you no choice" in page.inner_text(".prompt")
    press(page, "Don't attack")
    assert page.locator(".die .icon").count() == 1


def test_a_displacement_beside_ones_own_pawn_can_be_picked_and_names_all_its_cards(page, client):
    pawns = [("a1", "a3"), ("a3", "i1")]
    visit(page, Remote(client, position=vediic_position({"red": 1, "blue": 1}, {}, pawns=pawns)))
    click(page, "[aria-label='Your pawn on a1']")
    click(page, "[aria-label='Your pawn on a3']")
    press(page, "Move a1 → a3 and displace with red and share the spot with blue")
    assert hand(page) == {}


def test_reading_a_card_says_what_it_hides_and_steady_taps_count(page, client):
    page.set_viewport_size({"width": 320, "height": 568})
    position = vediic_position({"yellow": 2, "green": 1}, {}, pawns=[("g3", "a1"), ("d6", "i1")])
    visit(page, Remote(client, position=position))
    click(page, ".card[data-card=green]")
    assert "Only moves with green are shown" in page.inner_text(".filter")
    assert page.locator(".about").bounding_box()["y"] < 568 - 20
    press(page, "Exchange with Mercury")
    page.evaluate("clock.now += 1000; clock.tick = 0")
    for _ in range(3):
        click(page, ".card[data-card=yellow]")
        page.evaluate("clock.now += 400")
    assert hand(page) == {"green": 2}


def test_steady_taps_never_open_the_next_hand(page, client):
    shared_game(page, client, {"red": 1}, {"gray": 2})
    move_a_pawn(page)
    page.evaluate("clock.now += 1000; clock.tick = 0")
    box = page.locator("[data-verb=end]").bounding_box()
    for _ in range(4):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        assert settle(page) == "curtain"
        page.evaluate("clock.now += 400")


def test_the_last_view_chosen_counts_and_a_reload_keeps_it_and_the_place(page, client):
    visit(page, finished(client))
    held = []
    page.route("**/api/games/*?viewer=*", lambda route: held.append(route))
    for viewer in ("0", "onlooker"):
        page.get_by_label("View").select_option(viewer)
    while len(held) < 2:
        page.wait_for_timeout(10)
    for route in held:
        route.fulfill(response=route.fetch())
        page.wait_for_timeout(100)
    page.unroute_all()
    page.get_by_label("Position in the game").fill("30")
    expect(page.locator(".log li")).to_have_count(30)
    page.reload()
    settle(page)
    assert (page.get_by_label("View").input_value(), page.locator(".log li").count()) == ("onlooker", 30)


def test_the_lobby_remembers_a_setup_and_lists_winners_and_house_rules(page, client):
    won = finished(client, options={"house_rules": "peace.py"}).view["result"]["rewards"].index(1)
    page.set_viewport_size(PHONE)
    start(page, "ranbhoomi", ["person", "level:2", "person"], 1, ["Asha"], board="{throne = 20, events = []}")
    assert page.locator("[data-block]").count() == 21
    gone = page.url.rpartition("/")[2]
    client.delete(f"/api/games/{gone}")
    page.click("text=Throw the die")
    page.wait_for_selector("text=This game has been deleted.")
    page.click("a:text-is('All games')")
    assert page.get_by_label("Seat 0: name").input_value() == "Asha"
    assert page.get_by_label("Seat 1: player").input_value() == "level:2"
    assert "changed: board" in page.inner_text("summary")
    assert f"in seat {won} won" in page.inner_text(".kept li:has-text('with peace.py')")
    page.click(".tile[data-key=vediic]")
    page.get_by_label("Rules", exact=True).select_option("kind.toml")
    assert "It has the house rule catch_up.py" in page.inner_text(".new-game")


def test_a_saved_game_says_that_its_house_rule_has_changed(client):
    record = Remote(client, rules="kind.toml", players=("greedy", "greedy")).get("/record").json()
    assert record["options"]["house_rules"]["constants"] == {"lead": 1}
    del record["checksum"]
    record["options"]["house_rules"]["hash"] = "0" * 16
    assert "'catch_up.py' has changed since" in refusal(client.post("/api/records", json=record), 400)


def test_a_server_begins_to_play_by_itself_so_that_nobody_waits_for_compiling(tmp_path, monkeypatch):
    asked, made = threading.Event(), Catalog.agent_for
    monkeypatch.setattr(Catalog, "agent_for", lambda *given: (made(*given), asked.set())[0])
    monkeypatch.setattr(Server, "wait", lambda _: asked.wait(COMPILING))
    kreeda.serve(port=0, folder=tmp_path)
    assert asked.is_set()
    assert not list(tmp_path.glob("*.json"))
