from typing import TYPE_CHECKING, Annotated

import typer

from kreeda.console import flags

if TYPE_CHECKING:
    from kreeda.tournaments import BotCheck

FORFEITED = 1


def check_bot(
    game: flags.GameName,
    bot: Annotated[str, typer.Argument(metavar="BOT", help='Such as bots/mine.py:Bot or "cmd:node mine.js".')],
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
    """Try a bot as a tournament would. The exit status is 1 if it forfeits a game."""
    from gamecore.registry import make_game
    from kreeda import tournaments
    from kreeda.console import terminal

    played = make_game(game, rules, **flags.read_options(settings, players))
    result = tournaments.check_bot(
        played, bot, against=against, games=games, seed=seed, move_time=move_time, memory=memory
    )
    if as_json:
        terminal.show_json(result.to_json())
    else:
        _show(result)
    if not result.ok:
        raise typer.Exit(FORFEITED)


def _show(result: "BotCheck") -> None:
    from kreeda.console.terminal import interval, show

    if not result.ok:
        first_of_kind = {forfeit.kind: forfeit for forfeit in reversed(result.forfeits)}
        show(f"{result.name} is not ready: it forfeited {len(result.forfeits)} of {result.games} games.")
        for forfeit in first_of_kind.values():
            show("", *forfeit.lines())
        return
    show(
        f"{result.name} is ready: {result.games:,} games of {result.game} without a fault.",
        f"It won {result.win_rate:.1%} ({interval(result.low, result.high)}) against {result.against};"
        f" {result.truncated:,} games hit the round cap.",
        f"A decision took {1000 * result.mean_seconds:.1f} ms on average and {1000 * result.slowest_seconds:.1f} ms"
        f" at most, of the {result.move_time:g} s allowed.",
        f"It held at most {result.peak_memory:,.0f} MB, of the {result.memory:,} MB allowed.",
    )
    if not result.repeatable:
        show("It played one game differently in a new process. Draw from view.rng, and keep nothing between games.")
