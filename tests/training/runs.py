"""Tiny training runs."""

from training import train

TINY = {
    "envs": 32,
    "rollout": 8,
    "minibatch": 64,
    "widths": [16, 8],
    "site_width": 4,
    "curve_games": 4,
    "benchmark_games": 4,
    "snapshot_steps": 512,
    "workers": 1,
}


def tiny_run(out, game="vediic", **settings):
    return train(game, out=out, **{"steps": 2048, **TINY, **settings})
