import sys

import pytest

from kreeda import cli

BOTS = """
print("imported")


class First:
    def act(self, view):
        return int(view.action_mask.argmax())


class Chatty(First):
    def act(self, view):
        print("thinking")
        return super().act(view)


class Cheat:
    def act(self, view):
        return int(view.action_mask.argmin())


class Silent:
    def act(self, view):
        pass


class Crash:
    def act(self, view):
        return 1 / 0


class Quitter:
    def act(self, view):
        raise SystemExit(0)


class Idle:
    pass
"""


@pytest.fixture
def bots(tmp_path, monkeypatch):
    """Work in a folder that has bots/mine.py, which is also the module `bots.mine`."""
    (tmp_path / "bots").mkdir()
    (tmp_path / "bots" / "mine.py").write_text(BOTS)
    (tmp_path / "bots" / "broken.py").write_text("class Bot:\n    def act(self view): ...\n")
    monkeypatch.chdir(tmp_path)
    yield tmp_path / "bots"
    for module in ("bots", "bots.mine"):
        sys.modules.pop(module, None)


@pytest.fixture
def kreeda(capsys):
    """Run a command line; give its exit status, stdout and stderr."""

    def run(line):
        with pytest.raises(SystemExit) as ending:
            cli.main(line.split())
        out, err = capsys.readouterr()
        return ending.value.code, out, [line for line in err.splitlines() if not line.startswith("Compiling")]

    return run
