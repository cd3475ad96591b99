"""Our end of the keeper. All threads of a process share one, for as long as any of them needs it."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from multiprocessing import Pipe, reduction
from pathlib import Path
from typing import Any

from agents.bots import Program
from gamecore.errors import InputError
from gamecore.game import Game

LINGER_SECONDS = 2.0
# One thread for each bot is fair, and safe to fork. A fixed hash seed makes a bot's sets repeatable.
BOT_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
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
        bot = {"pickled_game": pickle.dumps(game), "name": program.name, "pickled_bot": program.pickled}
        path = [os.path.abspath(folder) for folder in sys.path]
        return self._ask({"folder": program.folder, "command": program.command, "path": path, "bot": bot}, streams)

    def stop(self, pid: int) -> int:
        """End a bot's process and give its exit status."""
        return self._ask({"stop": pid})

    def close(self) -> None:
        with self._lock:
            self._connection.close()
            self._keepers_end.close()
        if self._keeper:
            self._keeper.wait()

    def _ask(self, request: dict[str, Any], streams: Sequence[int] = ()) -> int:
        with self._lock:
            try:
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


@contextlib.contextmanager
def shared_launcher(linger: bool = False) -> Iterator[Launcher]:
    """Lend the launcher. With `linger` it waits a moment for a worker's next task before it closes."""
    global _shared, _users
    with _lock:
        if _shared is None or _shared.closed:
            _shared = Launcher()
        launcher = _shared
        _users += 1
    try:
        yield launcher
    except KeyboardInterrupt:
        launcher.close()  # which also stops the threads that are still playing
        raise
    finally:
        with _lock:
            _users -= 1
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
