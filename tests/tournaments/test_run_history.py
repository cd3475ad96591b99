import base64
import re
import shutil

import kreeda
from tests.training.runs import tiny_run


def test_a_tournament_ranks_each_of_the_weights_that_a_run_kept_and_plots_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny_run("run", "ranbhoomi", steps=768, keep_every=256, curve_games=4, benchmark_games=0)
    shutil.copy("run/history/256.safetensors", "run/history/256 (1).safetensors")
    result = kreeda.tournament("ranbhoomi", ["run", "greedy"], games=16, out="ladder", workers=1, review_games=0)
    assert {one.name for one in result.ranking} == {"run at 256", "run at 512", "run at 768", "greedy"}
    report = (tmp_path / "ladder/report.html").read_text()
    assert "Rating by training time" in report
    pictures = [base64.b64decode(text) for text in re.findall(r"svg\+xml;base64,([\w+/=]+)", report)]
    assert any(b"steps of training" in picture for picture in pictures)
