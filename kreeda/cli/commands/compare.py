from typing import TYPE_CHECKING, Annotated

import typer

from kreeda.cli import flags

if TYPE_CHECKING:
    from kreeda.tournaments import Comparison


def compare(
    game: flags.GameName,
    a: Annotated[str, typer.Argument(metavar="A", help="The agent that may be stronger.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The agent to beat.")],
    rules: flags.Rules = None,
    settings: flags.Settings = None,
    players: flags.Players = None,
    margin: Annotated[float, typer.Option(help="The smallest lead that matters, in rating points.")] = 20.0,
    alpha: Annotated[float, typer.Option(help="The chance of calling A stronger when it is not.")] = 0.05,
    beta: Annotated[float, typer.Option(help="The chance of missing a lead of --margin.")] = 0.05,
    games: Annotated[int, typer.Option(help="Give up after this many.")] = 200_000,
    seed: flags.ContestSeed = None,
    move_time: flags.MoveTime = None,
    memory: flags.Memory = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    remove_luck: Annotated[
        bool | None,
        typer.Option(
            "--remove-luck/--keep-luck",
            help="Subtract each game's luck as planner values it, to need fewer games; the default with a bot.",
        ),
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Play A against B until it is known whether A is stronger."""
    from rich.console import Console

    from agents.processes.referee import report_forfeit
    from gamecore.registry import make_game
    from kreeda import tournaments
    from kreeda.cli import terminal

    played = make_game(game, rules, **flags.read_options(settings, players))
    with Console(stderr=True).status("Playing") as status:
        result = tournaments.compare(
            played,
            a,
            b,
            margin=margin,
            alpha=alpha,
            beta=beta,
            games=games,
            seed=seed,
            move_time=move_time,
            memory=memory,
            remove_luck=remove_luck,
            workers=workers,
            scheduler=scheduler,
            progress=lambda done, ratio: status.update(f"{done:,} games, log-likelihood ratio {ratio:+.2f}"),
        )
    if result.first_forfeit:
        report_forfeit(result.first_forfeit)
    if as_json:
        terminal.show_json(result.to_json())
    else:
        _show(result)


def _show(result: "Comparison") -> None:
    from agents.stats.wording import capped_games, not_trained, percent_range, rules_played
    from kreeda.cli.terminal import show
    from kreeda.tournaments.ladder.dealing import seed_in_words

    rules = f"{result.game}, {rules_played(result.game, result.rules, result.options)}, {seed_in_words(result.seed)}"
    forfeits = [
        f"{name} forfeited {count:,} games."
        for name, count in zip((result.a, result.b), result.forfeits, strict=True)
        if count
    ]
    if result.truncated:
        show(capped_games(result.truncated, result.games))
    for notice in filter(None, map(not_trained, (result.a, result.b), result.untrained_for)):
        show(notice)
    if result.score is None or result.low is None or result.high is None:
        show(
            f"Undecided between {result.a} and {result.b}: nobody won any of {result.games:,} games of {rules}.",
            *forfeits,
        )
        return
    if result.decided < result.games:
        show(f"What follows rests on the {result.decided:,} games that somebody won.")
    verdicts = {
        "stronger": f"{result.a} is stronger than {result.b}.",
        "not stronger": f"{result.a} is not stronger than {result.b} by {result.margin:g} points or more.",
        "undecided": f"Undecided between {result.a} and {result.b}: allow more --games, or a wider --margin.",
    }
    show(
        verdicts[result.verdict],
        f"{result.a} took {result.score:.1%} of the wins ({percent_range(result.low, result.high)})"
        f" in {result.decided:,} games of {rules}.",
        *(["That share is as counted; the test has each game's luck taken out."] if result.luck_removed else []),
        f"The log-likelihood ratio is {result.log_ratio:+.2f}; the test stops at {result.bounds[0]:+.2f}"
        f" or {result.bounds[1]:+.2f}.",
        f"It calls an equal agent stronger at most {100 * result.alpha:g}% of the time, and misses a lead"
        f" of {result.margin:g} points at most {100 * result.beta:g}% of the time.",
        *forfeits,
    )
