"""What users' programs can rely on: public names with their arguments, options, commands and routes.

`python -m tests.release.surface > tests/release/VERSION.txt` notes it for a release.
"""

import importlib
import inspect
from pathlib import Path

import typer.main

from gamecore.registry import game_class
from kreeda.cli import build_app
from kreeda.web.app import api

ROOT = Path(__file__).parents[2]
GAMES = ("ranbhoomi", "vediic")
PACKAGES = ("gamecore", "ranbhoomi_env", "vediic_env", "agents", "training", "kreeda")


def surface():
    """Give each public thing with the words that it takes. One that has a place is written as `0=game`."""
    found = {}
    for module in _modules_with_public_names():
        for name in module.__all__:
            value = getattr(module, name)
            found[f"{module.__name__}.{name}"] = _arguments(value)
            for member in _members(value):
                found[f"{module.__name__}.{name}.{member}"] = _arguments(getattr(value, member))
    for game in map(game_class, GAMES):
        found[f"{game.name} options"] = list(game.options_schema.model_fields)
        found[f"{game.name} rule sets"] = list(game.rule_sets)
    program = typer.main.get_command(build_app())
    found["kreeda"] = _flags(program)
    found |= {f"kreeda {name}": _flags(command) for name, command in program.commands.items()}
    for route in api.routes:
        queries = [parameter.name for parameter in route.dependant.query_params]
        found |= {f"{method} {route.path}": queries for method in route.methods}
    return found


def _modules_with_public_names():
    for package in PACKAGES:
        for file in sorted((ROOT / package).rglob("*.py")):
            if "\n__all__ = " in file.read_text(encoding="utf-8"):
                name = ".".join(file.relative_to(ROOT).with_suffix("").parts)
                yield importlib.import_module(name.removesuffix(".__init__"))


def _is_ours(value):
    return callable(value) and str(getattr(value, "__module__", "")).partition(".")[0] in PACKAGES


def _members(value):
    bases = filter(_is_ours, value.__mro__) if inspect.isclass(value) else ()
    members = [item for base in bases for item in vars(base).items()]
    return sorted({name for name, member in members if name[0] != "_" and hasattr(member, "__get__")})


def _arguments(value):
    if not _is_ours(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return []
    parameters = [one for one in inspect.signature(value).parameters.values() if one.name != "self"]
    return [
        f"{place}={one.name}" if one.kind <= one.POSITIONAL_OR_KEYWORD else one.name
        for place, one in enumerate(parameters)
    ]


def _flags(command):
    words = [word for parameter in command.params for word in parameter.opts]
    placed = [word for word in words if not word.startswith("-")]
    return [f"{placed.index(word)}={word}" if word in placed else word for word in words]


if __name__ == "__main__":
    for name, words in surface().items():
        print(f"{name}:", *words)
