"""The kernel cache, tried on tiny throw-away code."""

import importlib
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gamecore.bits import count_of, has, lowest, members, set_of, without_lowest
from gamecore.compiler import kernel, record
from gamecore.compiling.threads import available_cores

TOY = {
    "toy_constants": """
import enum
import numpy as np
TENS, UNITS = 1, 23
TABLE = np.array([5, 6])
Narrow = np.int8
class Bonus(enum.IntEnum):
    SMALL = 0
""",
    "toy_callee": """
import toy_constants
from gamecore.compiler import compiled
from toy_constants import TENS, UNITS, Bonus, Narrow
@compiled
def score(x):
    return TENS * 1000 + UNITS + toy_constants.TABLE[1] + Narrow(x) + Bonus.SMALL.value
""",
    "toy_kernel": """
from gamecore.compiler import kernel
from toy_callee import score
@kernel
def total(x):
    return score(x)
""",
    "toy_game": """
import numpy as np
from gamecore import contract, kernels
from gamecore.compiler import compiled, record, supply
from toy_callee import score
STATE, RULES = record(actor=np.int64, toy=np.int64), record(players=np.int64)
@compiled
def apply(state, rules, choice):
    state.actor = score(choice)
supply(contract.apply, STATE, apply)
print(kernels.apply(np.zeros(1, STATE), np.zeros(1, RULES), 256))
""",
    "toy_large": "from gamecore.compiler import compiled\n"
    + "".join(f"@compiled\ndef add_{n}(x):\n    return x + 1\n" for n in range(40))
    + "@compiled\ndef score(x):\n"
    + "".join(f"    x = add_{n}(x)\n" for n in range(40))
    + "    return x\n",
}
TOY_SCORE = 1000 + 23 + 6  # 256 is 0 as an int8


class Toy:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        for name, source in TOY.items():
            (folder / f"{name}.py").write_text(source)

    def edit(self, name, old, new):
        (self.folder / f"{name}.py").write_text(TOY[name].replace(old, new))

    def total(self):
        """Import the kernel anew, as another process would; give its result and whether the cache had it."""
        try:
            function = importlib.import_module("toy_kernel").total
            return function(256), bool(function.stats.cache_hits)
        finally:
            for name in TOY:
                sys.modules.pop(name, None)

    def generic_loop(self):
        command = [sys.executable, "-B", "-c", "import toy_game"]
        ran = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
        return int(ran.stdout), ran.stderr


@pytest.fixture
def toy(tmp_path, monkeypatch):
    toy = Toy(tmp_path)
    monkeypatch.setenv("KREEDA_CACHE_DIR", str(toy.cache))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    return toy


def test_a_kernel_is_cached_and_a_comment_does_not_invalidate_it(toy):
    assert toy.total() == (TOY_SCORE, False)
    toy.edit("toy_callee", "@compiled", "# A remark.\n@compiled")
    assert toy.total() == (TOY_SCORE, True)


@pytest.mark.parametrize(
    ("module", "old", "new", "score"),
    [
        ("toy_callee", "+ UNITS", "- UNITS", 1000 - 23 + 6),
        ("toy_callee", "1000", "2000", 2000 + 23 + 6),
        ("toy_constants", "1, 23", "12, 3", 12_000 + 3 + 6),
        ("toy_constants", "[5, 6]", "[5, 7]", TOY_SCORE + 1),
        ("toy_constants", "int8", "int16", TOY_SCORE + 256),
        ("toy_constants", "SMALL = 0", "SMALL = 2", TOY_SCORE + 2),
    ],
)
def test_an_edit_to_a_callee_or_a_constant_in_another_file_invalidates_the_cache(toy, module, old, new, score):
    toy.total()
    toy.edit(module, old, new)
    assert toy.total() == (score, False)


def test_a_generic_loop_never_runs_a_games_old_rules(toy):
    assert toy.generic_loop() == (TOY_SCORE, "")
    toy.edit("toy_callee", "+ UNITS", "- UNITS")
    assert toy.generic_loop() == (1000 - 23 + 6, "")


def test_a_games_function_that_calls_the_contract_never_runs_old_rules_either(toy):
    through_forget = """
@compiled
def forget(state, rules):
    contract.apply(state, rules, 256)
supply(contract.forget, STATE, forget)
@kernels.kernel
def door(state, rules):
    contract.forget(state[0], rules[0])
    return state[0].actor
print(door(np.zeros(1, STATE), np.zeros(1, RULES)))  # """
    toy.edit("toy_game", "print(", through_forget)
    assert toy.generic_loop()[0] == TOY_SCORE
    toy.edit("toy_callee", "+ UNITS", "- UNITS")
    assert toy.generic_loop()[0] == 1000 - 23 + 6


def test_a_cached_loop_works_after_the_games_own_function_has_left_the_cache(toy):
    toy.generic_loop()
    (own,) = toy.cache.glob("toy_game.apply-*")
    own.unlink()
    assert toy.generic_loop() == (TOY_SCORE, "")
    assert own.exists()


def test_a_long_compilation_shows_how_far_it_has_got_and_is_not_done_twice(toy):
    toy.edit("toy_game", "toy_callee", "toy_large")
    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(Toy.generic_loop, [toy, toy]))
    assert [result for result, _ in both] == [256 + 40] * 2
    quiet, told = sorted(said for _, said in both)
    assert re.fullmatch(r"Compiling toy_large \(only once\): 20% 40% 60% 80% done in \d+ s\n", told)
    assert quiet == toy.generic_loop()[1] == ""


def test_without_a_cache_folder_the_program_still_runs(toy):
    toy.cache.write_text("A file is in the folder's way.")
    assert toy.total() == toy.total() == (TOY_SCORE, False)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:100], lambda data: b"cannot\nbe read\n"])
def test_a_damaged_cache_file_is_replaced(toy, damage):
    toy.total()
    (file,) = toy.cache.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [toy.total(), toy.total()] == [(TOY_SCORE, False), (TOY_SCORE, True)]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no variable for the cache folder")
def test_the_cache_lives_in_the_users_cache_folder(toy, monkeypatch):
    monkeypatch.delenv("KREEDA_CACHE_DIR")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(toy.folder / "user"))
    toy.total()
    assert [file.parent for file in toy.folder.rglob("*.nbc")] == [toy.folder / "user" / "kreeda"]


@kernel
def unpack(bits, found):
    count = count_of(bits)
    for index in range(count):
        found[index] = lowest(bits) if has(bits, lowest(bits)) else -1
        bits = without_lowest(bits)
    return count


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("numbers", [[], [0], [63], [1, 31, 32, 62, 63], list(range(64))])
def test_sets_of_up_to_64_work_compiled_and_in_python(numbers):
    assert members(set_of(numbers)) == numbers
    for function in (unpack, unpack.py_func):
        found = np.empty(64, np.int64)
        assert found[: function(np.int64(set_of(numbers)), found)].tolist() == numbers


def test_a_field_that_numpy_would_hide_is_refused():
    with pytest.raises(TypeError, match="round"):
        record(round=np.int64)


@pytest.mark.parametrize("game", ["vediic", "ranbhoomi"])
def test_each_rehearsal_runs_and_no_warm_run_imports_scipys_linear_algebra(game):
    """The understudy is silent, so a rehearsal that failed would only cost time."""
    program = f"""
import runpy, sys, agents
from gamecore.compiling import rehearsals
from {game}_env import {game}_v0
env = {game}_v0.env()
agents.load("planner", env), agents.load("heuristic", env)
sys.argv[1:] = rehearsals.waiting()
runpy.run_module(rehearsals.UNDERSTUDY, run_name="__main__")
print(len(sys.argv[1:]), "scipy.linalg" in sys.modules)
"""
    for _ in range(2):  # the first may compile
        ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.stdout == "3 False\n", ran.stderr


@pytest.mark.skipif(available_cores() == 1, reason="one core gets no second process")
def test_the_second_process_fills_the_cache_and_does_not_run_a_users_script_of_our_packages_name(toy):
    (toy.folder / "agents.py").write_text("""
import kreeda, os, psutil
open("runs", "a").write("once")
from gamecore.compiling import rehearsals
rehearsals.rehearse("agents.scripted:choose_nothing", "no such game")
rehearsals.rehearse("toy_rehearsal:call", "ranbhoomi")
os.environ.pop(rehearsals.COMPILE_ALONE, None)
rehearsals.call_understudy()
assert psutil.wait_procs(psutil.Process().children())[0]
""")
    (toy.folder / "toy_rehearsal.py").write_text("from toy_kernel import total\ndef call(game): total(1)")
    subprocess.run([sys.executable, "agents.py"], cwd=toy.folder, check=True)
    assert (toy.folder / "runs").read_text() == "once"
    assert toy.total() == (TOY_SCORE, True)
