"""A user's own `agents` or `training` lies first on the path. A small package stands in for ours."""

import importlib
import sys
from types import SimpleNamespace

import pytest

from gamecore import InputError, namesakes

NAME = "namesake"


@pytest.fixture
def project(tmp_path, monkeypatch):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        importlib.invalidate_caches()
        return tmp_path

    start = "from gamecore.namesakes import folders_of_namesakes\n__path__ += folders_of_namesakes(__name__)"
    write({f"site/{NAME}/__init__.py": start, f"site/{NAME}/names.py": "WHOSE = 'ours'"})
    monkeypatch.setattr(namesakes, "INSTALLED_IN", tmp_path.resolve() / "site")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path / "own")
    yield write
    for name in [name for name in sys.modules if name.partition(".")[0] == NAME]:
        del sys.modules[name]


def whose(module):
    return importlib.import_module(f"{NAME}.{module}").WHOSE


@pytest.mark.parametrize("imported_first", [False, True])
@pytest.mark.parametrize("marker", ["__init__.py", "notes.txt"])
def test_their_modules_and_ours_are_both_found(project, marker, imported_first):
    project({f"own/{NAME}/{marker}": "", f"own/{NAME}/dqn.py": "WHOSE = 'theirs'"})
    if imported_first:
        importlib.import_module(NAME)
    namesakes.share_name(NAME)
    namesakes.share_name(NAME)
    assert (whose("names"), whose("dqn")) == ("ours", "theirs")


def test_a_module_that_both_have_is_named_with_the_cure(project):
    project({f"own/{NAME}/__init__.py": "", f"own/{NAME}/names.py": ""})
    with pytest.raises(InputError, match=r"own.namesake has the name .* both have a module names: rename it"):
        namesakes.share_name(NAME)


def test_a_module_that_ours_hides_is_warned_of(project, caplog):
    project({f"own/{NAME}/names.py": ""})
    assert whose("names") == "ours"
    assert "namesake.names is Kreeda's, not yours: rename it" in caplog.text


def test_a_script_of_that_name_is_never_run(project, monkeypatch):
    script = project({f"own/{NAME}.py": "raise SystemExit"}) / f"own/{NAME}.py"
    with pytest.raises(InputError, match="rename it"):
        namesakes.share_name(NAME)
    monkeypatch.setitem(sys.modules, "__main__", SimpleNamespace(__file__=str(script)))
    namesakes.share_name(NAME)
    assert whose("names") == "ours"


def test_a_module_of_that_name_that_is_imported_already_keeps_its_own_names(project):
    project({f"own/{NAME}.py": "WHOSE = 'theirs'"})
    theirs = importlib.import_module(NAME)
    namesakes.share_name(NAME)
    assert (theirs.WHOSE, whose("names")) == ("theirs", "ours")
