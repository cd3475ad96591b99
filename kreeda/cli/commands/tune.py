from typing import Annotated

import typer

from kreeda.cli import flags


def tune(
    game: flags.Subject,
    minutes: Annotated[float | None, typer.Option(help="For the search and the confirmation; by default 10.")] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OPTION=VALUES", help="Values to try, such as favoritism=0..3; by default the game's own."
        ),
    ] = None,
    goal: Annotated[
        list[str] | None,
        typer.Option(
            help="no_flaws (the default), fair_seats, fair_colors, fair_sides, min:MEASURE, max:MEASURE,"
            " or a range such as rounds=8..12; repeatable."
        ),
    ] = None,
    rules: flags.Rules = None,
    settings: flags.Settings = None,
    players: flags.Players = None,
    agents: Annotated[list[str] | None, typer.Option(help="Who plays; by default the planner.")] = None,
    check_with: Annotated[str | None, typer.Option(help="The second opinion, or none. By default level:5.")] = None,
    trials: Annotated[int | None, typer.Option(help="In place of the clock: combinations to try.")] = None,
    games: Annotated[int | None, typer.Option(help="In place of the clock: games for each trial.")] = None,
    retrain: Annotated[
        float | None,
        typer.Option(metavar="MINUTES", help="In place of the clock: adapt ppo or planner to the pick."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Chooses the deals; by default 0.")] = None,
    out: Annotated[str | None, typer.Option(help="A folder for the report and the rule file; resumes there.")] = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Find the fewest changes that fix a game's flaws, and confirm them on fresh luck."""
    from kreeda.cli import terminal
    from kreeda.lab.design.settings import TuningSettings, read_settings
    from kreeda.lab.report.tuned import RULES_FILE
    from kreeda.lab.tuning import run_tuning

    checked = read_settings(
        TuningSettings, game, flags.read_options(settings, players), rules=rules, vary=vary, goal=goal or None,
        minutes=minutes, agents=agents or None, check_with=check_with, trials=trials, games=games, retrain=retrain,
        seed=seed, out=out,
    )  # fmt: skip
    with terminal.progress_bar("Tuning") as progress:
        result = run_tuning(checked, workers, scheduler, progress)
    if as_json:
        terminal.show_json(result.to_json())
    else:
        terminal.show(*str(result).split("\n"), "")
        if result.report:
            terminal.show(f"Report: {result.report}", f"Rule file, for --rules: {result.report.with_name(RULES_FILE)}")
        else:
            terminal.show("Add --out FOLDER for the report and the rule file.")
