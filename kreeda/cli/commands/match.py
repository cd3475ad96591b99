from typing import TYPE_CHECKING, Annotated

import typer

from kreeda.cli import flags

if TYPE_CHECKING:
    from agents.play.matches import MatchResult


def match(
    game: flags.GameName,
    agents: Annotated[list[str], typer.Argument(help="One for each seat, such as heuristic or bots/mine.py:Bot.")],
    rules: flags.Rules = None,
    settings: flags.Settings = None,
    games: Annotated[int, typer.Option(help="Rounded up to whole deals.")] = 1000,
    seed: flags.Seed = 0,
    workers: flags.Workers = None,
    record: Annotated[str | None, typer.Option(metavar="DIR", help="Write a record of each game here.")] = None,
    move_time: flags.MoveTime = None,
    memory: flags.Memory = None,
    remove_luck: Annotated[
        bool,
        typer.Option("--remove-luck", help="Subtract each game's luck as planner values it, for narrower intervals."),
    ] = False,
    as_json: flags.AsJson = False,
) -> None:
    """Play agents against each other and report win rates with intervals.

    With --move-time or --memory, users' bots run in their own processes, and a fault forfeits a game.
    """
    from agents.play import matches
    from kreeda.cli import terminal

    options = flags.options_for(matches.match, settings)
    with terminal.progress_bar("Playing") as progress:
        result = matches.match(
            game,
            agents,
            rules=rules,
            games=games,
            seed=seed,
            workers=workers,
            progress=progress,
            record=record,
            move_time=move_time,
            memory=memory,
            remove_luck=remove_luck,
            **options,
        )
    if as_json:
        terminal.show_json(result.to_json())
    else:
        _show(result)


def _show(result: "MatchResult") -> None:
    from agents.stats.wording import capped_games, not_trained, percent_range, rules_played
    from kreeda.cli.terminal import show, text_table

    players, rules = len(result.agents), rules_played(result.game, result.rules, result.options)
    agents = [(one.name, f"{one.win_rate:.1%}", percent_range(one.low, one.high)) for one in result.agents]
    by_seat = zip(result.seat_win_rates, result.seat_intervals, strict=True)
    seats = [(seat, f"{rate:.1%}", percent_range(*bounds)) for seat, (rate, bounds) in enumerate(by_seat)]
    par = sum(result.seat_win_rates) / players if result.truncated else 1 / players
    if result.truncated:
        show(
            capped_games(result.truncated, result.games),
            "They count among the games, so the win rates and par are lower.",
        )
    show(
        f"{result.game}, {rules}: {result.games:,} games, seed {result.seed}, par {par:.1%}",
        *(["The win rates are estimates with each game's luck taken out."] if result.luck_removed else []),
        *dict.fromkeys(not_trained(one.name, one.untrained_for) for one in result.agents if one.untrained_for),
        "",
        text_table(("agent", "win rate", "95% interval"), agents),
        "",
        text_table(("seat", "win rate", "95% interval"), seats),
        "",
        f"{result.mean_rounds:.1f} rounds a game; {result.truncated:,} games hit the round cap."
        f" {result.decisions:,} decisions in {result.seconds:.2f} s.",
        *(f"{one.name} forfeited {one.forfeits:,} games." for one in result.agents if one.forfeits),
    )
