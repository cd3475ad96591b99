"""From a name, a bot's class or an object to an entrant: an agent that is ready for a game."""

import importlib
import math
import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from agents.bots.batched import BatchedBot
from agents.bots.loading import LoadedBot, is_bot
from agents.bots.naming import BotName
from agents.bots.programs import Program, command_program, file_program, is_command_name
from agents.bots.submissions import SUFFIXES, WEIGHTS_SUFFIX, main_file
from agents.play.arena import is_choiceless
from agents.processes.standalone import StandaloneBot
from agents.scripted import ScriptedAgent, styles_of
from agents.spec import KINDS, AgentSpec
from agents.weights.files import Weights, method_of
from gamecore.errors import FaultIn, InputError, faults_in, shorten, unknown
from gamecore.game import Game, game_of
from gamecore.reading.settings_files import WINDOWS_SEPARATORS
from gamecore.schema import plain_name
from gamecore.view import Agent, CompiledAgent

NAMED = str, os.PathLike, AgentSpec


@dataclass(frozen=True)
class Entrant:
    """An agent as a match sees it: one that all games share, or a bot made for each.

    A bot with `act_batch` is shared, as `compiled`. One with a `program` plays in a process of its own.
    """

    label: str
    name: str
    compiled: CompiledAgent | None = None
    bot: Callable[[], Agent] | None = None
    program: Program | None = None
    spec: AgentSpec | None = None  # if it was named

    def make(self, move_time: float | None = None) -> Agent:
        """Give the agent for one seat of one game. `move_time` limits a bot in its own process."""
        if self.program:
            return StandaloneBot(self.program, self.label, move_time)
        return self.compiled or self.bot()  # type: ignore[misc]

    @property
    def weights(self) -> Weights | None:
        held = getattr(self.compiled, "weights", None)
        return held if isinstance(held, Weights) else None

    def untrained_for(self, game: Game) -> list[str]:
        """Name the options whose values its weights never met."""
        unseen = self.weights.untrained_for(game) if self.weights else []
        return [] if unseen and is_choiceless([game]) else unseen

    @property
    def bot_maker(self) -> Callable[[], Any] | None:
        """What makes the user's bot, if that plays in this process."""
        return self.compiled.make if isinstance(self.compiled, BatchedBot) else self.bot

    @property
    def is_batched(self) -> bool:
        """Whether it is a user's bot with `act_batch`. Of a program, this is known once a referee has admitted it."""
        return self.program.is_batched if self.program else isinstance(self.compiled, BatchedBot)

    @property
    def plays_one_by_one(self) -> bool:
        return self.compiled is None and not self.is_batched

    @property
    def holds_interpreter(self) -> bool:
        """Whether playing it is mostly Python, which threads would not share out."""
        return self.compiled is None or self.bot_maker is not None


@dataclass(frozen=True)
class Instance:
    """The maker of a bot that a user has made already. That one object plays all its seats and games."""

    bot: Any

    def __call__(self) -> Any:
        return self.bot


def load(name: str, env: Any) -> Agent:
    """Make the agent of this name, for any of our envs or for a game."""
    return entrant(name, game_of(env, "agents.load")).make()


def maker(name: object, game: Game) -> Callable[[], Agent]:
    return entrant(name, game).make


def entrant(given: object, game: Game) -> Entrant:
    """Resolve a name, a bot's class or an agent. A fault shows here, before any game is played."""
    if isinstance(given, Entrant):
        return given
    if isinstance(given, NAMED):
        found = isolated_entrant(given, game)
        if not (found.program and found.program.name):
            return found
        with faults_in(found.name):
            loaded = LoadedBot(found.program.name, found.program.folder)
            return replace(_bot_entrant(found.label, found.name, loaded, loaded.is_batched, game), spec=found.spec)
    if not is_bot(given):
        raise InputError(f"an agent is a name or has a method act(self, view); {shorten(given)} is neither")
    name = (given if isinstance(given, type) else type(given)).__name__
    if isinstance(given, CompiledAgent):
        label = given.label if isinstance(given, BatchedBot) else name
        return Entrant(label, label, compiled=given)
    make = given if isinstance(given, type) else Instance(given)
    return _bot_entrant(name, name, make, hasattr(given, "act_batch"), game)


def _bot_entrant(label: str, name: str, make: Callable[[], Any], is_batched: bool, game: Game) -> Entrant:
    return Entrant(label, name, BatchedBot(game, label, make)) if is_batched else Entrant(label, name, bot=make)


def isolated_entrant(given: object, game: Game) -> Entrant:
    """As `entrant`, but a user's bot is to play in its own process, and none of its code runs here."""
    if isinstance(given, NAMED):
        spec = given if isinstance(given, AgentSpec) else AgentSpec.parse(given)
        found = _resolve(spec, game)
        if isinstance(found, Program):
            return Entrant(spec.label, spec.name, program=found, spec=spec)
        return Entrant(spec.label, spec.name, found, spec=spec)
    made = entrant(given, game)
    if made.bot_maker is None:
        return made
    import cloudpickle  # it can send a class that was typed into a notebook

    try:
        pickled = cloudpickle.dumps(made.bot_maker)
    except (pickle.PicklingError, TypeError) as error:
        raise FaultIn(made.label, f"cannot be sent to a process of its own: {error}") from None
    program = Program(os.getcwd(), pickled=pickled, is_batched=made.compiled is not None)
    return Entrant(made.label, made.name, program=program)


def _resolve(spec: AgentSpec, game: Game) -> CompiledAgent | Program:
    name, folder = spec.name, spec.folder
    if is_command_name(name):
        return command_program(name, folder)
    if spec.kind in styles_of(game):
        return ScriptedAgent(game, spec.kind, **_script_weights(name))
    if spec.kind in KINDS:
        return importlib.import_module(KINDS[spec.kind].module).from_spec(game, spec)
    bot = BotName.parse(name)
    if not os.path.exists(folder / bot.source):
        bot = replace(bot, source=bot.source.translate(WINDOWS_SEPARATORS))
    path = folder / os.path.expanduser(bot.source)
    if bot.is_module and not (bot.source.lower().endswith(".zip") and os.path.isfile(path)):
        return Program(str(folder), name=name)
    if not bot.source or not os.path.exists(path):
        if bot.source.lower().endswith(SUFFIXES) or "/" in bot.source:
            raise FaultIn(name, f"there is no file {bot.source}")
        raise unknown("agent", bot.source or name, [*styles_of(game), *KINDS])
    with faults_in(name):
        file = main_file(path)
    if file.suffix.lower() == WEIGHTS_SUFFIX:
        return _resolve(replace(spec, kind=method_of(file), weights=file), game)
    return file_program(bot, file, folder, path)


def _script_weights(name: str) -> dict[str, float]:
    text = name.partition(":")[2]
    try:
        weights = {plain_name(key): float(value) for key, value in (p.split("=") for p in text.split(",") if p)}
        if all(map(math.isfinite, weights.values())):
            return weights
    except ValueError:
        pass
    raise FaultIn(name, "weights are written as NAME=NUMBER,NAME=NUMBER")
