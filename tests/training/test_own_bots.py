"""A user's batched bot as a league opponent, a teacher and the target of `exploit`."""

import numpy as np
import pytest

import agents
import kreeda
from agents.weights.files import digest_of
from gamecore import InputError
from gamecore.registry import make_game
from tests.training.runs import TINY, tiny_run

BOT = """
class Bot:
    def __init__(self, last=False):
        self.last = last

    def act_batch(self, batch):
        masks = batch.action_mask
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1) if self.last else masks.argmax(axis=1)
"""


class FirstLegal:
    def __init__(self):
        self.sizes = []

    def act_batch(self, batch):
        self.sizes.append(len(batch))
        return batch.action_mask.argmax(axis=1)


def test_a_bot_in_a_file_is_an_opponent_and_a_teacher_and_is_found_again_from_elsewhere(tmp_path, monkeypatch):
    (tmp_path / "My-Bot.py").write_text(BOT)
    monkeypatch.chdir(tmp_path)
    bots = {"opponents": ["My-Bot.py:Bot:last=true", "heuristic"], "teacher": "My-Bot.py", "steps": 1024}
    tiny_run("one", "ranbhoomi", **bots)
    tiny_run("two", "ranbhoomi", **bots | {"workers": 2})
    assert digest_of("one") == digest_of("two")
    assert tiny_run("one", "ranbhoomi", resume=True, **bots).steps == 1024
    monkeypatch.chdir(tmp_path / "two")
    assert kreeda.train(out=tmp_path / "one", resume=True, steps=1280, workers=1).steps == 1280


def test_a_policy_learns_what_a_bot_teaches(tmp_path):
    result = tiny_run(tmp_path, "ranbhoomi", teacher=FirstLegal(), warm_share=1, steps=16384, learning_rate=0.01)
    policy, agreed = agents.load(result.agent, make_game("ranbhoomi")), []

    class Watcher:
        def act(self, view):
            if view.action_mask.sum() > 1:
                agreed.append(policy.act(view) == view.action_mask.argmax())
            return policy.act(view)

    kreeda.match("ranbhoomi", [Watcher, "heuristic"], games=10, workers=1)
    assert np.mean(agreed) > 0.9


def test_a_bot_from_python_is_the_target_of_exploit_and_is_asked_about_many_games_at_once(tmp_path):
    bot = FirstLegal()
    result = kreeda.exploit("ranbhoomi", bot, out=tmp_path, steps=256, **TINY)
    assert (result.target, result.games) == ("<FirstLegal 1>", 4)
    assert max(bot.sizes) > TINY["envs"] / 2
    with pytest.raises(InputError, match="pass it again"):
        kreeda.train(out=tmp_path, resume=True)
    assert kreeda.exploit("ranbhoomi", bot, out=tmp_path, resume=True, steps=512).run.steps == 512


def test_the_shipped_planner_is_what_exploits_a_bot_by_default(tmp_path):
    sizes = {"steps": 1, "samples_per_iteration": 100, "curve_games": 4, "benchmark_games": 4, "workers": 1}
    result = kreeda.exploit("ranbhoomi", FirstLegal(), out=tmp_path, **sizes)
    assert result.start.name.startswith("planner:")


def test_a_bot_without_act_batch_is_refused_with_what_it_needs(tmp_path):
    (tmp_path / "slow.py").write_text("class Bot:\n    def act(self, view):\n        return 0\n")
    with pytest.raises(InputError, match="needs act_batch"):
        tiny_run(tmp_path / "run", opponents=str(tmp_path / "slow.py"))
    assert not (tmp_path / "run").exists()
