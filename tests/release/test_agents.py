"""Stored ladders and studies know their agents by fingerprint. The expected ones are release 0.1.0's."""

import pytest

import kreeda
from agents.names import entrant
from gamecore.registry import make_game
from kreeda.fingerprints import fingerprint_of_entrant
from tests.training.runs import tiny_run
from tests.training.test_runs import SAMPLE
from training.settings_files import read_settings


@pytest.mark.parametrize(
    ("game", "name", "released"),
    [
        ("vediic", "heuristic", "272fd2e0480afe10"),
        ("vediic", "mcts", "4a390d12afa16b4b"),
        ("vediic", f"ppo:{SAMPLE}", "f32941c305282554"),
        ("vediic", "ppo:edition1", "d88096a9770845c6"),
        ("vediic", "expert:100:edition1", "db60247b170d75b2"),
        ("ranbhoomi", "ppo", "a50944d0e2347221"),
    ],
    ids=["script", "search", "run", "edition", "expert", "ranbhoomi"],
)
def test_a_released_agent_keeps_its_fingerprint(game, name, released):
    assert fingerprint_of_entrant(entrant(name, make_game(game))).startswith(released)


def test_a_settings_file_may_name_an_edition(tmp_path):
    (tmp_path / "run.toml").write_text('game = "vediic"\ninit = "ppo:edition1"\nopponents = ["ppo:edition1"]')
    settings = read_settings(tmp_path / "run.toml", {})
    assert (settings.init, settings.opponents) == ("ppo:edition1", ("ppo:edition1",))


def test_a_run_that_began_from_the_shipped_policy_of_its_day_resumes_by_the_same_command(tmp_path):
    tiny_run(tmp_path, init="ppo:edition1", steps=256)
    assert tiny_run(tmp_path, init="ppo", steps=256, resume=True).steps == 256


def test_a_stored_study_goes_on_with_the_shipped_policy_of_its_day(tmp_path, monkeypatch):
    monkeypatch.setattr("kreeda.lab.report._Report.write", lambda _: None)  # plots are slow
    (tmp_path / "then.toml").write_text('game = "vediic"\nagents = ["ppo=ppo:edition1"]')
    asked = {"games": 8, "card_games": 0, "skill_games": 0, "workers": 1, "out": tmp_path / "out"}
    then = kreeda.study(tmp_path / "then.toml", **asked).to_json()
    assert kreeda.study("vediic", agents="ppo", **asked).to_json() == then
    assert kreeda.study("vediic", agents="ppo", **asked | {"out": None}).to_json() != then
