"""`demo`: a short real training on each game, by each method."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gamecore.errors import unknown
from gamecore.schema import plain_name
from gamecore.storage.files import StrPath
from kreeda.cli import training_output
from training.run.folder import TrainingFolder
from training.run.method import LEARNERS
from training.trainer import TrainResult, train


class Demonstration(NamedTuple):
    folder: str
    game: str
    method: str
    share_of_time: float
    share_of_games: float  # a planner's game takes about ten times as long to measure as a policy's
    settings: dict[str, Any]


DEMONSTRATIONS = (
    Demonstration("vediic", "vediic", "ppo", 0.52, 1, {"self_play": 0}),
    Demonstration("ranbhoomi", "ranbhoomi", "ppo", 0.13, 1, {"self_play": 0}),  # mostly luck, so it has less to learn
    Demonstration("vediic-planner", "vediic", "planner", 0.35, 0.1, {}),
)


def demo(
    *,
    out: StrPath,
    minutes: float = 2.0,
    games: int = 2000,
    seed: int = 0,
    workers: int | None = None,
    methods: Sequence[str] = ("ppo",),
) -> list[TrainResult]:
    """Share `minutes` between a few runs, each in a folder within `out`, and benchmark them on up to `games` games.

    `ppo` is trained on both games, and `planner` on Vediic.
    """
    asked = [plain_name(method) for method in ([methods] if isinstance(methods, str) else methods)]
    for method in asked or [""]:
        if method not in LEARNERS:
            raise unknown("method", method, LEARNERS)
    chosen = [one for one in DEMONSTRATIONS if one.method in asked]
    for one in chosen:
        TrainingFolder(Path(out, one.folder)).require_unused()
    runs = []
    for one in chosen:
        seconds = 60 * minutes * one.share_of_time / sum(other.share_of_time for other in chosen)
        print(f"Training {one.game} by {one.method} for {seconds:.0f} s ...", file=sys.stderr)
        benchmark_games = math.ceil(games * one.share_of_games)
        with training_output.progress(Path(out, one.folder), prints_curve=False) as progress:
            run = train(
                one.game,
                out=Path(out, one.folder),
                workers=workers,
                progress=progress,
                method=one.method,
                minutes=seconds / 60,
                seed=seed,
                benchmark_games=benchmark_games,
                curve_games=max(1, benchmark_games // 4),
                **one.settings,
            )
        runs.append(run)
    return runs
