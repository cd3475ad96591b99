"""Kreeda without the packages that a smaller install leaves out."""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import kreeda
from tests.training.runs import tiny_run

ROOT = Path(__file__).parents[2]
PLAYING = """
import agents
from ranbhoomi_env import ranbhoomi_v0
from vediic_env import vediic_v0

for game, entry in (("vediic", vediic_v0), ("ranbhoomi", ranbhoomi_v0)):
    for env in (entry.env(), entry.vector_env(4)):
        env.reset(seed=1)
    print(agents.match(game, ["planner", "ppo", "level:3", "heuristic"], games=4, seed=1).games)
"""


def test_the_envs_and_agents_need_only_their_own_requirements(tmp_path):
    whole = set(tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
    listed = set((ROOT / "requirements-envs.txt").read_text("utf-8").splitlines()[1:])
    assert listed < whole
    left_out = {re.match(r"[\w-]+", requirement)[0] for requirement in whole - listed}
    owners = packages_distributions()
    absent = [name for name in owners if {one.lower().replace("_", "-") for one in owners[name]} & left_out]
    assert "torch" in absent
    program = f"import sys; sys.modules.update(dict.fromkeys({absent}))\n{PLAYING}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=tmp_path, check=False)
    assert done.stdout.split() == ["4", "4"], done.stderr


def test_a_run_needs_no_tensorboard(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    tiny_run(tmp_path / "run", steps=256)
    assert (tmp_path / "run" / "progress.csv").exists()
    assert not (tmp_path / "run" / "tensorboard").exists()


def test_a_scheduler_without_dask_names_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(kreeda.InputError, match=r'pip install "dask\[distributed\]"'):
        kreeda.study("ranbhoomi", agents=["random"], games=4, scheduler="tcp://127.0.0.1:1")
