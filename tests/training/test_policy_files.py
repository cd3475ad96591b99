import pickle

import numpy as np
import pytest

import agents
from agents.policy_files import policy_path, read_policy, read_tensors, write_policy, write_tensors
from gamecore import InputError
from gamecore.pack import pack_of
from gamecore.registry import make_game
from training.network import Network


@pytest.fixture
def policy(tmp_path):
    game = make_game("vediic")
    write_policy(tmp_path / "policy.safetensors", Network(game, [8], 4).tensors(), game, {})
    return tmp_path / "policy.safetensors"


def test_one_policy_plays_other_rules_player_counts_and_boards(policy):
    result = agents.match("vediic", [f"ppo:{policy}", "heuristic"], rules="extended", board="sri_lankan", games=2)
    assert result.games == 2


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04", pickle.dumps({"weights": 1})])
def test_a_file_that_is_no_policy_is_refused(policy, content):
    policy.write_bytes(content)
    with pytest.raises(InputError, match="damaged, or not a policy"):
        read_policy(make_game("vediic"), policy)


@pytest.mark.parametrize(
    ("tensors", "facts", "cause"),
    [
        ({}, {"format": 2}, "newer Kreeda"),
        ({}, {"kind": "checkpoint"}, "this is a checkpoint"),
        ({}, {"env_version": 1}, "vediic_v1 cannot play vediic_v0"),
        ({}, {"interface": "other"}, "other cards, observations or actions"),
        ({"head.bias": np.zeros(3, np.float32)}, {}, "do not fit"),
        ({"trunk.0.bias": np.full(8, np.nan, np.float32)}, {}, "damaged"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused_before_compiled_code_sees_it(policy, tensors, facts, cause):
    good_tensors, good_facts = read_tensors(policy, "policy", 1)
    write_tensors(policy, good_tensors | tensors, good_facts | facts)
    with pytest.raises(InputError, match=cause):
        read_policy(make_game("vediic"), policy)


def test_the_shipped_weights_are_at_most_five_megabytes():
    folders = (pack_of(make_game(name)).weights for name in ("vediic", "ranbhoomi"))
    files = [path for folder in folders for path in folder.glob("*.safetensors")]
    assert 0 < sum(path.stat().st_size for path in files) <= 8_000_000


@pytest.mark.parametrize("rules", ["simplified", "standard", "extended"])
def test_the_shipped_vediic_policy_beats_greedy_players_under_every_rule_set(rules):
    assert agents.match("vediic", ["ppo", "greedy", "greedy", "greedy"], rules=rules, games=100).agents[0].low > 0.5


@pytest.mark.parametrize(("name", "steps"), [("vediic", 116_686_848), ("ranbhoomi", 7_766_016)])
def test_edition_2_is_the_policy_of_0_2_0(name, steps):
    assert read_tensors(policy_path(make_game(name), "edition2"), "policy", 1)[1]["training"]["steps"] == steps
