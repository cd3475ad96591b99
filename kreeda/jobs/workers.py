"""Where the runner's chunks are played: threads, spawned processes or a Dask cluster.

All three give ordinary futures. One whose worker was lost fails with `BrokenExecutor`.
"""

import contextlib
import functools
import importlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from types import ModuleType
from typing import Any, Protocol

import cloudpickle
import psutil

from gamecore import __version__
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten

Arrays = dict[str, Array]
Job = Callable[..., Arrays]

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 2.0


class Workers(Protocol):
    def size(self) -> int: ...

    def submit(self, job: Job, arguments: tuple[Any, ...]) -> Future[Arrays]: ...

    def close(self) -> None: ...


class Threads:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = ThreadPoolExecutor(count)

    def size(self) -> int:
        return self._count

    def submit(self, job: Job, arguments: tuple[Any, ...]) -> Future[Arrays]:
        return self._pool.submit(job, *arguments)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class Processes:
    """Spawned when the first chunk needs them. They end with us, even if we are killed."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = self._new_pool()
        self._job: Job | None = None
        self._parcel = b""

    def size(self) -> int:
        return self._count

    def submit(self, job: Job, arguments: tuple[Any, ...]) -> Future[Arrays]:
        if job is not self._job:
            self._job, self._parcel = job, pack(job)
        with _main_script_hidden():
            try:
                return self._pool.submit(run_packed, self._parcel, arguments)
            except BrokenExecutor:
                self.close()
                self._pool = self._new_pool()
                return self._pool.submit(run_packed, self._parcel, arguments)

    def close(self) -> None:
        for worker in list((self._pool._processes or {}).values()):  # no public way before Python 3.14
            with contextlib.suppress(psutil.Error):
                _kill_with_children(psutil.Process(worker.pid))
        self._pool.shutdown()

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self._count, multiprocessing.get_context("spawn"), _begin_worker)


class Cluster:
    """The workers of a running Dask scheduler, which itself plays a lost worker's chunks again."""

    def __init__(self, address: str) -> None:
        from distributed import Client  # slow to import

        self._address = address
        if not address.strip():
            raise InputError("scheduler: the address is empty; it looks like tcp://127.0.0.1:8786")
        try:
            self._client = Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"scheduler: no Dask scheduler answers at {shorten(address)}") from error
        self._job: Job | None = None
        self._parcel: Any = None
        self._threads, self._counted_at = 0, -RECOUNT_SECONDS

    def size(self) -> int:
        if time.monotonic() > self._counted_at + RECOUNT_SECONDS:  # workers come and go
            self._threads, self._counted_at = sum(self._client.nthreads().values()), time.monotonic()
            if not self._threads:
                print(f"Waiting for a worker to join {self._address} ...", file=sys.stderr)
                self._client.wait_for_workers(1)
        return max(1, self._threads)

    def submit(self, job: Job, arguments: tuple[Any, ...]) -> Future[Arrays]:
        if job is not self._job:
            # A task, where scattered data would be lost with its worker. It is sent once, however large.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._job, self._parcel = job, self._client.submit(bytes, pack(job), pure=False)
        remote = self._client.submit(_checked_call(__version__), self._parcel, pickle.dumps(arguments), pure=False)
        local: Future[Arrays] = Future()
        local.add_done_callback(lambda _: local.cancelled() and remote.cancel())
        remote.add_done_callback(functools.partial(self._hand_over, local))
        return local

    def close(self) -> None:
        self._client.close()

    def _hand_over(self, local: Future[Arrays], remote: Any) -> None:
        from distributed import KilledWorker

        if not local.set_running_or_notify_cancel():
            return
        try:
            local.set_result(remote.result())
        except BaseException as error:
            if isinstance(error, ImportError) and error.name == "kreeda":
                local.set_exception(InputError(error.msg))
            elif remote.status == "error":
                local.set_exception(BrokenExecutor() if isinstance(error, KilledWorker) else error)
            else:
                local.set_exception(InputError(f"lost the scheduler at {self._address}; run again to resume"))


def pack(job: Job) -> bytes:
    """Pickle a job. A class that was typed into a notebook goes as its code, and a named bot with its files."""
    try:
        return bytes(cloudpickle.dumps(job))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"an agent cannot be sent to other processes ({error}); use one worker") from error


def run_packed(parcel: bytes, arguments: tuple[Any, ...]) -> Arrays:
    return _unpack(parcel)(*arguments)


def _checked_call(version: str) -> Callable[[bytes, bytes], Arrays]:
    """Make the function of a Dask task, which refuses a worker of another version whenever it joined.

    A nested function is sent as code, so it runs even where there is another Kreeda or none.
    """

    def call(parcel: bytes, arguments: bytes) -> dict[str, Any]:
        try:
            has = f"Kreeda {importlib.import_module('gamecore').__version__}"
        except (ImportError, AttributeError):
            has = "no Kreeda"
        if has != f"Kreeda {version}":
            worker = importlib.import_module("distributed").get_worker().address
            raise ImportError(
                f"scheduler: the worker {worker} has {has}; install version {version} there", name="kreeda"
            )
        # As bytes, Dask never takes the arguments for tasks or keys.
        return importlib.import_module("kreeda.jobs.workers").run_packed(parcel, pickle.loads(arguments))

    return call


@functools.lru_cache(maxsize=2)
def _unpack(parcel: bytes) -> Job:
    try:
        return pickle.loads(parcel)
    except ImportError as error:
        raise InputError(f"a worker lacks what the job needs: {error}") from None


@contextlib.contextmanager
def _main_script_hidden() -> Iterator[None]:
    """Keep a spawned worker from running the user's script again: the job carries what it needs of it."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _begin_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us
    sys.path.append(os.getcwd())  # where the module of a bot's class may lie
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    _kill_with_children(psutil.Process())


def _kill_with_children(process: psutil.Process) -> None:
    for doomed in [*process.children(recursive=True), process]:
        with contextlib.suppress(psutil.Error):
            doomed.kill()
