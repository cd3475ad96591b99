"""What a result must say for a class to read it rightly."""

import json
import re
import shutil
from pathlib import Path

import pytest

import kreeda
from agents.weight_files import weights_path
from gamecore.registry import make_game
from tests.commands import json_of, run
from tests.tournaments.helpers import bot, by_name

pytestmark = pytest.mark.usefixtures("one_keeper", "here")

NOTICE = "was not trained for this choice of dice_per_throw"
UNUSUAL = ["--set", "dice_per_throw=3", "--games", 4]


def test_every_page_and_file_of_a_tournament_says_who_was_not_trained_for_its_rules(capsys):
    shutil.copy(weights_path(make_game("ranbhoomi"), "ppo"), "mine.safetensors")
    out = run(capsys, "tournament", "ranbhoomi", "ppo", "mine.safetensors", "greedy", *UNUSUAL, "--out", "cup")[1]
    ranking = json.loads(Path("cup/results.json").read_text())["ranking"]
    expected = {"ppo": ["dice_per_throw"], "mine.safetensors": ["dice_per_throw"], "greedy": []}
    assert {one["name"]: one["untrained_for"] for one in ranking} == expected
    assert out.count(NOTICE) == Path("cup/report.html").read_text().count(NOTICE) == 2
    pages = {page.stem: NOTICE in page.read_text() for page in Path("cup/entrants").glob("*.html")}
    assert pages == {"0-ppo": True, "1-mine-safetensors": True, "2-greedy": False}
    Path("mine.safetensors").unlink()  # it sits out, and is still ranked
    assert by_name(kreeda.tournament("ranbhoomi", out="cup"))["mine.safetensors"].untrained_for == ["dice_per_throw"]


def test_a_match_and_a_comparison_say_so_too(capsys):
    match, compare = ([command, "ranbhoomi", "greedy", "ppo", *UNUSUAL] for command in ("match", "compare"))
    assert [one["untrained_for"] for one in json_of(capsys, *match)["agents"]] == [[], ["dice_per_throw"]]
    assert json_of(capsys, *compare)["untrained_for"] == [[], ["dice_per_throw"]]
    assert all(f"ppo {NOTICE}" in run(capsys, *line)[1] for line in (match, compare))
    assert kreeda.match("ranbhoomi", ["greedy", "ppo"], games=2).agents[1].untrained_for == []


def test_head_to_head_gives_the_count_behind_each_share(capsys):
    line = ["tournament", "ranbhoomi", "random", "greedy", "heuristic", "--players", 3, "--games", 60, "--out", "cup"]
    out = run(capsys, *line)[1]
    result = kreeda.tournament("ranbhoomi", out="cup")
    wins = [(result.games_table()["winner"] == one.name).sum() for one in result.ranking]
    assert result.finished_apart[0] == [0, wins[0] + wins[1], wins[0] + wins[2]]  # the two losers of a game tie
    assert re.search(rf"{wins[0] / (wins[0] + wins[1]):.0%} .*\n +of times apart +{wins[0] + wins[1]} ", out)
    assert re.search(rf">\s*of {wins[0] + wins[1]}\s*<", Path("cup/report.html").read_text())


def test_progress_tells_apart_two_entrants_that_never_win():
    field = ["random", "greedy", "heuristic"]
    result = kreeda.tournament("vediic", field, players=3, games=150, max_rounds=3)
    standings = by_name(result)
    assert standings["random"].win_rate == standings["greedy"].win_rate == 0
    assert standings["random"].progress_high < standings["greedy"].progress_low


def test_progress_is_a_share_of_the_furthest_and_a_forfeit_makes_none():
    result = kreeda.tournament("ranbhoomi", ["random", "greedy"], players=2, games=6, max_rounds=2)
    shares = []
    for record in map(result.record, range(6)):
        blocks = record.final_state["block"][0, :2] * record.final_state["alive"][0, :2]
        shares.append(blocks[record.agents.index("greedy")] / blocks.max())
    assert by_name(result)["greedy"].progress == pytest.approx(sum(shares) / 6)
    assert by_name(kreeda.tournament("ranbhoomi", ["random", bot("Crash")], players=2, games=2))["Crash"].progress == 0
