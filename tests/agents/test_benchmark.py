import pytest

import agents
import kreeda
from gamecore import InputError
from gamecore.pack import part_of
from gamecore.registry import game_class, make_game
from tests.commands import json_of, run
from tests.training.runs import tiny_run
from vediic_env.players.benchmark import protocol


@pytest.fixture
def small(monkeypatch):
    scripted, boards, planner = protocol.tasks
    shortened = protocol._replace(games=8, tasks=(scripted, boards._replace(held_out=boards.held_out[:2]), planner))
    monkeypatch.setattr("kreeda.benchmarking.part_of", lambda *_: shortened)
    return shortened


def test_the_protocol_stays_as_it_was_published():
    assert part_of(game_class("vediic"), "benchmark")[:5] == ("vediic-1", "standard", 4, 20_270_001, 2000)
    assert [one["board"] for one in protocol.tasks[1].held_out] == [f"shuffled:{901 + n}" for n in range(50)]


@pytest.mark.parametrize("agent", ["ppo", "planner"])
def test_no_shipped_agent_was_trained_on_a_held_out_board(agent):
    weights = agents.load(agent, make_game("vediic")).weights
    for options in protocol.tasks[1].held_out:
        assert "board" in weights.untrained_for(make_game("vediic", **options))


def test_each_task_is_the_match_that_the_protocol_names(small, capsys, caplog):
    tasks = json_of(capsys, "benchmark", "vediic", "ppo", "--workers", 1)["tasks"]
    assert not caplog.records

    def wins(opponent, games, seed=small.seed, **options):
        return kreeda.match("vediic", ["ppo", *[opponent] * 3], games=games, seed=seed, **options).agents[0].win_rate

    on_boards = [wins("heuristic", 4, small.seed + n, board=f"shuffled:{901 + n}") for n in range(2)]
    expected = [wins("heuristic", 8), sum(on_boards) / 2, wins(small.tasks[2].opponent, 8)]
    assert [(one["win_rate"], one["games"]) for one in tasks] == [(rate, 8) for rate in expected]


def test_training_on_a_held_out_board_voids_that_figure(small, tmp_path, capsys):
    trained = tiny_run(tmp_path / "b", init=tiny_run(tmp_path / "a", board="shuffled:902", steps=256).agent, steps=256)
    assert "trained on 1 of the held-out boards" in run(capsys, "benchmark", "vediic", trained.agent)[1]


def test_other_weights_than_the_protocols_are_refused(small, monkeypatch):
    other = small._replace(tasks=[small.tasks[2]._replace(opponent="planner")])
    monkeypatch.setattr("kreeda.benchmarking.part_of", lambda *_: other)
    with pytest.raises(InputError, match="not the weights that the benchmark names"):
        kreeda.benchmark("vediic", "random")


def test_a_game_without_a_benchmark_says_so():
    with pytest.raises(InputError, match="ranbhoomi has no benchmark"):
        kreeda.benchmark("ranbhoomi", "random")


def test_a_bots_hash_changes_with_its_weights(small, tmp_path, monkeypatch):
    monkeypatch.setattr("kreeda.benchmarking.part_of", lambda *_: small._replace(tasks=small.tasks[:1]))
    code = "class Bot:\n def __init__(self, weights): pass\n def act_batch(self, b): return b.action_mask.argmax(1)"
    (tmp_path / "bot.py").write_text(code)
    hashes = set()
    for weights in "121":
        (tmp_path / "w.txt").write_text(weights)
        hashes.add(kreeda.benchmark("vediic", f"{tmp_path}/bot.py:Bot:weights={tmp_path}/w.txt").fingerprint)
    assert len(hashes) == 2
