"""A study's results do not depend on who plays its chunks, nor on what goes wrong meanwhile."""

import contextlib
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import kreeda
from agents.play import workers
from agents.play.runner import Chunk, Runner
from tests.lab.test_runner import wait_until

STUDY = {"agents": "heuristic", "vary": "back_jump=enemy,own", "games": 12_000, "card_games": 200, "seed": 4}
FLAGS = [word for key, value in STUDY.items() for word in (f"--{key.replace('_', '-')}", str(value))]


@pytest.fixture(scope="module")
def unbroken():
    return kreeda.study("ranbhoomi", **STUDY, workers=1)


@contextlib.contextmanager
def process(*arguments):
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        try:
            yield child
        finally:
            child.kill()


def assert_same(result, expected):
    assert json.dumps(result.to_json()) == json.dumps(expected.to_json())
    assert result.games.equals(expected.games)


def test_two_workers_give_what_one_does(unbroken):
    assert_same(kreeda.study("ranbhoomi", **STUDY, workers=2), unbroken)


def test_a_killed_study_resumes(unbroken, tmp_path):
    with process("-m", "kreeda", "study", "ranbhoomi", *FLAGS, "--workers", "1", "--out", str(tmp_path)):
        wait_until(lambda: list(tmp_path.glob("chunks/*.npz")))
    saved = {file: file.stat().st_mtime_ns for file in tmp_path.glob("chunks/*.npz")}
    assert not (tmp_path / "report.html").exists()
    assert_same(kreeda.study("ranbhoomi", **STUDY, out=tmp_path), unbroken)
    assert saved == {file: file.stat().st_mtime_ns for file in saved}


@pytest.fixture(scope="module")
def two_workers():
    """Give a scheduler's address, and the process of one of its workers."""
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=0, **local) as cluster, contextlib.ExitStack() as stack:
        address = cluster.scheduler_address
        worker = ["-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1", "--nthreads", "1"]
        worker += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        doomed, _ = (stack.enter_context(process(*worker)) for _ in range(2))
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, doomed


def test_a_cluster_that_loses_a_worker_gives_the_same(unbroken, two_workers):
    address, doomed = two_workers

    def kill_midway(done, total):
        if done > total / 4:
            doomed.kill()

    assert_same(kreeda.study("ranbhoomi", **STUDY, scheduler=address, progress=kill_midway), unbroken)
    assert doomed.poll() is not None


def test_a_cluster_plays_a_playtest_of_a_house_rule_as_one_machine_does(two_workers):
    rule = Path(__file__).parents[2] / "examples/house_rules/draw_on_own_event.py"
    small = {"house_rules": rule, "board": "short", "players": 2, "games": 20, "fit_minutes": 0}
    remote = kreeda.playtest("ranbhoomi", **small, scheduler=two_workers[0])
    assert_same(remote, kreeda.playtest("ranbhoomi", **small, workers=1))


def test_a_cluster_fits_the_planner_as_one_machine_does(two_workers):
    small = {"players": 2, "board": "short", "vary": "hand_size=2", "games": 20, "card_games": 0}
    remote = kreeda.study("ranbhoomi", **small, scheduler=two_workers[0])
    assert [fit.games > 0 for fit in remote.analysis.fits] == [True, True]
    assert_same(remote, kreeda.study("ranbhoomi", **small, workers=1))


def test_an_address_without_a_scheduler_is_refused(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:  # bound, so that the port is nobody else's, but not listening
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(kreeda.InputError, match="no Dask scheduler answers"):
            kreeda.study("ranbhoomi", scheduler=f"127.0.0.1:{ours.getsockname()[1]}")


def test_a_bot_travels_to_other_processes_with_the_module_beside_it(tmp_path):
    (tmp_path / "lab_habits.py").write_text(
        "def choose(view):\n    return int(view.rng.choice(view.action_mask.nonzero()[0]))\n"
    )
    (tmp_path / "bot.py").write_text(
        "import lab_habits\nclass Bot:\n    def act(self, view):\n        return lab_habits.choose(view)\n"
    )
    small = {"agents": str(tmp_path / "bot.py"), "board": "short", "games": 30, "card_games": 0, "skill_games": 4}
    assert_same(kreeda.study("ranbhoomi", **small, workers=2), kreeda.study("ranbhoomi", **small, workers=1))


def test_a_worker_of_another_version_is_refused_even_if_it_joins_late(monkeypatch):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=0, processes=False, protocol="tcp://", **local) as cluster,
        Runner(scheduler=cluster.scheduler_address) as runner,
    ):
        monkeypatch.setattr("gamecore.__version__", "0.0.1")  # what the worker will find
        cluster.scale(1)
        with pytest.raises(kreeda.InputError, match=r"the worker tcp://127\.0\.0\.1:\d+ has Kreeda 0\.0\.1"):
            list(runner.run(dict, [Chunk("a")]))
