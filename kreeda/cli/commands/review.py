from typing import Annotated

import typer

from kreeda.cli import flags


def review(
    file: Annotated[str, typer.Argument(help="A record, as kreeda match --record or the page's Download writes.")],
    seat: Annotated[int, typer.Option(help="The seat whose decisions are judged.")] = 0,
    house_rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="The house rule that the game was played under, if any.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Say what luck and choices did to a seat's chance to win, and list its mistakes."""
    from kreeda import coach
    from kreeda.cli import terminal

    result = coach.review(file, seat, house_rules=house_rules)
    if as_json:
        terminal.show_json(result.to_json())
    else:
        terminal.show(*str(result).splitlines())
