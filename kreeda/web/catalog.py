"""The games, rules and agents that a server was started with. A request can name nothing else."""

import functools
import inspect
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agents.names import Entrant, isolated_entrant, split_label
from gamecore import __version__
from gamecore.contract import MAX_SEATS
from gamecore.errors import InputError, shorten, unknown
from gamecore.files import StrPath
from gamecore.game import Game
from gamecore.reading.rule_files import resolve_options
from gamecore.registry import game_class, game_names, make_game
from gamecore.schema import plain_keys, plain_name
from kreeda.presenter import presenter_class
from kreeda.rule_tools import rules as checked_rules
from kreeda.web import limits
from kreeda.web.bodies import PERSON

LEVELS = {
    "random": "Novice",
    "greedy": "Casual",
    "heuristic": "Skilled",
    "mcts": "Thinker",
    "ppo": "Trained",
    "expert": "Expert",
}
SEARCHERS = ("mcts", "expert")


class Catalog:
    def __init__(self, rule_files: Iterable[StrPath] = (), agents: Iterable[str] = ()) -> None:
        self.rules: dict[str, dict[str, Game]] = {}
        for name in game_names():
            kind = game_class(name)
            self.rules[name] = {rule_set: kind(rule_set) for rule_set in kind.rule_sets}
        for file in rule_files:
            game, name = checked_rules(check=file).game, Path(file).name
            if self.rules[game.name].setdefault(name, game) is not game:
                raise InputError(f"{file}: there are rules called {name!r} already; rename the file")
        self.own_agents: dict[str, str] = {}  # the user's own agents, by label
        for agent in agents:
            self._add_agent(agent)
        self._variant = functools.lru_cache(64)(self._make_variant)
        self.entrant = functools.lru_cache(64)(self._make_entrant)

    def _add_agent(self, agent: str) -> None:
        label, name = split_label(agent)
        if plain_name(label) in (PERSON, *LEVELS) or label in self.own_agents:
            raise InputError(f"{agent}: there is a player called {label!r} already; label it, as in LABEL={name}")
        faults = [_fault(name, game) for rules in self.rules.values() for game in rules.values()]
        if all(faults):
            raise InputError(faults[-1])
        self.own_agents[label] = name

    def game(self, name: str, rules: str | None, options: Mapping[str, Any], players: int | None = None) -> Game:
        kind = game_class(name)
        offered = self.rules.get(kind.name, {})
        rules = kind.default_rules if rules is None else rules if rules in offered else plain_name(rules)
        if rules not in offered:
            raise unknown(f"{kind.name} rule set", rules, offered)
        fields = kind.options_schema.model_fields
        given = plain_keys(options, fields)
        for key, value in given.items():
            if key not in fields:
                raise unknown("option", key, fields)
            if key in kind.data_options and isinstance(value, str) and value not in _built_in_data(kind, key):
                raise unknown(f"built-in {key}", value, _built_in_data(kind, key))
        if players is not None and given.setdefault("players", players) != players:
            raise InputError(f"players: there are {players} seats, not {shorten(given['players'])}")
        return self._variant(offered[rules], json.dumps(given))

    @staticmethod
    def _make_variant(base: Game, options: str) -> Game:
        return make_game(base, **json.loads(options))

    def _make_entrant(self, name: str, game: Game) -> Entrant:
        if name in self.own_agents:
            return isolated_entrant(self.own_agents[name], game)
        kind, colon, budget = name.partition(":")
        if kind not in LEVELS or (colon and kind not in SEARCHERS):
            raise unknown("agent", name, [*LEVELS, *self.own_agents])
        is_number = budget.isdecimal() and len(budget) < 10
        if colon and not (is_number and 1 <= int(budget) <= limits.SEARCH_BUDGET):
            raise InputError(f"{shorten(name)}: the budget is from 1 to {limits.SEARCH_BUDGET:,} simulations")
        return isolated_entrant(name, game)

    @functools.cached_property
    def listing(self) -> dict[str, Any]:
        games = []
        for name, rules in self.rules.items():
            kind = game_class(name)
            games.append({
                "name": name,
                "summary": presenter_class(name).summary,
                "look": _address(name, "look.js"),
                "style": _address(name, "look.css"),
                "default_rules": kind.default_rules,
                "options": [_option(kind, key) for key in kind.options_schema.model_fields if key != "players"],
                "rules": [self._rules_entry(label, game) for label, game in rules.items()],
            })  # fmt: skip
        stated = {key.lower(): value for key, value in vars(limits).items() if key.isupper()}
        return {"version": __version__, "games": games, "limits": stated}

    def _rules_entry(self, label: str, game: Game) -> dict[str, Any]:
        options = game.resolved_options()
        counts = [count for count in range(1, MAX_SEATS + 1) if _takes(game, options | {"players": count})]
        named = {name: name for name in LEVELS} | self.own_agents
        fitting = [agent for agent, name in named.items() if not _fault(name, game)]
        return {
            "name": label,
            "summary": presenter_class(game.name).rule_summaries.get(label, f"Based on the {game.rule_set} rules."),
            "players": counts,
            "values": {key: value for key, value in options.items() if key not in game.data_options},
            "agents": [{"name": agent, "level": LEVELS.get(agent, "Your agent")} for agent in fitting],
        }


def _address(game: str, file: str) -> str | None:
    """Say where the page finds a file of a game's own, if the game has it."""
    folder = presenter_class(game).static
    return f"./packs/{game}/{file}" if folder and (folder / file).is_file() else None


def _fault(agent: str, game: Game) -> str | None:
    try:
        isolated_entrant(agent, game)
    except InputError as error:
        return str(error)
    return None


def _takes(game: Game, options: Mapping[str, Any]) -> bool:
    try:
        resolve_options(type(game), game.rule_set, options)
    except InputError:
        return False
    return True


@functools.cache
def _built_in_data(kind: type[Game], option: str) -> list[str]:
    """Name the boards or decks that lie in the game's own package and fit this option."""
    files = sorted(Path(inspect.getfile(kind)).parent.glob("*/*.toml"))
    return [file.stem for file in files if _takes(kind(), {option: file.stem})]


def _option(kind: type[Game], key: str) -> dict[str, Any]:
    about = {"name": key, "description": kind.options_schema.model_fields[key].description or ""}
    return about | {"choices": _built_in_data(kind, key)} if key in kind.data_options else about
