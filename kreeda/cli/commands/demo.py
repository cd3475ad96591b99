import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kreeda.cli import flags, training_flags

if TYPE_CHECKING:
    from training.trainer import TrainResult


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
    from kreeda.cli import terminal

    folder = out or training_flags.default_folder("demo", resume=False)
    methods = method or ("ppo", "planner")
    runs = demonstration.demo(out=folder, minutes=minutes, games=games, seed=seed, workers=workers, methods=methods)
    if as_json:
        terminal.show_json({"version": runs[0].version, "seed": seed, "runs": [run.to_json() for run in runs]})
    else:
        _show_summary(runs)


def _show_summary(runs: Sequence["TrainResult"]) -> None:
    from kreeda.cli.terminal import show, text_table
    from kreeda.cli.training_output import rate_cells

    rows = [
        [run.game, run.method, *rate_cells(one), f"{run.benchmark_games:,}"] for run in runs for one in run.benchmark
    ]
    last, activate = runs[-1], Path(sys.prefix, "bin", "activate")
    show(
        "",
        f"Each new agent took one seat against copies of an opponent. Par is {last.par:.0%}.",
        text_table(["game", "method", "opponent", "win rate", "95% interval", "games"], rows, text_columns=3),
        "",
        "The learning curves:",
        *(f"  {run.curve}" for run in runs if run.curve),
        "To try next:",
        *([f"  source {shlex.quote(str(activate))}"] if activate.exists() and not shutil.which("kreeda") else []),
        f"  kreeda train --resume --minutes 5 --out {shlex.quote(last.out)}",
        f"  kreeda tournament {last.game} {shlex.quote(f'mine={last.agent}')} heuristic planner --out cup",
        "  kreeda playtest vediic --vary exchange_cost=3 --out playtest",
        "  kreeda serve --open",
    )
