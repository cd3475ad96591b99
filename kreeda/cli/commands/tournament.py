import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from gamecore import InputError
from kreeda.cli import flags


def tournament(
    game: Annotated[str, typer.Argument(metavar="GAME", help="A game, such as vediic, or a tournament's TOML file.")],
    entrants: Annotated[list[str] | None, typer.Argument(help="Agents' names and folders of bots.")] = None,
    rules: flags.Rules = None,
    settings: flags.Settings = None,
    players: flags.Players = None,
    games: Annotated[int | None, typer.Option(help="In all, rounded up to whole deals; by default 1000.")] = None,
    seed: flags.ContestSeed = None,
    out: Annotated[str | None, typer.Option(metavar="DIR", help="Keep a ladder here, and resume it.")] = None,
    move_time: flags.MoveTime = None,
    memory: flags.Memory = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Retire an entrant; repeatable.")] = None,
    record: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="Play nothing, and write this game's record into --out.")
    ] = None,
    review_games: Annotated[
        int | None,
        typer.Option(help="Of each entrant, for the report's mistakes; by default up to 12, and 0 for none."),
    ] = None,
    workers: flags.Workers = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.AsJson = False,
) -> None:
    """Rank agents and users' bots, with ratings and intervals."""
    from kreeda import tournaments
    from kreeda.cli import terminal
    from kreeda.tournaments.report import display

    if record is not None:
        path = _write_record(game, out, record, flags.read_options(settings, players).get("house_rules"))
        print(json.dumps({"record": str(path)}) if as_json else terminal.plain(path))
        return
    options = flags.options_for(tournaments.tournament, settings, players)
    with display.live_table() as (progress, watch):
        result = tournaments.tournament(
            game,
            entrants or (),
            rules=rules,
            games=games,
            seed=seed,
            out=out,
            move_time=move_time,
            memory=memory,
            drop=drop or (),
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            watch=watch,
            review_games=review_games,
            **options,
        )
    for note in result.notes:
        print(terminal.plain(note), file=sys.stderr)
    if as_json:
        terminal.show_json(result.to_json())
    else:
        display.show_tournament(result)


def _write_record(game: str, out: str | Path | None, number: int, house_rules: str | None) -> Path:
    from gamecore.storage.locks import locked
    from kreeda.tournaments import game_record, settings

    if settings.is_settings_file(game):
        in_file, _, _ = settings.read_settings(game, (), {})
        out, house_rules = out or in_file.out, house_rules or in_file.options.get("house_rules")
    if out is None:
        raise InputError("--record needs --out, the tournament's folder")
    path = Path(out, "records", f"game-{number}.json").expanduser()
    record = game_record(out, number, house_rules)
    with locked(path.parent):
        record.save(path)
    return path
