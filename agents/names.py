"""One string names an agent: `heuristic`, `mcts:2000`, `ppo:runs/v`, `bots/mine.py:Bot`, `LABEL=NAME`."""

import importlib
import math
import os
import pickle
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.batched import BatchedBot
from agents.bots.keys import require_no_key
from agents.bots.loading import LoadedBot, is_bot
from agents.bots.naming import BotName
from agents.bots.programs import COMMAND_PREFIX, Program, command_program, command_words, file_program, is_command_name
from agents.bots.submissions import SUFFIXES, WEIGHTS_SUFFIX, main_file
from agents.editions import names_an_edition
from agents.processes.standalone import StandaloneBot
from agents.scripted import ScriptedAgent, styles_of
from agents.weight_files import method_of
from gamecore.errors import InputError, faults_in, shorten, unknown
from gamecore.files import StrPath
from gamecore.game import Game, game_of
from gamecore.reading.settings_files import WINDOWS_SEPARATORS, beside
from gamecore.schema import plain_name
from gamecore.view import Agent, CompiledAgent

# Each module has `from_name(game, argument)`, where the argument is what follows the colon.
AGENT_MODULES = {
    "mcts": "agents.mcts",
    "ppo": "agents.policy",
    "expert": "agents.expert",
    "planner": "agents.planner.agent",
    "level": "agents.planner.levels",
}
# The agents that end in the path of their weights, each with the number of arguments before it.
TRAINED_AGENTS = {"ppo": 0, "planner": 0, "expert": 1, "level": 1}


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

    def make(self, move_time: float | None = None) -> Agent:
        """Give the agent for one seat of one game. `move_time` limits a bot in its own process."""
        if self.program:
            return StandaloneBot(self.program, self.label, move_time)
        return self.compiled or self.bot()  # type: ignore[misc]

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
    if isinstance(given, str | os.PathLike):
        found = isolated_entrant(given, game)
        if not (found.program and found.program.name):
            return found
        loaded = LoadedBot(found.program.name, found.program.folder)
        return _bot_entrant(found.label, found.name, loaded, loaded.is_batched, game)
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


def isolated_entrant(given: object, game: Game, folder: StrPath = ".") -> Entrant:
    """As `entrant`, but a user's bot is to play in its own process, and none of its code runs here.

    The paths in a name start from `folder`.
    """
    if isinstance(given, str | os.PathLike):
        label, name = split_label(os.fspath(given))
        found = _resolve(name, game, Path(folder).absolute())
        return Entrant(label, name, program=found) if isinstance(found, Program) else Entrant(label, name, found)
    made = entrant(given, game)
    if made.bot_maker is None:
        return made
    import cloudpickle  # it can send a class that was typed into a notebook

    try:
        pickled = cloudpickle.dumps(made.bot_maker)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"{made.label}: cannot be sent to a process of its own: {error}") from None
    program = Program(os.getcwd(), pickled=pickled, is_batched=made.compiled is not None)
    return Entrant(made.label, made.name, program=program)


def _resolve(name: str, game: Game, folder: Path) -> CompiledAgent | Program:
    require_no_key(name)
    if is_command_name(name):
        return command_program(name, folder)
    kind, _, argument = name.partition(":")
    kind = plain_name(kind)
    if kind in styles_of(game):
        return ScriptedAgent(game, kind, **_weights(name, argument))
    if kind in AGENT_MODULES:
        argument = agent_beside(name, folder).partition(":")[2] if folder != Path.cwd() else argument
        return importlib.import_module(AGENT_MODULES[kind]).from_name(game, argument)
    bot = BotName.parse(name)
    if not os.path.exists(folder / bot.source):
        bot = replace(bot, source=bot.source.translate(WINDOWS_SEPARATORS))
    path = folder / os.path.expanduser(bot.source)
    if bot.is_module and not (bot.source.lower().endswith(".zip") and os.path.isfile(path)):
        return Program(str(folder), name=name)
    if not bot.source or not os.path.exists(path):
        if bot.source.lower().endswith(SUFFIXES) or "/" in bot.source:
            raise InputError(f"{name}: there is no file {bot.source}")
        raise unknown("agent", bot.source or name, [*styles_of(game), *AGENT_MODULES])
    with faults_in(name):
        file = main_file(path)
    if file.suffix.lower() == WEIGHTS_SUFFIX:
        return _resolve(f"{method_of(file)}:{file}", game, folder)
    return file_program(bot, file, folder, path)


def agent_beside(name: str, folder: StrPath, keep_label: bool = False) -> str:
    """Make the paths in any agent's name start from `folder`, such as that of the settings file that names it.

    With `keep_label`, a name that this changes is labelled with what was typed.
    """
    require_no_key(name)
    label, typed = split_label(name)
    moved = _with_paths_from(typed, Path(folder).expanduser().absolute())
    if moved is None:
        return name
    return f"{label.replace(':', ' ').replace('=', ' ')}={moved}" if keep_label or label != typed else moved


def _with_paths_from(name: str, folder: Path) -> str | None:
    if is_command_name(name):
        words = command_words(name)
        moved = [beside(folder, word) if _is_only_in(folder, word) else word for word in words]
        return COMMAND_PREFIX + shlex.join(moved) if moved != words else None
    if policy := policy_in(name):
        lead, path = policy
        return lead + beside(folder, path) if path and not names_an_edition(path, folder) else None
    bot = BotName.parse(name)
    if bot.source.lower().endswith(SUFFIXES) or "/" in bot.source.translate(WINDOWS_SEPARATORS):
        return str(replace(bot, source=beside(folder, bot.source)).with_files_in(folder))
    if not bot.is_module:
        return None
    moved_bot, file = bot.with_files_in(folder), bot.source.replace(".", "/") + ".py"
    moved_bot = replace(moved_bot, source=beside(folder, file)) if _is_only_in(folder, file) else moved_bot
    return str(moved_bot) if moved_bot != bot else None


def _is_only_in(folder: Path, word: str) -> bool:
    """Whether this word names a file in `folder`, and not the same one from the working folder."""
    return os.path.isfile(folder / word) and not (os.path.isfile(word) and os.path.samefile(word, folder / word))


def split_label(text: str) -> tuple[str, str]:
    label, equals, name = (part.strip() for part in text.partition("="))
    if equals and label and ":" not in label and not os.path.isfile(text.rpartition(":")[0]):
        return label, name
    return text.strip(), text.strip()


def policy_in(agent: str) -> tuple[str, str] | None:
    """Split the name of an agent that has trained weights: what leads to their path, and the path."""
    kind, _, argument = split_label(agent)[1].partition(":")
    kind = plain_name(kind)
    if kind not in TRAINED_AGENTS:
        return None
    if not TRAINED_AGENTS[kind]:
        return f"{kind}:", argument
    strength, _, path = argument.partition(":")
    return f"{kind}:{strength}:", path


def _weights(name: str, text: str) -> dict[str, float]:
    try:
        weights = {plain_name(key): float(value) for key, value in (p.split("=") for p in text.split(",") if p)}
        if all(map(math.isfinite, weights.values())):
            return weights
    except ValueError:
        pass
    raise InputError(f"{name}: weights are written as NAME=NUMBER,NAME=NUMBER")
