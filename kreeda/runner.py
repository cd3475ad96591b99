"""Running a job in chunks, on this machine's cores or on a Dask cluster, so that it can resume.

A *job* is a picklable function that holds all that it needs (rules, agents, weights). It turns one
chunk's arguments into named arrays, and must give the same arrays wherever and whenever it runs.
"""

import logging
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from agents.matches import worker_count
from gamecore import stored
from gamecore.errors import InputError
from gamecore.files import StrPath
from kreeda.jobs.workers import Arrays, Cluster, Job, Processes, Threads, Workers

__all__ = ["Arrays", "Chunk", "Runner", "load_arrays"]

QUEUED_PER_WORKER = 2
AHEAD_PER_WORKER = 16  # how far work may run ahead of a slow chunk; this bounds the memory
MOST_ATTEMPTS = 4
OWNER_KEY = "chunk owner"

log = logging.getLogger("kreeda")


class Chunk(NamedTuple):
    """One call `job(*arguments)`. The name is its file's, and must stand for that result alone."""

    name: str
    arguments: tuple[Any, ...] = ()


@dataclass
class _Task:
    chunk: Chunk
    arrays: Arrays | None = None
    attempts: int = 0


@dataclass
class _Window:
    """The chunks begun and not yet handed over, in order."""

    tasks: deque[_Task] = field(default_factory=deque)
    running: dict[Future[Arrays], _Task] = field(default_factory=dict)


class Runner:
    """Runs jobs inside a `with` block, and keeps each finished chunk in `folder` if there is one.

    Workers are threads, which suits compiled agents; with `processes`, for jobs that hold the
    interpreter lock, spawned processes; and with `scheduler`, the workers of that Dask cluster.
    A stored chunk that is damaged, or was saved under another name or `owner`, is played again.
    """

    def __init__(
        self,
        folder: StrPath | None = None,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        processes: bool = False,
        owner: str = "",
    ) -> None:
        if scheduler is not None and workers is not None:
            raise InputError("workers: a cluster brings its own; give either workers or a scheduler")
        count = worker_count(workers)
        self.folder = None if folder is None else Path(folder).expanduser().absolute()
        self.owner = owner
        self._workers: Workers
        if scheduler is not None:
            self._workers = Cluster(scheduler)
        else:
            self._workers = Processes(count) if processes and count > 1 else Threads(count)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()

    def run(self, job: Job, chunks: Iterable[Chunk]) -> Generator[tuple[Chunk, Arrays], None, None]:
        """Yield each chunk with its arrays, in the order given. `chunks` may be endless: just stop."""
        waiting, window = iter(chunks), _Window()
        try:
            while True:
                self._begin_more(job, waiting, window)
                if not window.tasks:
                    return
                first = window.tasks[0]
                self._collect(job, window, timeout=None if first.arrays is None else 0)
                if first.arrays is not None:
                    window.tasks.popleft()
                    yield first.chunk, first.arrays
        finally:
            for future in window.running:
                future.cancel()

    def _begin_more(self, job: Job, waiting: Iterator[Chunk], window: _Window) -> None:
        size = self._workers.size()
        while len(window.tasks) < AHEAD_PER_WORKER * size and len(window.running) < QUEUED_PER_WORKER * size:
            chunk = next(waiting, None)
            if chunk is None:
                return
            task = _Task(chunk, self._saved(chunk))
            window.tasks.append(task)
            if task.arrays is None:
                window.running[self._workers.submit(job, chunk.arguments)] = task

    def _collect(self, job: Job, window: _Window, timeout: float | None) -> None:
        """Save the chunks that have finished, in any order, and send again those whose worker was lost."""
        for future in wait(window.running, timeout, FIRST_COMPLETED).done:
            task = window.running.pop(future)
            try:
                task.arrays = future.result()
            except BrokenExecutor as error:
                task.attempts += 1
                if task.attempts == MOST_ATTEMPTS:
                    raise InputError(
                        f"workers keep dying on chunk {task.chunk.name}: does a bot exit, or use up the memory?"
                    ) from error
                window.running[self._workers.submit(job, task.chunk.arguments)] = task
            else:
                if self.folder is not None:
                    save_chunk(self.folder / f"{task.chunk.name}.npz", task.arrays, self.owner)

    def _saved(self, chunk: Chunk) -> Arrays | None:
        if self.folder is None or not (path := self.folder / f"{chunk.name}.npz").exists():
            return None
        try:
            return read_chunk(path, self.owner)
        except stored.DamagedFile as error:
            log.warning("kreeda: %s; its games are played again", error)
            return None


def save_chunk(path: StrPath, arrays: Arrays, owner: str = "") -> None:
    stored.store_arrays(path, arrays | ({OWNER_KEY: np.array(owner)} if owner else {}), label=Path(path).stem)


def read_chunk(path: StrPath, owner: str = "") -> Arrays:
    """Read a finished chunk, or raise DamagedFile. One that names no owner, as in 0.2.0, is anybody's."""
    arrays = stored.load_arrays(path, label=Path(path).stem)
    if str(arrays.pop(OWNER_KEY, owner)) != owner and owner:
        raise stored.DamagedFile(f"{path}: belongs to another run")
    return arrays


def load_arrays(path: StrPath) -> Arrays | None:
    """Read a finished chunk. A missing or damaged one gives None."""
    try:
        return read_chunk(path)
    except stored.DamagedFile:
        return None
