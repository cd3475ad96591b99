import itertools
import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from agents.play.runner import Chunk, Runner
from gamecore.storage.chunks import ChunkFolder

CHUNKS = [Chunk(f"c{number}", (number,)) for number in range(12)]
SQUARES = [number * number for number in range(12)]


def squaring(calls):
    def job(number):
        calls.append(number)
        time.sleep(0.02 * (number % 3 == 0))  # so that chunks finish out of order
        return {"square": np.array([number * number])}

    return job


def squares(runner, job):
    return [int(arrays["square"][0]) for _, arrays in runner.run(job, CHUNKS)]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("workers", [1, 3])
def test_results_come_in_the_order_of_the_chunks(workers):
    with Runner(workers=workers) as runner:
        assert squares(runner, squaring([])) == SQUARES


def test_only_missing_damaged_or_pickled_chunks_are_played_again(tmp_path):
    with Runner() as workers:
        runner = workers.keeping(ChunkFolder(tmp_path))
        squares(runner, squaring([]))
        (tmp_path / "c2.npz").unlink()
        (tmp_path / "c5.npz").write_bytes((tmp_path / "c5.npz").read_bytes()[:60])
        np.savez(tmp_path / "c7.npz", square=np.array([{"an": "object"}]))
        calls = []
        assert squares(runner, squaring(calls)) == SQUARES
    assert sorted(calls) == [2, 5, 7]


def test_an_endless_job_runs_only_a_little_ahead_of_its_reader():
    calls = []
    with Runner(workers=2) as runner:
        endless = (Chunk(str(number), (number,)) for number in itertools.count())
        assert len(list(itertools.islice(runner.run(squaring(calls), endless), 5))) == 5
    assert len(calls) <= 5 + 32


def test_a_lost_process_is_replaced_and_none_is_left(tmp_path):
    def job(number):
        if number == 4 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        (tmp_path / f"{os.getpid()}.pid").touch()
        return {"square": np.array([number * number])}

    with Runner(workers=2, processes=True) as runner:
        assert squares(runner, job) == SQUARES
    workers = {int(file.stem) for file in tmp_path.glob("*.pid")}
    assert (tmp_path / "died").exists()
    assert workers
    assert not any(map(psutil.pid_exists, workers))


def test_workers_end_when_their_parent_is_killed(tmp_path):
    (tmp_path / "unguarded.py").write_text(
        "import pathlib, time\n"
        "from agents.play.runner import Chunk, Runner\n"
        "with Runner(workers=2, processes=True) as runner:\n"
        "    list(runner.run(lambda: (pathlib.Path('began').touch(), time.sleep(600)), [Chunk('a')]))\n"
    )
    with subprocess.Popen([sys.executable, "unguarded.py"], cwd=tmp_path, stderr=subprocess.DEVNULL) as parent:
        try:
            wait_until((tmp_path / "began").exists)
            children = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    assert children
    wait_until(lambda: not any(map(is_alive, children)))
