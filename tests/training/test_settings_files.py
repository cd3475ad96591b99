import shutil

import pytest
import tomlkit

import kreeda
from agents.weights.files import read_any_weights
from gamecore import InputError
from tests.training.runs import TINY, tiny_run
from training.run.folder import TrainingFolder
from training.run.settings_files import read_settings


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "first"
    tiny_run(folder, steps=256, rules="extended", players=2, favoritism=1, max_rounds=5)
    return folder


def written(folder, **settings):
    (folder / "my.toml").write_text(tomlkit.dumps({"game": "vediic", **settings}))
    return folder / "my.toml"


def test_a_flag_changes_one_thing_in_a_runs_own_settings_and_keeps_the_rest(run):
    (game,) = read_settings(run / "settings.toml", {"options": {"favoritism": 3}}).games()
    assert (game.rule_set, game.players, game.options.favoritism) == ("extended", 2, 3)
    games = read_settings(run / "settings.toml", {"players": ["3", "5"]}).games()
    assert [(game.rule_set, game.players, game.options.favoritism) for game in games] == [
        ("extended", 3, 1),
        ("extended", 5, 1),
    ]


def test_a_flag_outranks_a_key_in_any_spelling(tmp_path):
    assert read_settings(written(tmp_path, SelfPlay=0.5), {"self_play": 0.1}).self_play == 0.1


def test_every_file_that_is_named_is_found_beside_the_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    (tmp_path / "quick.toml").write_text("win_cards = 1")
    opponents = ["old=PPO:a", "expert:9:b", "ppo:~/c", "ppo", "heuristic:noise=0.5"]
    config = written(
        tmp_path, method="ppo", init="d", teacher="ppo:e", opponents=opponents, variants=[{"rules": "quick.toml"}]
    )
    settings = read_settings(config, {})
    assert settings.opponents == (f"ppo:{tmp_path}/a", f"expert:9:{tmp_path}/b", "ppo:/home/me/c", *opponents[3:])
    assert (settings.init, settings.teacher) == (f"ppo:{tmp_path}/d", f"ppo:{tmp_path}/e")
    assert settings.games()[0].options.win_cards == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"format": 2, "novelty": 1}, "a newer Kreeda"),
        ({"options": {"rules": "extended"}}, "rules is a setting"),
        ({"options": 5}, "options: should be a table"),
        ({"variants": ["extended"]}, "should be a table"),
        ({"variants": [{"rules": 5}]}, "rule set"),
        ({"init": 5}, "init: should be text"),
        ({"widths": [1, 536]}, "is 1,536 one number"),
        ({"game": "vedic"}, "my.toml: unknown game"),
        ({"minutes": True}, "minutes"),
        ({"players": 3, "options": {"players": 5}}, "players is given twice"),
        ({"site_width": 1000}, "limits"),
    ],
)
def test_a_mistake_in_a_file_is_named_and_leaves_no_folder(settings, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        kreeda.train(out=tmp_path / "new", config=written(tmp_path, **settings))
    assert not (tmp_path / "new").exists()


def test_resume_takes_the_first_command_again_but_no_other_agents(run, tmp_path):
    source = shutil.copytree(run, tmp_path / "source")
    first = {"steps": 256, "players": 2, "max_rounds": 5, "init": source, "teacher": f"ppo:{source}", **TINY}
    kreeda.exploit("vediic", f"ppo:{source}", out=tmp_path / "run", **first)
    assert kreeda.exploit("Vediic", f"ppo:{source}", out=tmp_path / "run", resume=True, **first).run.steps == 256
    with pytest.raises(InputError, match="other opponents"):
        kreeda.exploit("vediic", "heuristic", out=tmp_path / "run", resume=True)
    for key in ("init", "teacher"):
        with pytest.raises(InputError, match=f"other {key}"):
            kreeda.train(out=tmp_path / "run", resume=True, **{key: "ppo"})
    shutil.rmtree(source)
    assert kreeda.train(out=tmp_path / "run", resume=True, workers=1).steps == 256


@pytest.mark.parametrize("edit", [{"self_play": 0.0}, {"game": "ranbhoomi", "variants": []}])
def test_a_checkpoint_that_does_not_fit_the_settings_is_refused(edit, run, tmp_path):
    folder = TrainingFolder(shutil.copytree(run, tmp_path / "run"))
    folder.settings_file.write_text(tomlkit.dumps(tomlkit.loads(folder.settings_file.read_text()).unwrap() | edit))
    with pytest.raises(InputError, match="another game or other settings"):
        kreeda.train(out=folder.path, resume=True)


def test_a_file_may_name_a_house_rule_of_which_the_weights_hold_only_the_name_and_hash(tmp_path):
    rule = tmp_path / "head_start.py"
    rule.write_text("BLOCK = 3\n\n\ndef setup_ends(table):\n    table.move_to(0, BLOCK)\n")
    config = written(tmp_path, game="ranbhoomi", options={"house_rules": rule.name, "block": 2})
    kreeda.train(out=tmp_path / "run", config=config, steps=256, **TINY)
    stored = read_any_weights(tmp_path / "run").facts["options"]["house_rules"]
    assert stored | {"hash": ""} == {"name": rule.name, "hash": "", "constants": {"block": 2}}
    assert kreeda.train(out=tmp_path / "run", config=config, resume=True, steps=512).steps == 512
