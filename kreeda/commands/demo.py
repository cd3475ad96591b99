from pathlib import Path
from typing import Annotated

import typer

from kreeda.console import flags, training_flags


def demo(
    out: Annotated[Path | None, typer.Option(help="The folder for both runs; by default a new one in runs/.")] = None,
    minutes: Annotated[float, typer.Option(help="Training time for both games together.")] = 2.0,
    games: Annotated[int, typer.Option(help="Benchmark games against each opponent.")] = 2000,
    seed: flags.Seed = 0,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Train briefly on both games, then show the benchmarks and the curves."""
    from kreeda import demonstration
    from kreeda.console import terminal, training_output

    folder = out or training_flags.default_folder("demo", resume=False)
    runs = demonstration.demo(out=folder, minutes=minutes, games=games, seed=seed, workers=workers)
    if as_json:
        terminal.show_json({"version": runs[0].version, "seed": seed, "runs": [run.to_json() for run in runs]})
    else:
        for run in runs:
            training_output.show_run(run)
            terminal.show("")
