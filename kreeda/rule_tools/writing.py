"""Any game's options as a complete rule file, commented from the descriptions in its schema."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import tomlkit
from pydantic import BaseModel

from gamecore.game import Game
from gamecore.reading.rule_files import RULE_FILE_FORMAT
from gamecore.schema import UNSET

COMMENT_WIDTH = 100


def rule_file_text(game: Game) -> str:
    """Write every option, board and cards included, so that the file loads back to the same game."""
    lines = [
        f"# Rules for {game.name.title()}. Only `base` and the lines that differ from it need stay.",
        f"format = {RULE_FILE_FORMAT}",
        f"game = {toml_value(game.name)}",
        f"base = {toml_value(game.rule_set)}  # one of {', '.join(game.rule_sets)}",
    ]
    options, fields = game.every_option(), _described_fields(game.options)
    tables = [key for key, value in options.items() if _needs_header(value) and not _is_flat(value)]
    for key, value in options.items():
        if key not in tables:
            shown = fields[key].get("unset", UNSET) if value is None else value
            lines += ["", *_comment(fields[key]), _pair(key, shown)]
    if tables:
        lines += ["", "# A line below a [table] belongs to that table: keep options above this point."]
    for key in tables:
        lines += _section(key, options[key], getattr(game.options, key), _comment(fields[key]))
    return "\n".join(lines) + "\n"


def toml_value(value: Any) -> str:
    """Write a value on one line."""
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_key(key)} = {toml_value(item)}" for key, item in value.items() if item is not None)
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, str):  # TOML 1.0, which we read, has no \e
        return '"' + "\\u001b".join(tomlkit.item(part).as_string()[1:-1] for part in value.split("\x1b")) + '"'
    return str(tomlkit.item(value).as_string())


def _key(key: str) -> str:
    return tomlkit.key(key).as_string()


def _pair(key: str, value: Any) -> str:
    if _is_list_of_tables(value):
        return "\n".join([f"{_key(key)} = [", *(f"  {toml_value(row)}," for row in value), "]"])
    return f"{_key(key)} = {toml_value(value)}"


def _is_list_of_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, Mapping) for item in value)


def _is_flat(value: object) -> bool:
    return isinstance(value, Mapping) and not any(isinstance(item, list) for item in value.values())


def _needs_header(value: Any) -> bool:
    """Listed tables read best as one row each, unless they hold several lists themselves."""
    if _is_list_of_tables(value):
        return sum(isinstance(part, list | Mapping) for part in value[0].values()) > 1
    return isinstance(value, Mapping)


def _section(path: str, data: Any, model: Any, comment: list[str]) -> Iterator[str]:
    """Write a table, or a list of tables. `model` is the checked object that `data` came from."""
    yield from ["", *comment]
    if isinstance(data, Mapping):
        yield f"[{path}]"
        yield from _body(path, data, model, _described_fields(model))
        return
    for number, (row, row_model) in enumerate(zip(data, model, strict=True), 1):
        yield from [""] if number > 1 else []
        yield f"[[{path}]]  # {number}"
        yield from _body(path, row, row_model, _described_fields(row_model) if number == 1 else {})


def _body(path: str, data: Mapping[str, Any], model: Any, fields: Mapping[str, Any]) -> Iterator[str]:
    parts = dict(model) if isinstance(model, BaseModel) else {str(key): part for key, part in model.items()}
    rows_of_a_table = not isinstance(model, BaseModel)
    nested = (
        []
        if rows_of_a_table
        else [
            key for key, value in data.items() if _needs_header(value) and (isinstance(value, list) or "." not in path)
        ]
    )
    for key, value in data.items():
        if key not in nested and value is not None:
            yield from _comment(fields.get(key, {}))
            if _is_list_of_tables(value):
                yield from _column_comments(parts[key][0])
            yield _pair(key, value)
    for key in nested:
        yield from _section(f"{path}.{_key(key)}", data[key], parts[key], _comment(fields.get(key, {})))


def _column_comments(row: object) -> Iterator[str]:
    for key, field in _described_fields(row).items():
        yield from _comment(field, f"  {key}: ")


def _described_fields(model: object) -> dict[str, dict[str, Any]]:
    if not isinstance(model, BaseModel):
        return {}
    return dict(model.model_json_schema()["properties"])


def _comment(field: Mapping[str, Any], label: str = "") -> list[str]:
    text = field.get("description", "")
    for choice in field.get("anyOf", [field]):
        if "minimum" in choice and "maximum" in choice:
            text += f" From {choice['minimum']:,} to {choice['maximum']:,}."
    return [f"# {line}" for line in textwrap.wrap(text and label + text.strip(), COMMENT_WIDTH)]
