"""Where the runner's chunks are played: this thread, other threads, processes or a Dask cluster."""

import contextlib
import functools
import importlib
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from typing import Any

import psutil

from gamecore import __version__
from gamecore.compiling.threads import MAX_THREADS, available_cores
from gamecore.errors import InputError, shorten
from gamecore.game import count_within

Job = Callable[..., Any]

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 2.0
PARENT_SECONDS = 0.2  # between looks at whether it is still there


def worker_count(workers: object) -> int:
    """Read a user's `workers`, where None stands for every core."""
    return available_cores() if workers is None else count_within("workers", workers, MAX_THREADS)


class Workers(ABC):
    @abstractmethod
    def size(self) -> int:
        """Count those that work beside the caller."""

    @abstractmethod
    def submit(self, job: Job, arguments: tuple[Any, ...]) -> Future[Any]: ...

    def result_of(self, future: Future[Any]) -> Any:
        """Raise `BrokenExecutor` if its worker was lost."""
        return future.result()

    @abstractmethod
    def close(self) -> None: ...


class ThisThread(Workers):
    """Plays each chunk when it is asked for, where a debugger and Ctrl-C reach it."""

    def size(self) -> int:
        return 0

    def submit(self, job: Job, arguments: tuple[Any, ...]) -> Future[Any]:
        done: Future[Any] = Future()
        done.set_result(job(*arguments))
        return done

    def close(self) -> None:
        pass


class Threads(Workers):
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = ThreadPoolExecutor(count)

    def size(self) -> int:
        return self._count

    def submit(self, job: Job, arguments: tuple[Any, ...]) -> Future[Any]:
        return self._pool.submit(job, *arguments)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class Processes(Workers):
    """They start afresh, without running the user's script again. They end with us, even if we are killed."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = self._new_pool()
        self._job: Job | None = None
        self._parcel = b""

    def size(self) -> int:
        return self._count

    def submit(self, job: Job, arguments: tuple[Any, ...]) -> Future[Any]:
        if job is not self._job:
            self._job, self._parcel = job, pack(job)
        try:
            return self._pool.submit(run_packed, self._parcel, arguments)
        except BrokenExecutor:
            self.close()
            self._pool = self._new_pool()
            return self._pool.submit(run_packed, self._parcel, arguments)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def _new_pool(self) -> Any:
        from loky import ProcessPoolExecutor  # few runs need processes

        return ProcessPoolExecutor(self._count, initializer=_begin_worker, initargs=(os.getpid(),))


class Cluster(Workers):
    """The workers of a running Dask scheduler, which itself plays a lost worker's chunks again."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ModuleNotFoundError:
            raise InputError('scheduler: Dask is not installed: pip install "dask[distributed]"') from None

        self._address = address
        if not address.strip():
            raise InputError("scheduler: the address is empty; it looks like tcp://127.0.0.1:8786")
        try:
            self._client = Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"scheduler: no Dask scheduler answers at {shorten(address)}") from error
        self._job: Job | None = None
        self._parcel: Any = None
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._counted_at = 0, -RECOUNT_SECONDS

    def size(self) -> int:
        if time.monotonic() > self._counted_at + RECOUNT_SECONDS:  # workers come and go
            self._threads, self._counted_at = sum(self._client.nthreads().values()), time.monotonic()
            if not self._threads:
                print(f"Waiting for a worker to join {self._address} ...", file=sys.stderr)
                self._client.wait_for_workers(1)
        return max(1, self._threads)

    def submit(self, job: Job, arguments: tuple[Any, ...]) -> Future[Any]:
        if job is not self._job:
            # A task, where scattered data would be lost with its worker. It is sent once, however large.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._job, self._parcel = job, self._client.submit(bytes, pack(job), pure=False)
        return self._executor.submit(_checked_call(__version__), self._parcel, pickle.dumps(arguments))

    def result_of(self, future: Future[Any]) -> Any:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker as error:
            raise BrokenExecutor from error
        except CancelledError:
            raise InputError(f"lost the scheduler at {self._address}; run again to resume") from None
        except ImportError as error:
            raise InputError(error.msg) if error.name == "kreeda" else error from None

    def close(self) -> None:
        self._client.close()


def pack(job: Job) -> bytes:
    """Pickle a job. A class that was typed into a notebook goes as its code, and a named bot with its files."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(job))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"an agent cannot be sent to other processes ({error}); use one worker") from error


def run_packed(parcel: bytes, arguments: tuple[Any, ...]) -> Any:
    return _unpack(parcel)(*arguments)


def _checked_call(version: str) -> Callable[[bytes, bytes], Any]:
    """Make the function of a Dask task, which refuses a worker of another version whenever it joined.

    A nested function is sent as code, so it runs even where there is another Kreeda or none.
    """

    def call(parcel: bytes, arguments: bytes) -> Any:
        try:
            has = f"Kreeda {importlib.import_module('gamecore').__version__}"
        except (ImportError, AttributeError):
            has = "no Kreeda"
        if has != f"Kreeda {version}":
            worker = importlib.import_module("distributed").get_worker().address
            raise ImportError(
                f"scheduler: the worker {worker} has {has}; install version {version} there", name="kreeda"
            )
        importlib.import_module("kreeda")  # which makes room for our `agents` beside one of the user's
        # As bytes, Dask never takes the arguments for tasks or keys.
        return importlib.import_module("agents.play.workers").run_packed(parcel, pickle.loads(arguments))

    return call


@functools.lru_cache(maxsize=2)
def _unpack(parcel: bytes) -> Job:
    try:
        return pickle.loads(parcel)
    except ImportError as error:
        raise InputError(f"a worker lacks what the job needs: {error}") from None


def _begin_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us
    sys.path.append(os.getcwd())  # where the module of a bot's class may lie
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent and psutil.pid_exists(parent):
        time.sleep(PARENT_SECONDS)
    for doomed in [*psutil.Process().children(recursive=True), psutil.Process()]:
        with contextlib.suppress(psutil.Error):
            doomed.kill()
