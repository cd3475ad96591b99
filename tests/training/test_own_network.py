import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import agents
import kreeda
from agents.weights.files import digest_of, read_any_weights
from gamecore import InputError
from gamecore.table import Table
from tests.commands import run
from tests.training import nets
from tests.training.runs import TINY, progress_of
from vediic_env import vediic_v0

SHORT = {"win_cards": 1, "max_rounds": 10}
SMALL = {key: value for key, value in TINY.items() if "width" not in key} | {"steps": 2048, **SHORT}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(nets.__file__, "mine.py")
    return tmp_path


def test_a_users_network_gets_the_whole_trainer_and_its_name_plays_it(here, monkeypatch):
    trained = kreeda.train("vediic", network="mine.py:Mlp:width=24", out="a@b", keep_every=1024, **SMALL)
    rows = progress_of("a@b")
    assert {"train/imitation_loss", "train/approx_kl", "curve/win_rate"} <= set().union(*rows)
    assert read_any_weights("a@b").tensors["logits.weight"].shape == (136, 24)
    assert "snapshot 3/value.bias" in Path("a@b/checkpoint.safetensors").read_bytes()[:20_000].decode(errors="ignore")
    longer = kreeda.train(out="a@b", resume=True, steps=2560, workers=1)
    assert (longer.steps, longer.agent) == (2560, trained.agent)
    played = kreeda.match("vediic", [longer.agent, *["heuristic"] * 3], games=4, seed=1_000_002, **SHORT)
    assert played.agents[0].win_rate == next(one.win_rate for one in longer.benchmark if one.name == "heuristic")
    kreeda.tournament("vediic", ["a@b@mine.py:Mlp:width=24"], games=12, **SHORT, out="cup", workers=1)
    assert "at 1,024" in Path("cup/report.html").read_text()
    small = {"games": 2, "card_games": 0, "skill_games": 0, "check_with": "none", "workers": 1}
    assert kreeda.study("vediic", agents=longer.agent, retrain=1e-9, **SHORT, **small).analysis.games == 2
    search = kreeda.exploit("vediic", longer.agent, out="x", **SMALL | {"steps": 256})
    assert search.start is not None
    assert search.best.endswith("mine.py:Mlp:width=24")


def test_a_class_from_python_gives_the_same_weights_on_any_number_of_threads_and_has_a_name(here):
    class Local(nets.Mlp):
        pass

    one, two = (kreeda.train("vediic", network=Local, out=str(n), **SMALL | {"workers": n}) for n in (1, 2))
    assert digest_of(one.out) == digest_of(two.out)
    assert kreeda.match("vediic", [one.agent, "random"], games=2, win_cards=1).games == 2
    assert kreeda.train(out="1", resume=True, network=Local, steps=2304, workers=1).steps == 2304
    assert kreeda.train("vediic", network=nets.Mlp, out="3", **SMALL).agent == "ppo:3@tests.training.nets:Mlp"


def test_opening_the_weights_runs_no_code_and_says_how_to_name_it(here):
    kreeda.train("vediic", network="mine.py", out="a", **SMALL | {"steps": 256})
    Path("mine.py").write_text("open('ran', 'w')\n" + Path("mine.py").read_text().replace("width=16", "width=8"))
    for name in ("ppo:a", "a", "a/policy.safetensors"):
        with pytest.raises(InputError, match=r"the network Mlp, and no code: name it ppo:a\S*@FILE.py:Mlp"):
            agents.load(name, vediic_v0.env(win_cards=1))
    with pytest.raises(InputError, match="give it too, with --network"):
        kreeda.train("vediic", init="a", out="b", **SMALL)
    assert not Path("ran").exists()
    with pytest.raises(InputError, match="Mlp: the weights do not fit it: size mismatch"):
        agents.load("ppo:a@mine.py:Mlp", vediic_v0.env(win_cards=1))


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        ("logits", "should give logits of shape [3, 136] and values of shape [3], not [3, 136]"),
        ("value, logits", "not [3, 1] and [3, 136]"),
        ("logits[:, 1:], value", "not [3, 135] and [3, 1]"),
        ("logits, 0.5", "not [3, 136] and float"),
        ("logits * float('nan'), value", "Mlp: forward gave a logit that is NaN"),
        ("logits, value / 0", "Mlp: forward gave a value that is NaN"),
        ("logits + (0 * logits).sqrt(), value", "NaN"),  # only its gradient is
        ("self.value(logits), value", "forward failed: RuntimeError: mat1 and mat2 shapes cannot be multiplied"),
    ],
)
def test_a_faulty_module_gets_one_line(here, capsys, answer, complaint):
    line = "return self.logits(hidden), self.value(hidden)"
    code = Path("mine.py").read_text()
    Path("mine.py").write_text(code.replace(line, f"{line.replace('return', 'logits, value =')}; return {answer}"))
    small = ["--steps", 256, "--set", "envs=8", "--set", "rollout=8", "--set", "curve_games=0", "--workers", 1]
    status, _, said = run(capsys, "train", "vediic", "--network", "mine.py:Mlp", *small, "--out", "a")
    assert (status, len([line for line in said.splitlines() if not line.startswith("Compiling")])) == (2, 1)
    assert complaint in said
    assert not Path("a/policy.safetensors").exists()


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"network": "mine.py:Mpl"}, "Mlp"),
        ({"network": "none.py:Net"}, "there is no file"),
        ({"network": torch.nn.Linear(1, 1)}, "should be a class"),
        ({"network": torch.nn.Softmax}, r"Softmax\(1066, 136\) cannot be made"),
        ({"network": "mine.py", "widths": [8]}, "widths: is a size of Kreeda's own network"),
        ({"network": "mine.py", "init": "ppo"}, "weights of Kreeda's own network"),
        ({"network": "mine.py", "method": "planner"}, "is a setting of the method ppo"),
    ],
)
def test_a_wrong_network_is_refused_before_a_folder_is_made(here, given, complaint):
    with pytest.raises(InputError, match=complaint):
        kreeda.train("vediic", out="a", steps=1, **given)
    assert not Path("a").exists()


def test_a_policy_is_read_for_a_view_an_observation_or_a_batch():
    env = vediic_v0.env()
    policy, table = agents.load("ppo", env), Table(env.game, seed=1)
    table.resolve_chance()
    views = []
    for _ in range(40):
        views.append(view := table.view(table.actor))
        probabilities, value = policy.read(view)
        assert probabilities.sum() == pytest.approx(1)
        assert not probabilities[view.action_mask == 0].any()
        action = policy.act(view)
        assert probabilities.argmax() == action
        assert -1 < value < 1.5
        table.play(action)
    batch = policy.read([one.observation for one in views], [one.action_mask for one in views])
    np.testing.assert_array_equal(batch.probabilities[-1], probabilities)
    assert batch.value[-1] == value
    env.reset(seed=0)
    waiting = next(name for name in env.agents if name != env.agent_selection)
    assert not policy.read(env.observe(waiting)).probabilities.any()
    with pytest.raises(InputError, match="full observations of 1,066 features"):
        policy.read(view.compact_observation, view.action_mask)
