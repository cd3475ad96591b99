"""Hints and reviews, in positions whose win chances can be worked out by hand."""

import numpy as np
import pytest

from agents.search.appraisal import Appraiser
from gamecore.registry import make_game
from tests.web.serving import Remote, refusal, vediic_position
from tests.web.test_guards import SWAPPED


def race(*steps):
    """Both stand on 98 under the easy rules. A Kaurava is safe on 99, and a Pandava dies there."""
    start = {"seats": [{"block": 98}, {"block": 98}]}
    about = {"format": 1, "game": "ranbhoomi", "rules": "easy", "agents": ["a", "b"], "options": {"players": 2}}
    return about | {"start": start, "steps": steps}


def review(client, record):
    return client.get(f"/api/games/{client.post('/api/records', json=record).json()['id']}/review").json()


def test_a_race_without_choices_is_all_luck(client):
    # From 98 or 99 the Kaurava wins with one face. The Pandava then loses with one and wins with one,
    # so p = 1/6 + 5/6 (1/6 + 4/6 p), and p = 11/16.
    result = review(client, race("0: roll", "chance: die 2"))
    first, last = result["chart"][0], result["chart"][-1]
    noise = 0.5 / result["playouts"] ** 0.5
    assert first["win"][0] == pytest.approx(11 / 16, abs=4 * noise)
    assert last["win"] == [1, 0]
    assert result["swings"][0]["luck"]["value"] == pytest.approx(1 - first["win"][0], abs=1e-3)
    assert [result["swings"][0][cause]["value"] for cause in ("own", "others", "unexplained")] == [0, 0, 0]
    assert (result["decisions"], result["mistakes"]) == (0, [])


def test_a_record_without_steps_has_a_review(client):
    assert len(review(client, race())["chart"]) == 1


@pytest.fixture
def last_chance(client):
    """Red can win now. If it does not, Blue, who also stands by Justice, wins at once."""
    cards = {"yellow": 1, "blue": 1, "orange": 1}
    position = vediic_position(cards, cards, pawns=[("g3", "a1"), ("g3", "i9")])
    for seat in position["seats"]:
        seat["enlightenment"] = 2
    return Remote(client, position=position)


def test_the_shipped_policy_hints_at_legal_deeds_best_first(last_chance):
    hint = last_chance.get("/hint").json()
    wins = [choice["win"]["value"] for choice in hint["choices"]]
    assert (hint["judge"], len(wins), wins) == ("ppo", 3, sorted(wins, reverse=True))
    assert last_chance.move(*hint["choices"][-1]["actions"]).status_code == 200


def test_the_hint_sees_a_win(last_chance, scripted_judge):
    best = last_chance.get("/hint").json()["choices"][0]
    assert best["win"] == {"value": 1, "margin": 0}
    assert last_chance.move(*best["actions"]).status_code == 200


def test_throwing_away_a_win_is_the_one_mistake_and_no_bad_luck(last_chance, scripted_judge):
    last_chance.move("move 1 a3")  # the donation is still open after this
    last_chance.move("end")
    assert last_chance.play_on()["result"]["rewards"] == [-1, 1]
    result = last_chance.get("/review").json()
    [mistake] = result["mistakes"]
    assert (mistake["step"], mistake["played"]["label"], mistake["loss"]["value"]) == (1, "End turn", 1)
    assert (result["swings"][0]["own"]["value"], result["swings"][0]["luck"]["value"]) == (-1, 0)
    assert "seat" in refusal(last_chance.get("/review", seat=2), 400)


@pytest.mark.parametrize("trained", [False, True])
def test_a_decision_is_judged_without_the_hidden_cards(trained):
    game = make_game("vediic", players=3)
    plans = [[game.action_numbers[name] for name in plan] for plan in (["play purple", "seat +1"], ["move 0 f6"])]
    one, other = (Appraiser(game, trained).plan_wins(game.load_position(p), plans, 20, 1) for p in SWAPPED["vediic"])
    assert np.array_equal(one, other)
    assert one.std() > 0


def test_in_a_team_game_a_partners_win_counts_in_full():
    game = make_game("ranbhoomi", "easy", players=3, victory="team", exact_finish=False)
    state = game.load_position({"seats": [{"block": 0}, {"block": 0}, {"block": 99}]})
    assert Appraiser(game, True).plan_wins(state, [[game.action_numbers["roll"]]], 20, 1).min() == 1
