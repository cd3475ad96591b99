"""The planner is trained in the same runs as PPO."""

import numpy as np
import pytest

import agents
import kreeda
from agents.weight_files import digest_of, read_any_weights
from gamecore import InputError
from gamecore.registry import make_game
from tests.training.runs import tiny_planner_run
from training import loop
from training.run_folder import RunFolder

MIXED = {"rules": ["standard", "extended"], "players": [2, 5], "max_rounds": 12, "samples_per_iteration": 1500}
MIXED |= {"variants": [{"board": "sri_lankan"}], "steps": 6000, "seed": 3}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "first"
    assert tiny_planner_run(folder, **MIXED).agent == f"planner:{folder}"
    return folder


def test_a_run_on_mixed_tables_and_boards_leaves_a_curve_and_a_planner_that_knows_them(run):
    assert agents.match("vediic", [f"planner:{run}", "greedy"], games=2, max_rounds=5).games == 2
    assert (run / "curve.png").is_file()
    assert {"train/loss", "play/capped", "curve/win_rate"} <= RunFolder(run).read_progress()[-1].keys()
    assert read_any_weights(run).untrained_for(make_game("vediic", board="sri_lankan", players=3)) == ["players"]


def test_the_seed_fixes_the_weights_whatever_the_threads_and_wherever_the_run_was_stopped(run, tmp_path, monkeypatch):
    def interrupt(done, row):
        raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    quiet = {"config": run / "settings.toml", "curve_games": 0, "benchmark_games": 0}
    with pytest.raises(KeyboardInterrupt):
        kreeda.train(out=tmp_path / "again", workers=1, progress=interrupt, **quiet)
    kreeda.train(out=tmp_path / "again", resume=True, workers=2)
    kreeda.train(out=tmp_path / "other", seed=4, workers=1, **quiet)
    assert digest_of(tmp_path / "again") == digest_of(run) != digest_of(tmp_path / "other")


def test_the_weights_to_start_from_decide_the_method(run, tmp_path):
    result = tiny_planner_run(tmp_path / "next", method=None, init=run, steps=1, learning_rate=1e-30, max_rounds=5)
    assert result.method == "planner"
    for name, tensor in read_any_weights(tmp_path / "next").tensors.items():
        np.testing.assert_allclose(tensor, read_any_weights(run).tensors[name], atol=1e-20)
    with pytest.raises(InputError, match="this is a planner, not a policy"):
        kreeda.train("vediic", out=tmp_path / "ppo", method="ppo", init=run)


def test_exploit_by_the_planner_plays_every_game_against_its_target(tmp_path):
    sizes = {"steps": 1, "samples_per_iteration": 700, "curve_games": 0, "benchmark_games": 4, "workers": 1}
    result = kreeda.exploit("vediic", "greedy", out=tmp_path, method="planner", max_rounds=12, **sizes)
    (row,) = RunFolder(tmp_path).read_progress()
    assert "play/win_rate" in row
    assert (result.run.method, result.games) == ("planner", 4)
