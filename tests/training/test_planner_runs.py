"""The planner is trained in the same runs as PPO."""

import errno

import numpy as np
import pandas as pd
import pytest

import agents
import kreeda
from agents.weights.files import digest_of, read_any_weights, shipped_weights
from gamecore import InputError
from gamecore.registry import make_game
from tests.training.runs import progress_of, tiny_planner_run
from training.run import loop
from training.run.settings_files import read_settings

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
    assert {"train/loss", "play/capped", "curve/win_rate"} <= progress_of(run)[-1].keys()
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
    before, after = (agents.load(f"planner:{one}", make_game("vediic")).network for one in (run, tmp_path / "next"))
    np.testing.assert_allclose(after.table[: len(before.table)], before.table[: len(after.table)], atol=1)
    with pytest.raises(InputError, match="this is a planner, not a policy"):
        kreeda.train("vediic", out=tmp_path / "ppo", method="ppo", init=run)


def test_exploit_by_the_planner_plays_every_game_against_its_target(tmp_path):
    sizes = {"steps": 1, "samples_per_iteration": 700, "curve_games": 0, "benchmark_games": 4, "workers": 1}
    result = kreeda.exploit("vediic", "greedy", out=tmp_path, method="planner", max_rounds=12, **sizes)
    (row,) = progress_of(tmp_path)
    assert "play/win_rate" in row
    assert (result.run.method, result.games) == ("planner", 4)


def test_a_variant_is_played_as_often_as_its_share_says(tmp_path):
    variants = [{"max_rounds": 1, "share": 3}, {"max_rounds": 5}]
    quick = {"steps": 1, "curve_games": 0, "benchmark_games": 0, "workers": 1}
    kreeda.train("ranbhoomi", method="planner", variants=variants, out=tmp_path, **quick)
    assert pd.read_csv(tmp_path / "progress.csv")["play/rounds"][0] == pytest.approx((3 * 1 + 5) / 4, abs=0.3)


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_name_that_is_both_a_setting_and_a_constant_is_refused(is_nested, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "push.py").write_text("STEPS = 2\n\n\ndef turn_ends(table, seat):\n    table.move_by(seat, STEPS)\n")
    given = {"steps": 5, "house_rules": "push.py"}
    with pytest.raises(InputError, match=r"steps: is both a setting of training and a constant of push\.py"):
        kreeda.train("ranbhoomi", method="planner", out="run", **{"options": given} if is_nested else given)


def test_a_full_disk_under_tensorboards_log_names_the_file(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tensorboard.summary.writer.record_writer.RecordWriter.write", full)
    with pytest.raises(OSError, match=r"No space.*tensorboard.events"):
        kreeda.train("ranbhoomi", method="planner", steps=1, out=tmp_path, workers=1)


@pytest.mark.parametrize("game", ["vediic", "ranbhoomi"])
def test_the_settings_of_the_shipped_planner_describe_a_run(game):
    settings = read_settings(shipped_weights(make_game(game), "planner").with_suffix(".toml"), {})
    assert (settings.method, settings.games()[0].name) == ("planner", game)
