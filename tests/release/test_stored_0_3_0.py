"""What release 0.3.0 stored opens whole, and goes on.

The release itself wrote each file of `stored-0.3.0`; only reports were left out. Never edit one or write it anew.
The planner's weights are mostly zeros, so they lie in an archive.
"""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kreeda
from agents.planner import win_chances
from gamecore import InputError
from gamecore.registry import make_game
from kreeda.web.catalog import Catalog
from ranbhoomi_env import ranbhoomi_v0
from tests.release.stored import assert_games_as_stored, holds
from tests.web.serving import serving

STORED = Path(__file__).parent / "stored-0.3.0"
SHORT = {"board": "short", "players": 2}
QUICK = {"card_games": 0, "skill_games": 0, "games": 4, "seed": 2, "workers": 1}
BALANCED = {"donations_per_turn": 1, "win_cards": 2, "justice": "purple", "starting_cards": 0}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored", ignore=shutil.ignore_patterns("games.csv")))
    with tarfile.open("planners.tar.xz") as archive:
        archive.extractall(filter="data")
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)  # plots are slow


def stored_json(name):
    return json.loads((STORED / name).read_text(encoding="utf-8"))


def test_a_record_with_a_house_rule_replays_to_its_result():
    then = stored_json("records/game-00000.json")
    now = kreeda.replay("records/game-00000.json", house_rules="catch_up.py").to_json()
    assert holds(now, {key: then[key] for key in ("game", "agents", "result", "seed", "options")})


def test_a_rule_file_gives_the_balanced_rules_of_its_day_and_its_constant():
    game = make_game("vediic", "balanced.toml", house_rules="catch_up.py")
    assert holds(game.resolved_options(), BALANCED | {"house_rules": {"constants": {"lead": 1}}})


def test_a_dataset_holds_what_the_same_games_give_today():
    then = pd.read_parquet("dataset")
    kreeda.dataset("ranbhoomi", "greedy", games=2, seed=2, out="again", workers=1, **SHORT)
    now = pd.read_parquet("again")
    assert (then.action.tolist(), then.result.tolist()) == (now.action.tolist(), now.result.tolist())
    rows = np.stack(then.observation)
    rows[:, -2] = ranbhoomi_v0.batch(1, observation="compact", **SHORT).reset().observation[0, -2]
    assert np.array_equal(ranbhoomi_v0.expand(rows, **SHORT), np.stack(now.observation))


def test_a_planners_weights_judge_as_they_did():
    then = stored_json("vediic-planner.json")
    now = win_chances(make_game("vediic", players=3), then["position"], planner="vediic-planner.safetensors")
    assert now == pytest.approx(then["win_chances"], abs=1e-6)


def test_they_do_so_too_where_a_colour_brings_nothing():
    then = stored_json("vediic-planner.json")
    game = make_game("vediic", players=3, favoritism=1, retrograde=False)
    now = win_chances(game, then["position"], planner="vediic-planner.safetensors")
    assert now == pytest.approx(then["win_chances_without_favours"], abs=1e-6)


@pytest.mark.parametrize("run", ["run", "planner-run"])
def test_a_run_goes_on_for_longer(run):
    then = pd.read_csv(f"{run}/progress.csv")
    assert kreeda.train(out=run, resume=True, steps=1200, workers=1).steps >= 1200
    pd.testing.assert_frame_equal(pd.read_csv(f"{run}/progress.csv")[then.columns].head(len(then)), then, False)


def test_a_ladder_knows_its_entrants_and_keeps_their_games():
    result = kreeda.tournament("ranbhoomi", out="ladder", workers=1)
    assert (len(result.ranking), result.retired, result.new_games) == (12, [], 0)
    assert [one.name for one in result.skipped] == ["expert:2:run", "ppo:edition2"]
    assert_games_as_stored(STORED, "ladder")


def test_a_ladder_tells_that_a_runs_weights_have_changed_since():
    kreeda.train(out="run", resume=True, steps=768, workers=1)
    assert [one.split()[0] for one in kreeda.tournament("ranbhoomi", out="ladder", workers=1).retired] == ["ppo:run"]


def test_the_planner_that_a_ladder_rated_sits_out_although_it_is_named_again():
    entrants = ["planner", "level:3", "ppo", "greedy"]
    result = kreeda.tournament("vediic", entrants, out="balanced-ladder", house_rules="catch_up.py", workers=1)
    assert (sorted(one.name for one in result.ranking), result.retired) == (sorted(entrants), [])
    assert [one.name for one in result.skipped] == ["level:3", "planner", "ppo"]
    assert_games_as_stored(STORED, "balanced-ladder")


def test_a_study_plays_a_lost_chunk_again_with_the_same_agents():
    Path("study/chunks/variant1-table0-0-4.npz").unlink()
    asked = {"vary": {"back_jump": ["enemy", "own"]}, "agents": ["planner:planner-run", "bot/table.py"]}
    kreeda.study("ranbhoomi", **asked, check_with="ppo", out="study", **QUICK, **SHORT)
    assert_games_as_stored(STORED, "study")


def test_a_study_of_the_planner_of_its_day_gives_its_games():
    asked = {"rules": ["standard", "balanced"], "agents": "planner", "mechanic_games": 2, "remove_luck": True}
    kreeda.study("vediic", **asked, players=2, check_with="none", out="planner-study", **QUICK)
    assert_games_as_stored(STORED, "planner-study")


def test_a_playtest_gives_its_games_and_mixes_in_none_of_another_planners():
    asked = {"rules": "balanced", "players": 2, "games": 4, "fit_minutes": 0, "seed": 2, "workers": 1}
    kreeda.playtest("vediic", **asked, out="playtest")
    assert_games_as_stored(STORED, "playtest")
    Path("playtest/chunks/games/variant0-table0-0-4.npz").unlink()
    with pytest.raises(InputError, match="the planner that played here is no longer to be had"):
        kreeda.playtest("vediic", **asked, out="playtest")


def test_a_tuning_gives_its_pick():
    asked = {"vary": {"back_jump": ["enemy", "own"]}, "goal": "min:rounds", "agents": "ppo:run", "check_with": "none"}
    result = kreeda.tune("ranbhoomi", rules="easy", **asked, games=4, out="tuning", workers=1, **SHORT)
    assert result.best == stored_json("tuning/results.json")["best"]
    assert_games_as_stored(STORED, "tuning/confirmation")


def test_a_saved_web_game_with_a_house_rule_goes_on():
    path = "/api/games/6977f54d44f32002"
    with serving(Path("web").resolve(), Catalog(house_rules=["catch_up.py"])) as client:
        view = client.get(path).json()
        assert (view["step"], view["status"], view["names"]) == (38, "playing", ["Green", "Gray"])
        move = {"step": 38, "seat": 0, "actions": ["give red"]}
        assert client.post(f"{path}/moves", json=move).json()["step"] == 39
