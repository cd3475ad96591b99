"""Our end of the keeper. All threads of a process share one, for as long as any of them needs it."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterator, Sequence
from multiprocessing import Pipe, reduction
from pathlib import Path
from typing import Any

from agents.bots.programs import Program
from gamecore.compiling.rehearsals import COMPILE_ALONE
from gamecore.errors import InputError
from gamecore.game import Game

LINGER_SECONDS = 2.0
# Elsewhere, system libraries crash in a process that was forked and has not then started a new program.
FORK_IS_SAFE = sys.platform == "linux"
# One thread for each bot is fair, and safe to fork. A fixed hash seed makes a bot's sets repeatable.
BOT_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    COMPILE_ALONE: "1",
    "MPLBACKEND": "Agg",  # a plot left in a notebook must not wait for its window to be closed
    "PYTHONHASHSEED": "0",
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8:backslashreplace",
}


class Launcher:
    """It starts the keeper when the first bot needs it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._connection, self._keepers_end = Pipe()
        self._keeper: subprocess.Popen[bytes] | None = None
        _launchers.add(self)

    def _start_keeper(self) -> "subprocess.Popen[bytes]":
        with self._keepers_end as theirs:
            return subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("keeper.py")), str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | BOT_ENVIRONMENT,
                start_new_session=True,  # Ctrl-C is for us, and we then close it
            )

    @property
    def closed(self) -> bool:
        return self._connection.closed

    def start(self, program: Program, game: Game, streams: Sequence[int]) -> int:
        """Start a bot on these files as its stdin, stdout and stderr, and give its process id."""
        if not hasattr(os, "fork"):
            raise InputError("a bot's own process needs Linux or macOS; on Windows, use WSL")
        bot = {"pickled_game": pickle.dumps(game), "pickled_program": pickle.dumps(program)}
        path = [os.path.abspath(folder) for folder in sys.path]
        request = {"folder": program.folder, "command": program.command, "path": path, "bot": bot}
        return self._ask(request | {"may_share_memory": FORK_IS_SAFE}, streams)

    def stop(self, pid: int) -> int:
        """End a bot's process and give its exit status."""
        return self._ask({"stop": pid})

    def close(self) -> None:
        with self._lock:
            self._connection.close()
            self._keepers_end.close()
        if self._keeper:
            self._keeper.wait()

    def disown(self) -> None:
        """In a forked child: let go of the parent's keeper, without a word to it."""
        self._lock, self._keeper = threading.Lock(), None
        self.close()

    def _ask(self, request: dict[str, Any], streams: Sequence[int] = ()) -> int:
        with self._lock:
            try:
                self._connection.fileno()  # it raises if we are closed
                self._keeper = self._keeper or self._start_keeper()
                self._connection.send(request)
                for stream in streams:
                    reduction.send_handle(self._connection, stream, self._keeper.pid)
                return self._connection.recv()
            except BaseException as error:
                self._connection.close()  # half a request would put every later one out of step
                if isinstance(error, OSError | EOFError):
                    raise ChildProcessError("the process that runs the bots has ended") from error
                raise


_lock = threading.Lock()
_shared: Launcher | None = None
_users = 0
_launchers: "weakref.WeakSet[Launcher]" = weakref.WeakSet()


def _start_afresh() -> None:
    """A forked child, such as a vector env's worker, gets a keeper of its own: two cannot share one line."""
    global _lock, _shared, _users
    _lock, _shared, _users = threading.Lock(), None, 0
    for launcher in list(_launchers):
        launcher.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


@contextlib.contextmanager
def shared_launcher(linger: bool = False) -> Iterator[Launcher]:
    """Lend the launcher. With `linger` it waits a moment for a worker's next task before it closes."""
    global _shared, _users
    with _lock:
        if _shared is None or _shared.closed:
            _shared = Launcher()
        launcher = _shared
        _users += 1
    borrower = os.getpid()
    try:
        yield launcher
    except KeyboardInterrupt:
        launcher.close()  # which also stops the threads that are still playing
        raise
    finally:
        with _lock:
            _users -= borrower == os.getpid()
        if linger:
            timer = threading.Timer(LINGER_SECONDS, _close_if_unused, [launcher])
            timer.daemon = True
            timer.start()
        else:
            _close_if_unused(launcher)


def _close_if_unused(launcher: Launcher) -> None:
    with _lock:
        if not _users or launcher.closed:
            launcher.close()
