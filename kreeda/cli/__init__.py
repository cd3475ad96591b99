"""The `kreeda` command. Each module of `kreeda.cli.commands` holds the command of its name."""

import importlib
import pkgutil
import re
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn, get_type_hints

import typer

from gamecore import InputError, __version__
from gamecore.reading.typed_toml import GROUPED_NUMBER
from kreeda.cli import commands

USER_MISTAKE = 2
INTERRUPTED = 130


def _show_version(asked: bool) -> None:
    if asked:
        print(f"kreeda {__version__}")
        raise typer.Exit


def _kreeda(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Train, compare and play agents for the board games Vediic and Ranbhoomi."""


def build_app() -> typer.Typer:
    app = typer.Typer(callback=_kreeda, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    for module in pkgutil.iter_modules(commands.__path__):
        command = getattr(importlib.import_module(f"kreeda.cli.commands.{module.name}"), module.name)
        app.command(module.name.replace("_", "-"))(command)
    return app


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    given = list(sys.argv[1:] if arguments is None else arguments)
    try:
        app = build_app()
        status = app(_without_digit_groups(app, given) or ["--help"], prog_name="kreeda", standalone_mode=False)
    except InputError as error:
        _fail(str(error))
    except (typer.Abort, KeyboardInterrupt):
        status = INTERRUPTED
    except BrokenPipeError:
        status = 0
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if not hasattr(error, "format_message"):  # the argument parser's own errors have it
            raise
        _fail(error.format_message())
    sys.exit(status or 0)


def _without_digit_groups(app: typer.Typer, given: list[str]) -> list[str]:
    """Let a flag that takes one whole number be given 100,000 or 1,00,000, as a settings file may."""
    if not any("," in word for word in given):
        return given
    command = next((one.callback for one in app.registered_commands if one.name == given[0]), None)
    hints = get_type_hints(command) if command else {}
    whole = {f"--{name.replace('_', '-')}" for name, hint in hints.items() if hint in (int, int | None)}
    plain = []
    for before, word in zip(["", *given], given, strict=False):
        flag, equals, value = word.rpartition("=")
        is_grouped = (flag or before) in whole and re.fullmatch(GROUPED_NUMBER, value)
        plain.append(flag + equals + value.replace(",", "") if is_grouped else word)
    return plain


def _fail(message: str) -> NoReturn:
    one_line = "".join(letter if letter.isprintable() else " " for letter in message)
    print(f"kreeda: {one_line}", file=sys.stderr)
    sys.exit(USER_MISTAKE)
