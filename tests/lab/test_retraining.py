"""Trained policies in a study. Where the weights must be known, a stand-in for the trainer writes random ones."""

import numpy as np
import pytest

import kreeda
from agents.policy.shape import shapes_for
from agents.weights.files import WEIGHTS_FILE
from gamecore.registry import make_game
from tests.policies import write_policy

SMALL = {"games": 40, "card_games": 0, "skill_games": 10}


def write_random_policy(game, folder, seed):
    generator = np.random.default_rng(seed)
    shapes = shapes_for(game, [32], 0)
    write_policy(folder / WEIGHTS_FILE, {k: generator.normal(size=s).astype("f") for k, s in shapes.items()}, game, {})


def test_each_variant_is_played_by_its_own_adapted_policy_which_is_trained_once(tmp_path, monkeypatch):
    runs = []

    def train(game, *, out, minutes, init, **_):
        runs.append((game.options.max_rounds, minutes, init is not None))
        write_random_policy(game, out, seed=len(runs))

    monkeypatch.setattr("training.trainer.train", train)
    write_random_policy(make_game("ranbhoomi"), tmp_path / "start", seed=0)
    start = f"ppo:{tmp_path / 'start'}"
    settings = {"vary": "max_rounds=999", "agents": start, "retrain": 2, "out": tmp_path / "out", **SMALL}
    result = kreeda.study("ranbhoomi", **settings)
    assert (result.findings.difference != 0).any()  # this cap changes nothing, so the policies differ
    assert kreeda.study("ranbhoomi", **settings).to_json() == result.to_json()
    assert runs == [(1000, 1, True)] * 2 + [(999, 1, True)] * 2  # two fits share the minutes
    assert result.to_json()["check_with"] == "level 5"


def test_the_real_trainer_adapts_the_shipped_policy():
    result = kreeda.study("ranbhoomi", players=2, retrain=0.001, workers=1, **SMALL)
    assert result.games.agent_0.tolist() == ["retrained ppo"] * 40


def test_changed_weights_are_not_mixed_with_old_games(tmp_path):
    settings = {"agents": f"ppo:{tmp_path / 'run'}", "out": tmp_path / "out", "rules": "easy", **SMALL}
    write_random_policy(make_game("ranbhoomi"), tmp_path / "run", seed=0)
    kreeda.study("ranbhoomi", **settings)
    write_random_policy(make_game("ranbhoomi"), tmp_path / "run", seed=1)
    with pytest.raises(kreeda.InputError, match="differs in agents"):
        kreeda.study("ranbhoomi", **settings)
