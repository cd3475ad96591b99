"""A game that the core has never heard of gets every generic feature."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import kreeda
from gamecore.game import subclasses
from gamecore.table import Table
from tests.ecosystem.tiny_training import train_briefly
from tests.web.conftest import browser  # noqa: F401
from tests.web.serving import Remote, serving

ROOT = Path(__file__).parents[2]
ROLL, STOP = 0, 1


@pytest.fixture(scope="module", autouse=True)
def dozen_v0():
    """Dozen is known by name only here: other tests list the installed games."""
    from tests.third_game import dozen

    subclasses["dozen"] = dozen.Dozen
    yield dozen.dozen_v0
    del subclasses["dozen"]


def start_at(env, *cards, dice=()):
    env.reset(seed=0, options={"position": {"seats": [{"card": card} for card in cards]}, "dice": list(dice)})
    return env


def test_no_shipped_package_names_the_game():
    sources = [
        file for package in ("gamecore", "agents", "training", "kreeda") for file in (ROOT / package).rglob("*.py")
    ]
    assert sources
    assert [file for file in sources if re.search(r"""["']dozen|Dozen\b""", file.read_text())] == []


def test_its_packs_heuristic_beats_random():
    assert kreeda.match("dozen", ["heuristic", "random"], games=200, seed=1, workers=1).agents[0].low > 0.6


def test_a_study_has_its_packs_measures(tmp_path):
    """With no caution, each of two seats throws until the dice alone reach the limit, and its card takes it over."""
    measures = kreeda.study("dozen", agents=["heuristic:caution=-99"], games=20, out=tmp_path).measures
    assert measures.query("measure == 'busts' and level == 'main'").value.tolist() == [2]


def test_the_web_app_shows_its_packs_page(tmp_path, browser):  # noqa: F811
    with serving(tmp_path) as client, browser.new_context(base_url=str(client.base_url)) as context:
        game, page = Remote(client, "dozen", ("person", "heuristic")), context.new_page()
        page.goto(f"/#/games/{game.view['id']}")
        card = game.view["position"]["seats"][0]["card"]
        page.wait_for_selector(f"text=You have {card}. Throw again?")
        assert page.locator(".secret").all_inner_texts() == [str(card), "?"]
        assert page.locator(".secret").first.evaluate("one => getComputedStyle(one).paddingLeft") == "7px"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_both_libraries_make_it_and_pass_it():
    api_test(pettingzoo.make("aec", "kreeda/dozen-v0", players=3), num_cycles=50)
    check_env(gymnasium.make("kreeda/dozen-v0", opponents="random", illegal="forfeit"), skip_render_check=True)


@pytest.mark.parametrize(
    ("cards", "dice", "winner"),
    [((5, 4), (3, 3, 4, 4), 1), ((5, 3), (4, 4, 1, 1), 1), ((5, 3), (4, 3, 5, 4), 0), ((5, 4), (6, 6, 6, 6), 1)],
    ids=["12 beats 11", "13 is over the limit", "a tie goes to the earlier seat", "the lowest of those over"],
)
def test_the_highest_total_within_the_limit_wins(dozen_v0, cards, dice, winner):
    env = start_at(dozen_v0.env(), *cards, dice=dice)
    for action in [ROLL, ROLL, STOP] * 2:
        env.step(action)
    assert env.rewards == {f"player_{winner}": 1, f"player_{1 - winner}": -1}


def test_another_seats_card_stays_hidden(dozen_v0):
    one, other = (start_at(dozen_v0.env(), 2, card) for card in (1, 6))
    assert np.array_equal(one.observe("player_0")["observation"], other.observe("player_0")["observation"])
    assert one.view("player_0").position()["seats"] == [{"pips": 0, "card": 2}, {"pips": 0}]
    one.reset(seed=1)
    own_card = one.position()["seats"][0]["card"]
    assert [event.name for event in one.view("player_0").history] == [f"deal {own_card}", "deal ?"]


def test_a_guess_draws_evenly_from_the_unseen_cards(dozen_v0):
    view = start_at(dozen_v0.env(), 2, 6).view("player_0")
    guesses = Counter(view.sample_game().position()["seats"][1]["card"] for _ in range(500))
    assert set(guesses) == {1, 3, 4, 5, 6}
    assert all(65 < count < 135 for count in guesses.values())  # 100, within four standard deviations


def test_the_batch_pays_the_higher_card_when_nobody_rolls(dozen_v0):
    games = dozen_v0.batch(32, seed=1)
    games.reset()
    cards = np.array([[seat["card"] for seat in games.position(slot)["seats"]] for slot in range(32)])
    games.step(np.full(32, STOP))
    step = games.step(np.full(32, STOP))
    assert step.terminated.all()
    assert np.array_equal(step.rewards.argmax(axis=1), cards.argmax(axis=1))


class Careful:
    def act(self, view):
        own = view.position()["seats"][view.seat]
        return ROLL if own["card"] + own["pips"] <= 7 else STOP


def test_a_careful_bot_beats_random_in_a_match():
    assert kreeda.match("dozen", [Careful, "random"], games=200, seed=1).agents[0].low > 0.6


def test_search_beats_random():
    assert kreeda.match("dozen", ["mcts:100", "random"], games=200, seed=1, workers=1).agents[0].low > 0.6


def test_a_trained_policy_beats_random(tmp_path):
    policy = train_briefly("dozen", tmp_path / "run", steps=30_000, envs=64, learning_rate=0.01)
    assert kreeda.match("dozen", [policy, "random"], games=400, seed=2, workers=1).agents[0].low > 0.6


def test_it_has_rule_files(tmp_path):
    kreeda.rules("dozen", rules="long", players=3, out=tmp_path / "long.toml")
    checked = kreeda.rules(check=tmp_path / "long.toml", out=tmp_path / "long.svg")
    assert checked.to_json()["options"] == {"players": 3, "limit": 21}
    assert "<svg" in (tmp_path / "long.svg").read_text()


@pytest.mark.parametrize("named", ["pack", "Dozen"])
def test_one_entry_point_brings_it_to_the_command_line(tmp_path, named):
    installed = tmp_path / "dozen-1.0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: dozen\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text(f"[kreeda.games]\ndozen = tests.third_game.dozen:{named}\n")
    command = [sys.executable, "-m", "kreeda", "match", "dozen", "heuristic", "random", "--games", "10", "--json"]
    path = {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    printed = subprocess.run(command, env=os.environ | path, stdout=subprocess.PIPE, check=True).stdout
    assert json.loads(printed)["options"] == {"players": 2, "limit": 12}


def test_the_docs_quote_this_game():
    page = (ROOT / "docs" / "adding-a-game.md").read_text(encoding="utf-8")
    excerpts = re.findall(r'```\w+ title="(.+?)"\n(.*?)```', page, re.DOTALL)
    assert excerpts
    for file, excerpt in excerpts:
        assert excerpt in (Path(__file__).parent / file).read_text(encoding="utf-8")


@pytest.mark.parametrize("players", [2, 3])
def test_a_game_that_names_no_witnesses_shows_each_deal_only_to_its_seat(monkeypatch, players):
    monkeypatch.delattr(subclasses["dozen"], "witnesses")
    for seed in range(10):
        table = Table(subclasses["dozen"](players=players), seed)
        table.resolve_chance()
        for seat in range(players):
            view, unseen = table.view(seat), [other != seat for other in range(players)]
            assert [event.name == "deal ?" for event in view.history] == unseen
            assert ["unseen" in sentence for sentence in view.narration()] == unseen
