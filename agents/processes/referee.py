"""Games with bots in their own processes, where a bot's fault costs it that game and nothing else."""

import contextlib
import os
import sys
import threading
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import psutil

from agents.bots import Program
from agents.processes.launcher import Launcher, shared_launcher
from agents.processes.pipes import MAX_MOVE_TIME, Fault, Limits
from agents.processes.protocol import RemoteBot
from agents.scripted import ScriptedAgent
from gamecore import records
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.showing.svg import printable
from gamecore.streams import bot_seed
from gamecore.table import Table
from gamecore.view import Event, View

if TYPE_CHECKING:
    from agents.names import Entrant

FILES_PER_IDLE_PROCESS = 16  # it holds three; the rest are for other referees and for Kreeda
MOST_ECHOED = 16 * 1024  # of each bot's output, for each launcher

_echoed: "weakref.WeakKeyDictionary[Launcher, Counter[str]]" = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Forfeit:
    game: int  # its number
    seat: int
    name: str
    kind: str  # error, timeout, exit, flood, memory, illegal or protocol
    message: str
    step: int  # how many steps of the game's record came before it
    traceback: str = ""
    output: str = ""  # the end of what the bot printed in that game

    def noted(self) -> records.Forfeit:
        """Give it as a game's record holds it."""
        return records.Forfeit(self.seat, self.message, self.step)

    def lines(self) -> list[str]:
        """Tell a person of it."""
        head = f"{self.name} forfeited game {self.game} in seat {self.seat} ({self.kind}): {self.message}"
        return [head, *(f"  {line}" for line in self.traceback.expandtabs().splitlines())]


class Referee:
    """Keeps bots' processes from game to game, one for each seat, and replaces one after a fault.

    A bot that runs out of time in each of its first `patience` games forfeits the rest unasked.
    """

    def __init__(self, launcher: Launcher, game: Game, limits: Limits, patience: int | None = None) -> None:
        self._launcher, self._game, self._limits, self._patience = launcher, game, limits, patience
        self.stand_in = ScriptedAgent(game, "random")
        self._idle: list[tuple[Entrant, RemoteBot]] = []
        self._busy: dict[int, RemoteBot] = {}  # by seat
        self._seats_taken: Counter[str] = Counter()
        self._timeouts: Counter[str] = Counter()
        self.decisions = 0
        self.thinking_seconds = self.slowest_seconds = 0.0
        self.peak_memory = 0

    def admit(self, entrant: "Entrant") -> "Entrant":
        """Load a bot once, so that one which cannot start is named before any game. Note its fingerprint."""
        if entrant.program is None:
            return entrant
        bot = self._launch(entrant)
        try:
            return replace(entrant, program=replace(entrant.program, fingerprint=bot.greet()))
        except Fault as fault:
            last_words = bot.process.printed.decode(errors="replace").strip().splitlines()[-1:]
            cause = ": ".join([fault.message, *(last_words if fault.kind == "exit" else [])])
            if not cause.startswith(entrant.name.rpartition(":")[0] or entrant.name):
                cause = f"{entrant.name}: cannot start: {cause}"
            raise InputError(cause) from None
        finally:
            bot.process.stop()

    def play(self, table: Table, seated: Sequence["Entrant"]) -> list[Forfeit]:
        """Play a game until it ends or no bot is left in it. From a bot's fault on, `stand_in` plays its seat."""
        forfeits: list[Forfeit] = []
        table.resolve_chance()
        for seat, entrant in enumerate(seated):
            if entrant.program:
                with self._forfeiting(table, seat, entrant, forfeits):
                    self._seat(entrant, seat).start(seat, bot_seed(table.seed, table.game_number, seat))
        while self._busy and not table.over:
            seat = table.actor
            if seat in self._busy:
                with self._forfeiting(table, seat, seated[seat], forfeits):
                    table.take_step(self._ask(self._busy[seat], table.view(seat)))
                    table.resolve_chance()
            else:
                table.play(table.ask(seated[seat].compiled or self.stand_in))
        rewards = table.game.rewards(table.state).tolist()
        for seat, bot in list(self._busy.items()):
            with self._forfeiting(table, seat, seated[seat], forfeits):
                bot.end(table.history(seat), rewards)
                self.peak_memory = max(self.peak_memory, bot.process.peak_memory)
                self._idle.append((seated[seat], self._busy.pop(seat)))
        while len(self._idle) > self._game.players and self._is_crowded():
            self._idle.pop(0)[1].process.dismiss()
        self._seats_taken.update(entrant.label for entrant in seated)
        self._timeouts.update(forfeit.name for forfeit in forfeits if forfeit.kind == "timeout")
        return forfeits

    def close(self) -> None:
        endings = [bot.process.stop for bot in self._busy.values()] + [bot.process.dismiss for _, bot in self._idle]
        for end in endings:
            with contextlib.suppress(ChildProcessError):  # the keeper has ended, and its bots with it
                end()
        self._busy, self._idle = {}, []

    def _is_crowded(self) -> bool:
        """Idle bots may hold half of one core's share of the machine's memory."""
        held = sum(bot.process.peak_memory for _, bot in self._idle)
        too_many = len(self._idle) * FILES_PER_IDLE_PROCESS > os.sysconf("SC_OPEN_MAX")
        return too_many or held > psutil.virtual_memory().total / (2 * (os.cpu_count() or 1))

    def _seat(self, entrant: "Entrant", seat: int) -> RemoteBot:
        assert entrant.program
        timeouts = self._timeouts[entrant.label]
        if self._patience and self._patience <= timeouts == self._seats_taken[entrant.label]:
            raise Fault("timeout", f"was not asked: it ran out of time in its first {self._patience} games of a batch")
        for place, (owner, _) in enumerate(self._idle):
            if owner is entrant:
                self._busy[seat] = self._idle.pop(place)[1]
                return self._busy[seat]
        self._busy[seat] = self._launch(entrant)
        if entrant.program.fingerprint not in (self._busy[seat].greet(), ""):
            raise InputError(f"{entrant.label}: its files are not the ones that this run began with; run it again")
        return self._busy[seat]

    def _launch(self, entrant: "Entrant") -> RemoteBot:
        assert entrant.program
        echo = partial(_echo, _echoed.setdefault(self._launcher, Counter()), entrant.label)
        return RemoteBot(self._launcher, entrant.program, self._game, self._limits, echo)

    def _ask(self, bot: RemoteBot, view: View) -> int:
        action = bot.act(view)
        self.decisions += 1
        self.thinking_seconds += bot.last_move_seconds
        self.slowest_seconds = max(self.slowest_seconds, bot.last_move_seconds)
        return action

    @contextlib.contextmanager
    def _forfeiting(self, table: Table, seat: int, entrant: "Entrant", forfeits: list[Forfeit]) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            output = ""
            if bot := self._busy.pop(seat, None):
                bot.process.stop()
                output = bot.process.printed.decode(errors="replace")
            where = table.game_number, seat, entrant.label
            forfeits.append(Forfeit(*where, fault.kind, fault.message, len(table.steps), fault.traceback, output))


@contextlib.contextmanager
def refereeing(game: Game, limits: Limits, patience: int | None = None, linger: bool = False) -> Iterator[Referee]:
    """Give a referee, and end its bots' processes afterwards."""
    with shared_launcher(linger) as launcher, contextlib.closing(Referee(launcher, game, limits, patience)) as referee:
        yield referee


class UnrefereedBot:
    """A program as a plain agent, for an env's opponents. It has no time limit, and a fault raises InputError."""

    def __init__(self, program: Program, label: str) -> None:
        self._program, self._label = program, label
        self._bot: RemoteBot | None = None
        self._history: tuple[Event, ...] | None = None

    def act(self, view: View) -> int:
        try:
            self._bot = self._bot or self._launch(view.game)
            if self._history is None or view.history[: len(self._history)] != self._history:
                self._bot.start(view.seat, int(view.rng.integers(2**63)))
            self._history = view.history
            return self._bot.act(view)
        except Fault as fault:
            raise InputError(f"{self._label}: {fault.message}") from None

    def _launch(self, game: Game) -> RemoteBot:
        resources = contextlib.ExitStack()
        # In a thread, since the collector may strike while the launcher is locked. At exit the keeper sees to it.
        weakref.finalize(self, threading.Thread(target=resources.close, daemon=True).start).atexit = False
        launcher = resources.enter_context(shared_launcher(linger=True))
        bot = RemoteBot(launcher, self._program, game, Limits(MAX_MOVE_TIME), partial(_echo, Counter(), self._label))
        resources.callback(bot.process.stop)
        bot.greet()
        return bot


def _echo(echoed: Counter[str], label: str, data: bytes) -> None:
    """Pass on the first of what a bot prints."""
    room = MOST_ECHOED - echoed[label]
    echoed[label] += len(data)
    lines = data[: max(room, 0)].decode(errors="replace").expandtabs().splitlines()
    if 0 <= room < len(data):
        lines.append("(the rest of its output is not shown)")
    _print_as_text(f"[{label}] {line}" for line in lines)


def report_forfeit(forfeit: Forfeit) -> None:
    _print_as_text(forfeit.lines())


def _print_as_text(lines: Iterable[str]) -> None:
    """Write to stderr, without anything that the terminal would obey."""
    for line in lines:
        print(printable(line), file=sys.stderr)
