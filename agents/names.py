"""One string names an agent: `heuristic`, `mcts:2000`, `ppo:runs/v`, `bots/mine.py:Bot`, `LABEL=NAME`."""

import importlib
import math
import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from agents.bots import COMMAND_PREFIX, Program, bot_class, program_named
from agents.scripted import ScriptedAgent, styles_of
from gamecore.errors import InputError, shorten, unknown
from gamecore.game import Game
from gamecore.schema import plain_name
from gamecore.view import Agent, CompiledAgent

# Each module has `from_name(game, argument)`, where the argument is what follows the colon.
AGENT_MODULES = {"mcts": "agents.mcts", "ppo": "agents.policy", "expert": "agents.expert"}


@dataclass(frozen=True)
class Entrant:
    """An agent as a match sees it: a compiled one that all games share, or a bot made for each.

    A bot with a `program` plays in a process of its own.
    """

    label: str
    name: str
    compiled: CompiledAgent | None = None
    bot: Callable[[], Agent] | None = None
    program: Program | None = None

    def make(self) -> Agent:
        if self.program:
            from agents.processes.referee import UnrefereedBot  # few callers need it

            return UnrefereedBot(self.program, self.label)
        return self.compiled or self.bot()  # type: ignore[misc]


def load(name: str, env: Any) -> Agent:
    """Make the agent of this name, for any of our envs or for a game."""
    game = getattr(getattr(env, "unwrapped", env), "game", env)
    if not isinstance(game, Game):
        raise InputError(f"agents.load needs one of Kreeda's envs, not {shorten(env)}")
    return entrant(name, game).make()


def maker(name: object, game: Game) -> Callable[[], Agent]:
    return entrant(name, game).make


def entrant(given: object, game: Game) -> Entrant:
    """Resolve a name, a bot's class or an agent. A fault shows here, before any game is played."""
    if isinstance(given, Entrant):
        return given
    if isinstance(given, str):
        found = isolated_entrant(given, game)
        is_python = found.program and not is_command(given)
        return Entrant(found.label, found.name, bot=bot_class(found.name)) if is_python else found
    if not hasattr(given, "act"):
        raise InputError(f"an agent is a name or has a method act(self, view); {shorten(given)} is neither")
    if isinstance(given, type):
        return Entrant(given.__name__, given.__name__, bot=given)
    name = type(given).__name__
    if isinstance(given, CompiledAgent):
        return Entrant(name, name, compiled=given)
    return Entrant(name, name, bot=lambda: given)


def isolated_entrant(given: object, game: Game) -> Entrant:
    """As `entrant`, but a user's bot is to play in its own process, and none of its code runs here."""
    if isinstance(given, str):
        label, name = split_label(given)
        agent = _built_in(name, game)
        return Entrant(label, name, compiled=agent) if agent else Entrant(label, name, program=program_named(name))
    found = entrant(given, game)
    if found.bot is None:
        return found
    import cloudpickle  # it can send a class that was typed into a notebook

    try:
        return replace(found, bot=None, program=Program(os.getcwd(), pickled=cloudpickle.dumps(found.bot)))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"{found.label}: cannot be sent to a process of its own: {error}") from None


def is_command(given: object) -> bool:
    return isinstance(given, str) and split_label(given)[1].lower().startswith(COMMAND_PREFIX)


def split_label(text: str) -> tuple[str, str]:
    label, equals, name = (part.strip() for part in text.partition("="))
    if equals and label and ":" not in label and not os.path.isfile(text.rpartition(":")[0]):
        return label, name
    return text.strip(), text.strip()


def policy_in(agent: str) -> tuple[str, str] | None:
    """Split the name of an agent that has a trained policy: what leads to its path, and the path."""
    kind, _, argument = split_label(agent)[1].partition(":")
    if plain_name(kind) == "expert":
        budget, _, path = argument.partition(":")
        return f"expert:{budget}:", path
    return ("ppo:", argument) if plain_name(kind) == "ppo" else None


def _built_in(name: str, game: Game) -> CompiledAgent | None:
    kind, colon, argument = name.partition(":")
    kind = plain_name(kind)
    if kind in styles_of(game):
        return ScriptedAgent(game, kind, **_weights(name, argument))
    if kind in AGENT_MODULES:
        return importlib.import_module(AGENT_MODULES[kind]).from_name(game, argument)
    if colon or name.endswith(".py"):
        return None
    raise unknown("agent", name, [*styles_of(game), *AGENT_MODULES])


def _weights(name: str, text: str) -> dict[str, float]:
    try:
        weights = {plain_name(key): float(value) for key, value in (p.split("=") for p in text.split(",") if p)}
        if all(map(math.isfinite, weights.values())):
            return weights
    except ValueError:
        pass
    raise InputError(f"{name}: weights are written as NAME=NUMBER,NAME=NUMBER")
