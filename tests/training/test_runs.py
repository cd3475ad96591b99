import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import tomlkit
from PIL import Image
from safetensors.numpy import load_file

import agents
import kreeda
from agents.weights.history import history_of
from gamecore import InputError
from gamecore.storage.locks import locked
from kreeda.cli import main
from tests.training.runs import TINY, progress_of, tiny_planner_run, tiny_run
from training.run import loop
from training.run.folder import TrainingFolder
from training.run.lineup import set_up
from training.run.settings_files import read_settings

SAMPLES = Path(__file__).parent / "samples"
TINY_FILE = {key: value for key, value in TINY.items() if key != "workers"}


def weights(folder, file="policy.safetensors"):
    return {name: tensor.tobytes() for name, tensor in load_file(folder / file).items()}


def steps_logged(folder):
    return [int(row["steps"]) for row in csv.DictReader((folder / "progress.csv").read_text().splitlines())]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "first"
    tiny_run(folder, seed=5, rules=["standard", "simplified"], players=[4, 2], win_cards=2)
    return folder


def test_a_run_leaves_logs_a_curve_and_a_benchmark_against_each_scripted_agent(run):
    benchmark = json.loads((run / "benchmark.json").read_text())
    assert {"random", "greedy", "heuristic"} <= {row["name"] for row in benchmark["benchmark"]}
    assert (benchmark["seed"], benchmark["options"]["win_cards"], benchmark["version"]) == (5, 2, kreeda.__version__)
    assert steps_logged(run) == list(range(0, 2049, 256))
    assert Image.open(run / "curve.png").width > 500
    assert list((run / "tensorboard").glob("events.*"))


def test_the_folders_settings_repeat_the_run_to_the_same_weights(run, tmp_path):
    kreeda.train(out=tmp_path / "again", config=run / "settings.toml", workers=1)
    kreeda.train(out=tmp_path / "other", config=run / "settings.toml", workers=1, seed=6)
    assert weights(tmp_path / "again") == weights(run) != weights(tmp_path / "other")


def test_a_second_thread_does_not_change_the_weights(run, tmp_path):
    kreeda.train(out=tmp_path, config=run / "settings.toml", workers=2)
    assert weights(tmp_path) == weights(run)


def test_an_existing_run_is_never_overwritten(run):
    before = contents(run)
    with pytest.raises(InputError, match="already holds a run"):
        tiny_run(run)
    with pytest.raises(InputError, match="other seed"):
        kreeda.train(out=run, resume=True, seed=1)
    with pytest.raises(InputError, match="other rules"):
        kreeda.train(out=run, resume=True, players=3)
    with locked(run), pytest.raises(InputError, match="in use by another run"):
        kreeda.train(out=run, resume=True)
    assert contents(run) == before


def test_a_run_can_start_from_a_policy_and_keeps_its_own_copy_of_it(run, tmp_path):
    unchanged = {"init": f"ppo:{run}", "steps": 256, "learning_rate": 1e-30}
    result = tiny_run(tmp_path / "next", **unchanged, board="north_indian", win_cards=4)
    assert (result.start, result.weaker_against) == (result.benchmark, [])
    assert weights(tmp_path / "next")["trunk.0.weight"] == weights(run)["trunk.0.weight"]
    assert (tmp_path / "next/inputs/init.safetensors").read_bytes() == (run / "policy.safetensors").read_bytes()


def test_resume_restores_the_optimiser_the_league_and_the_counters(tmp_path, monkeypatch):
    def interrupt(done, row):
        if done >= 0.75:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        tiny_run(tmp_path, progress=interrupt)
    folder = TrainingFolder(tmp_path)
    saved, counters = folder.read_checkpoint().learner
    settings = folder.read_settings()
    restored, restored_counters = loop.TrainingLoop(folder, settings, set_up(settings, {})).learner.checkpoint()
    assert {name.split("/")[0].split()[0] for name in saved} == {"policy", "optimiser", "snapshot"}
    assert {name: t.tobytes() for name, t in restored.items()} == {name: t.tobytes() for name, t in saved.items()}
    assert restored_counters["league"] == counters["league"]
    assert counters["league"]["snapshots_taken"] == 2  # at 1,024 and 1,536 steps; the warm start ends at 512
    assert tiny_run(tmp_path, resume=True).steps == 2048
    assert steps_logged(tmp_path) == list(range(0, 2049, 256))


def test_a_run_that_is_killed_goes_on_from_its_last_checkpoint(tmp_path):
    out, config = tmp_path / "run", tmp_path / "tiny.toml"
    config.write_text(tomlkit.dumps({"game": "ranbhoomi", "steps": 256 * 40, **TINY_FILE}))
    code = "import training.run.loop as loop, kreeda.cli; loop.CHECKPOINT_SECONDS = 0; kreeda.cli.main()"
    arguments = ["train", "--config", str(config), "--out", str(out), "--workers", "1"]
    with subprocess.Popen([sys.executable, "-c", code, *arguments]) as process:
        while not (out / "checkpoint.safetensors").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    with pytest.raises(SystemExit, match="0"):
        main([*arguments, "--resume"])
    assert steps_logged(out) == list(range(0, 256 * 40 + 1, 256))


@pytest.mark.parametrize("sample", ["run_format_1", "run_format_2"])
def test_a_stored_run_of_each_format_still_plays_and_resumes(sample, tmp_path):
    folder = shutil.copytree(SAMPLES / sample, tmp_path / "old")
    assert agents.match("vediic", [f"ppo:{folder}", "heuristic"], games=2).games == 2
    assert kreeda.train(out=folder, resume=True, workers=1).steps == 1024
    assert steps_logged(folder) == [256, 512, 768, 1024]


def test_the_warm_start_alone_learns_to_beat_random_players(tmp_path):
    sizes = {"envs": 256, "rollout": 16, "widths": [64, 32], "site_width": 16, "benchmark_games": 200}
    result = tiny_run(tmp_path, steps=160_000, minibatch=2048, self_play=0, **sizes)
    assert next(row for row in result.benchmark if row.name == "random").low > 0.6  # random players win about 1%


def test_a_policy_can_be_taught_by_search(run, tmp_path):
    tiny_run(tmp_path, init=run, teacher="mcts:2", steps=256, win_cards=1, max_rounds=5)
    assert "train/imitation_loss" in progress_of(tmp_path)[-1]
    assert weights(tmp_path) != weights(run)


def test_trained_weights_are_adapted_in_smaller_steps_and_advised_rather_than_made_to_imitate():
    new, adapting = (
        read_settings(None, {"game": "vediic", "teacher": "level:8", "init": one}) for one in (None, "ppo")
    )
    assert (new.learning_rate, new.warm_start, new.teacher_weight) == (0.0013, 1_000_000, 0)
    assert (adapting.learning_rate, adapting.warm_start, adapting.teacher_weight) == (0.0003, 0, 2)


def test_an_update_stops_once_the_policy_has_moved_too_far(tmp_path):
    def distance(name, **limit):
        tiny_run(
            tmp_path / name,
            init="ppo",
            steps=256,
            epochs=8,
            learning_rate=0.003,
            curve_games=0,
            benchmark_games=0,
            **limit,
        )
        start, end = (load_file(tmp_path / name / file) for file in ("inputs/init.safetensors", "policy.safetensors"))
        return sum(abs(end[key] - start[key]).sum() for key in start)

    assert 0 < 4 * distance("limited") < distance("free", target_kl=1e9)


@pytest.mark.parametrize(("begin", "method"), [(tiny_run, "ppo"), (tiny_planner_run, "planner")])
def test_a_run_measures_its_start_and_says_when_it_ends_weaker(begin, method, tmp_path, caplog):
    table = {"players": 2, "win_cards": 1, "max_rounds": 8}
    ruinous = {"init": method, "learning_rate": 1, "curve_games": 20, "benchmark_games": 20, "steps": 700}
    result = begin(tmp_path, **ruinous, **table, **({"target_kl": 1e9} if method == "ppo" else {"reuse": 30}))
    first = progress_of(tmp_path)[0]
    shipped = agents.match("vediic", [method, "heuristic"], games=20, seed=loop.CURVE_SEED, **table).agents[0]
    assert (first["steps"], first["curve/win_rate"]) == (0, pytest.approx(shipped.win_rate))
    assert "greedy" in result.weaker_against
    assert "ended weaker than it began" in caplog.text


def test_a_finished_run_is_extended_without_a_second_warm_start_and_keeps_its_weights(tmp_path):
    tiny_run(tmp_path, steps=512, keep_every=256)
    finished = weights(tmp_path)
    with pytest.raises(InputError, match="or for more than its 512 steps"):
        kreeda.train(out=tmp_path, resume=True, steps=256)
    for _ in range(2):
        assert kreeda.train(out=tmp_path, resume=True, steps=2560, keep_every=1024, workers=1).steps == 2560
    assert steps_logged(tmp_path) == list(range(0, 2561, 256))
    assert [row["steps"] for row in progress_of(tmp_path) if "train/imitation_loss" in row] == [256]
    assert [kept.steps for kept in history_of(tmp_path)] == [256, 512, 1024, 2048, 2560]
    assert weights(tmp_path, "history/512.safetensors") == finished != weights(tmp_path)


def test_any_setting_can_be_given_on_the_command_line(tmp_path, capsys):
    settings = TINY_FILE | {"widths": "12,6", "Learning-Rate": 0.002, "max_rounds": 9, "curve_games": 0}
    with pytest.raises(SystemExit, match="0"):
        main(["train", "vediic", "--steps=256", f"--out={tmp_path}", *(f"--set={k}={v}" for k, v in settings.items())])
    stored = TrainingFolder(tmp_path).read_settings()
    assert (stored.widths, stored.learning_rate, stored.games()[0].options.max_rounds) == ((12, 6), 0.002, 9)
    assert "vediic, standard rules with max_rounds=9, by ppo: " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("vediic --minutes 1 --steps 5", "not both"),
        ("vediic --minutes 0", "minutes"),
        ("vediic --minutes nan", "minutes"),
        ("vediic --players 9", "players"),
        ("vediic --set win_card=2", "did you mean 'win_cards'"),
        ("vediic --opponent heurstic", "did you mean 'heuristic'"),
        ("vediic --init nowhere", "no such policy"),
        ("vediic --device abacus", "abacus"),
        ("ranbhoomi --rules easy", "nothing to learn"),
        ("ranbhoomi --init ppo:{run}", "a policy for vediic_v0 cannot play ranbhoomi_v0"),
        ("vediic --method plannr", "did you mean 'planner'"),
        ("vediic --method ppo --init planner", "use --teacher planner"),
        ("vediic --init expert", "start from planner"),
        ("vediic --method planner --set envs=4", "a setting of the method ppo"),
        ("vediic --set learning_rat=0.1", "did you mean 'learning_rate'"),
        ("vediic --minutes 1 --set minutes=2", "minutes is given twice"),
        ("vediic --players 3 --set players=5", "players is given twice"),
        ("vediic --set minutes=true", "minutes"),
        ("vediic --set envs=1000000 --set rollout=1", "limit of 65,536"),
        ("vediic --set rollout=100000", "the limit is 1,000,000"),
        ("vediic --set rollout=3000 --set minibatch=500000", "gigabytes"),
        ("vediic --set widths=1,024,256", "widths"),
        ("vediic --minutes 5 --keep-every 1000000", "counts minutes"),
        ("vediic --steps 1000000 --keep-every 2", "from 5,000 to 1,000,000"),
        ("--resume", "no run to resume"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_folder(arguments, cause, run, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["train", *arguments.format(run=run).split(), "--out", str(tmp_path / "new")])
    lines = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("Compiling")]
    assert len(lines) == 1
    assert cause in lines[0]
    assert not (tmp_path / "new").exists()
