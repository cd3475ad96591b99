import shlex
from typing import Annotated

import typer


def new_rule(
    game: Annotated[str, typer.Argument(metavar="GAME", help="vediic or ranbhoomi.")],
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="Ends in .py.")] = "my_rule.py",
) -> None:
    """Write a working house rule to start from."""
    from kreeda import house_rules
    from kreeda.cli import terminal

    written = house_rules.new_rule(game, file)
    terminal.show(f"Wrote {written}. Try it with:", f"  kreeda rules --check {shlex.quote(str(written))}")
