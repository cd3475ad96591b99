"""What a result must say for a class to read it rightly."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import kreeda
from agents.planner import Planner
from agents.weights.files import weights_path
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


def test_the_check_of_a_folder_says_once_that_its_opponent_was_not_trained(capsys):
    for name in ("ann", "bob"):
        kreeda.tournaments.new_bot(f"bots/{name}.py")
    assert run(capsys, "check-bot", "ranbhoomi", "bots", "--against", "ppo", *UNUSUAL)[1].count(f"ppo {NOTICE}") == 1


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


class FirstLegal:
    def act_batch(self, batch):
        return batch.action_mask.argmax(axis=1)


def test_chances_tell_apart_two_beginners_that_hardly_ever_score():
    result = kreeda.tournament("vediic", {"first": FirstLegal, "random": "random"}, games=400, max_rounds=6, seed=1)
    first, random = (by_name(result)[name] for name in ("first", "random"))
    assert first.win_rate == random.win_rate == 0
    assert first.chances_high < random.chances_low


def test_chances_are_the_planners_mean_as_each_round_begins():
    result = kreeda.tournament("ranbhoomi", [FirstLegal, "greedy"], players=2, games=2, max_rounds=4, seed=1)
    means = []
    for record in map(result.record, range(2)):
        states = [record.table(number).state for number, step in enumerate(record.steps) if step.actor >= 0]
        starts = {int(state["round_number"][0]): state for state in reversed(states) if state["round_number"][0]}
        chances = Planner(record.game).win_chances(np.concatenate(list(starts.values())))
        means.append(chances[:, record.agents.index("greedy")].mean())
    assert by_name(result)["greedy"].chances == pytest.approx(np.mean(means), abs=1e-5)


def test_progress_is_a_share_of_the_furthest_and_a_forfeit_makes_none():
    result = kreeda.tournament("ranbhoomi", ["random", "greedy"], players=2, games=6, max_rounds=2)
    shares = []
    for record in map(result.record, range(6)):
        blocks = record.final_state["block"][0, :2] * record.final_state["alive"][0, :2]
        shares.append(blocks[record.agents.index("greedy")] / blocks.max())
    assert by_name(result)["greedy"].progress == pytest.approx(sum(shares) / 6)
    assert by_name(kreeda.tournament("ranbhoomi", ["random", bot("Crash")], players=2, games=2))["Crash"].progress == 0
