import json
from pathlib import Path

import pytest

from kreeda.cli import main


def test_the_demo_trains_both_games_and_by_both_methods_for_real_and_overwrites_nothing(tmp_path, capsys):
    arguments = ["demo", "--out", str(tmp_path), "--minutes", "0.001", "--games", "8", "--workers", "1", "--json"]
    with pytest.raises(SystemExit, match="0"):
        main(arguments)
    runs = json.loads(capsys.readouterr().out)["runs"]
    assert [(run["game"], run["method"]) for run in runs] == [
        ("vediic", "ppo"),
        ("ranbhoomi", "ppo"),
        ("vediic", "planner"),
    ]
    for run in runs:
        assert run["steps"] > 0
        assert "heuristic" in [row["name"] for row in run["benchmark"]]
        assert Path(run["curve"]).is_file()
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert "already holds a run" in capsys.readouterr().err
