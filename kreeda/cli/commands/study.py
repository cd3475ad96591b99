from typing import Annotated

import typer

from kreeda.cli import flags


def study(
    game: flags.Subject,
    rules: flags.RulesToCompare = None,
    settings: flags.Settings = None,
    players: flags.Tables = None,
    vary: flags.Vary = None,
    agents: Annotated[
        list[str] | None, typer.Option(help="Who plays; several share the seats. By default the planner.")
    ] = None,
    check_with: Annotated[str | None, typer.Option(help="The second opinion, or none. By default level:5.")] = None,
    games: Annotated[
        int | None, typer.Option(help="For each variant; by default 2,000, or with scripts 10,000.")
    ] = None,
    precision: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Play until win-rate intervals are this wide.")
    ] = None,
    card_games: Annotated[int | None, typer.Option(help="Deals for the value of each card; 0 for none.")] = None,
    skill_games: Annotated[int | None, typer.Option(help="Games for each edge of skill; 0 for none.")] = None,
    mechanic_games: Annotated[
        int | None, typer.Option(help="Deals in which the planner plays without each mechanic; by default 0.")
    ] = None,
    remove_luck: Annotated[
        bool | None,
        typer.Option(
            "--remove-luck/--keep-luck",
            help="Subtract each game's luck, and measure tension. On where the planner plays.",
        ),
    ] = None,
    fit_minutes: Annotated[
        float | None, typer.Option(help="Fit the planner for so long in all, to every variant. 0 for not at all.")
    ] = None,
    retrain: Annotated[
        float | None, typer.Option(metavar="MINUTES", help="First adapt ppo, or --agents planner, to each variant.")
    ] = None,
    own_luck: flags.OwnLuck = False,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same result; by default 0.")] = None,
    out: flags.ReportFolder = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Measure a rule set's balance, or compare variants of it on the same luck."""
    from kreeda.cli import terminal
    from kreeda.lab.design.settings import Settings, read_settings
    from kreeda.lab.engine import publish, run

    checked = read_settings(
        Settings, game, flags.read_options(settings, players), rules=rules or None, vary=vary, agents=agents or None,
        check_with=check_with, games=games, precision=precision, card_games=card_games, skill_games=skill_games,
        mechanic_games=mechanic_games, remove_luck=remove_luck, fit_minutes=fit_minutes, retrain=retrain,
        own_luck=own_luck or None,
        seed=seed, out=out,
    )  # fmt: skip
    with terminal.progress_bar("Playing") as progress:
        result = publish(run(checked, workers, scheduler, progress))
    if as_json:
        terminal.show_json(result.to_json())
    else:
        where = f"Report: {result.report}" if result.report else "Add --out FOLDER for the report and every game."
        terminal.show(*str(result).split("\n"), "", where)
