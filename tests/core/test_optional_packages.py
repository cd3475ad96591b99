"""Kreeda without the packages that a smaller install leaves out."""

import re
import shlex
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

for entry in (vediic_v0, ranbhoomi_v0):
    env = entry.env()
    env.reset(seed=1)
    for name in ("planner", "ppo", "level:3", "heuristic"):
        env.step(agents.load(name, env).act(env.view(env.agent_selection)))
    print(len(entry.vector_env(4, "ppo").reset(seed=1)[0]))
"""
ASKING_FOR_MORE = """
import agents, kreeda
from gamecore.pictures import svg_to_png

for use in (lambda: agents.match("vediic", ["random"] * 4), lambda: svg_to_png(""), lambda: kreeda.playtest):
    try:
        use()
    except kreeda.InputError as error:
        print(error)
from kreeda.__main__ import main
main()
"""
WHOLE = set(tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
LISTED = set((ROOT / "requirements-envs.txt").read_text("utf-8").splitlines()[1:])


def name_in(requirement):
    return re.match(r"[\w-]+", requirement)[0]


def in_a_small_install(program, folder):
    left_out, owners = set(map(name_in, WHOLE - LISTED)), packages_distributions()
    absent = [name for name in owners if {one.lower().replace("_", "-") for one in owners[name]} & left_out]
    assert "torch" in absent
    program = f"import sys; sys.modules.update(dict.fromkeys({absent}))\n{program}"
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=folder, check=False)


def test_the_envs_and_agents_need_only_their_own_requirements(tmp_path):
    assert LISTED < WHOLE
    done = in_a_small_install(PLAYING, tmp_path)
    assert done.stdout.split() == ["4", "4"], done.stderr


def test_a_small_install_leaves_a_users_own_training_folder_to_them(tmp_path):
    (tmp_path / "training").mkdir()
    (tmp_path / "training" / "mine.py").write_text("print('mine')")
    assert in_a_small_install("import training.mine", tmp_path).stdout == "mine\n"


def test_what_a_small_install_lacks_is_named_in_one_line_with_a_command(tmp_path):
    done = in_a_small_install(ASKING_FOR_MORE, tmp_path)
    commands = [shlex.split(line.partition(": pip install ")[2]) for line in (done.stdout + done.stderr).splitlines()]
    everything = set(map(name_in, WHOLE - LISTED))
    named = [set(map(name_in, command)) for command in commands]
    assert named == [{"scipy"}, {"resvg-py", "pillow", "matplotlib"}, everything, everything]
    assert done.returncode == 2


def test_a_run_needs_no_tensorboard(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    tiny_run(tmp_path / "run", steps=256)
    assert (tmp_path / "run" / "progress.csv").exists()
    assert not (tmp_path / "run" / "tensorboard").exists()


def test_a_scheduler_without_dask_names_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(kreeda.InputError, match=r'pip install "dask\[distributed\]"'):
        kreeda.study("ranbhoomi", agents=["random"], games=4, scheduler="tcp://127.0.0.1:1")
