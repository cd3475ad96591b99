from pathlib import Path
from typing import Annotated

import typer

from kreeda.cli import flags, training_flags


def demo(
    out: Annotated[Path | None, typer.Option(help="The folder for the runs; by default a new one in runs/.")] = None,
    minutes: Annotated[float, typer.Option(help="Training time for all the runs together.")] = 2.0,
    games: Annotated[int, typer.Option(help="Benchmark games against each opponent.")] = 2000,
    method: Annotated[list[str] | None, typer.Option(help="Show only ppo, or only planner.")] = None,
    seed: flags.Seed = 0,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Train briefly on both games and by both methods, then show the benchmarks and the curves."""
    from kreeda import demonstration
    from kreeda.cli import terminal, training_output

    folder = out or training_flags.default_folder("demo", resume=False)
    methods = method or ("ppo", "planner")
    runs = demonstration.demo(out=folder, minutes=minutes, games=games, seed=seed, workers=workers, methods=methods)
    if as_json:
        terminal.show_json({"version": runs[0].version, "seed": seed, "runs": [run.to_json() for run in runs]})
    else:
        for run in runs:
            training_output.show_run(run)
            terminal.show("")
