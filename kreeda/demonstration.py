"""`demo`: a short real training on each game."""

from pathlib import Path

from gamecore.files import StrPath
from kreeda.console import training_output
from training.run_folder import RunFolder
from training.trainer import TrainResult, train

SHARE_OF_TIME = {"vediic": 0.8, "ranbhoomi": 0.2}  # Ranbhoomi is mostly luck, so it has less to learn


def demo(
    *, out: StrPath, minutes: float = 2.0, games: int = 2000, seed: int = 0, workers: int | None = None
) -> list[TrainResult]:
    """Train on each game, in a folder of its name within `out`, and benchmark on `games` games."""
    for game in SHARE_OF_TIME:
        RunFolder(Path(out, game)).require_unused()
    runs = []
    for game, share in SHARE_OF_TIME.items():
        with training_output.progress(Path(out, game)) as progress:
            run = train(
                game,
                out=Path(out, game),
                workers=workers,
                progress=progress,
                minutes=minutes * share,
                seed=seed,
                self_play=0,
                benchmark_games=games,
                curve_games=max(1, games // 4),
            )
        runs.append(run)
    return runs
