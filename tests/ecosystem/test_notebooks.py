"""The notebooks themselves run with `KREEDA_SMALL=1 pytest --nbmake notebooks`."""

import json
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["tour", "train_and_benchmark"])
def test_a_notebook_is_stored_without_outputs(name):
    notebook = json.loads((Path(__file__).parents[2] / "notebooks" / f"{name}.ipynb").read_bytes())
    assert [cell["id"] for cell in notebook["cells"] if cell.get("outputs")] == []
