"""How a training run shows in the terminal."""

import contextlib
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from agents.play.matches import AgentResult
from agents.stats.wording import percent_range, rules_played
from kreeda.cli.terminal import progress_bar, show, text_table
from training.exploitation import ExploitResult
from training.run.folder import TrainingFolder
from training.run.loop import Progress
from training.run.method import Row
from training.trainer import TrainResult

BAR_STEPS = 100


@contextlib.contextmanager
def progress(folder: Path, prints_curve: bool = True) -> Iterator[Progress]:
    """Give a function that moves a bar, and may print each point of the learning curve, on stderr."""
    with progress_bar(f"Training {folder}") as move_bar:

        def report(done: float, row: Row) -> None:
            move_bar(int(done * BAR_STEPS), BAR_STEPS)
            if prints_curve and "curve/win_rate" in row:
                stage = "imitating" if "train/imitation_loss" in row else "learning"
                stage = stage if row["steps"] else "start"
                print(
                    f"{folder.name} {done:4.0%} {stage:>9} {row['steps']:>13,.0f} decisions {row['seconds']:5.0f} s"
                    f"   wins {row['curve/win_rate']:5.1%} ({percent_range(row['curve/low'], row['curve/high'])})",
                    file=sys.stderr,
                )

        try:
            yield report
        except KeyboardInterrupt:
            if TrainingFolder(folder).settings_file.exists():
                print(f"Stopped. To go on: kreeda train --resume --out {shlex.quote(str(folder))}", file=sys.stderr)
            raise


def rate_cells(result: AgentResult) -> list[str]:
    return [result.name, f"{result.win_rate:.1%}", percent_range(result.low, result.high)]


def show_run(run: TrainResult) -> None:
    rules = rules_played(run.game, run.rules, run.options)
    show(f"{run.game}, {rules}, by {run.method}: {run.steps:,} decisions in {run.seconds:.0f} s of training.")
    if run.benchmark:
        columns = ["opponents", "win rate", "95% interval"]
        rows = [rate_cells(one) for one in run.benchmark]
        if run.start:
            columns.append("at the start")
            for row, start in zip(rows, run.start, strict=True):
                row.append(f"{start.win_rate:.1%} ({percent_range(start.low, start.high)})")
        show(
            f"It took one seat in {run.benchmark_games:,} unseen games against each of these; par is {run.par:.1%}.",
            "",
            text_table(columns, rows),
            "",
        )
    if run.weaker_against:
        show(f"It ended weaker than it began, against {' and '.join(run.weaker_against)}.")
    if run.curve:
        show(f"Learning curve: {run.curve}")
    show(f"Play it as {run.agent}")


def show_exploit(result: ExploitResult) -> None:
    show_run(result.run)
    show("")
    if start := result.start:
        figure = f"{start.win_rate:.1%} ({percent_range(start.low, start.high)}, {result.games:,} games)"
        show(f"Against {result.target} the starting weights win {figure}.")
    figure = f"{result.win_rate:.1%} ({percent_range(result.low, result.high)}, {result.games:,} fresh games)"
    show(f"The best weights, {result.best}, win {figure}.")
    if result.inconclusive:
        show(f"Inconclusive: that is not clearly above par, so it does not show how exploitable {result.target} is.")
    else:
        show(
            f"That is {100 * result.above_par:+.1f} points from par, a lower bound on the weakness of {result.target}."
        )
