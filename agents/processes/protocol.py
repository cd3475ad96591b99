"""The JSON lines that a bot is sent and answers. All that it learns of a game comes from a View."""

import base64
import json
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from agents.bots.batched import hashed_seeds
from agents.bots.programs import Program
from agents.processes.launcher import Launcher
from agents.processes.pipes import BotProcess, Fault, Limits
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten, unknown
from gamecore.game import Game, action_number, actor_of
from gamecore.view import Decisions, Event, View, action_of, guess_at

PROTOCOL = 1
START_UP_SECONDS = 60.0
NEW_GAME_SECONDS = 10.0
ROWS_PER_MOVE_TIME = 32  # a batch has the time of one decision for so many

# What a bot may ask to be sent with each decision. The last is for our own host: a state in which
# all that the seat cannot see has been drawn anew.
PARTS: dict[str, Callable[[View], Any]] = {
    "observation": lambda view: view.observation.tolist(),
    "position": lambda view: view.position(),
    "prompt": lambda view: view.prompt(),
    "guess": lambda view: _packed(view._guess.tobytes()),
}
DEFAULT_PARTS = ("observation", "position")


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


WANTS_NARRATION = encode({"wants": "narration"})  # our host may say this once, before it answers "act"


class RemoteBot:
    """A bot in its own process, which plays one seat at a time. Any method may raise a Fault."""

    def __init__(self, launcher: Launcher, program: Program, game: Game, limits: Limits, echo: Callable[[bytes], None]):
        self.process = BotProcess(launcher, program, game, limits.memory, echo)
        self._program, self._game, self._limits = program, game, limits
        self._parts: Sequence[str] = DEFAULT_PARTS
        self._events_sent = self._sentences_sent = 0
        self.is_batched = False
        self.files: set[Path] = set()  # that a Python bot has read
        self.last_move_seconds = 0.0

    def greet(self) -> str:
        """Wait until the bot has loaded, and give the fingerprint of its files."""
        game = self._game
        hello = {
            "type": "hello",
            "protocol": PROTOCOL,
            "game": game.name,
            "players": game.players,
            "options": game.resolved_options(),
            "action_names": game.action_names,
            "observation_names": game.observation_names,
            "move_time": self._limits.move_time,
        }
        answer = self._ask(hello, "ready", max(START_UP_SECONDS, self._limits.move_time))
        self._parts = answer.get("wants", DEFAULT_PARTS)
        if not isinstance(self._parts, list | tuple):
            raise Fault("protocol", f'"wants" should be a list, not {shorten(self._parts)}')
        for part in self._parts:
            if not isinstance(part, str) or part not in PARTS:
                raise Fault("protocol", f'"wants": {unknown("part", part, [*DEFAULT_PARTS, "prompt"])}')
        self.process.watch()
        self.is_batched = not self._program.command and answer["batched"]
        return self._program.command_fingerprint() if self._program.command else answer["fingerprint"]

    def start(self, seat: int, seed: int) -> None:
        self._events_sent = self._sentences_sent = 0
        self.process.printed = b""
        start = {"type": "start", "seat": seat, "seed": f"{seed:032x}"}
        self._ask(start, "ready", max(NEW_GAME_SECONDS, self._limits.move_time))

    def act(self, view: View) -> int:
        """Give the bot's action, which is legal."""
        legal = view.action_mask.nonzero()[0].tolist()
        message = {"type": "act", "legal": legal, "events": self._news(view.history)}
        message |= {part: PARTS[part](view) for part in self._parts}
        action = self._ask(message, "action", self._limits.move_time, view)["action"]
        try:
            number = action_number(action_of(self._game, action))
        except InputError as error:
            raise Fault("illegal", str(error)) from None
        if number is None or number not in legal:
            raise Fault("illegal", str(self._game.illegal_action(action if number is None else number, legal)))
        return number

    def act_batch(self, decisions: Decisions) -> tuple[Array, dict[int, Fault]]:
        """Give a batched bot's actions, and the fault in each row whose action may not be played."""
        game = self._game
        states = [decisions.states[slot : slot + 1] for slot in decisions.slots]
        guesses = b"".join(guess_at(game, state, actor_of(state)).tobytes() for state in states)
        message = {"type": "act_batch", "guesses": _packed(guesses), "seeds": hashed_seeds(decisions.seeds).tolist()}
        seconds = self._limits.move_time * math.ceil(len(states) / ROWS_PER_MOVE_TIME)
        self.process.printed = b""
        actions = self._ask(message, "actions", seconds)["actions"]
        if not isinstance(actions, list) or len(actions) != len(states):
            raise Fault("protocol", f"answered {len(states)} decisions with {shorten(actions)}")
        faults = {}
        for row, (state, action) in enumerate(zip(states, actions, strict=True)):
            if action_number(action) not in (legal := game.legal_actions(state)):
                faults[row], actions[row] = Fault("illegal", str(game.illegal_action(action, legal))), legal[0]
        return np.array(actions, np.int64), faults

    def end(self, history: Sequence[Event], rewards: Sequence[float]) -> None:
        self.process.watch()
        self.process.tell(encode({"type": "end", "events": self._news(history), "rewards": rewards}))

    def _news(self, history: Sequence[Event]) -> Sequence[Event]:
        news, self._events_sent = history[self._events_sent :], len(history)
        return news

    def _ask(self, message: dict[str, Any], key: str, seconds: float, view: View | None = None) -> dict[str, Any]:
        began = time.perf_counter()
        line = self.process.ask(encode(message), seconds)
        spent = time.perf_counter() - began
        if view and line == WANTS_NARRATION:  # the time that we take to tell it is not the bot's
            told = view.narration()
            news, self._sentences_sent = told[self._sentences_sent :], len(told)
            began = time.perf_counter()
            line = self.process.ask(encode({"type": "narration", "sentences": news}), seconds, spent)
            spent += time.perf_counter() - began
        self.last_move_seconds = spent
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            answer = None
        if isinstance(answer, dict) and not self._program.command:
            self.files.update(map(Path, answer.get("files", ())))
        if isinstance(answer, dict) and "error" in answer:
            kind = "illegal" if answer.get("kind") == "illegal" else "error"
            raise Fault(kind, _text(answer["error"]), _text(answer.get("traceback", "")))
        if not isinstance(answer, dict) or key not in answer:
            said = shorten(line.decode(errors="replace").strip())
            raise Fault("protocol", f'answered "{message["type"]}" with {said}, not one line of JSON with "{key}"')
        return answer


def _packed(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _text(value: object) -> str:
    """JSON can hold half a surrogate pair, which no file can."""
    return str(value).encode(errors="replace").decode()
