from typing import Annotated

import typer

from kreeda.console import flags


def playtest(
    game: Annotated[str, typer.Argument(metavar="GAME", help="vediic, ranbhoomi, or a study file.")],
    rules: Annotated[
        list[str] | None, typer.Option(help="A rule set or rule file. Repeat it to compare others with the first.")
    ] = None,
    settings: flags.Settings = None,
    players: flags.Players = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="OPTION=VALUES", help="Such as house_rules=none,mine.py; repeat it for a grid."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="For fitting and playing together; by default 10.")] = None,
    boards: Annotated[
        int | None, typer.Option(metavar="N", help="Try each headline finding on N shuffled boards or decks.")
    ] = None,
    fit_minutes: Annotated[
        float | None, typer.Option(help="How much of the time goes to fitting; by default a quarter. 0 for none.")
    ] = None,
    games: Annotated[int | None, typer.Option(help="Play so many of each variant, whatever the clock says.")] = None,
    planner: Annotated[str | None, typer.Option(metavar="RUN", help="Start from this run's planner.")] = None,
    own_luck: Annotated[bool, typer.Option("--own-luck", help="Give each variant other deals and dice.")] = False,
    seed: Annotated[int | None, typer.Option(help="Chooses the deals; by default 0.")] = None,
    out: Annotated[str | None, typer.Option(help="A folder for the report and the games; resumes there.")] = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Find what is wrong with a game when it is played well."""
    from kreeda.console import terminal
    from kreeda.lab.playtests import run_playtest
    from kreeda.lab.settings import PlaytestSettings, read_settings_as

    given = {
        "rules": rules or None, "vary": vary, "minutes": minutes, "boards": boards, "fit_minutes": fit_minutes,
        "games": games, "planner": planner, "own_luck": own_luck or None, "seed": seed, "out": out,
    }  # fmt: skip
    checked = read_settings_as(PlaytestSettings, game, flags.read_options(settings, players), given)
    with terminal.progress_bar("Playing") as progress:
        result = run_playtest(checked, workers, scheduler, progress)
    if as_json:
        terminal.show_json(result.to_json())
    else:
        where = f"Report: {result.report}" if result.report else "Add --out FOLDER for the report and the examples."
        terminal.show(*str(result).split("\n"), "", where)
