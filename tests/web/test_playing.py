"""Games through the API: moves, their refusals, saved games, records and agents."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import pytest

from agents.scripted import ScriptedAgent
from gamecore.game import subclasses
from gamecore.records import load_record
from gamecore.table import Table
from kreeda import cli
from kreeda.web import limits, store
from kreeda.web.catalog import Catalog
from tests.docs.pages import ROOT, blocks_of
from tests.web.serving import COMPILING, RECORDS, Remote, refusal, seats, serving, vediic_position

SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize(
    ("game", "rules", "options"),
    [("vediic", "extended", {"colors": "pick", "max_rounds": 4}), ("ranbhoomi", "hard", {"board": "short"})],
)
def test_a_game_is_played_to_its_end_and_its_record_replays(client, game, rules, options):
    remote = Remote(client, game, ("greedy", "person", "mcts:8"), rules=rules, options=options)
    view = remote.play_on()
    record = load_record(remote.get("/record").json())
    assert view["status"] == "over"
    assert (len(record.steps), record.rewards, record.seed) == (view["step"], view["result"]["rewards"], 1)
    assert "over" in refusal(remote.post("/advance", {"step": view["step"]}), 409)


def test_moves_are_offered_whole_with_their_cost(client):
    choices = Remote(client, position=vediic_position({"green": 1, "red": 1, "blue": 1}, {})).view["choices"]

    def costs(spot):
        return sorted(sorted(one["cost"]) for one in choices if one.get("spot") == spot and one["pawn"] == 0)

    assert costs("f6") == [[], ["green"]]
    assert costs("d6") == [["blue"], ["blue", "green"], ["green", "red"], ["red"]]
    assert costs("c7") == [["green"]]  # two steps away, but behind the opponent on d6
    assert costs("b2") == [["green"]]
    assert costs("g1") == []


def test_the_forecast_warns_of_a_planet_that_turns_retrograde_unless_it_is_ones_own(client):
    position = vediic_position({}, {})
    position["planets"] = position["planets"] | {"red": 3}  # Mars turns retrograde in house 4
    remote = Remote(client, players=("person", "person"), position=position)
    for viewer, mark in enumerate(({"kind": "pays", "count": 2}, {"kind": "penalty"})):  # one's own planet pays twice
        assert mark | {"color": "red"} in remote.get(viewer=viewer).json()["next"]["d8"]


@pytest.mark.parametrize(
    ("actions", "changes", "status", "cause"),
    [
        (["move 0 i9"], {}, 400, "not legal"),
        (["move 0 f6", "donate"], {}, 400, "not legal"),
        (["play purple", "seat +1", "move 0 f6"], {}, 400, "ends the move"),
        ([], {}, 400, "actions"),
        ([3], {}, 400, "actions"),
        (["move 0 f6"], {"step": 1}, 409, "at step 0"),
        (["move 0 f6"], {"step": 0.5}, 400, "step"),
        (["move 0 f6"], {"seat": 1}, 409, "seat 0 is to act"),
        (["move 0 f6"], {"seat": 2}, 403, "not a person's"),
        (["move 0 f6"], {"seat": -1}, 403, "not a person's"),
    ],
)
def test_a_refused_move_changes_nothing(client, actions, changes, status, cause):
    position = vediic_position({"purple": 1}, {"red": 2}, {})
    remote = Remote(client, players=("person", "person", "greedy"), position=position)
    before = remote.get(viewer=0).json()
    for route in ("/moves", "/preview"):
        assert cause in refusal(remote.move(*actions, route=route, **changes), status)
    assert remote.get(viewer=0).json() == before


def test_a_doubled_move_is_played_once(client):
    remote = Remote(client, position=vediic_position({"yellow": 5}, {}))
    move = {"step": 0, "seat": 0, "actions": ["play yellow"]}
    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(lambda _: remote.post("/moves", move).status_code, range(4)))
    assert sorted(statuses) == [200, 409, 409, 409]
    assert remote.get().json()["position"]["seats"][0]["cards"] == {"yellow": 4}


def test_no_agent_plays_for_a_person(client):
    assert "person" in refusal(Remote(client, "ranbhoomi", rules="easy").post("/advance", {"step": 0}), 409)


def test_a_restart_keeps_the_game_and_its_luck(client, catalog, tmp_path):
    unbroken = Remote(client, "ranbhoomi").play_on(30)
    with serving(tmp_path, catalog) as first:
        remote = Remote(first, "ranbhoomi")
        remote.play_on(12)
    with serving(tmp_path, catalog) as remote.client:
        assert [game["id"] for game in remote.client.get("/api/games").json()["games"]] == [remote.view["id"]]
        assert remote.get().json() == remote.view
        assert remote.play_on(18)["lines"] == unbroken["lines"]


def test_the_first_saved_format_opens_and_other_files_are_left_alone(catalog, tmp_path, caplog):
    sample = shutil.copy(SAMPLES / "saved_game_format_1.json", tmp_path / f"{'a' * 16}.json")
    (tmp_path / f"{'b' * 16}.json").write_text(json.dumps(json.loads(sample.read_text()) | {"format": 2}))
    (tmp_path / f"{'c' * 16}.json").write_text("{")
    with serving(tmp_path, catalog) as client:
        assert len(client.get("/api/games").json()["games"]) == 1
        view = client.get(f"/api/games/{'a' * 16}").json()
    assert (view["status"], view["names"][0], view["legal"]) == ("playing", "Asha", ["roll"])
    assert "reads format 1, not 2" in caplog.text
    assert len(list(tmp_path.glob("[!.]*"))) == 3


def test_a_game_goes_on_when_the_disk_is_full(client, monkeypatch):
    def fail(path, content):
        raise OSError(28, "No space left on device")

    remote = Remote(client, "ranbhoomi")
    monkeypatch.setattr(store, "store_json", fail)
    assert remote.move("roll").json()["saved"] is False
    monkeypatch.undo()
    assert remote.play_on(1)["saved"] is True


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_record_opens_in_any_encoding_and_is_taken_over(client, encoding):
    record = load_record(RECORDS / "ranbhoomi-hard.json")
    text = (RECORDS / "ranbhoomi-hard.json").read_text()
    view = client.post("/api/records", content=text.encode(encoding)).json()
    assert view["position"] == record.game.position(record.final_state)

    def fork(step):
        players = seats(*["person"] * record.game.players)
        return client.post(f"/api/games/{view['id']}/forks", json={"step": step, "seats": players})

    assert fork(170).json()["position"] == record.game.position(record.table(170).state, -1)
    assert "over" in refusal(fork(view["step"]), 400)
    assert "step" in refusal(fork(-1), 400)


def test_an_agent_is_asked_about_a_position(client):
    position = vediic_position({"yellow": 1, "blue": 1, "red": 1}, {}, pawns=[("g3", "a1"), ("d6", "i1")])
    position["seats"][0]["enlightenment"] = 2
    question = {"game": "vediic", "agent": "greedy", "position": position}
    answer = client.post("/api/ask", json=question).json()
    assert (answer["seat"], answer["action"]) == (0, "donate")
    assert client.post("/api/ask", json=question | {"position": answer["position"]}).json()["action"].startswith("pay")
    position["seats"][0]["pawns"][0] = "z9"
    assert "z9" in refusal(client.post("/api/ask", json=question), 400)


@pytest.mark.parametrize("game", ["vediic", "ranbhoomi"])
def test_a_seats_own_position_gets_the_answer_that_the_whole_one_does(client, game):
    remote = Remote(client, game, ("person", "greedy", "greedy"))
    while remote.view["round"] < 3 or len(remote.view["legal"]) < 2:
        remote.play_on(1)
    own = remote.view["position"]
    remote.post("/stop")
    whole = remote.get(viewer="all").json()["position"]
    question = {"game": game, "agent": "level:4", "seed": 5, "values": True}
    seen, known = (client.post("/api/ask", json=question | {"position": one}).json() for one in (own, whole))
    assert (seen["action"], seen["values"]) == (known["action"], known["values"])
    assert sorted(seen["values"]) == sorted(seen["legal"])
    assert ["cards" in seat for seat in seen["position"]["seats"]] == [True, False, False]

    own["seats"][1]["hand_size"] = 99
    assert "hand_size cannot be 99" in refusal(client.post("/api/ask", json=question | {"position": own}), 400)


def test_the_seat_that_is_asked_needs_its_cards(client):
    question = {"game": "ranbhoomi", "agent": "random", "position": {"seats": [{"hand_size": 1}, {}]}}
    assert "its cards are needed" in refusal(client.post("/api/ask", json=question), 400)


def test_the_ten_levels_are_on_offer(client):
    for game in client.get("/api/catalog").json()["games"]:
        for rules in game["rules"]:
            offered = [agent["name"] for agent in rules["agents"] if agent["in_menu"]]
            assert offered == [f"level:{level}" for level in range(1, 11)]


@pytest.mark.parametrize("level", [1, 5, 9])
def test_no_level_repeats_an_offer_that_was_declined_in_that_turn(catalog, level):
    game = catalog.game("vediic", None, {"offers_per_turn": 5, "max_rounds": 8})
    agent, offers = catalog.agent_for(f"level:{level}", game), []
    for deal in range(4):
        table = Table(game, 1, deal)
        table.resolve_chance()
        while not table.over:
            position = game.position(table.state)
            progress = position["progress"]
            if progress["phase"] == "answer":
                terms = (progress[key] for key in ("target", "given", "wanted"))
                offers.append(str([deal, position["round"], position["turn"], *terms]))
            table.play(game.action_numbers["decline"] if progress["phase"] == "answer" else table.ask(agent))
    assert len(set(offers)) == len(offers) > 0


def test_the_request_in_the_docs_gets_the_answer_that_they_show(client):
    [example] = [block.text for block in blocks_of(ROOT / "docs/web.md") if "curl" in block.text]
    _, question, shown = example.split("'")
    expected = json.loads(shown.partition(', "position"')[0] + "}")
    assert client.post("/api/ask", content=question).json().items() >= expected.items()


def test_one_slow_agent_blocks_no_other_game(client, monkeypatch):
    is_thinking, may_answer, choose = threading.Event(), threading.Event(), ScriptedAgent.choose

    def choose_slowly(self, decisions):
        if not is_thinking.is_set():
            is_thinking.set()
            may_answer.wait(COMPILING)
        return choose(self, decisions)

    slow, other = (Remote(client, players=("greedy", "person")) for _ in range(2))
    monkeypatch.setattr(ScriptedAgent, "choose", choose_slowly)
    step = {"step": slow.view["step"]}
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(slow.post, "/advance", step)
        try:
            assert is_thinking.wait(COMPILING)
            assert other.play_on(4)["step"] > step["step"]
            assert slow.get().json()["step"] == step["step"]
            assert "thinking" in refusal(slow.post("/advance", step), 409)
        finally:
            may_answer.set()
        assert waiting.result().json()["step"] > step["step"]


BOTS = """
class First:
    def act(self, view):
        return int(view.action_mask.argmax())

class Broken:
    def act(self, view):
        raise KeyError("no idea")
"""


def test_the_rule_files_and_bots_that_the_server_was_started_with_are_offered(tmp_path):
    (tmp_path / "quick.toml").write_text('game = "ranbhoomi"\nbase = "easy"\nmax_rounds = 2\n')
    (tmp_path / "bots.py").write_text(BOTS)
    bots = [f"{name.lower()}={tmp_path / 'bots.py'}:{name}" for name in ("First", "Broken")]
    with serving(tmp_path / "games", Catalog([tmp_path / "quick.toml"], bots)) as client:
        [ranbhoomi] = [game for game in client.get("/api/catalog").json()["games"] if game["name"] == "ranbhoomi"]
        assert [rules["name"] for rules in ranbhoomi["rules"]] == ["easy", "hard", "balanced", "quick.toml"]
        assert ranbhoomi["rules"][-1]["players"] == [2, 3, 4, 5, 6]
        assert Remote(client, "ranbhoomi", ("first", "person", "random"), rules="quick.toml").play_on()["round"] == 2
        broken = Remote(client, players=("broken", "person"))
        assert "no idea" in refusal(broken.post("/advance", {"step": broken.view["step"]}), 502)


def test_a_game_keeps_the_name_of_its_rule_file(tmp_path):
    (tmp_path / "quick.toml").write_text('game = "ranbhoomi"\nbase = "easy"\n')
    with serving(tmp_path / "games", Catalog([tmp_path / "quick.toml"])) as client:
        remote = Remote(client, "ranbhoomi", rules="quick.toml")
        remote.post("/stop")
        remote.post("/forks", {"step": 0, "seats": seats("person", "person")})
    with serving(tmp_path / "games") as remote.client:
        assert [game["rules"] for game in remote.client.get("/api/games").json()["games"]] == ["quick.toml"] * 2
        assert remote.get().json()["rules"] == "quick.toml"


MOVE_WHILE_COMPILING = """
import sys
from numba.core.compiler_lock import global_compiler_lock
from tests.web.serving import Remote, serving, vediic_position

with serving(sys.argv[1]) as client:
    vediic = Remote(client, position=vediic_position({"green": 1}, {}))
    ranbhoomi = Remote(client, "ranbhoomi", position={"seats": [{}, {}]})
    with global_compiler_lock:
        client.timeout = 20
        vediic.move("play green", route="/preview").raise_for_status()
        vediic.move(*vediic.view["choices"][0]["actions"]).raise_for_status()
        ranbhoomi.move("roll").raise_for_status()
"""


def test_a_persons_move_does_not_wait_for_the_compiler(tmp_path):
    """In a process of its own, since this one has loaded every kernel."""
    subprocess.run([sys.executable, "-c", MOVE_WHILE_COMPILING, tmp_path], cwd=Path(__file__).parents[2], check=True)


def test_a_third_game_is_played_and_reviewed(tmp_path, monkeypatch):
    from tests.third_game.dozen.game import Dozen

    subclasses.pop("dozen", None)  # importing it has made it known; other tests list the games
    monkeypatch.setitem(subclasses, "dozen", Dozen)
    with serving(tmp_path) as client:
        remote = Remote(client, "dozen", ("person", "random"))
        assert [choice["label"] for choice in remote.view["choices"]] == ["Roll", "Stop"]
        assert remote.play_on()["status"] == "over"
        assert remote.get("/review").json()["decisions"] == 1


def test_the_number_of_games_is_limited_until_one_is_deleted(catalog, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "GAMES", 1)
    with serving(tmp_path, catalog) as client:
        remote = Remote(client)
        new = {"game": "vediic", "seats": seats("person", "person")}
        assert "at most 1" in refusal(client.post("/api/games", json=new), 409)
        client.delete(remote.path).raise_for_status()
        assert "no game" in refusal(remote.get(), 404)
        assert list(tmp_path.glob("[!.]*")) == []
        Remote(client)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "in use"),
        (["--port", "70000"], "65535"),
        (["--rules", "missing.toml"], "missing.toml"),
        (["--agent", "heuristik"], "did you mean 'heuristic'"),
        (["--agent", "greedy=random"], "already"),
    ],
)
def test_a_mistake_in_the_command_gets_one_line(flags, cause, tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit) as stop:
        cli.main(["serve", "--port", str(taken.getsockname()[1]), "--folder", str(tmp_path), *flags])
    [line] = capsys.readouterr().err.splitlines()
    assert stop.value.code == 2
    assert cause in line


@pytest.mark.skipif(os.name == "nt", reason="it sends SIGINT")
def test_the_command_prints_its_address_and_stops_quietly_on_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "kreeda", "serve", "--port", "0", "--folder", tmp_path]
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # background jobs inherit SIG_IGN
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=as_in_a_terminal, **pipes) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            assert httpx.get(f"{address}/api/games", trust_env=False, timeout=COMPILING).json()["games"] == []
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]
    assert server.returncode == cli.INTERRUPTED
