"""What the server must never send, read or take on."""

import json

import pytest

from gamecore.records import load_record
from kreeda.web import limits
from tests.web.serving import RECORDS, Remote, refusal, seats, vediic_position

THREE = ("person", "greedy", "greedy")
SWAPPED = {
    "vediic": [
        vediic_position({"purple": 1, "green": 1}, *hands)
        for hands in (({"red": 2}, {"blue": 2}), ({"blue": 2}, {"red": 2}))
    ],
    "ranbhoomi": [
        {"seats": [{"cards": {card: 1}} for card in ("nagastra", *hands)]}
        for hands in (("brahmastra", "indrajala"), ("indrajala", "brahmastra"))
    ],
}


@pytest.mark.parametrize(("game", "action"), [("vediic", "play green"), ("ranbhoomi", "roll")])
def test_swapping_hidden_hands_changes_no_answer(client, game, action):
    def answers(position):
        remote = Remote(client, game, THREE, position=position)
        told = [json.dumps(remote.view), remote.move(action, route="/preview").text, remote.move(action).text]
        for viewer in (0, "onlooker"):
            told += [remote.get(route, viewer=viewer).text for route in ("", "/frames/0", "/frames/1", "/guide")]
        return [text.replace(remote.view["id"], "") for text in told]

    one, other = map(answers, SWAPPED[game])
    assert one == other


def test_nothing_opens_an_agents_hand_until_the_game_is_stopped(client):
    remote = Remote(client, "ranbhoomi", THREE)
    fork = {"step": remote.view["step"], "seats": seats("person", "person", "person")}
    prying = [
        *((route, {"viewer": viewer}) for route in ("", "/frames/1", "/record") for viewer in (1, "all")),
        ("/review", {}),
    ]
    for route, query in prying:
        assert "hidden cards" in refusal(remote.get(route, **query), 403)
    refusal(remote.post("/forks", fork), 403)
    refusal(remote.get("/hint", viewer="onlooker"), 403)
    refusal(remote.post("/moves", {"step": remote.view["step"], "seat": 0, "actions": ["roll"]}, viewer="all"), 403)
    assert remote.view["seed"] is None

    assert remote.post("/stop").json()["seed"] == 1
    assert [remote.get(route, **query).status_code for route, query in prying] == [200] * len(prying)
    assert "stopped" in refusal(remote.move("roll"), 409)


def test_on_a_shared_screen_an_onlooker_sees_no_choice_that_tells_of_a_hand(client):
    assert Remote(client, players=("person", "person"), position=vediic_position({"gray": 1}, {})).view["choices"] == []
    assert Remote(client, "ranbhoomi", ("person", "person")).view["legal"] == ["roll"]


def test_a_download_in_progress_keeps_the_viewers_cards_and_deals_the_others_anew(client):
    remote = Remote(client, "ranbhoomi", THREE)
    remote.play_on(5)
    record = load_record(remote.get("/record").json())
    remote.post("/stop")
    truth = remote.get(viewer="all").json()["position"]
    assert record.game.position(record.final_state, 0) == remote.view["position"]
    assert record.game.position(record.final_state)["seats"][1]["cards"] != truth["seats"][1]["cards"]
    assert (record.seed, record.steps) == (None, ())


def test_with_nothing_hidden_a_download_has_every_step_but_no_seed(client):
    remote = Remote(client, "ranbhoomi", rules="easy")
    remote.play_on(4)
    record = load_record(remote.get("/record").json())
    assert (record.seed, len(record.steps)) == (None, 8)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "["},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_sites_page_is_refused(client, headers):
    before = client.get("/api/games").json()
    refusal(client.get("/api/games", headers=headers), 403)
    refusal(client.post("/api/games", json={"game": "vediic", "seats": seats(*THREE)}, headers=headers), 403)
    assert client.get("/api/games").json() == before


def test_our_own_page_is_served_by_either_local_name(client):
    for name in ("127.0.0.1", "localhost"):
        host = f"{name}:{client.base_url.port}"
        response = client.get("/", headers={"Host": host, "Origin": f"http://{host}"})
        assert "<title>Kreeda" in response.text
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_a_request_cannot_name_a_file_or_a_module(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text('game = "vediic"\n')
    (tmp_path / "plain").write_text("secret = [")
    (tmp_path / "bot.py").write_text("open('ran', 'w')")
    record = json.loads((RECORDS / "vediic-standard.json").read_text())
    (tmp_path / "record.json").write_text(json.dumps(record))
    agents = (
        "bot.py:Bot",
        "bot:Bot",
        "cmd:true",
        "ppo:runs",
        "expert:5:runs",
        "x=greedy",
        "planner:runs",
        "level:3:runs",
        "level:4:run",
        "mcts:20001",
        "mcts:²",
    )
    changes = [
        {"rules": "mine.toml"},
        *({"options": {key: name}} for key in ("board", "Board", "rules") for name in ("mine.toml", "plain")),
        {"options": {"board": {"base": "plain"}}},
        *({"options": {key: "bot.py"}} for key in ("house_rules", "HouseRules")),
        *({"seats": seats("person", agent)} for agent in agents),
    ]
    for change in changes:
        message = refusal(client.post("/api/games", json={"game": "vediic", "seats": seats(*THREE)} | change), 400)
        assert "unknown" in message or "budget" in message
    for stored in ({"name": "bot.py", "hash": "0", "path": "bot.py"}, ["bot.py"]):
        new = {"game": "vediic", "seats": seats(*THREE), "options": {"house_rules": stored}}
        assert "cannot be loaded from here" in refusal(client.post("/api/games", json=new), 400)
    refusal(client.post("/api/records", json="record.json"), 400)
    refusal(client.post("/api/records", json=record | {"options": {"board": "plain"}}), 400)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"null", b"\xff\xfe\xfd", b"[" * 100_000, b'{"game": 1}', b'{"step": ' + b"9" * 5000 + b"}"],
    ids=range(8),
)
def test_a_malformed_body_gets_a_message(client, body):
    game = Remote(client, players=("greedy", "greedy")).path
    for path in ("/api/games", "/api/records", "/api/ask", f"{game}/moves", f"{game}/advance", f"{game}/forks"):
        assert refusal(client.post(path, content=body), 400)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"game": "vedic"}, "did you mean 'vediic'"),
        ({"seats": seats("person")}, "players"),
        ({"seats": [{"name": "x" * 41}, {}]}, "40"),
        ({"options": {"players": 4}}, "3 seats"),
        ({"options": {"win_cards": "many"}}, "win_cards"),
        ({"seed": -1}, "seed"),
        ({"position": {}}, "position"),
    ],
)
def test_a_mistake_in_a_new_game_is_named(client, change, cause):
    assert cause in refusal(client.post("/api/games", json={"game": "vediic", "seats": seats(*THREE)} | change), 400)


def test_a_mistake_in_an_address_is_named(client):
    remote = Remote(client)
    assert "viewer" in refusal(remote.get(viewer=9), 400)
    assert "after" in refusal(remote.get(after="x"), 400)
    assert "numbered from 0" in refusal(remote.get("/frames/999"), 404)
    assert "/api/nothing" in refusal(client.get("/api/nothing"), 404)


def test_uploads_are_limited_whether_or_not_they_state_their_size(client):
    padding = b" " * limits.BODY_BYTES
    for content in (padding + b"{}", iter([padding, b"{}"])):
        assert "1,000,000 bytes" in refusal(client.post("/api/records", content=content), 413)
    assert "20,000" in refusal(client.post("/api/records", json={"steps": [""] * 20_001}), 413)


def test_a_name_stays_text_in_the_drawing(client):
    name = "</title><script>x</script>"
    view = Remote(client, "ranbhoomi", seats=[{"name": name}, {"name": "अर्जुन"}]).view
    assert view["names"] == [name, "अर्जुन"]
    assert "<script" not in view["board"]
