"""The one loop that plays games in chunks: on this machine's cores or on a Dask cluster, and so that it can resume.

A *job* is a picklable function that holds all that it needs (rules, agents, weights). It turns one
chunk's arguments into a result, and must give the same one wherever and whenever it runs.
"""

import contextlib
import copy
import logging
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeVar

from agents.play.workers import Cluster, Job, Processes, ThisThread, Threads, Workers, worker_count
from agents.processes.launcher import shared_launcher
from gamecore.errors import InputError
from gamecore.storage.checksums import DamagedFile
from gamecore.storage.chunks import ChunkFolder

QUEUED_PER_WORKER = 2
AHEAD_PER_WORKER = 16  # how far work may run ahead of a slow chunk; this bounds the memory
MOST_ATTEMPTS = 4

Progress = Callable[[int, int], None]  # games played, games in all
Result = TypeVar("Result")

log = logging.getLogger("kreeda")


class Chunk(NamedTuple):
    """One call `job(*arguments)`. The name is its file's, and must stand for that result alone."""

    name: str
    arguments: tuple[Any, ...] = ()


@dataclass
class _Task:
    chunk: Chunk
    result: Any = None
    is_done: bool = False
    attempts: int = 0


@dataclass
class _Window:
    """The chunks begun and not yet handed over, in order."""

    tasks: deque[_Task] = field(default_factory=deque)
    running: dict[Future[Any], _Task] = field(default_factory=dict)


class Runner:
    """Runs jobs inside a `with` block.

    Workers are threads, which suits compiled agents; with `processes`, for jobs that hold the
    interpreter lock, processes; and with `scheduler`, the workers of that Dask cluster.
    """

    def __init__(self, *, workers: int | None = None, scheduler: str | None = None, processes: bool = False) -> None:
        if scheduler is not None and workers is not None:
            raise InputError("workers: a cluster brings its own; give either workers or a scheduler")
        count = worker_count(workers)
        self._kept: ChunkFolder | None = None
        self._workers: Workers
        if scheduler is not None:
            self._workers = Cluster(scheduler)
        elif count == 1:
            self._workers = ThisThread()
        else:
            self._workers = Processes(count) if processes else Threads(count)

    def __enter__(self) -> Self:
        self._ending = contextlib.ExitStack()
        self._ending.callback(self._workers.close)
        self._ending.enter_context(shared_launcher())  # left first, or Ctrl-C would wait for the bots
        return self

    def __exit__(self, *_: object) -> None:
        self._ending.close()

    @property
    def size(self) -> int:
        """How many chunks it plays at once."""
        return max(1, self._workers.size())

    @property
    def is_cluster(self) -> bool:
        return isinstance(self._workers, Cluster)

    def keeping(self, folder: ChunkFolder | None) -> Self:
        """Give a runner on the same workers that keeps each chunk's arrays, and plays only the missing or damaged."""
        keeper = copy.copy(self)
        keeper._kept = folder
        return keeper

    def run(self, job: Callable[..., Result], chunks: Iterable[Chunk]) -> Generator[tuple[Chunk, Result], None, None]:
        """Yield each chunk with its result, in the order given. `chunks` may be endless: just stop."""
        if self._kept and self._kept.refusal:
            yield from self._read_back(self._kept, chunks)
            return
        waiting, window = iter(chunks), _Window()
        try:
            while True:
                self._begin_more(job, waiting, window)
                if not window.tasks:
                    return
                first = window.tasks[0]
                self._collect(job, window, timeout=0 if first.is_done else None)
                if first.is_done:
                    window.tasks.popleft()
                    yield first.chunk, first.result
        finally:
            for future in window.running:
                future.cancel()

    @staticmethod
    def _read_back(kept: ChunkFolder, chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, Any]]:
        for chunk in chunks:
            try:
                yield chunk, kept.read(chunk.name)
            except DamagedFile as error:
                raise InputError(f"{kept.refusal} ({error})") from None

    def _begin_more(self, job: Job, waiting: Iterator[Chunk], window: _Window) -> None:
        size = self._workers.size()
        while len(window.tasks) < max(1, AHEAD_PER_WORKER * size) and len(window.running) <= QUEUED_PER_WORKER * size:
            chunk = next(waiting, None)
            if chunk is None:
                return
            task = self._saved(chunk) or _Task(chunk)
            window.tasks.append(task)
            if not task.is_done:
                window.running[self._workers.submit(job, chunk.arguments)] = task

    def _collect(self, job: Job, window: _Window, timeout: float | None) -> None:
        """Save the chunks that have finished, in any order, and send again those whose worker was lost."""
        for future in wait(window.running, timeout, FIRST_COMPLETED).done:
            task = window.running.pop(future)
            try:
                task.result, task.is_done = self._workers.result_of(future), True
            except BrokenExecutor as error:
                task.attempts += 1
                if task.attempts == MOST_ATTEMPTS:
                    raise InputError(
                        f"workers keep dying on chunk {task.chunk.name}: does a bot exit, or use up the memory?"
                    ) from error
                window.running[self._workers.submit(job, task.chunk.arguments)] = task
            else:
                if self._kept:
                    self._kept.save(task.chunk.name, task.result)

    def _saved(self, chunk: Chunk) -> _Task | None:
        if self._kept is None or not self._kept.path(chunk.name).exists():
            return None
        try:
            return _Task(chunk, self._kept.read(chunk.name), is_done=True)
        except DamagedFile as error:
            log.warning("kreeda: %s; its games are played again", error)
            return None
