"""One bot's process, and the limits on its time, memory and output."""

import contextlib
import math
import os
import select
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import psutil

from agents.bots.keys import without_keys
from agents.bots.programs import Program
from agents.processes.launcher import Launcher
from gamecore.errors import InputError, shorten
from gamecore.game import Game, action_number

MOVE_TIME = 2.0
MEMORY = 2048
MAX_MOVE_TIME = 86_400
MAX_MEMORY = 2**24
MEGABYTE = 2**20
MOST_OUTPUT = 256 * 1024  # for one answer, stdout and stderr together
KEPT_OUTPUT = 4096
WATCH_SECONDS = 0.05
FAREWELL_SECONDS = 0.5
FAMILY_SECONDS = 0.5  # finding a process's children means reading the whole process table


@dataclass(frozen=True)
class Limits:
    move_time: float = MOVE_TIME  # seconds on the clock for one decision
    memory: int = MEMORY  # resident megabytes

    @classmethod
    def checked(cls, move_time: object, memory: object) -> "Limits":
        """Read a user's limits, where None stands for the default."""
        seconds = MOVE_TIME if move_time is None else move_time
        if isinstance(seconds, bool) or not isinstance(seconds, Real) or not 0 < float(seconds) <= MAX_MOVE_TIME:
            raise InputError(f"move_time: should be above 0 and at most {MAX_MOVE_TIME:,} s, not {shorten(seconds)}")
        megabytes = action_number(MEMORY if memory is None else memory)
        if megabytes is None or not 1 <= megabytes <= MAX_MEMORY:
            raise InputError(f"memory: should be a whole number of MB from 1 to {MAX_MEMORY:,}, not {shorten(memory)}")
        return cls(float(seconds), megabytes)


class Fault(Exception):
    """What a bot did wrong: its kind is error, timeout, exit, flood, memory, illegal or protocol."""

    def __init__(self, kind: str, message: str, traceback: str = "") -> None:
        self.kind, self.message, self.traceback = kind, without_keys(message), without_keys(traceback)
        super().__init__(self.message)
        self.output = ""  # the end of what it had printed


class BotProcess:
    """Sends lines to a process and waits for its answers. What it prints to stderr goes to `echo`."""

    def __init__(self, launcher: Launcher, program: Program, game: Game, memory: int, echo: Callable[[bytes], None]):
        self._launcher, self._memory, self._echo = launcher, memory, echo
        self._speaks_python = not program.command
        (stdin, self._input), (self._output, stdout), (self._errors, stderr) = os.pipe(), os.pipe(), os.pipe()
        try:
            self._pid = launcher.start(program, game, (stdin, stdout, stderr))
        except BaseException:
            _close(self._input, self._output, self._errors)
            raise
        finally:
            _close(stdin, stdout, stderr)
        for stream in (self._input, self._output, self._errors):
            os.set_blocking(stream, False)
        self._poll = select.poll()
        self._poll.register(self._output, select.POLLIN)
        self._poll.register(self._errors, select.POLLIN)
        self._process = psutil.Process(self._pid)
        self._family = [self._process]
        self._watched = self._family_found = time.monotonic()
        self._unsent = bytearray()
        self._unechoed = b""  # the start of a line
        self._status: int | None = None
        self.printed = b""  # the end of its stderr
        self.peak_memory = 0

    def last_output(self) -> str:
        return without_keys(self.printed.decode(errors="replace"))

    def tell(self, line: bytes) -> None:
        """Send a line that needs no answer."""
        self._unsent += line
        try:
            del self._unsent[: os.write(self._input, self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()  # its stdout will tell us that it has gone

    def ask(self, line: bytes, seconds: float, spent: float = 0.0) -> bytes:
        """Send a line and give the one that answers it, or raise a Fault. Of its `seconds`, some may be `spent`."""
        self.tell(line)
        deadline = time.monotonic() + seconds - spent
        answer, written = b"", 0
        while not answer.endswith(b"\n"):
            # Taken before the poll, so that an answer that waited for us is never late.
            left = deadline - time.monotonic()
            wait = 0.001 if self._unsent else min(max(left, 0), WATCH_SECONDS)
            ready = dict(self._poll.poll(math.ceil(1000 * wait)))
            if self._errors in ready:
                written += self._read_errors()
            if self._output in ready:
                answer += self._read_output()
            if written + len(answer) > MOST_OUTPUT:
                raise Fault("flood", f"wrote more than {MOST_OUTPUT // 1024} KB for one answer")
            if time.monotonic() - self._watched >= WATCH_SECONDS:
                self.watch()
            if left <= 0 and not answer.endswith(b"\n"):
                raise Fault("timeout", f"gave no answer within {seconds:g} s", self._stack())
            if self._unsent:
                self.tell(b"")
        return answer

    def watch(self) -> None:
        """Raise a Fault if the bot, with the processes that it started, holds too much memory."""
        self._watched = time.monotonic()
        if self._watched - self._family_found >= FAMILY_SECONDS:
            self._family_found = self._watched
            with contextlib.suppress(psutil.Error):
                self._family = [self._process, *self._process.children(recursive=True)]
        held = 0
        for process in self._family:
            with contextlib.suppress(psutil.Error):
                held += process.memory_info().rss
        self.peak_memory = max(self.peak_memory, held)
        if held > self._memory * MEGABYTE:
            raise Fault("memory", f"held more than {self._memory:,} MB of memory")

    def kill(self) -> None:
        """From any thread: end the process, which a waiting `ask` then notices."""
        with contextlib.suppress(psutil.Error):
            for process in [self._process, *self._process.children(recursive=True)]:
                process.kill()

    def dismiss(self) -> None:
        """Close a sound bot's stdin, and give it a moment to read its last lines and exit."""
        self.tell(b"")
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self._input, inheritable=False)
        closed = select.poll()
        closed.register(self._output, select.POLLHUP)
        closed.poll(1000 * FAREWELL_SECONDS)
        self.stop()

    def stop(self) -> int:
        """End the process, if that has not been done, and give its exit status."""
        if self._status is None:
            self._status = -signal.SIGKILL
            try:
                self._status = self._launcher.stop(self._pid)
                self._read_errors()
                self._echo(self._unechoed)
            finally:
                _close(self._input, self._output, self._errors)
        return self._status

    def _read_output(self) -> bytes:
        data = os.read(self._output, MOST_OUTPUT)
        if data:
            return data
        status = self.stop()
        if status >= 0:
            raise Fault("exit", f"exited with status {status}")
        raise Fault("exit", f"was ended by a signal ({signal.strsignal(-status)})")

    def _read_errors(self) -> int:
        try:
            data = os.read(self._errors, MOST_OUTPUT)
        except BlockingIOError:
            return 0
        if data:
            self.printed = (self.printed + data)[-KEPT_OUTPUT:]
            self._unechoed += data
            whole = len(self._unechoed) if len(self._unechoed) > KEPT_OUTPUT else self._unechoed.rfind(b"\n") + 1
            self._echo(self._unechoed[:whole])
            self._unechoed = self._unechoed[whole:]
        else:
            with contextlib.suppress(KeyError):
                self._poll.unregister(self._errors)  # closed, and so always ready
        return len(data)

    def _stack(self) -> str:
        """Have a Python bot's host write where the bot is stuck."""
        if not self._speaks_python:
            return ""
        stack = b""
        with contextlib.suppress(psutil.Error):
            self._process.send_signal(signal.SIGUSR1)
            for _ in range(20):  # the signal ends it, and that closes the pipe
                if self._errors in dict(self._poll.poll(1000 * WATCH_SECONDS)):
                    data = os.read(self._errors, MOST_OUTPUT)
                    stack += data
                    if not data:
                        break
        lines = stack[-4 * KEPT_OUTPUT :].decode(errors="replace").splitlines()
        return "\n".join(line for line in lines if os.path.dirname(__file__) not in line)


def _close(*streams: int) -> None:
    for stream in streams:
        os.close(stream)
