import shutil
from pathlib import Path

import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Work in a folder that holds a copy of the samples."""
    shutil.copytree(Path(__file__).parent / "samples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
