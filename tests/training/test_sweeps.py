import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import kreeda
from agents.weights.files import digest_of
from gamecore import InputError
from kreeda.sweeps.statistics import interquartile_mean, probability_of_improvement
from tests.clusters import local_cluster
from tests.commands import json_of
from tests.training import nets
from tests.training.runs import TINY

SMALL = {key: value for key, value in TINY.items() if key != "workers" and "width" not in key}
SMALL |= {"steps": 512, "board": "short", "players": 2, "benchmark_games": 40, "opponents": "level:2"}
RATES = {"learning_rate": [0.001, 0.0003]}


def sweep(folder, name, seeds=3, **given):
    network = f"{folder / 'nets.py'}:Mlp"
    return kreeda.train("ranbhoomi", out=folder / name, seeds=seeds, vary=RATES, network=network, **SMALL | given)


def outcome(result):
    weights = [digest_of(one.out) for own in result.runs.values() for one in own]
    return weights, result.scores, result.curves, result.summary


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    shutil.copy(nets.__file__, path := tmp_path_factory.mktemp("sweeps"))
    return path


@pytest.fixture(scope="module")
def alone(folder):
    return sweep(folder, "alone", workers=1)


def test_every_combination_is_an_ordinary_run_with_a_seed_of_its_own(alone, folder):
    assert {label: [one.seed for one in own] for label, own in alone.runs.items()} == {
        "learning_rate=0.001": [0, 1, 2],
        "learning_rate=0.0003": [0, 1, 2],
    }
    assert len(set(outcome(alone)[0])) == 6
    single = kreeda.train(
        "ranbhoomi", out=folder / "single", network=nets.Mlp, seed=2, learning_rate=0.0003, workers=1, **SMALL
    )
    assert digest_of(single.out) == outcome(alone)[0][-1]
    assert alone.scores["learning_rate=0.0003"][2] == single.benchmark[-1].win_rate
    assert "3 seeds are too few" in alone.report.read_text()
    assert "settles nothing" in alone.summary[1]


def test_two_workers_and_a_cluster_give_the_same(alone, folder, monkeypatch):
    assert outcome(sweep(folder, "two", workers=2)) == outcome(alone)
    with local_cluster(monkeypatch) as address:
        there = sweep(folder, "cluster", scheduler=address)
    assert outcome(there) == outcome(alone)
    agent = json.loads(Path(there.runs["learning_rate=0.001"][0].out, "benchmark.json").read_text())["agent"]
    assert kreeda.match("ranbhoomi", [agent, "random"], board="short", games=2).games == 2


def test_a_sweep_resumes_and_grows_without_training_again(alone, folder, capsys):
    shutil.copytree(alone.out, folder / "again")
    kept, lost = (folder / "again" / "1-learning_rate-0.001" / name for name in ("run1", "run2"))
    written = (kept / "policy.safetensors").stat().st_mtime_ns
    for file in lost.glob("*.*"):
        if file.name != "settings.toml":
            file.unlink()
    data = json_of(capsys, "train", "--resume", "--out", folder / "again", "--workers", 1)
    assert {one["setting"]: one["scores"] for one in data["settings"]} == alone.scores
    more = kreeda.train(out=folder / "again", seeds=4, workers=1)
    assert len({repr(one.options) for own in more.runs.values() for one in own}) == 1
    assert {label: scores[:3] for label, scores in more.scores.items()} == alone.scores
    assert (kept / "policy.safetensors").stat().st_mtime_ns == written
    with pytest.raises(InputError, match="was begun with other entropy"):
        sweep(folder, "again", entropy=0.5)
    with pytest.raises(InputError, match="learning_rate: is both set and varied"):
        kreeda.train(out=folder / "again", learning_rate=0.1)


def test_a_run_that_fails_is_named_and_a_network_that_has_changed_is_refused(tmp_path):
    code = Path(nets.__file__).read_text().replace("width=16):", "width=16, gain=1):")
    code = code.replace("        self.body =", "        self.gain = gain\n        self.body =")
    code = code.replace("self.body(observation)", "self.body(observation) * (self.gain if self.training else 1)")
    (file := tmp_path / "nets.py").write_text(code)
    asked = SMALL | {"vary": {"network": [f"{file}:Mlp", f"{file}:Mlp:gain=inf"]}, "seeds": 1, "workers": 1}
    result = kreeda.train("ranbhoomi", out=tmp_path / "a", **asked)
    assert (len(result.runs), len(result.failed)) == (1, 1)
    assert "run1: Mlp: forward gave a logit that is NaN" in result.warnings[0]
    file.write_text(code.replace("ReLU", "Tanh"))
    with pytest.raises(InputError, match="it differs in network"):
        kreeda.train("ranbhoomi", out=tmp_path / "a", **asked)


def test_settings_with_other_opponents_are_compared_against_the_script(tmp_path):
    asked = {key: value for key, value in SMALL.items() if key != "opponents"} | {"widths": [8], "workers": 1}
    result = kreeda.train("ranbhoomi", out=tmp_path, seeds=1, vary="opponents=level:1,level:6", **asked)
    assert result.opponent == "heuristic"


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"vary": "learning_rate=0.001,7"}, "learning_rate"),
        ({"vary": "learnig_rate=0.001"}, "learning_rate"),
        ({"vary": "seed=1,2"}, "seed is what --seeds varies"),
        ({"vary": "entropy=0,0.1", "entropy": 0.2}, "entropy: is both set and varied"),
        ({"vary": "envs=2..9000"}, "the limit is 1,000"),
        ({"seeds": 0}, "seeds: should be a whole number"),
        ({"seeds": 2, "benchmark_games": 0}, "a sweep compares its runs on them"),
        ({"scheduler": "tcp://127.0.0.1:1"}, "give seeds or vary too"),
    ],
)
def test_a_mistake_is_found_before_anything_is_written(tmp_path, given, complaint):
    with pytest.raises(InputError, match=complaint):
        kreeda.train("ranbhoomi", out=tmp_path / "a", steps=1, **given)
    assert not (tmp_path / "a").exists()


def test_the_interquartile_mean_leaves_out_the_best_and_the_worst_quarter():
    value, low, high = interquartile_mean([9, 0.2, 0.3, 0.4, 0.5, 0, 0.1, 0.6])
    assert value == pytest.approx(0.35)
    assert low < value < high


def test_seeds_that_agree_do_not_hide_the_luck_of_their_shared_deals(tmp_path):
    sizes = {"steps": 256, "curve_games": 0, "benchmark_games": 40, "workers": 1}
    ((_, low, high),) = kreeda.train("ranbhoomi", seeds=2, out=tmp_path / "s", **TINY | sizes).iqm.values()
    assert high - low > 0.1  # 40 games near par have a standard error of several points


def test_the_probability_of_improvement_counts_pairs_and_its_interval_holds_the_truth():
    assert probability_of_improvement([1, 3], [1, 2]).value == (0.5 + 0 + 1 + 1) / 4
    assert probability_of_improvement([4, 5], [1, 2]).low < 0.5 < probability_of_improvement([6] * 5, [1] * 5).low
    luck, truth = np.random.default_rng(0), 0.7602  # for two unit normals, one apart
    found = [probability_of_improvement(luck.normal(1, 1, 5), luck.normal(0, 1, 5)) for _ in range(400)]
    assert np.mean([one.low <= truth <= one.high for one in found]) > 0.93
