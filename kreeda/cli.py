"""The `kreeda` command. Each module of `kreeda.commands` holds the command of its name."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from gamecore import InputError, __version__
from kreeda import commands
from kreeda.console.encoding import tolerate_any_encoding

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
        command = getattr(importlib.import_module(f"kreeda.commands.{module.name}"), module.name)
        app.command(module.name.replace("_", "-"))(command)
    return app


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    tolerate_any_encoding()
    given = list(sys.argv[1:] if arguments is None else arguments)
    try:
        status = build_app()(given or ["--help"], prog_name="kreeda", standalone_mode=False)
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


def _fail(message: str) -> NoReturn:
    one_line = "".join(letter if letter.isprintable() else " " for letter in message)
    print(f"kreeda: {one_line}", file=sys.stderr)
    sys.exit(USER_MISTAKE)
