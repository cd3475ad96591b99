from typing import TYPE_CHECKING, Annotated

import typer

from kreeda.cli import flags

if TYPE_CHECKING:
    from kreeda.tournaments import BotCheck, FolderCheck

FORFEITED = 1


def check_bot(
    game: flags.GameName,
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help='Such as bots/mine.py:Bot, "cmd:node mine.js" or a folder of bots.')
    ],
    rules: flags.Rules = None,
    settings: flags.Settings = None,
    players: flags.Players = None,
    against: Annotated[str, typer.Option(help="The built-in agent in the other seats.")] = "random",
    games: Annotated[int, typer.Option(help="Rounded up to whole deals.")] = 20,
    seed: flags.Seed = 0,
    move_time: flags.MoveTime = None,
    memory: flags.Memory = None,
    as_json: flags.AsJson = False,
) -> None:
    """Try a bot, or each in a folder, as a tournament would. The exit status is 1 if one is not ready."""
    from gamecore.registry import make_game
    from kreeda import tournaments
    from kreeda.cli import terminal
    from kreeda.tournaments.ladder.candidates import read_candidates

    played = make_game(game, rules, **flags.read_options(settings, players))
    check = tournaments.check_bots if len(read_candidates([bot], played)[0]) > 1 else tournaments.check_bot
    result = check(played, bot, against=against, games=games, seed=seed, move_time=move_time, memory=memory)
    if as_json:
        terminal.show_json(result.to_json())
    elif isinstance(result, tournaments.FolderCheck):
        _show_folder(result)
    else:
        _show(result)
    if not result.ok:
        raise typer.Exit(FORFEITED)


def _show_folder(result: "FolderCheck") -> None:
    from agents.stats.wording import not_trained, percent_range
    from kreeda.cli.terminal import show, text_table
    from kreeda.tournaments.report.display import left_out

    rows = [
        (
            one.name,
            "ready" if one.ok else "forfeits",
            one.games,
            one.truncated,
            f"{one.win_rate:.1%}",
            percent_range(one.low, one.high),
            f"{1000 * one.slowest_seconds:,.0f} ms",
        )
        for one in result.bots
    ]
    show(text_table(("bot", "", "games", "capped", "wins", "95% interval", "slowest"), rows, text_columns=2))
    if any(one.truncated for one in result.bots):
        show("A capped game hit the round cap with no winner. That is no fault, and is usual among weak players.")
    for notice in {not_trained(one.against, one.against_untrained_for) for one in result.bots} - {""}:
        show(notice)
    for one in result.bots:
        if not one.ok:
            show("")
            _show(one)
    if result.skipped:
        show("", *left_out(result.skipped))


def _show(result: "BotCheck") -> None:
    from agents.stats.wording import capped_games, not_trained, percent_range
    from kreeda.cli.terminal import show

    if not result.ok:
        first_of_kind = {forfeit.kind: forfeit for forfeit in reversed(result.forfeits)}
        show(f"{result.name} is not ready: it forfeited {len(result.forfeits)} of {result.games} games.")
        for forfeit in first_of_kind.values():
            show("", *forfeit.lines())
        return
    show(
        f"{result.name} is ready: {result.games:,} games of {result.game} without a fault.",
        *filter(None, [capped_games(result.truncated, result.games)]),
        f"It won {result.win_rate:.1%} ({percent_range(result.low, result.high)}) against {result.against}.",
        *filter(None, [not_trained(result.against, result.against_untrained_for)]),
        f"A decision took {1000 * result.mean_seconds:.1f} ms on average and {1000 * result.slowest_seconds:.1f} ms"
        f" at most, of the {result.move_time:g} s allowed.",
        f"It held at most {result.peak_memory:,.0f} MB, of the {result.memory:,} MB allowed.",
    )
    if not result.repeatable:
        show("It played one game differently in a new process. Draw from view.rng, and keep nothing between games.")
