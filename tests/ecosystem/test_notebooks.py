"""The notebooks themselves run with `make manual`, and `python notebooks/refresh.py` stores their outputs."""

import json
import re
from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_as_run_from_top_to_bottom_with_a_picture_and_no_local_path(path):
    cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert not [output for output in outputs if output["output_type"] == "error"]
    assert any(kind.startswith("image/") for output in outputs for kind in output.get("data", ()))
    texts = [output.get("text") or output["data"].get("text/plain") for output in outputs]
    assert not re.findall(r"/(?:tmp|home|Users|var)/\w*", json.dumps(texts))
