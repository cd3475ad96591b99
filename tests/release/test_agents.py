"""Stored ladders and studies know their agents by fingerprint. The expected ones were noted at each release."""

from pathlib import Path

import pytest

import kreeda
from agents.names import entrant
from gamecore.registry import make_game
from kreeda.jobs.fingerprints import fingerprint_of_entrant
from tests.training.runs import tiny_run
from training.settings_files import read_settings

SAMPLE = Path(__file__).parents[1] / "training" / "samples" / "run_format_1"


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


FIXED_SINCE_0_2_0 = {
    "vediic": {
        "random": "8267781e95420145",
        "greedy": "297df01a58b77b20",
        "hoarder": "03939f17bfa981fb",
        "thief": "8b281901368207d5",
        "haggler": "120ebd3a67118981",
        "heuristic:noise=0.5": "1cbb2deae07a6196",
        "mcts:50": "b54712b41ac672f4",
    },
    "ranbhoomi": {
        "random": "8267781e95420145",
        "greedy": "297df01a58b77b20",
        "heuristic": "a32affcdae866050",
        "heuristic:noise=0.5": "969d27fec69649d3",
        "mcts": "07153749475e365d",
        "mcts:50": "8814cc903c55abd3",
    },
}
# These names pass on to better players. What they meant in 0.2.0 must then stay, as an edition.
IMPROVING_SINCE_0_2_0 = {
    "vediic": {"ppo": "3cf89b709c81554c", "expert:100": "b5f8c4679836ace4", "expert:2": "28426f1a10d7f688"},
    "ranbhoomi": {"ppo": "a50944d0e2347221", "expert:100": "86ac708a3041620e", "expert:2": "0c4844de65d3ef7b"},
}


def fingerprint_of(name, game):
    return fingerprint_of_entrant(entrant(name, game))[:16]


@pytest.mark.parametrize("game", FIXED_SINCE_0_2_0)
def test_the_scripts_and_searches_of_0_2_0_keep_their_fingerprints(game):
    played = make_game(game)
    assert {name: fingerprint_of(name, played) for name in FIXED_SINCE_0_2_0[game]} == FIXED_SINCE_0_2_0[game]


@pytest.mark.parametrize("game", IMPROVING_SINCE_0_2_0)
def test_the_trained_agents_of_0_2_0_stay_as_an_edition(game):
    played = make_game(game)
    for name, released in IMPROVING_SINCE_0_2_0[game].items():
        assert fingerprint_of(f"{name}:edition2", played) == released, name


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
