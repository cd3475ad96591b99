"""The shorter compiler pipeline, and the stock one in its place."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
from numba.core import codegen
{change}
from gamecore.compiler import INNER_OPTIONS, compiled, inlined, kernel

@inlined
def double(x):
    return 2 * x

@compiled
def add_one(x):
    return double(x) + 1

print(INNER_OPTIONS["pipeline_class"].__name__, kernel(lambda x: add_one(x))(20))
"""
RENAME = "del codegen.JITCodeLibrary"  # Numba's own code holds the class by now


@pytest.mark.parametrize(("change", "pipeline"), [("", "LinkOnlyCompiler"), (RENAME, "Compiler")])
def test_kernels_compile_whether_or_not_numbas_internals_are_as_expected(change, pipeline, tmp_path):
    command, cache = [sys.executable, "-c", PROGRAM.format(change=change)], {"KREEDA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.run(command, env=os.environ | cache, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert printed.split() == [pipeline, "41"]
