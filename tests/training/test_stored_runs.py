"""A run's folder loses nothing to damage, to a lost file or to a program that holds one open."""

import os
import shutil

import pytest

import kreeda
from agents.weights.files import digest_of
from agents.weights.history import history_of
from gamecore import InputError
from gamecore.storage import files
from tests.damage import each_damage
from tests.training.runs import progress_of, tiny_planner_run, tiny_run
from training import trainer
from training.run.folder import TrainingFolder


@pytest.fixture(scope="module", params=["ppo", "planner"])
def run(request, tmp_path_factory):
    folder, method = tmp_path_factory.mktemp("runs") / "run", request.param
    begin = {"ppo": tiny_run, "planner": tiny_planner_run}[method]
    begin(folder, "ranbhoomi", steps=1000, keep_every=600, opponents="ppo")
    return folder


def reopened(folder):
    result = kreeda.train(out=folder, resume=True, workers=1)
    kept = [digest_of(one.agent.partition(":")[2]) for one in history_of(folder)]
    return result.steps, [one.win_rate for one in result.benchmark], kept, (folder / "progress.csv").read_text()


def test_after_any_damage_a_run_is_as_it_was_or_the_file_is_named(run, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(trainer, "draw_curve", lambda *_: None)  # it is slow, and reads no file
    expected = reopened(shutil.copytree(run, tmp_path / "unbroken"))
    assert len(expected[2]) >= 2
    for case in each_damage(run, tmp_path, seed=1):
        if case.way == "removed" and case.file.parent.name == "history":  # people do that to save space
            lost = digest_of(run / "history" / case.file.name)
            assert reopened(case.folder)[2] == [digest for digest in expected[2] if digest != lost]
            assert f"{case.file}: is missing" in caplog.text
        else:
            case.check(lambda: reopened(case.folder), expected)  # noqa: B023


def test_lost_weights_and_logs_are_made_again_from_the_checkpoint(run, tmp_path):
    folder = shutil.copytree(run, tmp_path / "run")
    for name in ("policy.safetensors", "progress.csv", "curve.png"):
        (folder / name).unlink()
    kreeda.train(out=folder, resume=True, workers=1)
    for name in ("policy.safetensors", "progress.csv", "curve.png"):
        assert (folder / name).read_bytes() == (run / name).read_bytes()


@pytest.mark.parametrize("lost", ["checkpoint.safetensors", "settings.toml"])
def test_a_run_that_has_lost_what_it_needs_to_go_on_is_left_as_it_is(run, lost, tmp_path):
    folder = shutil.copytree(run, tmp_path / "run")
    (folder / lost).unlink()
    before = {file: file.read_bytes() for file in folder.rglob("*.*") if file.is_file()}
    with pytest.raises(InputError, match=f"{lost}: is missing"):
        kreeda.train("ranbhoomi", out=folder, resume=True, steps=10_000)
    assert {file: file.read_bytes() for file in before} == before


def test_a_checkpoint_that_is_older_than_the_weights_does_not_replace_them(tmp_path):
    folder = TrainingFolder(tmp_path)
    tiny_run(tmp_path, "ranbhoomi", steps=256, curve_games=0)
    older = folder.checkpoint_file.read_bytes()
    kreeda.train(out=tmp_path, resume=True, steps=512, workers=1)
    folder.checkpoint_file.write_bytes(older)
    with pytest.raises(InputError, match=r"older than policy\.safetensors"):
        kreeda.train(out=tmp_path, resume=True)


def test_a_log_that_another_program_holds_open_stops_no_run(tmp_path, monkeypatch, caplog):
    def replace(source, target, real=os.replace):
        if os.path.basename(target) == "progress.csv":
            raise PermissionError(13, "Access is denied", str(target))
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        patch.setattr(files.time, "sleep", lambda seconds: None)
        assert tiny_run(tmp_path, "ranbhoomi", steps=512, curve_games=0).steps == 512
    assert "progress.csv" in caplog.text
    kreeda.train(out=tmp_path, resume=True, workers=1)
    assert [row["steps"] for row in progress_of(tmp_path)] == [256, 512]
