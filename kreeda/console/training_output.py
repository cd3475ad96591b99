"""How a training run shows in the terminal."""

import contextlib
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from kreeda.console.terminal import interval, progress_bar, show, text_table
from training.loop import Progress
from training.method import Row
from training.run_folder import RunFolder
from training.trainer import TrainResult

BAR_STEPS = 100


@contextlib.contextmanager
def progress(folder: Path) -> Iterator[Progress]:
    """Give a function that moves a bar, and prints each point of the learning curve, on stderr."""
    with progress_bar(f"Training {folder}") as move_bar:

        def report(done: float, row: Row) -> None:
            move_bar(int(done * BAR_STEPS), BAR_STEPS)
            if "curve/win_rate" in row:
                stage = "imitating" if "train/imitation_loss" in row else "learning"
                print(
                    f"{folder.name} {done:4.0%} {stage:>9} {row['steps']:>13,.0f} decisions {row['seconds']:5.0f} s"
                    f"   wins {row['curve/win_rate']:5.1%} ({interval(row['curve/low'], row['curve/high'])})",
                    file=sys.stderr,
                )

        try:
            yield report
        except KeyboardInterrupt:
            if RunFolder(folder).settings_file.exists():
                print(f"Stopped. To go on: kreeda train --resume --out {shlex.quote(str(folder))}", file=sys.stderr)
            raise


def show_run(run: TrainResult) -> None:
    show(f"{run.game}, {run.rules} rules, by {run.method}: {run.steps:,} decisions in {run.seconds:.0f} s of training.")
    if run.benchmark:
        rows = [(one.name, f"{one.win_rate:.1%}", interval(one.low, one.high)) for one in run.benchmark]
        show(
            f"It took one seat in {run.benchmark_games:,} unseen games against each of these; par is {run.par:.1%}.",
            "",
            text_table(("opponents", "win rate", "95% interval"), rows),
            "",
        )
    if run.curve:
        show(f"Learning curve: {run.curve}")
    show(f"Play it as {run.agent}")
