"""Which rules an agent met in training, and the command that adapts it to others."""

import hashlib
import json
import os
import shlex
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from gamecore.game import Game
from gamecore.house.option import is_key
from gamecore.reading.data_tables import DataTable

ADAPTING_MINUTES = 2

Seen = dict[str, list[Any]]  # for each option, the values that it had


def values_seen(variants: Iterable[Mapping[str, Any]], game: Game) -> Seen:
    """Collect the values in tables of resolved options. An option that one leaves out had its default."""
    seen: Seen = {}
    for options in variants:
        for name, field in game.options_schema.model_fields.items():
            value = _stand_in(options.get(name, field.get_default(call_default_factory=True)), field.annotation)
            if value not in seen.setdefault(name, []):
                seen[name].append(value)
    return seen


def joined(seen: Seen, earlier: Seen, game: Game) -> Seen:
    """Add what the starting weights had seen, but for their boards and decks, which training makes them forget."""
    kept = {name: values for name, values in earlier.items() if name not in game.data_options}
    return {name: values + [one for one in kept.get(name, ()) if one not in values] for name, values in seen.items()}


def unseen_options(seen: Seen, game: Game) -> list[str]:
    """An option that is newer than the weights counts as seen at its default."""
    seen = values_seen([{}], game) | seen
    met = values_seen([game.resolved_options()], game)
    return [name for name, (value,) in met.items() if value not in seen[name] and name not in game.setup_options]


def _stand_in(value: Any, kind: Any) -> Any:
    """A board, a deck or a house rule is known by a hash, so that a weight file need not hold it."""
    if not isinstance(value, Mapping | list | tuple):
        return value
    if isinstance(kind, type) and issubclass(kind, DataTable):
        optional = {name for name, field in kind.rows.schema.model_fields.items() if field.default is None}
        content = _pruned(value, lambda key, item: item is not None if key in optional else item)
    else:  # here 0 is a choice like any other
        content = _pruned(value, lambda _, item: item or isinstance(item, int | float))
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16] if content else None


def _pruned(value: Any, is_used: Callable[[str, Any], object]) -> Any:
    """A key that a later release adds to a table leaves the hash as it was, until it is used."""
    if isinstance(value, Mapping):
        return {key: _pruned(item, is_used) for key, item in value.items() if is_used(key, item)}
    return [_pruned(item, is_used) for item in value] if isinstance(value, list | tuple) else value


def adapting_command(agent: str, game: Game) -> str:
    """Repeat the game's rules as they were given. A table that came from no file shows as FILE."""
    resolved, usual = game.resolved_options(), type(game)(game.rule_set).resolved_options()
    rules, given = game.made_from
    rules = os.fspath(rules) if isinstance(rules, str | os.PathLike) else game.rule_set
    words = ["kreeda", "train", game.name, "--method", agent.partition(":")[0], "--init", agent]
    words += ["--rules", rules] if rules != game.default_rules else []
    for name, value in given.items():
        if rules != game.rule_set or name not in resolved or resolved[name] != usual.get(name):
            words += ["--set", f"{name}={_as_typed(value, '+' if is_key(name) else ',')}"]
    return shlex.join([*words, "--minutes", str(ADAPTING_MINUTES)])


def _as_typed(value: Any, separator: str = ",") -> str:
    if isinstance(value, list | tuple):
        return separator.join(map(_as_typed, value))
    if isinstance(value, Mapping) and all(isinstance(item, int) for item in value.values()):
        return "{" + ",".join(f"{key}={_as_typed(item)}" for key, item in value.items()) + "}"
    if isinstance(value, bool | None):
        return "unset" if value is None else str(value).lower()
    return str(value) if isinstance(value, str | int | float | os.PathLike) else "FILE"
