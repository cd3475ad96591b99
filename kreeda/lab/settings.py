"""A study's settings, from a study file, flags or keywords."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field

from agents.names import agent_beside
from gamecore.errors import InputError, faults_in, unknown
from gamecore.files import StrPath
from gamecore.game import Game
from gamecore.reading.settings_files import join_options, looks_like_path, read_settings_file
from gamecore.registry import game_class, game_names
from gamecore.schema import Schema, Whole, parse, plain_keys, plain_name
from gamecore.streams import MAX_SEED
from kreeda.lab.variants import HOUSE_RULES, MAX_VARIANTS, Base, constants_of, names_an_option, option_names, read_vary

STUDY_FORMAT = 1
MAX_GAMES = 10_000_000
MAX_MINUTES = 10_000
FINEST_PRECISION = 0.1  # it takes up to four million games

# A comma parts two agents, unless a weight follows it: "heuristic:purple=2,harm=1,greedy".
BETWEEN_AGENTS = re.compile(r",(?!\s*\w+\s*=\s*[-+.\d]+\s*(?:,|$))")


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _agents(value: object) -> list[Any]:
    agents = []
    for given in _listed(value):
        is_list = isinstance(given, str) and "cmd:" not in given and not os.path.exists(given.partition(":")[0])
        agents += [name.strip() for name in BETWEEN_AGENTS.split(given) if name.strip()] if is_list else [given]
    return agents


def _rules(value: object) -> list[Any]:
    return [
        name
        for given in _listed(value)
        for name in (re.split(r"\s*,\s*", given) if isinstance(given, str) and not os.path.exists(given) else [given])
    ]


class Settings(Schema):
    model_config = ConfigDict(title="setting", allow_inf_nan=False)

    game: Any
    rules: Annotated[tuple[str | Path, ...], BeforeValidator(_rules)] = ()
    options: dict[str, Any] = {}
    vary: dict[str, Any] = {}
    variants: dict[str, dict[str, Any]] = {}
    agents: Annotated[tuple[Any, ...], BeforeValidator(_agents)] = ()
    check_with: Any = None
    games: Annotated[Whole, Field(ge=2, le=MAX_GAMES)] | None = None
    precision: Annotated[float, Field(ge=FINEST_PRECISION, le=100)] | None = None
    card_games: Annotated[Whole, Field(ge=0, le=MAX_GAMES)] | None = None
    skill_games: Annotated[Whole, Field(ge=0, le=MAX_GAMES)] | None = None
    mechanic_games: Annotated[Whole, Field(ge=0, le=MAX_GAMES)] = 0
    remove_luck: bool = False
    retrain: Annotated[float, Field(gt=0, le=MAX_MINUTES)] | None = None
    own_luck: bool = False
    seed: Whole = Field(0, ge=0, le=MAX_SEED)
    out: Path | None = None

    def bases(self) -> list[Base]:
        """The constants of house rules are known only now, and so what `vary` names is checked here."""
        tables = [self.options, *(plain_keys(changes, [HOUSE_RULES]) for changes in self.variants.values())]
        named = [table[HOUSE_RULES] for table in tables if HOUSE_RULES in table]
        constants = constants_of(self.game, [*named, *self.vary.get(HOUSE_RULES, ())])
        known = [*option_names(self.game), *constants]
        for name in self.vary:
            if not names_an_option(self.game, name, known):
                raise InputError(f"vary: {unknown('option', name, known)}")
        return [Base(self.game, rules, self.options, constants) for rules in self.rules or [None]]


class PlaytestSettings(Settings):
    minutes: Annotated[float, Field(gt=0, le=MAX_MINUTES)] = 10
    fit_minutes: Annotated[float, Field(ge=0, le=MAX_MINUTES)] | None = None
    boards: Annotated[Whole, Field(ge=0, le=MAX_VARIANTS)] = 0
    planner: str | Path = ""  # the run to start from; by default the shipped weights


Kind = TypeVar("Kind", bound=Settings)


def read_settings(game_or_file: StrPath | Game, options: Mapping[str, Any], **given: Any) -> Settings:
    return read_settings_as(Settings, game_or_file, options, given)


def read_settings_as(
    kind: type[Kind], game_or_file: StrPath | Game, options: Mapping[str, Any], given: Mapping[str, Any]
) -> Kind:
    """Check all settings. Those `given`, unless None, outrank a study file's."""
    is_file = not isinstance(game_or_file, Game) and _names_a_file(game_or_file)
    written: dict[str, Any] = _read_study_file(Path(str(game_or_file)), kind) if is_file else {"game": game_or_file}
    names = option_names(written["game"])
    given = {key: value for key, value in given.items() if value is not None}
    given["options"] = written.get("options", {}) | plain_keys(options, names)
    given["vary"] = written.get("vary", {}) | read_vary(written["game"], given.get("vary"))
    return parse(kind, written | given)


def _names_a_file(name: object) -> bool:
    return plain_name(name) not in game_names() and looks_like_path(name)


def _read_study_file(path: Path, kind: type[Settings]) -> dict[str, Any]:
    file = read_settings_file(path, kind.model_fields, STUDY_FORMAT)
    written = file.table
    with faults_in(path):
        if "base" in written:
            raise InputError("this is a rule file, not a study file: give it after the game's name, as --rules")
        if not isinstance(written.get("game"), str):
            raise InputError(f'game: a study file names its game, as in game = "{game_names()[-1]}"')
        game = game_class(written["game"])
        names = option_names(game.name)
        # An option such as `players` may stand among the settings.
        loose = {key: written.pop(key) for key in list(written) if plain_keys({key: 0}, names).keys() <= set(names)}
        written["vary"] = read_vary(game.name, written.get("vary"))
        settings = parse(kind, written)
        options = join_options(settings.options, loose, names=names)

    def as_paths(value: Any, typed: Any) -> Any:
        """A variant is named after its file's name alone, wherever the study's folder is."""
        if isinstance(value, list):
            return [as_paths(*pair) for pair in zip(value, typed, strict=True)]
        return Path(value) if isinstance(value, str) and looks_like_path(typed, file.folder) else value

    def found(agent: object) -> object:
        return agent_beside(agent, file.folder, keep_label=True) if isinstance(agent, str) else agent

    vary = file.options(settings.vary, game)
    if written.get("planner"):
        written["planner"] = file.beside(written["planner"])
    return written | {
        "rules": file.named(settings.rules),
        "options": file.options(options, game),
        "vary": dict(zip(vary, map(as_paths, vary.values(), settings.vary.values()), strict=True)),
        "variants": {name: file.options(changes, game) for name, changes in settings.variants.items()},
        "agents": [found(agent) for agent in settings.agents],
        "check_with": found(settings.check_with),
        "out": settings.out and file.beside(settings.out),
    }
