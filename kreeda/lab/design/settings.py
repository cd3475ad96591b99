"""A study's settings, from a study file, flags or keywords."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, cast

from pydantic import BeforeValidator, Field

from agents.spec import AgentSpec
from gamecore.errors import InputError, faults_in, unknown
from gamecore.game import Game
from gamecore.reading.settings import Model, Table, load_settings
from gamecore.reading.settings import Settings as CommandSettings
from gamecore.reading.settings_files import SettingsFile, looks_like_path
from gamecore.reading.values import read_values
from gamecore.registry import game_names
from gamecore.schema import Whole, parse, plain_keys, plain_name
from gamecore.storage.files import StrPath
from gamecore.streams import MAX_SEED
from kreeda.lab.design.variants import (
    HOUSE_RULES,
    MAX_VARIANTS,
    Base,
    constants_of,
    names_an_option,
    option_names,
    read_vary,
)

MAX_GAMES = 10_000_000
MAX_MINUTES = 10_000
MAX_TRIALS = 2000
FINEST_PRECISION = 0.1  # it takes up to four million games

# A comma parts two agents, unless a weight follows it: "heuristic:purple=2,harm=1,greedy".
BETWEEN_AGENTS = re.compile(r",(?!\s*\w+\s*=\s*[-+.\d]+\s*(?:,|$))")


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _agents(value: object, folder: StrPath = ".") -> list[Any]:
    agents = []
    for given in _listed(value):
        is_list = isinstance(given, str) and "cmd:" not in given and not os.path.exists(given.partition(":")[0])
        agents += [name.strip() for name in BETWEEN_AGENTS.split(given) if name.strip()] if is_list else [given]
    return [_agent(given, folder) for given in agents]


def _agent(given: object, folder: StrPath = ".") -> object:
    return AgentSpec.parse(given, folder) if isinstance(given, str | os.PathLike) else given


def _rules(value: object) -> list[Any]:
    return [
        name
        for given in _listed(value)
        for name in (re.split(r"\s*,\s*", given) if isinstance(given, str) and not os.path.exists(given) else [given])
    ]


class Settings(CommandSettings):
    """A study's. A playtest and a tuning are studies with other defaults."""

    kind: ClassVar[str] = "study"

    rules: Annotated[tuple[str | Path, ...], BeforeValidator(_rules)] = ()
    vary: dict[str, Any] = {}
    variants: dict[str, dict[str, Any]] = {}
    agents: Annotated[tuple[Any, ...], BeforeValidator(lambda value: _agents(value))] = ()
    check_with: Annotated[Any, BeforeValidator(lambda value: _agent(value))] = None
    games: Annotated[Whole, Field(ge=2, le=MAX_GAMES)] | None = None
    precision: Annotated[float, Field(ge=FINEST_PRECISION, le=100)] | None = None
    card_games: Annotated[Whole, Field(ge=0, le=MAX_GAMES)] | None = None
    skill_games: Annotated[Whole, Field(ge=0, le=MAX_GAMES)] | None = None
    mechanic_games: Annotated[Whole, Field(ge=0, le=MAX_GAMES)] | None = None
    remove_luck: bool | None = None  # by default where the planner plays
    retrain: Annotated[float, Field(gt=0, le=MAX_MINUTES)] | None = None
    minutes: Annotated[float, Field(gt=0, le=MAX_MINUTES)] | None = None  # the clock, which stands in for `games`
    fit_minutes: Annotated[float, Field(ge=0, le=MAX_MINUTES)] | None = None
    boards: Annotated[Whole, Field(ge=0, le=MAX_VARIANTS)] = 0
    planner: str | Path = ""  # the run to start from; by default the shipped weights
    own_luck: bool = False
    seed: Whole = Field(0, ge=0, le=MAX_SEED)
    out: Path | None = None

    @classmethod
    def with_files_found(cls, written: Table, file: SettingsFile, game: type[Game]) -> Table:
        with faults_in(file.path):
            settings = parse(cls, written | {"vary": read_vary(game.name, written.get("vary"))})

        def as_paths(value: Any, typed: Any) -> Any:
            """A variant is named after its file's name alone, wherever the study's folder is."""
            if isinstance(value, list):
                return [as_paths(*pair) for pair in zip(value, typed, strict=True)]
            return Path(value) if isinstance(value, str) and looks_like_path(typed, file.folder) else value

        vary = file.options(settings.vary, game)
        if written.get("planner"):
            written["planner"] = file.beside(written["planner"])
        return written | {
            "rules": file.named(settings.rules),
            "vary": dict(zip(vary, map(as_paths, vary.values(), settings.vary.values()), strict=True)),
            "variants": {name: file.options(changes, game) for name, changes in settings.variants.items()},
            "agents": _agents(written.get("agents", ()), file.folder),
            "check_with": _agent(written.get("check_with"), file.folder),
            "out": settings.out and file.beside(settings.out),
        }

    @classmethod
    def overlaid(cls, written: Table, given: Table) -> Table:
        return super().overlaid(written, given | {"vary": read_vary(given["game"], given.get("vary"))})

    @property
    def is_playtest(self) -> bool:
        return self.kind == PlaytestSettings.kind

    @property
    def player_counts(self) -> Sequence[Any]:
        """Each variant is played at each of these tables. It is empty unless they were given as a list or as text."""
        given = self.options.get("players")
        counts = read_values(given) if isinstance(given, str) else given
        return counts if isinstance(counts, list | tuple | range) else ()

    def bases(self) -> list[Base]:
        """The constants of house rules are known only now, and so what `vary` names is checked here."""
        tables = [self.options, *(plain_keys(changes, [HOUSE_RULES]) for changes in self.variants.values())]
        named = [table[HOUSE_RULES] for table in tables if HOUSE_RULES in table]
        constants = constants_of(self.game, [*named, *self.vary.get(HOUSE_RULES, ())])
        known = [*option_names(self.game), *constants]
        for name in self.vary:
            if not names_an_option(self.game, name, known):
                raise InputError(f"vary: {unknown('option', name, known)}")
        options = self.options | ({"players": self.player_counts[0]} if self.player_counts else {})
        return [Base(self.game, rules, options, constants) for rules in self.rules or [None]]


class PlaytestSettings(Settings):
    kind: ClassVar[str] = "playtest"

    minutes: Annotated[float, Field(gt=0, le=MAX_MINUTES)] = 10


class TuningSettings(Settings):
    kind: ClassVar[str] = "tuning"

    goal: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    trials: Annotated[Whole, Field(ge=1, le=MAX_TRIALS)] | None = None


def other_seed(seed: int, purpose: object) -> int:
    """Derive a seed that shares no luck with this one, nor with its neighbours."""
    return int.from_bytes(hashlib.sha256(f"lab {seed} {purpose}".encode()).digest()[:6])


def read_settings(model: type[Model], game_or_file: StrPath | Game, options: Mapping[str, Any], **given: Any) -> Model:
    """A study file may stand in the game's place."""
    is_game = isinstance(game_or_file, Game) or plain_name(game_or_file) in game_names()
    game, file = (game_or_file, None) if is_game or not looks_like_path(game_or_file) else (None, game_or_file)
    return load_settings(model, game, cast(StrPath | None, file), given | {"options": options})
