from typing import Annotated

import typer

from kreeda.cli import flags


def playtest(
    game: flags.Subject,
    rules: flags.RulesToCompare = None,
    settings: flags.Settings = None,
    players: flags.Tables = None,
    vary: flags.Vary = None,
    minutes: Annotated[float | None, typer.Option(help="For fitting and playing together; by default 10.")] = None,
    boards: Annotated[
        int | None, typer.Option(metavar="N", help="Try each headline finding on N shuffled boards or decks.")
    ] = None,
    fit_minutes: Annotated[
        float | None, typer.Option(help="How much of the time goes to fitting; by default a quarter. 0 for none.")
    ] = None,
    games: Annotated[int | None, typer.Option(help="Play so many of each variant, whatever the clock says.")] = None,
    planner: Annotated[str | None, typer.Option(metavar="RUN", help="Start from this run's planner.")] = None,
    own_luck: flags.OwnLuck = False,
    seed: Annotated[int | None, typer.Option(help="Chooses the deals; by default 0.")] = None,
    out: flags.ReportFolder = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Find what is wrong with a game when it is played well."""
    from kreeda.cli import terminal
    from kreeda.lab.design.settings import PlaytestSettings, read_settings
    from kreeda.lab.engine import publish, run

    given = {
        "rules": rules or None, "vary": vary, "minutes": minutes, "boards": boards, "fit_minutes": fit_minutes,
        "games": games, "planner": planner, "own_luck": own_luck or None, "seed": seed, "out": out,
    }  # fmt: skip
    checked = read_settings(PlaytestSettings, game, flags.read_options(settings, players), **given)
    with terminal.progress_bar("Playing") as progress:
        result = publish(run(checked, workers, scheduler, progress))
    if as_json:
        terminal.show_json(result.to_json())
    else:
        where = f"Report: {result.report}" if result.report else "Add --out FOLDER for the report and the examples."
        terminal.show(*str(result).split("\n"), "", where)
