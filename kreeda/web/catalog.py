"""The games, rules and agents that a server was started with. A request can name nothing else."""

import functools
import inspect
import json
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agents.entrants import Entrant, isolated_entrant
from agents.processes.pipes import Limits
from agents.scripted import styles_of
from agents.spec import split_label
from gamecore.errors import InputError, faults_in, require, shorten, unknown
from gamecore.game import Game
from gamecore.house import HouseRules, refuse_code
from gamecore.house.option import KEY as HOUSE_RULES
from gamecore.house.option import means_no_rule, read_rules
from gamecore.reading.rule_files import read_versioned, resolve_options, table_type
from gamecore.reading.settings_files import files_in, typed_path
from gamecore.reading.values import read_value
from gamecore.registry import game_class, game_names, make_game
from gamecore.schema import plain_keys, plain_name
from gamecore.storage.files import StrPath
from gamecore.view import Agent
from kreeda.rule_tools import rules as checked_rules
from kreeda.web import limits
from kreeda.web.bodies import PERSON

LEVELS = {f"level:{level}": f"Level {level}" for level in range(1, 11)}
LEVELS |= {"level:1": "Level 1, a beginner", "level:10": "Level 10, the expert"}
NAMED_AGENTS = {
    "random": "Novice",
    "greedy": "Casual",
    "heuristic": "Skilled",
    "mcts": "Thinker",
    "ppo": "Trained",
    "planner": "Planner",
    "expert": "Expert",
}
# What may follow a built-in agent's colon in a request. None of it is a path.
ARGUMENTS = {"level": r"\d{1,2}", "ppo": "", "planner": "", "mcts": r"\d+", "expert": r"\d+"}


class Catalog:
    def __init__(
        self,
        rule_files: Iterable[StrPath] = (),
        agents: Iterable[str] = (),
        move_time: float = limits.MOVE_TIME,
        house_rules: Iterable[StrPath] = (),
    ) -> None:
        self.move_time = Limits.checked(move_time, None).move_time
        self.house_rules: dict[str, dict[str, HouseRules]] = {name: {} for name in game_names()}  # by file name
        for file in house_rules:
            self._add_house_rules(file)
        self.rules: dict[str, dict[str, Game]] = {}
        for name in game_names():
            kind = game_class(name)
            self.rules[name] = {rule_set: kind(rule_set) for rule_set in kind.rule_sets}
        for file in rule_files:
            game, name = checked_rules(check=file, **self._house_rule_named_in(file)).game, Path(file).name
            if self.rules[game.name].setdefault(name, game) is not game:
                raise InputError(f"{file}: there are rules called {name!r} already; rename the file")
        self.own_agents: dict[str, str] = {}  # the user's own agents, by label
        for agent in agents:
            self._add_agent(agent)
        self._variant = functools.lru_cache(64)(self._make_variant)
        self.entrant = functools.lru_cache(64)(self._make_entrant)

    def _add_house_rules(self, file: StrPath) -> None:
        """Offer a file for each game that it fits. One that imports a game's names fits only that game."""
        text, faults = "".join(one.text for one in read_rules(file)), []
        kinds = [kind for kind in map(game_class, self.house_rules) if kind.house_table]
        kinds = [kind for kind in kinds if kind.__module__.partition(".")[0] in text] or kinds
        for kind in kinds:
            try:
                rule = kind(house_rules=file).house_rules
            except InputError as error:
                faults.append(error)
                continue
            if rule and self.house_rules[kind.name].setdefault(rule.name, rule).hash != rule.hash:
                raise InputError(f"{file}: there is a house rule called {rule.name!r} already; rename the file")
        if faults and len(faults) == len(kinds):
            raise faults[-1]

    def _house_rule_named_in(self, rule_file: StrPath) -> dict[str, Any]:
        """Give the option that loads it, if it is among those that the server was given."""
        named = plain_keys(read_versioned(typed_path(rule_file))).get(HOUSE_RULES)
        name = plain_keys(named).get("name") if isinstance(named, Mapping) else named
        offered = {
            file.name: file.path
            for rules in self.house_rules.values()
            for rule in rules.values()
            for file in rule.files
        }
        names = [typed_path(one).name for one in files_in(name)] if isinstance(name, str) else []
        return {HOUSE_RULES: [offered[one] for one in names]} if names and set(names) <= offered.keys() else {}

    def _add_agent(self, agent: str) -> None:
        label, name = split_label(agent)
        taken = {PERSON, *NAMED_AGENTS} - {"planner"}  # a user's bot could go by that label before ours existed
        if plain_name(label) in taken or label in self.own_agents:
            raise InputError(f"{agent}: there is a player called {label!r} already; label it, as in LABEL={name}")
        faults = [fault_of(name, game) for rules in self.rules.values() for game in rules.values()]
        if all(faults):
            raise InputError(faults[-1])
        self.own_agents[label] = name

    def game(self, name: str, rules: str | None, options: Mapping[str, Any], players: int | None = None) -> Game:
        kind = game_class(name)
        offered = self.rules.get(kind.name, {})
        rules = kind.default_rules if rules is None else rules if rules in offered else plain_name(rules)
        if rules not in offered:
            raise unknown(f"{kind.name} rule set", rules, offered)
        given = self._checked_options(kind, options)
        if players is not None and given.setdefault("players", players) != players:
            raise InputError(f"players: there are {players} seats, not {shorten(given['players'])}")
        return self._variant(offered[rules], json.dumps(given, default=str))

    def _checked_options(self, kind: type[Game], options: Mapping[str, Any]) -> dict[str, Any]:
        """Let through nothing that would open a file."""
        fields = kind.options_schema.model_fields
        given, constants = plain_keys(options, fields), {}
        if isinstance(name := given.get(HOUSE_RULES), str) and not means_no_rule(name):
            offered = self.house_rules[kind.name]
            if name not in offered:
                raise InputError(f"{HOUSE_RULES}: {unknown('house rule', name, offered)}")
            given[HOUSE_RULES], constants = offered[name].reference(), offered[name].settable
        for key, value in given.items():
            if key not in fields and key not in constants:
                raise unknown("option", key, [*fields, *constants])
            if key in kind.data_options and isinstance(value, str) and not value.lstrip().startswith("{"):
                names = built_in_data(kind, key)
                if value not in names and not re.fullmatch(r"shuffled:\w*(:\w+)?", value):
                    raise InputError(f"{key}: {unknown(f'built-in {key}', value, names)}")
            elif isinstance(value, str):  # as typed into a field, which may hold a list or a table
                with faults_in(key):
                    given[key] = read_value(value)
                    require(key not in kind.data_options or isinstance(given[key], Mapping), "this is no whole table")
        refuse_code(given)
        return given

    @staticmethod
    def _make_variant(base: Game, options: str) -> Game:
        return make_game(base, **json.loads(options))

    def _make_entrant(self, name: str, game: Game) -> Entrant:
        if name in self.own_agents:
            return isolated_entrant(self.own_agents[name], game)
        if not _is_built_in(name, game):
            raise unknown("agent", name, dict.fromkeys([*styles_of(game), *NAMED_AGENTS, *LEVELS, *self.own_agents]))
        budget = re.match(r"(?:mcts|expert):(\d+)", name)
        if budget and not 1 <= int(budget[1]) <= limits.SEARCH_BUDGET:
            raise InputError(f"{shorten(name)}: the budget is from 1 to {limits.SEARCH_BUDGET:,}")
        return isolated_entrant(name, game)

    def agent_for(self, label: str, game: Game, saved_name: str | None = None) -> Agent:
        """Make a seat's agent. A saved game may need one that an earlier server was started with."""
        if label not in self.own_agents and not _is_built_in(label, game):
            given = label if saved_name == label else f"{label}={saved_name or 'NAME'}"
            cure = f"restart it as kreeda serve --agent {shlex.quote(given)}"
            raise InputError(f"this game needs the agent {shorten(label)}, which the server was not given; {cure}")
        return self.entrant(label, game).make(move_time=self.move_time)


def _is_built_in(name: str, game: Game) -> bool:
    kind, colon, argument = name.partition(":")
    if kind in styles_of(game):  # its argument is a list of weights
        return True
    return kind in ARGUMENTS and (not colon or bool(re.fullmatch(ARGUMENTS[kind], argument, re.ASCII)))


def fault_of(agent: str, game: Game) -> str | None:
    try:
        isolated_entrant(agent, game)
    except InputError as error:
        return str(error)
    return None


def takes(game: Game, options: Mapping[str, Any]) -> bool:
    try:
        resolve_options(type(game), game.rule_set, options)
    except InputError:
        return False
    return True


@functools.cache
def built_in_data(kind: type[Game], option: str) -> list[str]:
    """Name the boards or decks that lie in the game's own package and fit this option."""
    if table := table_type(kind, option):
        return table.built_in_names()
    files = sorted(Path(inspect.getfile(kind)).parent.glob("*/*.toml"))
    return [file.stem for file in files if takes(kind(), {option: file.stem})]
