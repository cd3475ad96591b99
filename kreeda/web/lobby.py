"""What the lobby offers: each game's rule sets, options, player counts and opponents."""

from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from gamecore import __version__
from gamecore.contract import MAX_SEATS
from gamecore.game import Game
from gamecore.house.option import KEY as HOUSE_RULES
from gamecore.registry import game_class
from kreeda.presenter import presenter_class
from kreeda.web import limits
from kreeda.web.catalog import LEVELS, NAMED_AGENTS, Catalog, built_in_data, fault_of, takes

LONGEST_MENU = 7  # of numbers


def listing(catalog: Catalog) -> dict[str, Any]:
    stated = {key.lower(): value for key, value in vars(limits).items() if key.isupper()}
    games = [_game(catalog, name) for name in catalog.rules]
    return {"version": __version__, "games": games, "limits": stated | {"move_time": catalog.move_time}}


def _game(catalog: Catalog, name: str) -> dict[str, Any]:
    kind, house_rules = game_class(name), catalog.house_rules[name]
    options = [_option(kind, key) for key in kind.options_schema.model_fields if key not in ("players", HOUSE_RULES)]
    if house_rules:
        about = {"name": HOUSE_RULES, "description": "A rule in Python that the server was started with."}
        options.insert(0, about | {"choices": list(house_rules)})
    return {
        "name": name,
        "summary": presenter_class(name).summary,
        "look": _address(name, "look.js"),
        "style": _address(name, "look.css"),
        "default_rules": kind.default_rules,
        "options": options,
        "house_rules": {key: {"summary": one.summary, "constants": one.constants} for key, one in house_rules.items()},
        "rules": [_rules(catalog, label, game) for label, game in catalog.rules[name].items()],
    }


def _address(game: str, file: str) -> str | None:
    """Say where the page finds a file of a game's own, if the game has it."""
    folder = presenter_class(game).static
    return f"./packs/{game}/{file}" if folder and (folder / file).is_file() else None


def _option(kind: type[Game], key: str) -> dict[str, Any]:
    """An option with a few values lists them as `choices`. One with `takes_more` also takes what is typed."""
    field, words = kind.options_schema.model_fields[key], presenter_class(kind.name).option_words
    about = {"name": key, "description": field.description or ""}
    if key in kind.data_options:
        typed = "A built-in one, or a table in braces. A file needs kreeda serve --rules."
        return about | {
            "description": typed,
            "choices": [*built_in_data(kind, key), *words.get(key, ())],
            "takes_more": True,
        }
    choices = words.get(key) or _few_values(field)
    return about | {"choices": choices, "takes_more": key in words} if choices else about


def _few_values(field: FieldInfo) -> list[Any]:
    for kind in (field.annotation, *(getattr(check, "json_schema_input_type", None) for check in field.metadata)):
        if get_origin(kind) is Literal:
            return list(get_args(kind))
    bounds = {name: getattr(check, name) for check in field.metadata for name in ("ge", "le") if hasattr(check, name)}
    numbers = range(bounds["ge"], bounds["le"] + 1) if field.annotation is int and len(bounds) == 2 else ()
    return list(numbers) if len(numbers) <= LONGEST_MENU else []


def _rules(catalog: Catalog, label: str, game: Game) -> dict[str, Any]:
    options, rule = game.resolved_options(), game.house_rules
    summary = presenter_class(game.name).rule_summaries.get(label, f"Based on the {game.rule_set} rules.")
    return {
        "name": label,
        "summary": f"{summary} It has the house rule {rule.name}. {rule.summary}".strip() if rule else summary,
        "players": [count for count in range(1, MAX_SEATS + 1) if takes(game, options | {"players": count})],
        "values": {
            key: value for key, value in game.every_option().items() if key not in (*game.data_options, HOUSE_RULES)
        },
        "agents": _agents(catalog, game),
    }


def _agents(catalog: Catalog, game: Game) -> list[dict[str, Any]]:
    """The menu has the levels and the user's own agents. The other built-in ones stand in where no level fits."""
    levels, named = (
        {name: titles[name] for name in titles if not fault_of(name, game)} for titles in (LEVELS, NAMED_AGENTS)
    )
    own = {label: "Your agent" for label, name in catalog.own_agents.items() if not fault_of(name, game)}
    return [
        {"name": name, "level": title, "own": name in own, "in_menu": name in own or name not in named or not levels}
        for name, title in (levels | named | own).items()
    ]
