"""Saved games and downloads come back as the same game, or say why not."""

import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from gamecore import InputError
from gamecore.records import load_record
from kreeda.web.catalog import Catalog
from kreeda.web.store import GameStore
from tests.damage import each_damage
from tests.web.serving import COMPILING, Remote, refusal, serving

SEATS = [{"agent": "greedy", "name": "Kaka"}, {"agent": "person", "name": "Asha"}, {"agent": "mcts:8", "name": ""}]


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_download_keeps_the_names_the_persons_seat_and_the_agents(client, is_stopped):
    remote = Remote(client, "ranbhoomi", seats=SEATS)
    remote.play_on(3)
    if is_stopped:
        remote.post("/stop")
    download = remote.get("/record")
    view = client.post("/api/records", content=download.content).json()
    assert (view["seats"], view["viewer"], view["position"]) == (SEATS, 1, remote.view["position"])
    for note in (view["note"], load_record(download.json()).note):
        assert ("Asha could not see were dealt anew" in note and "Go on from here" in note) != is_stopped


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7\n\x81\x8d", b"name,score\n", b"[1]", b'{"name": "x"}'])
def test_a_file_that_is_no_record_says_so_first(client, content):
    assert refusal(client.post("/api/records", content=content), 400).startswith("This is not a game record")


def test_a_damaged_saved_game_is_the_same_game_or_is_named(catalog, tmp_path):
    with serving(tmp_path / "games", catalog) as client:
        remote = Remote(client, "ranbhoomi")
        remote.play_on(8)

    def reopen(folder):
        store = GameStore(folder)
        for fault in store.unreadable:  # the lobby shows these
            raise InputError(fault)
        return [store.get(game["id"]).saved().model_dump(exclude={"summary": {"updated"}}) for game in store.listing()]

    whole = reopen(tmp_path / "games")
    for seed in range(8):
        ways = ("cut short", "block zeroed", "bit flipped", "duplicated")  # to remove its file is to delete a game
        for case in each_damage(tmp_path / "games", tmp_path, seed, ways=ways):
            case.check(lambda: reopen(case.folder), whole)  # noqa: B023


HANGING = """
import os, pathlib, time

class Bot:
    def act(self, view):
        pathlib.Path(__file__).with_name("pid").write_text(str(os.getpid()))
        time.sleep(3600)
"""


def test_a_hung_bot_runs_out_of_time_and_a_missing_one_says_how_to_restart(tmp_path):
    (tmp_path / "slow.py").write_text(HANGING)
    with serving(tmp_path / "games", Catalog(agents=[f"slow={tmp_path / 'slow.py'}"], move_time=0.5)) as client:
        remote = Remote(client, players=("slow", "person"))
        step = {"step": remote.view["step"]}
        assert "0.5" in refusal(remote.post("/advance", step), 502)
    with serving(tmp_path / "games") as remote.client:
        assert refusal(remote.post("/advance", step), 400).endswith(f"kreeda serve --agent slow={tmp_path / 'slow.py'}")


def test_a_hung_bot_ends_with_its_game(tmp_path):
    (tmp_path / "slow.py").write_text(HANGING)
    catalog = Catalog(agents=[f"slow={tmp_path / 'slow.py'}"], move_time=COMPILING)
    with serving(tmp_path / "games", catalog) as client, ThreadPoolExecutor(1) as pool:
        remote = Remote(client, players=("slow", "person"))
        thinking = pool.submit(remote.post, "/advance", {"step": remote.view["step"]})
        while not (thinking.done() or ((tmp_path / "pid").exists() and (tmp_path / "pid").read_text())):
            time.sleep(0.05)
        bot = psutil.Process(int((tmp_path / "pid").read_text()))
        remote.post("/stop")
        assert thinking.result(60).json()["status"] == "stopped"
        bot.wait(60)
