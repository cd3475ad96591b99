"""A class's folder, as people really hand it in."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import kreeda
from agents.bots.submissions import bots_in, main_file
from agents.entrants import isolated_entrant
from gamecore import InputError
from gamecore.records import load_record
from gamecore.registry import make_game
from kreeda.coach import mistakes_of
from tests.commands import json_of, run
from tests.tournaments.helpers import FIRST_LEGAL, LAST_LEGAL, bot, write

pytestmark = pytest.mark.usefixtures("one_keeper", "here")

WEIGHED = "import json\nPICK = json.load(open('weights.json'))\n" + LAST_LEGAL.replace("-1", "PICK")
PROGRAM = """#!/bin/sh
test -f kai.txt || exit 9
while read -r line; do case "$line" in
  *'"type":"act"'*) legal=${line#*'"legal":['}; echo "{\\"action\\": ${legal%%[],]*}}";;
  *'"type":"end"'*) ;;
  *) echo '{"ready": true, "wants": []}';;
esac; done
"""


def write_zip(path, files):
    Path(path).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def hand_in():
    """Give the names of the twelve that should play."""
    write("class/ann.py", "import shared\n" + LAST_LEGAL)
    write("class/shared.py", "")
    write_zip("class/ben.zip", {"ben/bot.py": WEIGHED, "ben/weights.json": "0", "__MACOSX/ben/._bot.py": "\0"})
    write("class/cara/bot.py", WEIGHED)
    write("class/cara/weights.json", "-1")
    write("class/dev/my_agent.py", "import util\n" + FIRST_LEGAL.replace("Bot", "MyAgent"))
    write("class/dev/util.py", "")
    write("class/dev/train.py", "raise SystemExit('this must never run')")
    cells = ["!pip install numpy\n%matplotlib inline", LAST_LEGAL, "%%bash\nls -l", "display(Bot)"]
    cells = [{"cell_type": "markdown", "source": ["# Mine"]}, *({"cell_type": "code", "source": [c]} for c in cells)]
    write("class/esha.ipynb", json.dumps({"nbformat": 4, "cells": cells}))
    write("class/farid.py", "def act(view):\n    return view.action_mask.argmax()\n")
    write("class/gita/src/bot.py", WEIGHED)
    write("class/gita/weights.json", "0")
    write("class/gita/README.md", "")
    write("class/ila (final).py", WEIGHED)
    write("class/weights.json", "0")
    write("class/kai", PROGRAM)
    write("class/kai.txt", "")
    Path("class/kai").chmod(0o755)
    write("class/NINA.PY", FIRST_LEGAL)
    Path("class/omar.py.txt").write_text("# ओमर\n" + LAST_LEGAL, encoding="utf-16", newline="\r\n")
    write("class/.DS_Store", "")
    kreeda.new_bot("class/hari.js" if shutil.which("node") else "class/hari.py")
    return ["NINA", "ann", "ben", "cara", "dev", "esha", "farid", "gita", "hari", "ila (final)", "kai", "omar"]


def test_twelve_submissions_and_three_broken_ones_give_a_ranking_of_twelve_and_a_list_of_three(capsys, here):
    twelve = hand_in()
    write("class/pia.py", "class Bot\n")
    write("class/raj/bot.py", "import no_such_library\n" + LAST_LEGAL)
    write("class/sam.zip", "half a download")
    line = "tournament ranbhoomi class --players 2 --games 12 --set board=short --move-time 30 --workers 1 --out cup"
    status, out, _ = run(capsys, *line.split(), "--review-games", 0)
    result, report = json.loads(Path("cup/results.json").read_text()), Path("cup/report.html").read_text()
    assert status == 0
    assert sorted((one["name"], one["forfeits"]) for one in result["ranking"]) == [(name, 0) for name in twelve]
    reasons = {"pia.py": "SyntaxError", "raj": "no_such_library", "sam.zip": "not a zip file"}
    assert [one["name"] for one in result["skipped"]] == list(reasons)
    for one in result["skipped"]:
        assert all(one["name"] in text and reasons[one["name"]] in text for text in (str(one), out, report))
    with pytest.raises(InputError, match=r"pia\.py: cannot be imported"):
        kreeda.tournament("ranbhoomi", ["class/ann.py", "class/pia.py", "random"])


def test_whatever_else_a_folder_holds_is_listed_with_its_reason():
    write("class/ann.py", LAST_LEGAL)
    expected = {
        "_draft.py": "begins with _",
        "essay.pdf": "not a kind of file",
        "empty/notes.txt": "holds no bot",
        "train.py": "no function or method act",
        "two/a.py": r"holds 2 bots \(a.py, b.py\)",
    }
    for file in expected:
        write(f"class/{file}", "print(1)")
    write("class/two/a.py", LAST_LEGAL)
    write("class/two/b.py", LAST_LEGAL)
    write("class/cup/ladder.json", "")
    found, skipped = bots_in(Path("class"))
    assert found == [Path("class/ann.py")]
    assert [one.name for one in skipped] == sorted(file.partition("/")[0] for file in expected)
    assert all(re.search(expected[file], one.reason) for file, one in zip(sorted(expected), skipped, strict=True))


def test_of_a_folders_several_files_the_bot_is_the_one_that_the_others_serve():
    write("mine/base.py", LAST_LEGAL.replace("Bot", "Base"))
    write("mine/clever.py", "from base import Base\n" + FIRST_LEGAL)
    write("mine/test_clever.py", FIRST_LEGAL)
    assert main_file(Path("mine")) == Path("mine/clever.py")


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"../stray.py": ""}, "outside its folder"),
        ({"a\\..\\..\\stray.py": ""}, "outside its folder"),
        ({"ben/D:/stray.py": ""}, "outside its folder"),
        ({"a/" * 1200 + "deep.txt": ""}, "deeper than the limit of 32"),
        ({"HERE/stray.py": ""}, "outside its folder"),
        ({f"{number}.txt": "" for number in range(2000)}, "2,001 files, more than the limit of 2,000"),
        ({"zeros": "0" * 2_000_000}, "unpacks to more than the limit of 1,000,000 bytes"),
    ],
)
def test_a_zip_past_a_limit_or_with_a_path_out_of_its_folder_is_refused_before_any_file_is_written(
    here, monkeypatch, files, words
):
    monkeypatch.setattr("agents.bots.archives.MAX_ZIP_BYTES", 1_000_000)
    monkeypatch.setattr("agents.bots.archives.scratch_folder", lambda name: here / "scratch" / name)
    write_zip(
        "ben.zip", {"bot.py": LAST_LEGAL} | {name.replace("HERE", str(here)): text for name, text in files.items()}
    )
    with pytest.raises(InputError, match=rf"^ben\.zip: .*{words}"):
        isolated_entrant("ben.zip", make_game("ranbhoomi"))
    assert [file.name for file in here.rglob("*")] == ["ben.zip"]


def test_the_marks_that_windows_puts_on_downloads_do_not_spoil_a_zip():
    write_zip("ben.zip", {"bot.py": LAST_LEGAL, "bot.py:Zone.Identifier": "[ZoneTransfer]"})
    assert main_file(Path("ben.zip")).read_text() == LAST_LEGAL


def test_a_zip_in_a_zip_is_refused_unopened():
    write_zip("ben.zip", {"inner.zip": "opening this would be another error"})
    with pytest.raises(InputError, match="holds only another zip"):
        main_file(Path("ben.zip"))


def test_check_bot_takes_a_folder(capsys):
    write("class/ann.py", LAST_LEGAL)
    write("class/gita/src/bot.py", FIRST_LEGAL)
    line = ["check-bot", "ranbhoomi", "--games", 2, "--players", 2, "--set", "max_rounds=3", "--move-time", 30]
    assert json_of(capsys, *line, "class/gita")["ok"]
    write("class/pia.py", "class Bot\n")
    status, out, _ = run(capsys, *line, "class", "--json")
    checked = json.loads(out)
    assert (status, [(one["name"], one["ok"]) for one in checked["bots"]]) == (1, [("ann", True), ("gita", True)])
    assert [one["name"] for one in checked["skipped"]] == ["pia.py"]


def test_an_entrants_page_has_its_results_forfeits_mistakes_and_games(here, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)  # plots are slow
    entrants = ["<b>=greedy", "heuristic", bot("Crash")]
    kreeda.tournament(
        "vediic", entrants, players=2, games=12, seed=0, max_rounds=40, out="cup", review_games=1, workers=1
    )
    links = re.findall(r'href="(entrants/[^"]+)">([^<]+)', Path("cup/report.html").read_text())
    pages = {name: Path("cup", link).read_text() for link, name in links}
    assert pages.keys() == {"&lt;b&gt;", "heuristic", "Crash"}
    assert "return 1 // 0" in pages["Crash"]
    page, games = pages["&lt;b&gt;"], pd.read_csv("cup/games.csv")
    assert "<b>" not in page
    assert re.search(r"planner judged [1-9]\d* decisions in 1 of", page)
    assert "Better: " in page
    for seat in (0, 1):
        wins = games[games[f"entrant_{seat}"] == "<b>"][f"win_{seat}"]
        assert re.search(rf">seat {seat}</td><td[^>]*>{len(wins)}</td><td[^>]*>{wins.mean():.1%}<", page)
    assert re.search(r">Crash</td><td[^>]*>4</td><td[^>]*>100.0%<", page)
    records = re.findall(r'href="\.\./(records/[^"]+)"', page)
    assert records
    assert all("<b>" in load_record(Path("cup", record)).agents for record in records)


def test_a_ladder_reviews_a_game_once_unless_the_stored_review_is_damaged(monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    judged = []
    monkeypatch.setattr(
        "kreeda.tournaments.report.mistakes.mistakes_of", lambda *of: judged.append(of) or mistakes_of(*of)
    )

    def pages_after(*entrants, **settings):
        kreeda.tournament("vediic", entrants, out="cup", workers=1, **settings)
        return {file.name: file.read_text() for file in Path("cup/entrants").glob("*.html")}

    first = pages_after("random", "greedy", players=2, games=4, max_rounds=4, review_games=1)
    assert len(judged) == 2
    assert (pages_after(), len(judged)) == (first, 2)
    stored = Path("cup/entrants/reviews.json")
    stored.write_text(stored.read_text().replace('"decisions": ', '"decisions": 9'))
    assert (pages_after(), len(judged)) == (first, 4)
