"""Tiny training runs and networks."""

import csv
from pathlib import Path

import torch

from training import train
from training.ppo.network import Network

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


def random_network(game, site_width=6, widths=(24, 10, 7), spread=0.25):
    torch.manual_seed(1)
    network = Network(game, widths, site_width)
    with torch.no_grad():
        for weight in network.parameters():
            weight.normal_(0, spread)
    return network


def tiny_run(out, game="vediic", **settings):
    return train(game, out=out, **{"steps": 2048, **TINY, **settings})


def tiny_planner_run(out, game="vediic", **settings):
    sizes = {"steps": 3000, "samples_per_iteration": 700, "curve_games": 4, "benchmark_games": 4, "workers": 1}
    return train(game, out=out, **{"method": "planner", **sizes, **settings})


def progress_of(run):
    with Path(run, "progress.csv").open(newline="") as file:
        return [{key: float(text) for key, text in row.items() if text} for row in csv.DictReader(file)]


def read_at(policy, state):
    seat = int(state["actor"][0])
    return policy.read(policy.game.observation(state, seat), policy.game.action_mask(state, seat))
