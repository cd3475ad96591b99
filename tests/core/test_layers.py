"""Imports point down the layers and run in no circle, and only a game's own folder names it."""

import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GAMES = ("vediic_env", "ranbhoomi_env")
LAYERS = ("gamecore", "agents", "training", "kreeda")
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for package in (*LAYERS, *GAMES)
    for file in (ROOT / package).rglob("*.py")
}
PARTS_ABOVE_THE_RULES = ("players", "measures", "page", "solver")
HELP_TEXT_AND_DEMO = (
    "kreeda/cli/__init__.py",
    "kreeda/cli/flags.py",
    "kreeda/cli/commands/",
    "kreeda/demonstration.py",
)


def imports_of(module):
    """Give our modules that one imports, also inside a function or only for its types."""
    found = set()
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import, which this test cannot follow"
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {member if member in FILES else node.module for member in members}
    return found & set(FILES)


IMPORTS = {module: imports_of(module) for module in FILES}


def may_import(module):
    package, _, rest = module.partition(".")
    if package in LAYERS:
        return LAYERS[: LAYERS.index(package) + 1]
    return (package, *LAYERS) if rest.startswith(PARTS_ABOVE_THE_RULES) else (package, "gamecore")


def test_imports_point_down_the_layers():
    assert "gamecore.game" in IMPORTS["vediic_env.game"]
    assert not [(one, other) for one in FILES for other in IMPORTS[one] if not other.startswith(may_import(one))]


def test_files_import_in_no_circle():
    graphlib.TopologicalSorter(IMPORTS).prepare()  # it raises CycleError, which names the files


@pytest.mark.parametrize("package", LAYERS)
def test_only_help_text_and_the_demo_name_a_game_outside_its_folder(package):
    files = [f for f in (ROOT / package).rglob("*") if f.suffix in (".py", ".js", ".css", ".html", ".txt")]
    naming = [f for f in files if re.search("vediic|ranbhoomi", f.read_text(encoding="utf-8"), re.IGNORECASE)]
    assert files
    assert not [f for f in naming if not f.relative_to(ROOT).as_posix().startswith(HELP_TEXT_AND_DEMO)]


def modules_loaded_by(program):
    printed = subprocess.run([sys.executable, "-c", f"{program}\nimport sys; print(*sys.modules)"], capture_output=True)
    assert printed.returncode == 0, printed.stderr
    return set(printed.stdout.decode().split())


def test_making_an_env_loads_only_its_rules_and_the_core():
    loaded = modules_loaded_by("""
from ranbhoomi_env import ranbhoomi_v0
from vediic_env import vediic_v0
vediic_v0.env().reset()
ranbhoomi_v0.batch(1)
""")
    assert "numba" in loaded
    assert not loaded & {"torch", "pandas", "matplotlib", "agents", "training", "kreeda"}
    assert not loaded & {f"{game}.{part}" for game in GAMES for part in PARTS_ABOVE_THE_RULES}


def test_the_lab_does_not_load_the_command_line():
    loaded = modules_loaded_by("from kreeda.lab import study, tune")
    assert "kreeda.lab.studies" in loaded
    assert not [name for name in loaded if name.startswith(("typer", "kreeda.cli", "kreeda.cli.commands"))]
