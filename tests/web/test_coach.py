"""Hints and reviews, in positions whose win chances can be worked out by hand."""

import contextlib
import json

import numpy as np
import pytest

import kreeda.coach
from gamecore.records import load_record
from gamecore.registry import make_game
from kreeda import cli
from kreeda.coach.hints import hint
from kreeda.coach.judges import PlannerJudge, PlayoutJudge
from kreeda.presenter import presenter_class
from tests.web.serving import Remote, refusal, vediic_position
from tests.web.test_guards import SWAPPED


def race(*steps):
    """Both stand on 98 under the easy rules. A Kaurava is safe on 99, and a Pandava dies there."""
    start = {"seats": [{"block": 98}, {"block": 98}]}
    about = {"format": 1, "game": "ranbhoomi", "rules": "easy", "agents": ["a", "b"], "options": {"players": 2}}
    return about | {"start": start, "steps": steps}


def presenter_of(game):
    return presenter_class(game.name)(game, [""] * game.players)


def review(client, record):
    return client.get(f"/api/games/{client.post('/api/records', json=record).json()['id']}/review").json()


def test_a_race_without_choices_is_all_luck(client):
    # From 98 or 99 the Kaurava wins with one face. The Pandava then loses with one and wins with one,
    # so p = 1/6 + 5/6 (1/6 + 4/6 p), and p = 11/16.
    result = review(client, race("0: roll", "chance: die 2"))
    first, last = result["chart"][0], result["chart"][-1]
    assert last["win"] == [1, 0]
    assert first["win"][0] == pytest.approx(11 / 16, abs=0.05)
    assert result["swings"][0]["luck"]["value"] == pytest.approx(5 / 16, abs=0.05)
    assert [result["swings"][0][cause]["value"] for cause in ("own", "others")] == [0, 0]
    assert (result["decisions"], result["mistakes"]) == (0, [])


def test_playouts_find_the_chance_of_that_race():
    record = load_record(race())
    judge = PlayoutJudge(record.game)
    [chances] = judge.win_chances(presenter_of(record.game), record.first_state)
    assert chances[0] == pytest.approx(11 / 16, abs=4 * 0.5 / judge.playouts**0.5)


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


def test_the_planner_hints_at_legal_deeds_best_first(last_chance):
    told = last_chance.get("/hint").json()
    wins = [choice["win"]["value"] for choice in told["choices"]]
    assert (told["judge"], len(wins), wins) == ("planner", 3, sorted(wins, reverse=True))
    assert last_chance.move(*told["choices"][-1]["actions"]).status_code == 200


def test_a_hint_is_a_whole_deed_even_where_the_judge_rates_half_of_one(monkeypatch):
    game = make_game("vediic", players=2)
    state = game.load_position(vediic_position({"red": 1}, {"blue": 1}))
    rated = [["give red"], ["move 1 a3", "end"], ["move 1 a3"], ["move 1 b2"]]
    deeds = {tuple(map(game.action_numbers.get, deed)): [0.9 - rank / 10, 0] for rank, deed in enumerate(rated)}
    monkeypatch.setattr(PlannerJudge, "deeds", lambda *_: deeds)
    hinted = [(choice["actions"], choice["win"]["value"]) for choice in hint(presenter_of(game), state)["choices"]]
    assert hinted == [(["move 1 a3"], 0.8), (["move 1 b2"], 0.6)]


def test_the_hint_sees_a_win(last_chance):
    best = last_chance.get("/hint").json()["choices"][0]
    assert best["win"] == {"value": 1, "margin": 0}
    assert last_chance.move(*best["actions"]).status_code == 200


def test_throwing_away_a_win_is_the_one_mistake_and_no_bad_luck(last_chance):
    last_chance.move("move 1 a3")  # the donation is still open after this
    last_chance.move("end")
    assert last_chance.play_on()["result"]["rewards"] == [-1, 1]
    result = last_chance.get("/review").json()
    [mistake] = result["mistakes"]
    assert (mistake["step"], mistake["played"]["label"]) == (1, "End turn")
    assert (mistake["kind"], mistake["better"]["win"]["value"]) == ("Ending the turn instead of donating", 1)
    assert mistake["loss"]["value"] > 0.8
    assert result["swings"][0]["own"]["value"] == pytest.approx(-mistake["loss"]["value"], abs=1e-3)
    assert result["swings"][0]["luck"]["value"] == 0
    assert "seat" in refusal(last_chance.get("/review", seat=2), 400)


TRADE = ["0: give red", "0: want blue", "0: seat +1"]


@pytest.mark.parametrize(
    ("steps", "charged"),
    [
        (["0: move 1 a3", "0: end"], [1]),
        ([*TRADE[:1], "0: want green", *TRADE[2:], "1: decline", "0: move 1 a3", "0: end"], [5]),
        (["0: move 1 a3", *TRADE], []),
    ],
)
def test_a_trade_is_charged_once_in_a_turn_and_not_at_all_if_it_is_only_put_off(monkeypatch, steps, charged):
    game = make_game("vediic", players=2)
    trade = tuple(game.action_numbers[step[3:]] for step in TRADE)

    def deeds(judge, presenter, state, also):
        return {trade: np.array([0.6, 0.4])} | {tuple(deed): np.array([0.4, 0.6]) for deed in also if deed != trade}

    monkeypatch.setattr(PlannerJudge, "deeds", deeds)
    about = {"format": 1, "game": "vediic", "rules": "standard", "agents": ["a", "b"], "options": {"players": 2}}
    start = vediic_position({"red": 1}, {"blue": 1, "green": 1})
    _, mistakes = kreeda.coach.mistakes_of(load_record(about | {"start": start, "steps": steps}), 0)
    assert [(one.step, round(one.cost, 6)) for one in mistakes] == [(step, 0.2) for step in charged]


def test_the_command_prints_the_review_of_a_download(last_chance, tmp_path, capsys):
    last_chance.move("move 1 a3")
    last_chance.move("end")
    last_chance.post("/stop")
    file = tmp_path / "game.json"
    file.write_bytes(last_chance.get("/record").content)
    for flags in ([], ["--json"]):
        with contextlib.suppress(SystemExit):
            cli.main(["review", str(file), "--seat", "0", *flags])
    text, _, data = capsys.readouterr().out.partition("{")
    assert "1 mistake in 2 decisions." in text
    assert "played: End turn" in text
    assert json.loads("{" + data)["mistakes"] == last_chance.get("/review").json()["mistakes"]
    assert kreeda.coach.mistakes_of(load_record(file), 0, until=1) == (1, [])


@pytest.mark.parametrize(("game", "options"), [("vediic", {"max_rounds": 3}), ("ranbhoomi", {"board": "short"})])
def test_following_every_top_hint_makes_no_mistake_and_costs_nothing(client, game, options):
    remote = Remote(client, game, ("person", "greedy", "greedy"), options=options, seed=2)
    while remote.view["status"] == "playing":
        if remote.view["choices"]:
            remote.move(*remote.get("/hint").json()["choices"][0]["actions"]).raise_for_status()
        else:
            remote.play_on(1)
    result = remote.get("/review").json()
    assert result["decisions"] > 0
    assert (result["mistakes"], result["swings"][0]["own"]["value"]) == ([], 0)


@pytest.mark.parametrize("judge", [PlannerJudge, PlayoutJudge])
def test_a_decision_is_judged_without_the_hidden_cards(judge):
    game = make_game("ranbhoomi", players=3)
    states = []
    for position in SWAPPED["ranbhoomi"]:
        first, *others = ({"block": 90} | seat for seat in position["seats"])
        states.append(game.load_position({"seats": [first, *others], "progress": {"phase": "attack"}}))
    one, other = ({deed: list(wins) for deed, wins in judge(game).deeds(presenter_of(game), s).items()} for s in states)
    assert one == other
    assert len({wins[0] for wins in one.values()}) == 2


@pytest.mark.parametrize("judge", [PlannerJudge, PlayoutJudge])
def test_in_a_team_game_a_partners_win_counts_in_full(judge):
    game = make_game("ranbhoomi", "easy", players=3, victory="team", exact_finish=False)
    state = game.load_position({"turn": 2, "seats": [{"block": 0}, {"block": 0}, {"block": 99}]})
    assert judge(game).win_chances(presenter_of(game), state)[0] == pytest.approx([1, 0, 1], abs=0.1)
