import pickle
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import agents
from agents.policy.files import interface_of, read_policy_file
from agents.weights import files as weight_files
from agents.weights.files import read_tensors, shipped_weights, write_weights
from gamecore import InputError
from gamecore.registry import make_game
from gamecore.storage.checksums import store_tensors
from tests.policies import read_policy, write_policy
from training.ppo.network import Network
from vediic_env.players.benchmark import RELEASED_PLANNER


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
    with pytest.raises(InputError, match="damaged, or not a file that Kreeda wrote"):
        read_policy(make_game("vediic"), policy)


@pytest.mark.parametrize(
    ("tensors", "facts", "cause"),
    [
        ({}, {"format": 2}, "newer Kreeda"),
        ({}, {"kind": "checkpoint"}, "this is a checkpoint"),
        ({}, {"kind": "planner"}, "name it planner:"),
        ({}, {"env_version": 1}, "vediic_v1 cannot play vediic_v0"),
        ({}, {"interface": "other"}, "other cards, observations or actions"),
        ({"head.bias": np.zeros(3, np.float32)}, {}, "do not fit"),
        ({"trunk.0.bias": np.full(8, np.nan, np.float32)}, {}, "damaged"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused_before_compiled_code_sees_it(policy, tensors, facts, cause):
    good_tensors, good_facts = read_tensors(policy, "policy", 1)
    store_tensors(policy, good_tensors | tensors, good_facts | facts)
    with pytest.raises(InputError, match=cause):
        read_policy(make_game("vediic"), policy)


def test_one_flipped_bit_in_the_weights_is_noticed(policy):
    content = bytearray(policy.read_bytes())
    content[-4] ^= 1  # the lowest bit of the last weight
    policy.write_bytes(content)
    with pytest.raises(InputError, match="does not match its checksum"):
        read_policy(make_game("vediic"), policy)


def test_the_shipped_agents_weights_are_at_most_eight_megabytes():
    """The benchmark's fixed opponent comes on top of them."""
    folders = {shipped_weights(make_game(game), "ppo").parent for game in ("vediic", "ranbhoomi")}
    files = {path for folder in folders for path in folder.glob("*.safetensors")} - {RELEASED_PLANNER}
    assert 0 < sum(path.stat().st_size for path in files) <= 8_000_000


@pytest.mark.parametrize("rules", ["simplified", "standard", "extended"])
def test_the_shipped_vediic_policy_beats_greedy_players_under_every_rule_set(rules):
    assert agents.match("vediic", ["ppo", "greedy", "greedy", "greedy"], rules=rules, games=100).agents[0].low > 0.5


@pytest.fixture
def notices(caplog, monkeypatch):
    monkeypatch.setattr(weight_files, "_warned_of", set())
    return lambda: [record.getMessage() for record in caplog.records]


@pytest.mark.parametrize(
    ("name", "agent", "rules", "options"),
    [
        ("vediic", "ppo", "standard", {"max_rounds": 7}),
        ("vediic", "ppo", "extended", {"players": 6}),
        ("vediic", "ppo", "simplified", {"players": 2}),
        ("ranbhoomi", "ppo", "hard", {"players": 6, "victory": "team"}),
        ("ranbhoomi", "ppo", "easy", {}),  # nobody has a choice
    ],
)
def test_a_shipped_policy_says_nothing_of_rules_that_it_needs_no_adapting_to(name, agent, rules, options, notices):
    agents.load(agent, make_game(name, rules, **options))
    assert notices() == []


def test_a_policy_that_meets_other_rules_says_so_once_with_the_command_that_adapts_it(policy, notices):
    for _ in range(2):
        agents.load(f"ppo:{policy}", make_game("vediic", "extended", board="sri_lankan", win_cards=3, favoritism=1))
    (notice,) = notices()
    assert "ascension and favoritism and board," in notice
    rules = "--rules extended --set board=sri_lankan --set favoritism=1"
    assert notice.endswith(
        f"kreeda train vediic --method ppo --init {shlex.quote(f'ppo:{policy}')} {rules} --minutes 2"
    )


def test_training_adds_to_the_options_that_the_start_had_seen_but_replaces_its_board(policy):
    usual, other = make_game("vediic"), make_game("vediic", win_cards=4, board="sri_lankan")
    start = read_policy_file(other, policy)
    write_weights(policy, "ppo", start.tensors, [other], start, **interface_of(other))
    adapted = read_policy_file(usual, policy)
    assert adapted.untrained_for(other) == adapted.untrained_for(other.with_options(win_cards=3)) == []
    assert adapted.untrained_for(usual) == ["board"]


def test_a_policy_of_an_earlier_release_is_judged_by_its_runs_settings_or_else_by_its_board_alone(tmp_path):
    run = shutil.copytree(Path(__file__).parent / "samples" / "run_format_1", tmp_path / "run")
    changed = make_game("vediic", favoritism=1, board="sri_lankan")
    assert read_policy_file(changed, run).untrained_for(changed) == ["favoritism", "board"]
    (run / "settings.toml").unlink()
    assert read_policy_file(changed, run).untrained_for(changed) == ["board"]


@pytest.mark.parametrize("site_width", [0, 4])
def test_a_policy_keeps_what_it_knows_of_each_feature_and_ignores_those_that_are_new_to_it(site_width, tmp_path):
    trained = make_game("vediic", donations_per_turn=1)
    tensors = Network(trained, [8], site_width).tensors()
    write_policy(tmp_path / "policy.safetensors", tensors, trained, {})
    columns = dict(zip(trained.observation_names, tensors["trunk.0.weight"].T.tolist(), strict=False))
    for game in (make_game("vediic"), trained.with_options(hand_limit=7, plays_per_turn={"purple": 1})):
        assert game.added_features != trained.added_features
        found = read_policy(game, tmp_path)["trunk.0.weight"].T.tolist()
        assert found == [columns.get(name, [0] * 8) for name in game.observation_names[: len(found)]]


def test_a_zero_or_an_empty_list_that_changes_the_rules_is_not_taken_for_no_value(tmp_path):
    def untrained(trained, played):
        write_weights(tmp_path / "file", "ppo", {"weight": np.zeros(1)}, [trained])
        return weight_files.read_any_weights(tmp_path / "file").untrained_for(played)

    for before, after in [({}, {"purple": 0}), ({"purple": 0}, {}), ({"red": 1}, {"red": 1, "purple": 0})]:
        games = (make_game("vediic", plays_per_turn=caps) for caps in (before, after))
        assert untrained(*games) == ["plays_per_turn"]
    usual = make_game("ranbhoomi")
    board = usual.resolved_options()["board"]
    next(one for one in board["events"] if one["weapon"] and one["countered_only_by"] is None)["countered_only_by"] = []
    assert untrained(usual, make_game("ranbhoomi", board=board)) == ["board"]


def test_further_rules_give_the_notice_again(policy, notices):
    agents.load(f"ppo:{policy}", make_game("vediic", favoritism=1))
    agents.load(f"ppo:{policy}", make_game("vediic", exchange_cost=4))
    first, second = notices()
    assert "of favoritism," in first
    assert "of exchange_cost," in second
