"""What the planner does in set positions, and what it says of them."""

import numpy as np
import pytest

import agents
from agents.planner import Planner, deed_values, win_chances
from agents.planner.levels import weakened
from agents.planner.rollouts import RolloutPlanner
from agents.weights.files import shipped_weights
from gamecore import InputError
from gamecore.game import join_records
from gamecore.registry import make_game
from gamecore.table import Table
from gamecore.view import Decisions
from tests.planner.tables import every_state, play_turn, position
from vediic_env import vediic_v0

TWO = make_game("vediic", players=2)
THREE_SETS = {"yellow": 2, "blue": 3, "red": 2, "orange": 2}  # with two cards taken back from the charity pile


def numbers(game, *names):
    return [game.action_numbers[name] for name in names]


@pytest.mark.parametrize("name", ["planner", "expert:6"])
def test_it_finds_the_win_by_three_donations_in_one_turn(name):
    table, names = play_turn(TWO, agents.load(name, TWO), position(THREE_SETS))
    assert names.count("donate") == 3
    assert TWO.rewards(table.state).tolist() == [1, -1]


def test_a_forbidden_action_is_not_played_nor_a_move_begun_that_needs_it():
    start = position({"blue": 2, "gray": 1, "orange": 1}, enlightenment=2)
    start["seats"][1]["pawns"] = ["e5", "i1"]  # on Justice's only spot
    assert "play blue" in play_turn(TWO, Planner(TWO), start)[1]
    assert "play blue" not in play_turn(TWO, Planner(TWO, forbidden=["play blue"]), start)[1]


def test_with_every_action_forbidden_it_still_plays_legally():
    game = make_game("vediic", max_rounds=3)
    assert agents.match(game, [Planner(game, forbidden=range(len(game.action_names)))] * 4, games=4).games == 4


@pytest.mark.parametrize(
    "keywords",
    [
        {"forbidden": ["fly"]},
        {"forbidden": [-1]},
        {"noise": float("nan")},
        {"expansions": 0},
        {"guesses": 1.5},
        {"offers": "no"},
        {"forbidden": 2.5},
    ],
)
def test_a_keyword_out_of_range_is_refused_by_name(keywords):
    with pytest.raises(InputError, match=f"^{next(iter(keywords))}: "):
        Planner(TWO, **keywords)


def test_a_finished_game_has_its_true_chances_and_a_capped_one_even_ones():
    table, _ = play_turn(TWO, Planner(TWO), position(THREE_SETS))
    assert Planner(TWO).win_chances(table.state).tolist() == [[1, 0]]
    game, states = every_state("vediic")
    assert Planner(game).win_chances(states[-1:]).tolist() == [[0.25] * 4]


def test_a_steal_is_worth_the_mean_over_the_victims_cards():
    state = TWO.load_position(position({"purple": 1}, rivals=[{"red": 3, "yellow": 1}]))
    for action in numbers(TWO, "play purple", "seat +1"):
        TWO.apply(state, action)
    after = join_records([state, state])
    TWO.apply(after[:1], TWO.outcome_numbers["steal red"])
    TWO.apply(after[1:], TWO.outcome_numbers["steal yellow"])
    planner = Planner(TWO)
    assert planner.win_chances(state)[0] == pytest.approx([0.75, 0.25] @ planner.win_chances(after), abs=1e-6)


def offers_made(game, name, games):
    """Give each offer of some games against seats that decline: its turn, its terms, and the state that it left."""
    agent, offers = agents.load(name, game), []
    for deal in range(games):
        table = Table(game, seed=3, deal=deal)
        table.resolve_chance()
        while not table.over:
            now = table.state[0]
            if now.given.any() and table.actor != now.turn:
                terms = int(now.target), *now.given.tolist(), *now.wanted.tolist()
                offers.append(((deal, int(now.round_number), int(now.turn)), terms, join_records([table.state])))
                table.play(game.action_numbers["decline"])
            else:
                table.play(table.ask(agent))
    return offers


@pytest.mark.parametrize("name", ["planner", "level:2"])
def test_an_offer_that_was_declined_is_not_made_again_in_that_turn(name):
    offers = [offer[:2] for offer in offers_made(make_game("vediic", offers_per_turn=6, max_rounds=12), name, 40)]
    assert len(offers) > len({turn for turn, _ in offers}) > 10
    assert len(set(offers)) == len(offers)


def test_it_offers_only_what_raises_its_own_chance_and_what_it_would_accept_in_the_others_place():
    game = make_game("vediic", open_hands=True, max_rounds=12)
    planner, offers = Planner(game, quiet=True), offers_made(game, "planner", 4)
    assert len(offers) > 10
    for _, _, state in offers:
        assert Table(game, state=state).ask(planner) == game.action_numbers["accept"]
        answered = join_records([state, state])
        game.apply(answered[:1], game.action_numbers["accept"])
        game.apply(answered[1:], game.action_numbers["decline"])
        with_trade, without = planner.win_chances(answered)[:, state["turn"][0]]
        assert with_trade > without


def test_a_bad_offer_that_would_be_accepted_is_rated_at_its_loss():
    state = TWO.load_position(position({"yellow": 1, "purple": 1, "blue": 1}, rivals=[{"red": 2}]))
    gift = numbers(TWO, "give yellow", "give purple", "give blue", "want red", "seat +1")
    deeds = Planner(TWO).deeds(state, also=[gift])
    assert next(deed.value for deed in deeds if deed.actions == tuple(gift)) < deeds[0].value - 0.02


def test_rollouts_find_what_a_network_that_only_counts_cards_cannot_see():
    game = make_game("vediic", players=2, win_cards=1, offers_per_turn=0, max_rounds=15)
    blind = weakened(Planner(game, quiet=True), insight=0, noise=0)
    tried = RolloutPlanner(game, blind.network, rollouts=9, expansions=1)
    assert agents.match(game, [tried, blind], games=200).agents[0].low > 0.5


@pytest.mark.parametrize(
    ("offer", "answer"),
    [
        (("give yellow", "give purple", "give blue", "want red"), "accept"),
        (("give blue", "want red", "want yellow", "want purple"), "decline"),
    ],
)
def test_it_accepts_three_cards_for_one_and_declines_the_reverse(offer, answer):
    hands = {"yellow": 1, "purple": 1, "blue": 1}, {"red": 2, "yellow": 1, "purple": 1}
    state = TWO.load_position(position(hands[0], rivals=hands[1:]))
    for action in numbers(TWO, *offer, "seat +1"):
        TWO.apply(state, action)
    assert TWO.action_names[Table(TWO, state=state).ask(Planner(TWO))] == answer


@pytest.mark.parametrize("name", ["vediic", "ranbhoomi"])
def test_every_legal_action_begins_a_deed_and_every_deed_can_be_played(name):
    game, states = every_state(name)
    planner = Planner(game, expansions=1, guesses=1)
    for at in np.flatnonzero(states["actor"] >= 0)[::9]:
        deeds = planner.deeds(states[at : at + 1])
        assert sorted({deed.actions[0] for deed in deeds}) == game.legal_actions(states[at : at + 1])
        assert [deed.value for deed in deeds] == sorted((deed.value for deed in deeds), reverse=True)
        for deed in deeds:
            state = join_records([states[at : at + 1]])
            for action in deed.actions:
                assert state["actor"][0] == states["actor"][at]
                assert action in game.legal_actions(state)
                game.apply(state, action)


def test_the_public_functions_take_an_env_a_view_or_a_position():
    start = position({"blue": 1, "red": 1, "orange": 1}, pawns=("e5", "a9"), enlightenment=2)
    env = vediic_v0.env(players=2)
    env.reset(seed=0, options={"position": start})
    for where in ((env,), (env.view("player_0"),), (TWO, start)):
        assert win_chances(*where)[0] > 0.9
        assert deed_values(*where)[0].value == 1
        assert ("donate", "pay blue", "pay red", "pay orange") in [deed.names for deed in deed_values(*where)]
    with pytest.raises(InputError, match="seat 1 is not to act"):
        deed_values(env.view("player_1"))
    with pytest.raises(InputError, match="give a position"):
        win_chances(TWO)


def test_a_planner_may_be_given_by_its_name_and_made_from_an_env():
    env = vediic_v0.env(players=2)
    env.reset(seed=0)
    shipped = str(shipped_weights(TWO, "planner"))
    for planner in ("planner", f"planner:{shipped}", shipped, Planner(env)):
        assert win_chances(env, planner=planner) == win_chances(env)


def test_another_games_planner_and_a_negative_seed_are_refused():
    with pytest.raises(InputError, match="another game"):
        deed_values(TWO, position({"red": 1}), planner=Planner(make_game("ranbhoomi")))
    with pytest.raises(InputError, match="seed"):
        deed_values(TWO, position({"red": 1}), seed=-1)


def test_an_expert_without_its_budget_is_shown_how_to_be_named(tmp_path):
    with pytest.raises(InputError, match=f"as in expert:300:{tmp_path}"):
        agents.load(f"expert:{tmp_path}", TWO)


@pytest.mark.parametrize("name", ["level", "level:0", "level:11", "level:easy", "level:1.5", "level:" + "9" * 5000])
def test_a_level_out_of_range_is_refused(name):
    with pytest.raises(InputError, match="from 1 to 10"):
        agents.load(name, TWO)


def test_a_higher_level_beats_a_lower_one():
    assert agents.match("vediic", ["level:5", "level:2", "level:2", "level:2"], games=80).agents[0].low > 0.3


def test_the_planner_wins_most_games_against_three_heuristics():
    assert agents.match("vediic", ["planner", "heuristic", "heuristic", "heuristic"], games=240).agents[0].low > 0.5


def test_a_teacher_rates_the_first_step_of_an_offer_by_what_the_best_trade_gains():
    game = make_game("vediic")
    teacher, table, trades = Planner(game, expansions=1), Table(game, seed=2), 0
    table.resolve_chance()
    while not table.over:
        decisions = Decisions.single(game, table.state, 0)
        (action,), (chances, gains) = teacher.choose(decisions), (part[0] for part in teacher.rate(decisions))
        assert not (np.isfinite(chances) & np.isfinite(gains)).any()
        assert {game.action_names[one].split()[0] for one in np.isfinite(gains).nonzero()[0]} <= {
            "give",
            "want",
            "seat",
        }
        if game.action_names[action].startswith("give") and np.isfinite(chances).any():
            seat, guess = table.actor, teacher.workspace().states[:1]  # the root of its search
            before = teacher.win_chances(guess.copy())[0, seat]
            assert gains[action] >= chances.max() - before - 0.0011  # or it would not have chosen the offer
            assert gains[action] > -1e-6
            trades += 1
        table.play(action)
    assert trades
