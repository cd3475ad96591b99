"""The JSON lines that a bot is sent and answers. All that it learns of a game comes from a View."""

import base64
import json
import time
from collections.abc import Callable, Sequence
from typing import Any

from agents.bots import Program
from agents.processes.launcher import Launcher
from agents.processes.pipes import BotProcess, Fault, Limits
from gamecore.errors import shorten, unknown
from gamecore.game import Game, action_number
from gamecore.view import Event, View

PROTOCOL = 1
START_UP_SECONDS = 60.0
NEW_GAME_SECONDS = 10.0

# What a bot may ask to be sent with each decision. The last is for our own host: a state in which
# all that the seat cannot see has been drawn anew.
PARTS: dict[str, Callable[[View], Any]] = {
    "observation": lambda view: view.observation.tolist(),
    "position": lambda view: view.position(),
    "guess": lambda view: base64.b64encode(view._guess.tobytes()).decode(),
}
DEFAULT_PARTS = ("observation", "position")


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


class RemoteBot:
    """A bot in its own process, which plays one seat at a time. Any method may raise a Fault."""

    def __init__(self, launcher: Launcher, program: Program, game: Game, limits: Limits, echo: Callable[[bytes], None]):
        self.process = BotProcess(launcher, program, game, limits.memory, echo)
        self._program, self._game, self._limits = program, game, limits
        self._parts: Sequence[str] = DEFAULT_PARTS
        self._events_sent = 0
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
                raise Fault("protocol", f'"wants": {unknown("part", part, DEFAULT_PARTS)}')
        self.process.watch()
        return self._program.command_fingerprint() if self._program.command else answer["fingerprint"]

    def start(self, seat: int, seed: int) -> None:
        self._events_sent = 0
        self.process.printed = b""
        start = {"type": "start", "seat": seat, "seed": f"{seed:032x}"}
        self._ask(start, "ready", max(NEW_GAME_SECONDS, self._limits.move_time))

    def act(self, view: View) -> int:
        """Give the bot's action, which is legal."""
        legal = view.action_mask.nonzero()[0].tolist()
        message = {"type": "act", "legal": legal, "events": self._news(view.history)}
        message |= {part: PARTS[part](view) for part in self._parts}
        began = time.perf_counter()
        action = self._ask(message, "action", self._limits.move_time)["action"]
        self.last_move_seconds = time.perf_counter() - began
        # Python bots answer with numbers only, here as in our own process.
        named = self._game.action_numbers.get(action) if self._program.command and isinstance(action, str) else None
        number = action_number(action) if named is None else named
        if number is None or number not in legal:
            raise Fault("illegal", str(self._game.illegal_action(action if number is None else number, legal)))
        return number

    def end(self, history: Sequence[Event], rewards: Sequence[float]) -> None:
        self.process.watch()
        self.process.tell(encode({"type": "end", "events": self._news(history), "rewards": rewards}))

    def _news(self, history: Sequence[Event]) -> Sequence[Event]:
        news, self._events_sent = history[self._events_sent :], len(history)
        return news

    def _ask(self, message: dict[str, Any], key: str, seconds: float) -> dict[str, Any]:
        line = self.process.ask(encode(message), seconds)
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            answer = None
        if isinstance(answer, dict) and "error" in answer:
            kind = "illegal" if answer.get("kind") == "illegal" else "error"
            raise Fault(kind, _text(answer["error"]), _text(answer.get("traceback", "")))
        if not isinstance(answer, dict) or key not in answer:
            said = shorten(line.decode(errors="replace").strip())
            raise Fault("protocol", f'answered "{message["type"]}" with {said}, not one line of JSON with "{key}"')
        return answer


def _text(value: object) -> str:
    """JSON can hold half a surrogate pair, which no file can."""
    return str(value).encode(errors="replace").decode()
