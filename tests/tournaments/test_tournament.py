import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kreeda
from agents.policy.shape import shapes_for
from gamecore import InputError
from gamecore.records import load_record
from gamecore.registry import make_game
from kreeda.tournaments import game_record
from tests.commands import json_of, run
from tests.policies import write_policy
from tests.tournaments.helpers import FIRST_LEGAL, LAST_LEGAL, bot, by_name, write

pytestmark = pytest.mark.usefixtures("one_keeper", "here")

SAMPLES = Path(__file__).with_name("samples")
QUICK = {"players": 2, "games": 12, "move_time": 30, "workers": 1}


@pytest.fixture
def no_report(monkeypatch):
    """Plots take most of a small tournament's time."""
    monkeypatch.setattr("kreeda.tournaments.report.output.write_output", lambda *_: None)


def test_the_json_ranks_the_best_first_and_agrees_with_the_table_of_games(capsys):
    entrants = ["random", "heuristic", "greedy", "heuristic", "thief"]
    result = json_of(capsys, "tournament", "vediic", *entrants, "--games", 998, "--out", "cup", "--review-games", 0)
    ranking = {one["name"]: one for one in result["ranking"]}
    assert list(ranking)[-2:] == ["greedy", "random"]
    assert ranking["greedy"]["above_next"]
    assert ranking["heuristic"]["low"] < ranking["heuristic #2"]["high"]
    assert ranking["heuristic #2"]["low"] < ranking["heuristic"]["high"]
    games = pd.read_parquet("cup/games.parquet")
    assert len(games) == result["games"] == 1000
    assert pd.read_csv("cup/games.csv")["winner"].fillna("").tolist() == games["winner"].fillna("").tolist()
    for name, standing in ranking.items():
        assert standing["low"] < standing["rating"] < standing["high"]
        assert [(games[f"entrant_{seat}"] == name).sum() for seat in range(4)] == [200] * 4
        assert (standing["games"], standing["forfeits"]) == (800, 0)
        assert standing["win_rate"] == pytest.approx((games["winner"] == name).sum() / 800)
    assert json.loads(Path("cup/results.json").read_text()) == result

    path = run(capsys, "tournament", "vediic", "--out", "cup", "--record", 777)[1].strip()
    record, row = load_record(path), games.iloc[777]
    assert list(record.agents) == [row[f"entrant_{seat}"] for seat in range(4)]
    assert record.rewards == [row[f"reward_{seat}"] for seat in range(4)]
    with pytest.raises(InputError, match="0 to 999"):
        game_record("cup", 1000)


def test_the_kauravas_known_lead_shows_as_a_side_effect_and_not_in_the_ratings():
    result = kreeda.tournament("ranbhoomi", ["random", "greedy"], rules="easy", players=2, games=8000)
    kaurava = next(side for side in result.sides if side.name == "kaurava")
    assert kaurava.low < 32.87 < kaurava.high  # half of 400 log10(59.35 / 40.65), from the exact solution
    assert [one.rating for one in result.ranking] == pytest.approx([1500, 1500], abs=0.1)
    assert result.ranking[0].above_next is False


@pytest.mark.parametrize("options", [{"players": 5}, {"victory": "team"}, {"victory": "ranking", "players": 3}])
def test_two_entrants_fill_any_table_and_share_all_the_wins(options):
    result = kreeda.tournament("ranbhoomi", ["random", "heuristic"], games=60, **options)
    assert [one.games for one in result.ranking] == [60, 60]
    assert sum(one.win_rate for one in result.ranking) == pytest.approx(1)


def test_fifty_entrants_are_ranked_and_reported(here):
    result = kreeda.tournament(
        "ranbhoomi", {f"copy {n}": "greedy" for n in range(50)}, games=2000, out="cup", review_games=0
    )
    assert {one.games for one in result.ranking} == {160}
    assert sum(one.low < 1500 < one.high for one in result.ranking) >= 43
    assert "copy 49" in (here / "cup/report.html").read_text()


def test_the_result_does_not_depend_on_the_workers_and_is_shown_as_it_grows():
    seen = []
    first, second = (
        kreeda.tournament("ranbhoomi", ["random", "greedy", "heuristic"], games=3000, workers=n, watch=seen.append)
        for n in (1, 3)
    )
    assert first == second
    assert 0 < seen[0].games < 3000


@pytest.mark.usefixtures("no_report")
def test_a_new_entrant_plays_only_its_own_games_and_a_dropped_one_leaves():
    first = kreeda.tournament("ranbhoomi", ["random", "greedy", "heuristic"], players=2, games=120, seed=4, out="cup")
    again = kreeda.tournament("ranbhoomi", out="cup")
    assert (again, again.new_games) == (first, 0)
    grown = kreeda.tournament("ranbhoomi", ["new=greedy"], out="cup")
    games = grown.games_table()
    assert games[:120].equals(first.games_table())
    assert (games[120:][["entrant_0", "entrant_1"]] == "new").any(axis=1).all()
    assert {name: one.games for name, one in by_name(grown).items()} == {
        "new": 60,
        **dict.fromkeys(by_name(first), 100),
    }
    smaller = kreeda.tournament("ranbhoomi", drop=["random"], out="cup")
    assert sorted(by_name(smaller)) == ["greedy", "heuristic", "new"]


@pytest.mark.usefixtures("no_report")
def test_a_changed_file_or_helper_starts_afresh_and_a_missing_one_sits_out(here):
    write("bots/ann.py", "import shared\n" + LAST_LEGAL)
    write("bots/shared.py", "WEIGHT = 1")
    write("bots/bob/bot.py", FIRST_LEGAL.replace("Bot", "Bob"))
    write("bots/notes.txt", "no bot")
    first = kreeda.tournament("ranbhoomi", ["bots", "random"], out="cup", **QUICK)
    assert sorted(by_name(first)) == ["ann", "bob", "random"]
    assert kreeda.tournament("ranbhoomi", ["bots"], out="cup", **QUICK).new_games == 0
    for versions, file in enumerate(["bots/shared.py", "bots/ann.py"], 1):
        write(file, Path(file).read_text() + "\n# edited")
        changed = kreeda.tournament("ranbhoomi", ["bots"], out="cup", **QUICK)
        assert changed.notes == [f"ann has changed ({Path(file).name}): it is rated on this version's games only"]
        assert by_name(changed)["ann"].games == changed.new_games == 8
        assert len(changed.retired) == versions
    shutil.rmtree("bots/bob")
    last = kreeda.tournament("ranbhoomi", out="cup")
    assert by_name(last)["bob"].games == by_name(changed)["bob"].games
    assert "bob keeps its results" in last.notes[0]
    assert last.record(0).rewards == first.games_table().loc[0, ["reward_0", "reward_1"]].tolist()


@pytest.mark.usefixtures("no_report")
def test_a_class_from_a_notebook_enters_and_its_edit_is_noticed():
    def new_games(source):
        cell = {"__name__": "__main__"}
        exec(source, cell)
        return kreeda.tournament("ranbhoomi", [cell["Bot"], "random"], out="cup", **QUICK).new_games

    by_constant = [f"PLACE = {place}\n" + LAST_LEGAL.replace("-1", "PLACE") for place in (0, -1)]
    assert [new_games(source) for source in (LAST_LEGAL, LAST_LEGAL, *by_constant)] == [12, 0, 12, 12]


def test_a_file_that_changes_during_the_run_is_never_mixed_in():
    write("mine.py", LAST_LEGAL)
    with pytest.raises(InputError, match=r"mine\.py: its files are not the ones"):
        kreeda.tournament(
            "ranbhoomi",
            ["mine.py", "random"],
            **QUICK | {"games": 400},
            progress=lambda *_: write("mine.py", FIRST_LEGAL),
        )


def test_a_toml_file_describes_a_tournament_from_any_folder(capsys):
    write("class/bots/ann.py", LAST_LEGAL)
    write("class/cup.toml", (SAMPLES / "cup.toml").read_text())
    result = json_of(capsys, "tournament", "class/cup.toml", "--seed", 9)
    assert sorted(one["name"] for one in result["ranking"]) == ["ann", "baseline"]
    assert (result["games"], result["seed"], result["options"]["max_rounds"], result["move_time"]) == (6, None, 200, 30)
    assert json_of(capsys, "tournament", "ranbhoomi", "class/cup.toml", "--seed", 9) == result


@pytest.mark.usefixtures("no_report")
def test_a_ladder_in_the_first_format_still_opens_and_a_newer_one_is_refused():
    shutil.copytree(SAMPLES / "ladder", "cup")
    result = kreeda.tournament("ranbhoomi", out="cup")
    assert (result.games, result.new_games, sorted(by_name(result))) == (8, 0, ["other", "random"])
    assert result.record(5).ending == "finished"
    write("cup/ladder.json", json.dumps({"format": 3}))
    with pytest.raises(InputError, match="newer Kreeda"):
        kreeda.tournament("ranbhoomi", out="cup")


def test_names_stay_text_everywhere(capsys, here):
    names = ["<script>alert(1)</script>", "@SUM(A1)", "[bold red]x[/]", "$\\frac$ \x1b[2J", 'अर्जुन, "the best"']
    status, out, _ = run(capsys, "tournament", "ranbhoomi", *(f"{name}=random" for name in names), "--out", "cup")
    assert status == 0
    assert "[bold red]x[/]" in out
    assert "\x1b" not in out
    page = (here / "cup/report.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    with open("cup/games.csv", encoding="utf-8-sig", newline="") as file:
        in_csv = {row["entrant_0"] for row in csv.DictReader(file)}
    assert in_csv == {name.replace("@", "'@") for name in names}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["random"], ["two entrants"]),
        (["random", "greddy"], ["did you mean 'greedy'"]),
        (["random", "gone.py:Bot"], ["no file gone.py"]),
        (["random", "ppo:runs/gone"], ["runs/gone"]),
        (["random", "cmd:./gone --fast"], ["no program './gone'"]),
        (["random", "bots"], ["syntax.py", "SyntaxError", "needy.py", "no_such_library", "sudden.py", "status 4"]),
        (["random", "empty"], ["holds no bot"]),
        (["random", "greedy", "--games", "0"], ["games"]),
        (["random", "greedy", "--games", "999999999"], ["games"]),
        (["random", "greedy", "--players", "9"], ["players"]),
        (["random", "greedy", "--workers", "0"], ["workers"]),
        (["random", "greedy", "--set", "seed=3"], ["--set seed"]),
        (["random", "greedy", "--drop", "gredy"], ["did you mean 'greedy'"]),
        (["typo.toml"], ["typo.toml", "did you mean 'entrants'"]),
        (["random"] * 501, ["limit of 500"]),
    ],
)
def test_a_mistake_is_named_in_one_line_before_anything_is_played(capsys, here, arguments, words):
    write("bots/syntax.py", "class Bot\n")
    write("bots/needy.py", "import no_such_library\n" + LAST_LEGAL)
    write("bots/sudden.py", "import os\nos._exit(4)\n" + LAST_LEGAL)
    write("empty/readme.txt", "")
    write("typo.toml", 'entrant = ["random"]')
    status, out, err = run(capsys, "tournament", "ranbhoomi", *arguments, "--out", "cup")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert all(word in err for word in words), err
    assert not (here / "cup").exists()


def test_a_checkpoint_of_another_game_is_named(here):
    write_policy("runs/first/policy.safetensors", {}, make_game("vediic"), {})
    with pytest.raises(InputError, match=r"runs/first.*vediic"):
        kreeda.tournament("ranbhoomi", ["random", "runs"])


@pytest.mark.usefixtures("no_report")
def test_a_checkpoint_that_has_trained_on_is_noticed():
    game = make_game("ranbhoomi")
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes_for(game, [32], 0).items()}

    def new_games(scale):
        write_policy("runs/v/policy.safetensors", {key: x + scale for key, x in weights.items()}, game, {})
        return kreeda.tournament(game, ["random", "ppo:runs/v"], games=8, out="cup").new_games

    assert [new_games(scale) for scale in (0.01, 0.01, 0.02)] == [8, 0, 8]


@pytest.mark.usefixtures("no_report")
def test_a_folder_keeps_to_its_rules_its_seed_and_one_run_at_a_time():
    def second_run(*_):
        with pytest.raises(InputError, match="in use by another run"):
            kreeda.tournament("ranbhoomi", out="cup")

    kreeda.tournament("ranbhoomi", ["random", "greedy"], games=8, out="cup", progress=second_run)
    for changed in ({"seed": 1}, {"players": 3}, {"max_rounds": 5}):
        with pytest.raises(InputError, match=f"differs in .*{next(iter(changed))}"):
            kreeda.tournament("ranbhoomi", out="cup", **changed)
    with pytest.raises(InputError, match="tournament of ranbhoomi"):
        kreeda.tournament("vediic", out="cup")
    write("work/thesis.txt", "")
    with pytest.raises(InputError, match="other files"):
        kreeda.tournament("ranbhoomi", ["random", "greedy"], out="work")


def test_new_limits_come_with_a_note_that_the_old_games_stand(no_report):
    assert not kreeda.tournament("ranbhoomi", ["random", "greedy"], games=8, move_time=1, out="cup").notes
    assert not kreeda.tournament("ranbhoomi", out="cup").notes
    (note,) = kreeda.tournament("ranbhoomi", move_time=5, out="cup").notes
    assert "1 s a move" in note


def test_a_missing_folder_of_bots_is_called_that():
    with pytest.raises(InputError, match="bots/: there is no such folder"):
        kreeda.tournament("ranbhoomi", ["random", "bots/"])


def test_the_terminal_keeps_the_joiners_in_a_name(capsys):
    name = "क्\N{ZERO WIDTH JOINER}ष"
    assert name in run(capsys, "tournament", "ranbhoomi", f"{name}=random", "greedy", "--games", 4)[1]


def test_compare_stops_early_with_the_right_verdict(capsys):
    better = json_of(capsys, "compare", "vediic", "heuristic", "greedy", "--players", 3)
    assert (better["verdict"], better["games"] < 1000, better["score"] > 0.6) == ("stronger", True, True)
    assert kreeda.compare("vediic", "greedy", "heuristic").verdict == "not stronger"
    assert kreeda.compare("ranbhoomi", "greedy", "greedy").verdict == "not stronger"
    assert "Undecided" in run(capsys, "compare", "ranbhoomi", "heuristic", "greedy", "--games", 8)[1]
    status, _, err = run(capsys, "compare", "ranbhoomi", "heuristic", "gredy")
    assert (status, err.count("\n")) == (2, 1)


def test_compare_counts_a_forfeit_as_a_loss():
    result = kreeda.compare("ranbhoomi", "random", bot("Crash"), players=2, margin=100, workers=1)
    assert (result.verdict, result.score, result.forfeits) == ("stronger", 1, (0, result.games))


@pytest.mark.parametrize("setting", [{"alpha": 0}, {"beta": 0.5}, {"margin": -1}, {"margin": float("nan")}])
def test_compare_refuses_impossible_error_rates_and_margins(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        kreeda.compare("ranbhoomi", "random", "greedy", **setting)


@pytest.mark.parametrize("command", ["match", "compare", "tournament"])
def test_games_that_hit_the_round_cap_are_told_of_before_any_figure(capsys, command):
    out = run(capsys, command, "ranbhoomi", "heuristic", "random", "--set", "max_rounds=1", "--games", 40)[1]
    assert out.startswith("All 40 games hit the round cap")
    assert "of the wins" not in out


def test_compare_rests_on_the_games_that_somebody_won():
    nobody = kreeda.compare("ranbhoomi", "heuristic", "random", max_rounds=1)
    assert (nobody.verdict, nobody.score, nobody.decided, nobody.truncated) == ("undecided", None, 0, nobody.games)
    few = kreeda.compare("vediic", "heuristic", "random", max_rounds=5)  # in which random never wins
    assert (few.verdict, few.score) == ("stronger", 1)
    assert 0 < few.decided == few.games - few.truncated < few.games
