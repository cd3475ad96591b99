from typing import Annotated

import typer

from kreeda.cli import flags


def tune(
    game: Annotated[str, typer.Argument(metavar="GAME", help="vediic, ranbhoomi, or a study file.")],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="OPTION=VALUES", help="Values to search, such as favoritism=0..3; repeatable."),
    ] = None,
    goal: Annotated[
        list[str] | None,
        typer.Option(
            help="fair_seats (the default), fair_colors, fair_sides, min:MEASURE, max:MEASURE,"
            " or a range such as rounds=8..12; repeatable."
        ),
    ] = None,
    rules: flags.Rules = None,
    settings: flags.Settings = None,
    players: flags.Players = None,
    agents: Annotated[list[str] | None, typer.Option(help="Who plays; by default heuristic.")] = None,
    check_with: Annotated[str | None, typer.Option(help="The second level of agent, or none.")] = None,
    trials: Annotated[int, typer.Option(help="Combinations to try.")] = 30,
    games: Annotated[int | None, typer.Option(help="For each trial; by default 2,000.")] = None,
    retrain: Annotated[
        float | None,
        typer.Option(metavar="MINUTES", help="Adapt ppo or planner to each finalist; for planner by default 0.5."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same result; by default 0.")] = None,
    out: Annotated[str | None, typer.Option(help="A folder for the report and the rule file; resumes there.")] = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Search option values for a goal, such as fair seats, and confirm the pick on fresh luck."""
    from kreeda.cli import terminal
    from kreeda.lab.design.settings import Settings, read_settings
    from kreeda.lab.tuning import run_tuning

    given = {"rules": rules, "vary": vary, "agents": agents or None, "check_with": check_with, "retrain": retrain}
    checked = read_settings(
        Settings, game, flags.read_options(settings, players), **given, games=games, seed=seed, out=out
    )
    with terminal.progress_bar("Tuning") as progress:
        result = run_tuning(checked, goal or (), trials, workers, scheduler, progress)
    if as_json:
        terminal.show_json(result.to_json())
    else:
        where = f"Report: {result.report}" if result.report else "Add --out FOLDER for the report and the rule file."
        terminal.show(*str(result).split("\n"), "", where)
