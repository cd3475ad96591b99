"""Each page's examples run in order in an empty folder, at a fraction of their size.

A block with a title is written to that file. A `text` block is output, or needs a server.
"""

import ast
import importlib.util
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import typer.main

from agents.planner.features import planning_of
from agents.spec import KINDS
from gamecore.game import subclasses
from kreeda.cli import build_app, main
from tests.commands import run
from tests.docs.pages import PAGES, ROOT, blocks_of, prose_of
from tests.training.runs import TINY
from training import trainer
from training.run.loop import TrainingLoop

MOST = {"games": 12, "card_games": 4, "skill_games": 4, "trials": 2, "workers": 1, "fit_minutes": 0, "seeds": 1}
SIMULATIONS = 4
TRAINING = {**TINY, "widths": tuple(TINY["widths"]), "steps": 512, "minutes": None}
NOT_RUN = {
    "make": "sets up a virtual environment; CI runs its targets",
    "git": "needs the network",
    "pip": "needs the network",
    "python": "installs, serves files, or times a benchmark",
    "cd": "belongs to the installation",
    "source": "belongs to the installation",
    "tensorboard": "serves until it is stopped",
    "kreeda export": "compiles to WebAssembly; its flags are parsed here, and tests/export runs it",
    "kreeda serve": "serves until it is stopped; its flags are parsed here, and tests/web runs it",
}
COMMANDS = typer.main.get_command(build_app()).commands


def with_small_searches(text):
    return re.sub(r"\b(mcts|expert):\d+", rf"\1:{SIMULATIONS}", text)


def run_command(line):
    words = shlex.split(with_small_searches(line), comments=True)
    if not words:
        return
    program = Path(words[0]).name
    if program != "kreeda":
        assert program in NOT_RUN, f"say why this is not run: {line}"
        return
    arguments = words[1 : words.index(">")] if ">" in words else words[1:]
    command = COMMANDS.get(arguments[0])
    if f"kreeda {arguments[0]}" in NOT_RUN:
        command.make_context(arguments[0], arguments[1:])
        return
    if arguments[0] == "tune" and "--minutes" in arguments:  # its clock would outrank the games
        arguments[arguments.index("--minutes") + 1] = "0.001"
        arguments += ["--games", "2"]
    for name in MOST.keys() & {parameter.name for parameter in getattr(command, "params", ())}:
        flag = f"--{name.replace('_', '-')}"
        if name == "seeds" and arguments[0] == "train" and flag not in arguments:  # it would make a sweep of one run
            continue
        asked = type(MOST[name])(arguments[arguments.index(flag) + 1]) if flag in arguments else MOST[name]
        arguments += [flag, str(min(asked, MOST[name]))]
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert stop.value.code == 0, line


def run_python(page, block, namespace):
    tree = ast.parse("\n" * block.line + with_small_searches(block.text))
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg in MOST and isinstance(node.value, ast.Constant):
            node.value.value = min(node.value.value, MOST[node.arg])
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "kreeda.playtest":
            small = {name: MOST[name] for name in {"games", "fit_minutes"} - {one.arg for one in node.keywords}}
            node.keywords += [ast.keyword(name, ast.Constant(value)) for name, value in small.items()]
    ast.fix_missing_locations(tree)
    exec(compile(tree, str(page), "exec"), namespace)


def install_dozen(monkeypatch):
    from tests.third_game import dozen

    subclasses.pop("dozen", None)  # or it would stay known after the test
    monkeypatch.setitem(subclasses, "dozen", dozen.Dozen)
    monkeypatch.setitem(sys.modules, "dozen", dozen)


def one_deed_ahead(game):
    return replace(planning_of(game), expansions=1, guesses=1)


def tiny_loop(folder, settings, *others):
    return TrainingLoop(folder, settings.model_copy(update=TRAINING), *others)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setattr(trainer, "TrainingLoop", tiny_loop)
    monkeypatch.setattr("kreeda.reports.plots.to_svg", lambda *_: "<svg></svg>")  # the reports' own tests draw them
    monkeypatch.setattr("kreeda.tournaments.report.entrant_pages.MOST_REVIEWS", 0)
    for kind in ("mcts", "expert"):
        monkeypatch.setitem(KINDS, kind, KINDS[kind]._replace(usual=SIMULATIONS))
    monkeypatch.setattr("agents.planner.agent.planning_of", one_deed_ahead)
    for weights in ROOT.glob("*_env/players/weights"):  # the shipped policies' recipes
        link = tmp_path / weights.relative_to(ROOT)
        link.parent.mkdir(parents=True)
        link.symlink_to(weights)
    if page.name == "adding-a-game.md":
        install_dozen(monkeypatch)
    namespace = {"__name__": "__main__"}
    for block in blocks_of(page):
        if block.title:
            Path(block.title).parent.mkdir(parents=True, exist_ok=True)
            Path(block.title).write_text(block.text, encoding="utf-8")
        elif block.language == "python":
            run_python(page, block, namespace)
        elif block.language == "sh":
            for line in block.text.replace("\\\n", " ").splitlines():
                run_command(line)
        else:
            assert block.language in ("text", "json", "toml", "mermaid", "js"), f"line {block.line}: name its language"


def test_the_excerpts_of_the_third_game_are_its_real_code():
    excerpts = [block for block in blocks_of(ROOT / "docs/adding-a-game.md") if block.title]
    assert excerpts
    for block in excerpts:
        source = (ROOT / "tests/third_game" / block.title).read_text(encoding="utf-8")
        assert [line for line in block.text.splitlines() if line.partition("  #")[0] not in source] == []


def test_the_solver_prints_what_its_page_shows(capsys):
    [shown] = [block.text for block in blocks_of(ROOT / "docs/ranbhoomi.md") if "exact chances" in block.text]
    assert run(capsys, "solve", "ranbhoomi", "--players", 2)[1].split() == shown.split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_flags_and_modules_named_in_a_sentence_exist(page):
    for name, rest in re.findall(r"`kreeda ([a-z][\w-]*)([^`]*)`", prose_of(page)):
        flags = {flag for parameter in COMMANDS[name].params for flag in parameter.opts}
        assert set(re.findall(r"--[\w-]+", rest)) <= {*flags, "--help"}, name
    for module in re.findall(r"python -m ([\w.]+)", page.read_text(encoding="utf-8")):
        assert importlib.util.find_spec(module), module
