import json
import re

import pytest

import agents
import gamecore
from gamecore.registry import make_game

QUICK = "match ranbhoomi --rules easy --games 2"


def test_json_has_the_result_with_the_version_seed_and_resolved_options(kreeda):
    status, out, err = kreeda("match vediic heuristic random random --set win_cards=2 --games 10 --seed 7 --json")
    result = json.loads(out)
    assert (status, err) == (0, [])
    assert result.keys() >= {"games", "truncated", "decisions", "seconds", "agents", "seat_win_rates"}
    assert (result["games"], result["seed"], result["version"]) == (12, 7, gamecore.__version__)
    assert (result["options"]["win_cards"], result["options"]["players"], result["options"]["move_range"]) == (2, 3, 2)
    assert len(result["options"]["board"]["houses"]) == 12
    assert [one["name"] for one in result["agents"]] == ["heuristic", "random", "random"]
    assert all(one["low"] <= one["win_rate"] <= one["high"] for one in result["agents"])
    assert sum(result["seat_win_rates"]) == pytest.approx(1 - result["truncated"] / 12)
    called = agents.match("vediic", ["heuristic", "random", "random"], win_cards=2, games=10, seed=7)
    assert (result["decisions"], result["seat_win_rates"]) == (called.decisions, called.seat_win_rates)


def test_the_table_for_people_has_each_rate_with_its_interval_and_labels_as_typed(kreeda):
    status, out, _ = kreeda("match ranbhoomi [red]Ann=random greedy --rules easy --games 200")
    rows = [line.split() for line in out.splitlines()]
    assert status == 0
    assert ["[red]Ann", "50.0%", "40.4–59.6%"] in rows  # Wilson's, for 50 of 100 deals
    assert "ranbhoomi, easy rules: 200 games" in out


def test_the_summary_names_only_the_options_that_were_changed(kreeda):
    _, out, _ = kreeda("match vediic random random --set win_cards=1 --set move_range=2 --games 2")
    assert "vediic, standard rules with win_cards=1: 2 games" in out


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("bots/mine.py:First", "bots/mine.py:First"),
        ("bots.mine:First", "bots.mine:First"),
        ("mine=bots/mine.py:First", "mine"),
        ("Heuristic", "Heuristic"),
    ],
)
def test_an_agent_is_named_by_file_module_or_label(kreeda, bots, name, label):
    status, out, _ = kreeda(f"{QUICK} random {name} --json")
    assert (status, json.loads(out)["agents"][1]["name"]) == (0, label)


def test_whatever_a_bot_prints_goes_to_stderr(kreeda, bots):
    status, out, err = kreeda(f"{QUICK} random bots/mine.py:Chatty --json")
    assert (status, json.loads(out)["games"], set(err)) == (0, 2, {"imported", "thinking"})


def test_an_edited_bot_is_read_again(bots):
    game = make_game("ranbhoomi")
    for answer in (1, 2):
        (bots / "new.py").write_text(f"class Bot:\n    def act(self, view):\n        return {answer}\n")
        assert agents.load("bots/new.py:Bot", game).act(None) == answer


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("match vedic random random", "did you mean 'vediic'"),
        ("match vediic random heuristc", "did you mean 'heuristic'"),
        ("match vediic random random --rules extnded", "did you mean 'extended'"),
        ("match vediic random random --rules missing.toml", "missing.toml"),
        ("match vediic random random --set win_card=4", "did you mean 'win_cards'"),
        ("match vediic random random --set win_cards", "OPTION=VALUE"),
        ("match vediic random random --set win_cards=many", "win_cards"),
        ("match vediic random random --set win_cards=2 --set win_cards=3", "twice"),
        ("match vediic random random --set players=3", "players"),
        ("match vediic random random --set games=3", "games"),
        ("match vediic random random --games 0", "games"),
        ("match vediic random random --games lots", "--games"),
        ("match vediic random random --seed -1", "seed"),
        ("match vediic random random --workers 0", "workers"),
        ("match vediic random random --gmes 5", "--games"),
        ("match vediic random", "players"),
        ("match vediic" + " random" * 8, "players"),
        ("match vediic", "(?i)agents"),
        ("match vediic random heuristic:luck=1", "luck"),
        ("match vediic random heuristic:fast", "NAME=NUMBER"),
        ("match vediic random bots/missing.py:Bot", "no file bots/missing.py"),
        ("match vediic random missing.module:Bot", "missing"),
        ("match vediic random bots/broken.py:Bot", "SyntaxError.*line 2"),
        ("match vediic random bots/mine.py:Frist", "did you mean 'First'"),
        ("match vediic random bots/mine.py:Idle", "act"),
        ("match vediic random bots/mine.py:Cheat", "Cheat.*not legal"),
        ("match vediic random bots/mine.py:Silent", "Silent.*None"),
        ("match vediic random bots/mine.py:Crash", r"Crash.*ZeroDivisionError.*mine\.py, line \d+"),
        ("match vediic random bots/mine.py:Quitter", "Quitter.*SystemExit"),
    ],
)
def test_a_users_mistake_gets_one_line_and_exit_status_2(kreeda, bots, line, cause):
    status, out, err = kreeda(line)
    (message,) = [line for line in err if line != "imported"]
    assert (status, out) == (2, "")
    assert re.search(cause, message)
