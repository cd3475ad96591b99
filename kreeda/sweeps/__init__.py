"""`train`: one run, or a sweep of several settings by several seeds, with statistics across the seeds."""

from collections.abc import Mapping, Sequence
from typing import Any

import training
from gamecore.errors import require
from gamecore.game import Game
from gamecore.storage.files import StrPath
from kreeda.sweeps.planning import is_sweep


def train(
    game: str | Game | None = None,
    *,
    out: StrPath,
    seeds: int | None = None,
    vary: Mapping[str, Any] | Sequence[str] | str | None = None,
    scheduler: str | None = None,
    **keywords: Any,
) -> Any:
    """Train an agent into the folder `out`, and give a `TrainResult`. `training.train` describes the keywords.

    With `seeds` or `vary` ({setting or option: values}) it trains every combination with so many seeds, 5 by default,
    on this machine's cores or on the Dask cluster at `scheduler`. That gives a `Sweep`, and the same call resumes it.
    """
    if not is_sweep(out, seeds, vary):
        require(scheduler is None, "scheduler: a cluster shares out several runs, so give seeds or vary too")
        return training.train(game, out=out, **keywords)
    from kreeda.sweeps.running import run_sweep

    return run_sweep(game, out, seeds, vary, scheduler, **keywords)
