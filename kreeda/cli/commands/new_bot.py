import shlex
from typing import Annotated

import typer


def new_bot(
    path: Annotated[str, typer.Argument(metavar="[FILE]", help="Ends in .py, or in .js for JavaScript.")] = "my_bot.py",
) -> None:
    """Write a working bot to start from."""
    from gamecore.registry import game_names
    from kreeda import tournaments
    from kreeda.cli import terminal

    written = tournaments.new_bot(path)
    terminal.show(
        f"Wrote {written}. Try it with:", f"  kreeda check-bot {game_names()[-1]} {shlex.quote(str(written))}"
    )
