from typing import TYPE_CHECKING, Annotated

import typer

from kreeda.cli import flags

if TYPE_CHECKING:
    from kreeda.rule_tools import Rules


def rules(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="vediic or ranbhoomi; --check can tell by itself.")
    ] = None,
    rules: flags.Rules = None,
    settings: flags.Settings = None,
    players: flags.Players = None,
    check: Annotated[
        str | None, typer.Option(metavar="FILE", help="Check a rule, board or deck file, or a house rule (.py).")
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Write the rules (.toml), the board (.svg, .png) or a house rule's endless game."
        ),
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Print a complete rule file to edit, or check one and draw its board."""
    from kreeda import rule_tools
    from kreeda.cli import terminal

    options = flags.options_for(rule_tools.rules, settings, players)
    result = rule_tools.rules(game, rules=rules, check=check, out=out, **options)
    if as_json:
        terminal.show_json(result.to_json())
        return
    if not isinstance(result, rule_tools.Rules):
        terminal.show(*result.lines())
        if result.endless:
            terminal.show(f"Wrote that game to {out}" if out else "For the record of one, add --out endless.json.")
        elif out:
            terminal.show(f"No game had an endless turn, so {out} was not written.")
        return
    if check is not None:
        _show_check(check, result)
    if out is not None:
        terminal.show(f"Wrote {out}")
    elif check is not None:
        terminal.show("For a picture, add --out board.svg or --out board.png.")
    else:
        typer.echo(str(result).encode(), nl=False)  # a TOML file is UTF-8, whatever the console is


def _show_check(file: str, result: "Rules") -> None:
    from kreeda.cli.terminal import show

    changes = [f"  {line}" for line in result.differences]
    verdict = f"{file} is valid: {result.game.name}, {result.game.rule_set} rules"
    show(f"{verdict}, with these changes:" if changes else f"{verdict}, unchanged.", *changes)
    show("", *result.describe().splitlines(), "", *(f"Warning: {line}" for line in result.warnings))
