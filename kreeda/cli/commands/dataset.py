from typing import Annotated

import typer

from kreeda.cli import flags


def dataset(
    game: flags.GameName,
    out: Annotated[str, typer.Option(metavar="DIR", help="A new folder for the Parquet file.")],
    agents: Annotated[list[str] | None, typer.Argument(help="One for each seat, or one for all seats.")] = None,
    records: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Read a record or a folder of them instead; repeatable.")
    ] = None,
    rules: flags.Rules = None,
    settings: flags.Settings = None,
    players: flags.Players = None,
    games: Annotated[int | None, typer.Option(help="By default 1,000, rounded up to whole deals.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same games; by default 0.")] = None,
    observation: Annotated[str, typer.Option(help="full, or compact for under a tenth of the size.")] = "full",
    forced: Annotated[bool, typer.Option(help="Keep the decisions that have only one legal action.")] = True,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Write each decision of many games as Parquet: observation, mask, action, seat and result."""
    from kreeda import datasets
    from kreeda.cli import terminal

    options = flags.options_for(datasets.dataset, settings, players)
    with terminal.progress_bar("Writing") as progress:
        result = datasets.dataset(
            game, agents or (), out=out, records=records, rules=rules, games=games, seed=seed, observation=observation,
            forced=forced, workers=workers, progress=progress, **options,
        )  # fmt: skip
    if as_json:
        terminal.show_json(result.to_json())
        return
    endings = ", ".join(f"{count:,} {ending}" for ending, count in result.endings.items())
    size = f"{result.path.stat().st_size / 1e6:,.1f} MB"
    terminal.show(
        f"Wrote {result.decisions:,} decisions of {result.games:,} games ({endings}) to {result.path}, {size}."
    )
