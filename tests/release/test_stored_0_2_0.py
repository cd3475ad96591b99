"""What release 0.2.0 stored opens whole, and goes on.

The release itself wrote each file of `stored-0.2.0`; only reports were left out. Never edit one or write it anew.
The study, the ladder and the saved game were played by that release's `ppo` and `expert:2`.
"""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import kreeda
from gamecore import InputError
from tests.release.stored import assert_games_as_stored, holds
from tests.web.serving import serving

STORED = Path(__file__).parent / "stored-0.2.0"
GAMES = ("vediic", "ranbhoomi")


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)  # plots are slow


def stored_json(name):
    return json.loads((STORED / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize("game", GAMES)
def test_a_record_replays_to_its_result(game):
    then = stored_json(f"{game}-record.json")
    now = kreeda.replay(f"{game}-record.json").to_json()
    assert holds(now, {key: then[key] for key in ("game", "rules", "agents", "result", "seed", "options")})


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("vediic", {"rules": "extended", "board": "sri_lankan", "favoritism": 1, "players": 3}),
        ("ranbhoomi", {"board": "short", "victory": "team", "hand_size": 5}),
    ],
)
def test_a_rule_file_gives_the_rules_that_it_was_written_from(game, options):
    read = kreeda.rules(check=f"{game}.toml").game
    assert read.resolved_options() == kreeda.rules(game, **options).game.resolved_options()


def test_a_run_that_was_stopped_half_way_plays_and_resumes():
    assert kreeda.match("ranbhoomi", ["ppo:run", "random"], games=2, board="short").games == 2
    assert kreeda.train(out="run", resume=True, workers=1).steps == 1024
    now, then = pd.read_csv("run/progress.csv"), pd.read_csv(STORED / "run/progress.csv")
    assert now.steps.tolist() == [256, 512, 768, 1024]
    pd.testing.assert_frame_equal(now[then.columns].head(2), then, check_dtype=False)


def test_a_runs_settings_start_a_new_run():
    assert kreeda.train(config="run/settings.toml", out="again", steps=256, workers=1).steps == 256
    now, then = (tomllib.loads(Path(run, "settings.toml").read_text(encoding="utf-8")) for run in ("again", "run"))
    assert holds(now, then | {"steps": 256})


def test_a_study_of_agents_that_no_longer_ship_gives_its_games_and_plays_no_more():
    Path("study/games.csv").unlink()
    assert len(kreeda.study("study.toml", out="study", workers=1).games) == 12
    assert_games_as_stored(STORED, "study")
    Path("study/chunks/variant1-table0-0-6.npz").unlink()
    with pytest.raises(InputError, match=r"no longer to be had.*variant1-table0-0-6\.npz: is missing"):
        kreeda.study("study.toml", out="study", workers=1)


def test_a_tuning_gives_its_pick_and_its_confirmation():
    Path("tuning/confirmation/games.csv").unlink()
    asked = {"vary": {"back_jump": ["enemy", "own"]}, "goal": "min:rounds", "check_with": "none", "games": 4}
    result = kreeda.tune("ranbhoomi", rules="easy", players=2, board="short", **asked, out="tuning", workers=1)
    assert result.best == {"back_jump": "own"}
    assert_games_as_stored(STORED, "tuning/confirmation")
    assert kreeda.rules(check=STORED / "tuning/pick.toml").game.options.back_jump == "own"


def test_a_ladder_keeps_the_results_of_entrants_that_sit_out_and_plays_on_without_them():
    Path("ladder/games.csv").unlink()
    result = kreeda.tournament("vediic", out="ladder", games=9, workers=1, review_games=0)
    assert {one.name: one.games for one in result.ranking} == {"ppo": 6, "expert:2": 6, "bot/middle.py": 6}
    assert [one.name for one in result.skipped] == ["expert:2", "ppo"]
    result = kreeda.tournament("vediic", ["new=ppo"], out="ladder", workers=1)
    games = {one.name: one.games for one in result.ranking}
    assert (games["ppo"], games["expert:2"], games["bot/middle.py"] - 6) == (6, 6, result.new_games)
    assert games["new"] == result.new_games > 0
    assert_games_as_stored(STORED, "ladder")


def test_a_tournament_file_still_describes_its_tournament():
    result = kreeda.tournament("cup.toml", drop=["bot/middle.py"], workers=1, review_games=0).to_json()
    assert sorted(one["name"] for one in result["ranking"]) == ["expert:2", "ppo"]
    assert holds(result, {"games": 6, "seed": 2, "move_time": 30, "options": {"players": 3, "max_rounds": 8}})


def test_a_saved_web_game_goes_on():
    path = "/api/games/0a29ef5e0b925c76"
    with serving(Path("web").resolve()) as client:
        view = client.get(path).json()
        assert (view["step"], view["status"], view["names"]) == (56, "playing", ["Asha", "Gray", "Red"])
        move = {"step": 56, "seat": 0, "actions": ["move 0 e9"]}
        assert client.post(f"{path}/moves", json=move).json()["step"] == 57


def test_a_program_is_sent_all_that_the_protocol_sent_it():
    bot = f'cmd:"{sys.executable}" listener.py heard.json'
    kreeda.match("ranbhoomi", [bot, "greedy"], games=2, seed=2, workers=1, board="short", move_time=30)
    heard = json.loads(Path("heard.json").read_text(encoding="utf-8"))
    for kind, message in stored_json("protocol.json").items():
        assert holds(heard[kind], message), kind
