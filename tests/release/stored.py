"""Comparing what opens today with what a release stored."""

from pathlib import Path

import pandas as pd


def holds(now, then):
    """Say whether all that was stored is still there. A later release may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def assert_games_as_stored(stored, folder):
    then = pd.read_csv(stored / folder / "games.csv")
    pd.testing.assert_frame_equal(pd.read_csv(Path(folder, "games.csv"))[then.columns].head(len(then)), then)
