"""The rules as plain Python."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.core.playing import transcript

ROOT = Path(__file__).parents[2]


def without_the_compiler(*arguments):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    ran = subprocess.run([sys.executable, *arguments], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.mark.parametrize(
    ("name", "topics"),
    [
        ("vediic", "setup moves dealings steals offers rounds ascension boards"),
        ("ranbhoomi", "turns events fights endings faq"),
    ],
)
def test_the_rule_tests_pass_without_the_compiler(name, topics):
    files = [f"tests/{name}/test_{topic}.py" for topic in topics.split()]
    overflows_fail, no_thousands_of_draws = ("-W", "error::RuntimeWarning"), ("-k", "not likely and not in_the_draw")
    options = ("-q", "-p", "no:cacheprovider", *overflows_fail, *no_thousands_of_draws)
    assert " passed" in without_the_compiler("-m", "pytest", *options, *files)


def test_both_games_play_alike_with_and_without_the_compiler():
    program = "import json; from tests.core.playing import transcript; print(json.dumps(transcript()))"
    plain, compiled = json.loads(without_the_compiler("-W", "error::RuntimeWarning", "-c", program)), transcript()
    assert plain[0] == compiled[0]
    np.testing.assert_allclose(plain[1], compiled[1], atol=1e-5)  # sums of floats round differently
