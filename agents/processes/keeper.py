"""The process that starts and ends every bot's process. It runs as a script.

Where that is safe, it loads the game's compiled code once and forks, so that a Python bot starts in
milliseconds. When its connection closes, as it does even if Kreeda is killed, it kills all that
descends from it.
"""

import contextlib
import ctypes
import os
import pickle
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import Any, NoReturn

import psutil

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
CANNOT_RUN = 127  # as in a shell
AS_HOST = "--host"


def serve(connection: Connection) -> None:
    _linux_option(PR_SET_CHILD_SUBREAPER, 1)  # what a bot leaves behind becomes our child
    try:
        while True:
            request = connection.recv()
            connection.send(_stop(request["stop"]) if "stop" in request else _start(connection, **request))
    except (EOFError, ConnectionError):
        pass
    finally:
        while _kill(psutil.Process().children(recursive=True)):
            with contextlib.suppress(ChildProcessError):
                os.wait()


def _start(
    connection: Connection,
    folder: str,
    command: Sequence[str],
    path: list[str],
    bot: dict[str, Any],
    may_share_memory: bool,
) -> int:
    streams = [recv_handle(connection) for _ in range(3)]
    run: Callable[[], None]
    if command:
        run = partial(_execute, list(command))
    elif not may_share_memory:
        run = partial(_execute_host, path, bot)
    else:
        run = _prepared_host(path, bot)
    pid = os.fork()
    if pid == 0:
        connection.close()
        _become_bot(run, folder, streams)
    for stream in streams:
        os.close(stream)
    return pid


def _prepared_host(path: list[str], bot: dict[str, Any]) -> Callable[[], None]:
    sys.path[:] = path
    from gamecore.namesakes import INSTALLED_IN, share_name

    try:
        share_name("agents")
    except ValueError:  # the user's script itself is called agents.py
        sys.path.insert(0, str(INSTALLED_IN))
    from agents.processes import host

    return host.prepared(**bot)


def _execute(command: list[str]) -> None:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and a program would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execvp(command[0], command)


def _execute_host(path: list[str], bot: dict[str, Any]) -> None:
    with tempfile.TemporaryFile() as file:
        pickle.dump((path, bot), file)
        file.seek(0)
        os.set_inheritable(file.fileno(), True)
        _execute([sys.executable, "-P", __file__, AS_HOST, str(file.fileno())])


def _hear_every_signal() -> None:
    """Undo what we inherited from `nohup`, or from a worker that ignores Ctrl-C, so that bots do not."""
    for number in signal.valid_signals() - {signal.SIGPIPE, signal.SIGXFSZ}:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def _become_bot(run: Callable[[], None], folder: str, streams: Sequence[int]) -> NoReturn:
    status = 1
    try:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        _linux_option(PR_SET_PDEATHSIG, signal.SIGKILL)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        os.chdir(folder)
        run()
        status = 0
    except OSError as error:
        print(error, file=sys.stderr)
        status = CANNOT_RUN
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _stop(pid: int) -> int:
    """Kill a bot with all that it started, and give its exit status, or minus the signal that ended it."""
    with contextlib.suppress(psutil.Error):
        _kill([psutil.Process(pid), *psutil.Process(pid).children(recursive=True)])
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)  # the rest of its group, which we have adopted
    return status


def _kill(processes: Sequence[psutil.Process]) -> int:
    killed = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
            killed += 1
    return killed


def _linux_option(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


if __name__ == "__main__" and sys.argv[1] == AS_HOST:
    with open(int(sys.argv[2]), "rb") as request:
        serve_bot = _prepared_host(*pickle.load(request))
    serve_bot()
elif __name__ == "__main__":
    _hear_every_signal()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    serve(Connection(int(sys.argv[1])))
    os._exit(0)  # unloading the compiler would take a while
