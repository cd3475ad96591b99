"""One string names an agent: `heuristic`, `mcts:2000`, `ppo:runs/v`, `bots/mine.py:Bot`, `LABEL=NAME`.

A policy on a user's own network names that too: `ppo:runs/v@nets.py:Net`.
It is parsed once, into an `AgentSpec`. Nothing here opens weights or runs a bot.
"""

import os
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from agents.bots.keys import require_no_key
from agents.bots.naming import BotName
from agents.bots.programs import COMMAND_PREFIX, command_words, is_command_name
from agents.bots.submissions import SUFFIXES
from gamecore.errors import FaultIn
from gamecore.reading.settings_files import WINDOWS_SEPARATORS, beside
from gamecore.schema import plain_name
from gamecore.storage.files import StrPath

MCTS_BUDGET, EXPERT_BUDGET, MAX_BUDGET = 200, 300, 1_000_000  # simulations a decision
TOP_LEVEL = 10
ON_NETWORK = "@"
BUDGET_IS = "the budget is a number of simulations"


class Kind(NamedTuple):
    """A built-in agent that every game has. Its name is `KIND`, then `:STRENGTH` and `:WEIGHTS` if it has those."""

    module: str  # has `from_spec(game, spec)`
    method: str = ""  # of training, which makes its weights
    strength: str = ""  # what its number is
    usual: int | None = None
    most: int = 0


KINDS = {
    "mcts": Kind("agents.mcts.agent", "", BUDGET_IS, MCTS_BUDGET, MAX_BUDGET),
    "ppo": Kind("agents.policy.agent", "ppo"),
    "expert": Kind("agents.planner.expert", "planner", BUDGET_IS, EXPERT_BUDGET, MAX_BUDGET),
    "planner": Kind("agents.planner.agent", "planner"),
    "level": Kind("agents.planner.levels", "planner", "a level is a whole number", None, TOP_LEVEL),
}


@dataclass(frozen=True)
class AgentSpec:
    label: str
    name: str  # as it was typed, without its label
    folder: Path  # absolute; the paths in its name start from here
    kind: str  # the word before the first colon: one of KINDS, a game's script, or nothing in particular
    strength: int = 0
    weights: Path | None = None  # absolute; None for the shipped ones
    network: str = ""  # the user's code that they are for, by its absolute name

    @classmethod
    def parse(cls, given: StrPath, folder: StrPath = ".", label: str | None = None) -> "AgentSpec":
        """Read `NAME` or `LABEL=NAME`. With a `label`, the text is the name alone."""
        require_no_key(os.fspath(given))
        home = Path(folder).expanduser().absolute()
        label, name = split_label(os.fspath(given), home) if label is None else (label, os.fspath(given).strip())
        word, _, argument = name.partition(":")
        spec = cls(label, name, home, plain_name(word))
        if kind := KINDS.get(spec.kind):
            number, path = "", argument
            if kind.strength:
                number, _, path = argument.partition(":") if kind.method else (argument, "", "")
                spec = replace(spec, strength=_strength(spec, kind, number))
            if spec.kind == "ppo":
                path, network = split_network(path, home)
                spec = replace(spec, network=network)
            if path.strip():
                spec = replace(spec, weights=_found_from(home, path))
        return spec

    @property
    def method(self) -> str:
        """The method of training that makes its weights; empty if it has none."""
        return KINDS[self.kind].method if self.kind in KINDS else ""

    @property
    def changes_with_releases(self) -> bool:
        """The shipped weights improve, and the levels are then spaced anew."""
        return self.kind == "level" or (bool(self.method) and self.weights is None)

    def with_weights(self, path: StrPath, network: str | None = None) -> str:
        """Name the same agent on other weights, which are for its own network unless another is given."""
        if network := network or self.network:
            return f"{self.kind}:{path}{ON_NETWORK}{network}"
        return f"{self.kind}:{self.strength}:{path}" if self.strength else f"{self.kind}:{path}"

    @property
    def absolute_name(self) -> str:
        """A name that means this agent from any folder, for a file that has to hold it as text."""
        if self.kind in KINDS:
            return self.with_weights(self.weights) if self.weights else self.name
        if is_command_name(self.name):
            words = command_words(self.name)
            moved = [beside(self.folder, word) if self._has_own(word) else word for word in words]
            return COMMAND_PREFIX + shlex.join(moved) if moved != words else self.name
        bot = BotName.parse(self.name)
        if bot.source.lower().endswith(SUFFIXES) or "/" in bot.source.translate(WINDOWS_SEPARATORS):
            return str(replace(bot, source=beside(self.folder, bot.source)).with_files_in(self.folder))
        if not bot.is_module:
            return self.name
        moved_bot, file = bot.with_files_in(self.folder), bot.source.replace(".", "/") + ".py"
        moved_bot = replace(moved_bot, source=beside(self.folder, file)) if self._has_own(file) else moved_bot
        return str(moved_bot) if moved_bot != bot else self.name

    def _has_own(self, word: str) -> bool:
        """Whether this word names a file in its folder, and not the same one from the working folder."""
        file = self.folder / word
        return os.path.isfile(file) and not (os.path.isfile(word) and os.path.samefile(word, file))


def split_label(text: str, folder: StrPath = ".") -> tuple[str, str]:
    """What stands before `=` is a label, unless the text names a file or folder, as `runs/lr=0.01` may."""
    label, equals, name = (part.strip() for part in text.partition("="))
    paths = text.strip(), text.partition(":")[0], text.rpartition(":")[0]
    if equals and label and ":" not in label and not any("=" in one and _exists(folder, one) for one in paths):
        return label, name
    return text.strip(), text.strip()


def split_network(text: str, folder: StrPath = ".") -> tuple[str, str]:
    """Part `WEIGHTS@NETWORK`. Either path may hold that sign too, so the weights are the longest part that exists."""
    cuts = [at for at, sign in enumerate(text) if sign == ON_NETWORK]
    if not cuts or _exists(folder, text):
        return text, ""
    cut = next((at for at in reversed(cuts) if _exists(folder, text[:at])), cuts[-1])
    return text[:cut], absolute_network_name(text[cut + 1 :], folder)


def absolute_network_name(name: str, folder: StrPath = ".") -> str:
    """A network is named as a bot is."""
    return AgentSpec(name, name.strip(), Path(folder).expanduser().absolute(), "").absolute_name


def _exists(folder: StrPath, path: str) -> bool:
    return os.path.exists(_found_from(Path(folder), path))


def _found_from(folder: Path, path: str) -> Path:
    return folder / path if os.path.exists(folder / path) else Path(beside(folder, path))


def _strength(spec: AgentSpec, kind: Kind, text: str) -> int:
    digits = text.strip().replace("_", "").replace(",", "") or str(kind.usual)
    if digits.isdecimal() and len(digits) < 10 and 1 <= int(digits) <= kind.most:
        return int(digits)
    example = f"{spec.kind}:{kind.usual or 4}"
    if text and kind.method and _exists(spec.folder, text):
        raise FaultIn(spec.name, f"the number comes first, as in {example}:{text}")
    raise FaultIn(spec.name[:60], f"{kind.strength} from 1 to {kind.most:,}, as in {example}")
