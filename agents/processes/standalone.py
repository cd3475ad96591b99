"""A bot in its own process as a plain agent, for an env's opponent or a seat on the page."""

import contextlib
import os
import threading
import weakref
from collections import Counter
from functools import partial
from typing import Any

from agents.bots.programs import Program
from agents.processes.echo import echo
from agents.processes.launcher import shared_launcher
from agents.processes.pipes import MAX_MOVE_TIME, Fault, Limits
from agents.processes.protocol import RemoteBot
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.view import Event, View


class StandaloneBot:
    """A fault ends its process and raises InputError. A copy, in this process or a fork, starts one of its own."""

    _bot: RemoteBot | None
    _history: tuple[Event, ...] | None  # at its latest decision

    def __init__(self, program: Program, label: str, move_time: float | None = None) -> None:
        self._program, self._label, self._move_time = program, label, move_time
        self._forget_process()

    def __reduce__(self) -> tuple[Any, ...]:
        return StandaloneBot, (self._program, self._label, self._move_time)

    def act(self, view: View) -> int:
        if self._owner != os.getpid():
            self._forget_process()
        with self._lock:
            try:
                bot = self._bot or self._launch(view.game)
                if self._history is None or view.history[: len(self._history)] != self._history:
                    bot.start(view.seat, int(view.rng.integers(2**63)))
                self._history = view.history
                return bot.act(view)
            except Fault as fault:
                self._end_process()
                raise InputError(f"{self._label}: {fault.message}") from None

    def close(self) -> None:
        """End its process, from any thread. An `act` that waits for it then raises."""
        if self._owner == os.getpid():
            if bot := self._bot:
                bot.process.kill()
            with self._lock:
                self._end_process()

    def _forget_process(self) -> None:
        self._owner, self._lock, self._resources = os.getpid(), threading.Lock(), contextlib.ExitStack()
        self._bot = self._history = None

    def _end_process(self) -> None:
        self._bot = self._history = None
        _release(self._resources, self._owner)

    def _launch(self, game: Game) -> RemoteBot:
        self._resources = resources = contextlib.ExitStack()
        weakref.finalize(self, _release_soon, resources, self._owner).atexit = False  # at exit the keeper sees to it
        launcher = resources.enter_context(shared_launcher(linger=True))
        limits = Limits(self._move_time or MAX_MOVE_TIME)
        self._bot = bot = RemoteBot(launcher, self._program, game, limits, partial(echo, Counter(), self._label))
        resources.callback(bot.process.stop)
        bot.greet()
        return bot


def _release(resources: contextlib.ExitStack, owner: int) -> None:
    if owner == os.getpid():
        with contextlib.suppress(ChildProcessError):  # the keeper has ended, and its bots with it
            resources.close()


def _release_soon(resources: contextlib.ExitStack, owner: int) -> None:
    """In a thread, since the collector may strike while the launcher is locked."""
    threading.Thread(target=_release, args=(resources, owner), daemon=True).start()
