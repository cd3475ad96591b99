"""Games with bots in their own processes, where a bot's fault costs it that game and nothing else."""

import contextlib
import os
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from agents.entrants import Entrant
from agents.processes.echo import echo, print_as_text
from agents.processes.launcher import Launcher, shared_launcher
from agents.processes.pipes import Fault, Limits
from agents.processes.protocol import RemoteBot
from agents.scripted import ScriptedAgent
from gamecore import records
from gamecore.compiler import Array
from gamecore.errors import FaultIn, InputError
from gamecore.game import Game
from gamecore.streams import bot_seed
from gamecore.table import Table
from gamecore.view import CompiledAgent, Decisions, View

TRIAL_SEED = 2**62 + 25  # of a deal that no game has
FILES_PER_IDLE_PROCESS = 16  # it holds three; the rest are for other referees and for Kreeda

_echoed: "weakref.WeakKeyDictionary[Launcher, Counter[str]]" = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class ForfeitReport:
    """A forfeit, with all that the bot's author needs to mend it."""

    game: int  # its number
    seat: int
    name: str
    kind: str  # error, timeout, exit, flood, memory, illegal or protocol
    message: str
    step: int  # how many steps of the game's record came before it
    traceback: str = ""
    output: str = ""  # the end of what the bot printed in that game

    @classmethod
    def of(cls, fault: Fault, game: int, seat: int, name: str, step: int) -> "ForfeitReport":
        return cls(game, seat, name, fault.kind, fault.message, step, fault.traceback, fault.output)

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
        self._batched: dict[int, RemoteBot] = {}  # by the entrant's id: one process plays all its seats
        self._chances: Counter[str] = Counter()  # a bot's games, or a batched one's calls
        self._timeouts: Counter[str] = Counter()
        self.files: defaultdict[str, set[Path]] = defaultdict(set)  # that each Python bot has read, by its label
        self.decisions = 0
        self.thinking_seconds = self.slowest_seconds = 0.0
        self.peak_memory = 0

    def admit(self, entrant: Entrant, on_trial: bool = False) -> Entrant:
        """Load a bot once, so that one which cannot start is named before any game. Note its fingerprint.

        `on_trial`, a Python bot also makes one decision, by which most have read all their files.
        """
        if (program := entrant.program) is None:
            return entrant
        bot = self._launch(replace(entrant, program=replace(program, is_on_trial=on_trial)))
        try:
            fingerprint = bot.greet()
            if on_trial and not program.command:
                self._try_out(bot)
            return replace(entrant, program=replace(program, fingerprint=fingerprint, is_batched=bot.is_batched))
        except Fault as fault:
            if fault.kind == "illegal":  # our host has said why it is no bot
                raise FaultIn(entrant.name, fault.message) from None
            last_words = bot.process.last_output().strip().splitlines()[-1:]
            cause = ": ".join([fault.message, *(last_words if fault.kind == "exit" else [])])
            raise FaultIn(entrant.name, f"cannot start: {cause}") from None
        finally:
            bot.process.stop()

    def _try_out(self, bot: RemoteBot) -> None:
        table = Table(self._game, TRIAL_SEED)
        table.resolve_chance()
        with contextlib.suppress(Fault):  # its games will tell of it
            bot.start(table.actor, TRIAL_SEED)
            bot.act(table.view(table.actor))

    def play(self, table: Table, seated: Sequence[Entrant]) -> list[ForfeitReport]:
        """Play a game until it ends or no bot is left in it. From a bot's fault on, `stand_in` plays its seat."""
        forfeits: list[ForfeitReport] = []
        batched: dict[int, CompiledAgent] = {}  # by seat
        table.resolve_chance()
        for seat, entrant in enumerate(seated):
            if entrant.program and entrant.program.is_batched:
                batched[seat] = _OneRow(self, entrant)
            elif entrant.program:
                with self._forfeiting(table, seat, entrant, forfeits):
                    self._seat(entrant, seat).start(seat, bot_seed(table.seed, table.game_number, seat))
        while (self._busy or batched) and not table.over:
            seat = table.actor
            if seat in self._busy:
                with self._forfeiting(table, seat, seated[seat], forfeits):
                    table.take_step(self._ask(self._busy[seat], table.view(seat)))
                    table.resolve_chance()
            elif seat in batched:
                with self._forfeiting(table, seat, seated[seat], forfeits):
                    agent = batched.pop(seat)  # a fault leaves it out
                    table.play(table.ask(agent))
                    batched[seat] = agent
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
        self._chances.update(entrant.label for entrant in seated if not entrant.is_batched)
        self._timeouts.update(one.name for one in forfeits if one.kind == "timeout" and not seated[one.seat].is_batched)
        return forfeits

    def ask_batch(self, entrant: Entrant, decisions: Decisions) -> tuple[Array, dict[int, Fault]]:
        """Give a batched bot's actions, and by row its faults. One that is no single row's costs it all of them."""
        rows, key = len(decisions.slots), id(entrant)
        try:
            if key not in self._batched:
                self._require_patience(entrant, "calls")
                self._batched[key] = self._launch(entrant)
                self._greet(self._batched[key], entrant)
            answer = self._batched[key].act_batch(decisions)
            self._note_time(self._batched[key], rows)
            self._batched[key].process.watch()
            self.peak_memory = max(self.peak_memory, self._batched[key].process.peak_memory)
        except Fault as fault:
            self._timeouts[entrant.label] += fault.kind == "timeout"
            _stop_after(fault, self._batched.pop(key, None))
            return np.zeros(rows, np.int64), dict.fromkeys(range(rows), fault)
        finally:
            self._chances[entrant.label] += 1
        return answer

    def close(self) -> None:
        sound = [*self._batched.values(), *(bot for _, bot in self._idle)]
        endings = [bot.process.stop for bot in self._busy.values()] + [bot.process.dismiss for bot in sound]
        for end in endings:
            with contextlib.suppress(ChildProcessError):  # the keeper has ended, and its bots with it
                end()
        self._busy, self._batched, self._idle = {}, {}, []

    def _is_crowded(self) -> bool:
        """Idle bots may hold half of one core's share of the machine's memory."""
        held = sum(bot.process.peak_memory for _, bot in self._idle)
        too_many = len(self._idle) * FILES_PER_IDLE_PROCESS > os.sysconf("SC_OPEN_MAX")
        return too_many or held > psutil.virtual_memory().total / (2 * (os.cpu_count() or 1))

    def _seat(self, entrant: Entrant, seat: int) -> RemoteBot:
        self._require_patience(entrant, "games")
        for place, (owner, _) in enumerate(self._idle):
            if owner is entrant:
                self._busy[seat] = self._idle.pop(place)[1]
                return self._busy[seat]
        self._busy[seat] = self._launch(entrant)
        self._greet(self._busy[seat], entrant)
        return self._busy[seat]

    def _require_patience(self, entrant: Entrant, chances: str) -> None:
        if self._patience and self._patience <= self._timeouts[entrant.label] == self._chances[entrant.label]:
            raise Fault(
                "timeout", f"was not asked: it ran out of time in its first {self._patience} {chances} of a batch"
            )

    def _launch(self, entrant: Entrant) -> RemoteBot:
        assert entrant.program
        passed_on = partial(echo, _echoed.setdefault(self._launcher, Counter()), entrant.label)
        bot = RemoteBot(self._launcher, entrant.program, self._game, self._limits, passed_on)
        bot.files = self.files[entrant.label]
        return bot

    def _greet(self, bot: RemoteBot, entrant: Entrant) -> None:
        assert entrant.program
        if entrant.program.fingerprint not in (bot.greet(), ""):
            raise InputError(f"{entrant.label}: its files are not the ones that this run began with; run it again")

    def _ask(self, bot: RemoteBot, view: View) -> int:
        action = bot.act(view)
        self._note_time(bot, decisions=1)
        return action

    def _note_time(self, bot: RemoteBot, decisions: int) -> None:
        self.decisions += decisions
        self.thinking_seconds += bot.last_move_seconds
        self.slowest_seconds = max(self.slowest_seconds, bot.last_move_seconds)

    @contextlib.contextmanager
    def _forfeiting(self, table: Table, seat: int, entrant: Entrant, forfeits: list[ForfeitReport]) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            _stop_after(fault, self._busy.pop(seat, None))
            forfeits.append(ForfeitReport.of(fault, table.game_number, seat, entrant.label, len(table.steps)))


class _OneRow(CompiledAgent):
    """A batched bot at a table with bots that are not, where games are played one by one."""

    def __init__(self, referee: Referee, entrant: Entrant) -> None:
        self._referee, self._entrant = referee, entrant

    def choose(self, decisions: Decisions) -> Array:
        actions, faults = self._referee.ask_batch(self._entrant, decisions)
        if faults:
            raise faults[0]
        return actions


def _stop_after(fault: Fault, bot: RemoteBot | None) -> None:
    if bot:
        bot.process.stop()
        fault.output = bot.process.last_output()


@contextlib.contextmanager
def refereeing(game: Game, limits: Limits, patience: int | None = None, linger: bool = False) -> Iterator[Referee]:
    """Give a referee, and end its bots' processes afterwards."""
    with shared_launcher(linger) as launcher, contextlib.closing(Referee(launcher, game, limits, patience)) as referee:
        yield referee


def report_forfeit(forfeit: ForfeitReport) -> None:
    print_as_text(forfeit.lines())
