"""Whole runs under faults and kills, and what they leave behind."""

import json
import shutil
import subprocess
import sys
import time

import psutil
import pytest

import kreeda
from gamecore.records import load_record
from tests.clusters import local_cluster
from tests.tournaments.helpers import BOTS, bot

pytestmark = pytest.mark.usefixtures("here")


def bot_here(kind):
    """A bot runs in its own folder, so this one's processes can be told from all others."""
    return f"{kind}={shutil.copy(BOTS, '.')}:{kind}"


def running_in(folder):
    """Find the processes that work in a folder, whoever their parent now is."""
    found = psutil.process_iter(["cwd"])
    return [one for one in found if one.info["cwd"] == str(folder) and one.pid != psutil.Process().pid]


def wait_until(condition):
    deadline = time.monotonic() + 300  # a cold compile may come first
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def start(*arguments):
    line = [sys.executable, "-m", "kreeda", "tournament", *map(str, arguments)]
    return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def test_faulty_bots_come_last_with_their_faults_logged_and_leave_no_process(here):
    faulty = {"Crash": "error", "Parent": "timeout", "Exit": "exit", "Illegal": "illegal"}
    entrants = [*map(bot_here, faulty), "random", "heuristic"]
    result = kreeda.tournament(
        "vediic", entrants, games=24, seed=0, move_time=1, out="cup", workers=2, max_rounds=30, review_games=0
    )
    assert [one.name for one in result.ranking[:2]] == ["heuristic", "random"]
    assert all((one.forfeits, one.win_rate) == (one.games, 0) for one in result.ranking[2:])
    log = [json.loads(line) for line in (here / "cup/forfeits.jsonl").read_text().splitlines()]
    assert len(log) == 4 * 16
    assert {event["name"]: event["kind"] for event in log} == faulty
    crash = next(event for event in log if event["name"] == "Crash")
    assert "return 1 // 0" in crash["traceback"]
    assert load_record(here / "cup" / crash["record"]).table(crash["step"]).actor == crash["seat"]
    assert running_in(here) == []


def test_killing_the_tournament_kills_its_bots_and_what_they_started(here):
    with start("ranbhoomi", bot_here("Parent"), "random", "--move-time", 600, "--workers", 1) as tournament:
        try:
            assert any(b"started" in line for line in tournament.stderr)
            assert "sleep" in [one.name() for one in running_in(here)]
        finally:
            tournament.kill()
    wait_until(lambda: not running_in(here))


def test_after_a_kill_and_a_resume_the_results_are_those_of_an_unbroken_run(here):
    entrants, settings = [bot("Careless"), "random", "greedy"], {"games": 96, "seed": 5, "players": 2, "move_time": 60}
    flags = [word for key, value in settings.items() for word in (f"--{key.replace('_', '-')}", value)]
    with start("ranbhoomi", *entrants, *flags, "--workers", 1, "--out", "broken") as tournament:
        try:
            wait_until(lambda: any(here.glob("broken/batches/*.npz")) or tournament.poll() is not None)
        finally:
            tournament.kill()
    resumed, unbroken = (kreeda.tournament("ranbhoomi", entrants, out=out, **settings) for out in ("broken", "whole"))
    assert 0 < resumed.new_games < 96
    for file in ("results.json", "games.csv", "report.html"):
        assert (here / "broken" / file).read_bytes() == (here / "whole" / file).read_bytes()
    assert resumed == unbroken


def test_a_dask_cluster_gives_the_same_result(monkeypatch):
    entrants, settings = [bot("Steady"), "random", "greedy"], {"games": 24, "seed": 5, "players": 2, "move_time": 60}
    with local_cluster(monkeypatch) as address:
        there = kreeda.tournament("ranbhoomi", entrants, scheduler=address, **settings)
    assert there == kreeda.tournament("ranbhoomi", entrants, **settings)
