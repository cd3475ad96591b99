from typing import TYPE_CHECKING, Annotated

import typer

from kreeda.cli import flags

if TYPE_CHECKING:
    from kreeda.replays import Replay


def replay(
    file: Annotated[str, typer.Argument(help="A record, as kreeda match --record writes.")],
    seat: Annotated[int | None, typer.Option(help="Show only what this seat saw.")] = None,
    out: Annotated[
        str | None, typer.Option(help="A .gif, a folder for SVG frames, or a .svg or .png of the last position.")
    ] = None,
    every: Annotated[str | None, typer.Option(help="A frame for each step, turn or round.")] = None,
    start: Annotated[int, typer.Option(help="Begin after this step.")] = 0,
    stop: Annotated[int | None, typer.Option(help="End with this step.")] = None,
    house_rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="The house rule that the game was played under, if any.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Check a recorded game and tell it, or draw it."""
    from kreeda import replays
    from kreeda.cli import terminal

    with terminal.progress_bar("Drawing") as progress:
        result = replays.replay(
            file, seat=seat, out=out, every=every, start=start, stop=stop, progress=progress, house_rules=house_rules
        )
    if as_json:
        terminal.show_json(result.to_json())
    else:
        _show(result)


def _show(result: "Replay") -> None:
    from agents.stats.wording import rules_played
    from gamecore.showing.plain import counted
    from kreeda.cli.terminal import show

    record, files = result.record, result.files
    game, width = record.game, len(str(len(record.steps)))
    seats = zip(game.seat_names(record.final_state), record.agents, strict=True)
    rules = rules_played(game.name, game.rule_set, game.resolved_options())
    show(
        f"{game.name}, {rules}: {counted(len(record.steps), 'step')}, {record.ending}",
        *(f"  seat {seat}, {title}: {agent}" for seat, (title, agent) in enumerate(seats)),
        *filter(None, [record.note]),
        "",
        *(f"{line.step:>{width}}  {line.text}" for line in result.lines),
    )
    if files:
        show("", f"Wrote {files[0]}." if len(files) == 1 else f"Wrote {len(files):,} frames to {files[0].parent}.")
