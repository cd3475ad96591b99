"""Running the command line inside a test."""

import json

import pytest

from kreeda.cli import main


def run(capsys, *arguments):
    """Give the command's exit status, stdout and stderr."""
    with pytest.raises(SystemExit) as ending:
        main([str(argument) for argument in arguments])
    return ending.value.code, *capsys.readouterr()


def json_of(capsys, *arguments):
    status, printed, complaint = run(capsys, *arguments, "--json")
    assert status == 0, complaint
    return json.loads(printed)
