from pathlib import Path
from typing import Annotated

import typer

from kreeda.cli import flags


def export(
    game: flags.GameName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The module's folder.")],
    agent: Annotated[str | None, typer.Option(help="Such as planner:RUN, level:4 or ppo; by default planner.")] = None,
    rules: flags.Rules = None,
    players: flags.Players = None,
    settings: flags.Settings = None,
    as_json: flags.AsJson = False,
) -> None:
    """Write the rules and an opponent as a JavaScript module, for a web page or an app."""
    import shlex

    from kreeda import exports
    from kreeda.cli import terminal

    options = flags.options_for(exports.export, settings, players)
    result = exports.export(game, out=out, agent=agent, rules=rules, **options)
    if as_json:
        return terminal.show_json(result.to_json())
    terminal.show(
        f"Exported {result.game} and {result.agent} to {result.out}: {sum(result.files.values()) / 1e6:.1f} MB.",
        f"To play it: python -m http.server --bind 127.0.0.1 --directory {shlex.quote(result.out)}",
    )
