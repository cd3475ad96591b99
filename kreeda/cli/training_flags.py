"""The arguments that `train`, `exploit` and `demo` share."""

import itertools
import os
from pathlib import Path
from typing import Annotated

import typer

Out = Annotated[Path | None, typer.Option(help="The run's folder; by default a new one in runs/.")]
Method = Annotated[
    str | None, typer.Option(help="ppo or planner; by default that of the starting weights, or else ppo.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a game's option or any training setting; repeatable."),
]
KeepEvery = Annotated[
    float | None, typer.Option(help="Keep the weights this often: in minutes, or in steps if --steps is given.")
]
Minutes = Annotated[float | None, typer.Option(help="How long to train; 10 unless --steps is given.")]
Steps = Annotated[int | None, typer.Option(help="Decisions to train on; with --seed it fixes the weights, on a CPU.")]
Seed = Annotated[int | None, typer.Option(help="0 unless given.")]
Init = Annotated[str | None, typer.Option(help="Start from trained weights: ppo, planner, or a run's folder.")]
Games = Annotated[int | None, typer.Option(help="Games in the closing benchmark, against each opponent.")]
Resume = Annotated[
    bool, typer.Option("--resume", help="Go on from the last checkpoint; more --minutes or --steps extend the run.")
]
Device = Annotated[str, typer.Option(help="The torch device of the network, such as cuda.")]
Network = Annotated[
    str | None, typer.Option(metavar="FILE.py:CLASS", help="A torch module of your own for PPO, in place of Kreeda's.")
]


def default_folder(name: str, resume: bool) -> Path:
    """Give the first of runs/NAME, runs/NAME-2, ... that is free; to resume, the last that is not."""
    last = folder = Path("runs", name)
    for number in itertools.count(2):
        if not folder.exists():
            break
        last, folder = folder, Path("runs", f"{name}-{number}")
    return last if resume else folder


def split_commas(values: list[str] | None) -> list[str] | None:
    from gamecore.reading.values import split_at_commas

    parts = [part for value in values or () for part in ([value] if os.path.isfile(value) else split_at_commas(value))]
    return parts or None
