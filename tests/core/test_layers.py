import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LAYER_OF = {"gamecore": 0, "vediic_env": 1, "ranbhoomi_env": 1, "agents": 2, "training": 3, "kreeda": 4}


def imported_packages(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("package", LAYER_OF)
def test_a_package_imports_only_those_below_it(package):
    forbidden = {other for other, layer in LAYER_OF.items() if layer >= LAYER_OF[package] and other != package}
    imports = {file: set(imported_packages(file.read_text())) for file in (ROOT / package).rglob("*.py")}
    assert any("gamecore" in packages for packages in imports.values())
    assert not {file: packages & forbidden for file, packages in imports.items() if packages & forbidden}


def test_the_core_names_no_game():
    texts = {file.name: file.read_text().lower() for file in (ROOT / "gamecore").rglob("*.py")}
    assert texts
    assert not [name for name, text in texts.items() if "vediic" in text or "ranbhoomi" in text]


def test_importing_and_playing_a_game_loads_no_heavy_library():
    program = """
import sys
from ranbhoomi_env import ranbhoomi_v0
from vediic_env import vediic_v0
vediic_v0.env().reset()
ranbhoomi_v0.batch(1)
print(*{name.partition(".")[0] for name in sys.modules})
"""
    loaded = set(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.split())
    assert b"numba" in loaded
    assert not loaded & {b"torch", b"pandas", b"matplotlib", b"agents", b"training", b"kreeda"}
