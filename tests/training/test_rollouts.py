import numpy as np
import pytest

import agents
from agents.entrants import entrant
from agents.policy.shape import widths_of
from gamecore.contract import CAPPED, FINISHED
from gamecore.registry import make_game
from tests.policies import read_policy
from tests.training.nets import Mlp
from tests.training.runs import random_network, read_at
from training.ppo.league import League, draw_seating
from training.ppo.network import Network, UsersNetwork
from training.ppo.rollouts import TrainingGames


def tables(*games, size=32, self_play=0, opponent="heuristic", network=None):
    league = League(network or random_network(games[0]), [entrant(opponent, games[0]).compiled], self_play)
    return TrainingGames(games, league, size, seed=1)


def played(tables, length, parts=(slice(None),)):
    rollout = tables.begin_rollout(length)
    for part in parts:
        tables.play(rollout, part)
    return rollout


def same_game_as_next(steps):
    return steps["ending"][:, :-1] == 0


def test_the_learner_keeps_one_seat_for_a_game_and_is_asked_only_where_it_has_a_choice():
    game = make_game("vediic")
    states, steps, _ = played(tables(game), 100)
    assert (steps["seat"] == states["actor"]).all()
    assert (np.diff(steps["seat"])[same_game_as_next(steps)] == 0).all()
    assert set(steps["seat"].ravel().tolist()) == {0, 1, 2, 3}
    for index, step in enumerate(steps[0]):
        legal = game.legal_actions(states[0, index : index + 1])
        assert step["choices"] == len(legal) >= 2
        assert step["action"] in legal


@pytest.mark.parametrize("is_a_users", [False, True])
def test_a_step_keeps_the_policys_chance_of_its_action_and_its_value(is_a_users):
    game = make_game("vediic")
    playing = tables(game, size=2, self_play=0.5, network=UsersNetwork(game, Mlp) if is_a_users else None)
    states, steps, _ = played(playing, 30)
    for index, step in enumerate(steps[1]):
        chances, value = read_at(playing.league.policy, states[1, index : index + 1])
        assert np.exp(step["log_prob"]) == pytest.approx(chances[step["action"]], rel=1e-4)
        assert step["value"] == pytest.approx(value, abs=1e-5)
        assert (step["seat"], step["choices"]) == (states[1, index]["actor"], np.count_nonzero(chances))


def test_against_itself_the_learner_keeps_the_steps_of_every_seat():
    steps = played(tables(make_game("vediic"), self_play=1), 40).steps
    seats_in_slot = [len(set(row.tolist())) for row in steps["seat"]]
    assert seats_in_slot.count(4) > len(steps) / 2
    assert 1 in seats_in_slot  # against snapshots


def test_each_seat_is_paid_its_own_result_at_the_end_and_nothing_before():
    steps = played(tables(make_game("vediic", win_cards=1, players=3)), 300).steps
    ended = steps[steps["ending"] == FINISHED]
    assert not steps["rewards"][steps["ending"] == 0].any()
    assert (np.sort(ended["rewards"][:, :3]) == [-0.5, -0.5, 1]).all()
    assert (ended["own_reward"] == ended["rewards"][np.arange(len(ended)), ended["seat"]]).all()
    assert 0 < (ended["own_reward"] == 1).mean() < 1 / 3  # an untrained policy against `heuristic`


def test_a_capped_game_is_marked_so_that_it_bootstraps():
    steps = played(tables(make_game("vediic", max_rounds=1, win_cards=9)), 40).steps
    assert set(steps["ending"].ravel().tolist()) == {0, CAPPED}
    assert not steps["rewards"].any()


def test_a_rollout_goes_on_from_where_the_last_one_stopped():
    playing = tables(make_game("vediic"))
    first, second = played(playing, 10), played(playing, 10)
    assert (first.states[:, -1] == second.states[:, 0]).all()


@pytest.mark.parametrize("opponent", ["heuristic", "ppo", "mcts:2"])
def test_the_games_do_not_depend_on_how_the_slots_are_shared_out(opponent):
    game = make_game("vediic", win_cards=1)
    whole = played(tables(game, size=6, self_play=0.3, opponent=opponent), 40)
    in_parts = played(tables(game, size=6, self_play=0.3, opponent=opponent), 40, [slice(4, 6), slice(0, 4)])
    assert (whole.steps == in_parts.steps).all()
    assert whole.steps["choices"].all()


@pytest.mark.parametrize("opponent", ["ppo", "greedy"])
def test_an_opponent_is_as_strong_in_training_as_in_a_match(opponent):
    game = make_game("vediic", players=2)
    network = Network(game, *widths_of(read_policy(game)))
    network.load(read_policy(game))
    league = League(network, [entrant(opponent, game).compiled], 0)
    steps = played(TrainingGames([game], league, 16, seed=1), 5000).steps
    rewards = steps["own_reward"][steps["ending"] != 0]
    in_a_match = agents.match(game, [league.policy, opponent], games=1000, workers=1).agents[0]
    assert (rewards == 1).mean() == pytest.approx(in_a_match.win_rate, abs=0.06)


def test_one_run_mixes_rule_sets_and_player_counts():
    games = make_game("vediic", "simplified", players=2), make_game("vediic", "extended", players=7)
    steps = played(tables(*games, size=128), 1).steps
    assert [steps["seat"][steps["variant"] == variant].max() for variant in (0, 1)] == [1, 6]


def test_the_league_meets_more_often_those_that_it_loses_to():
    game = make_game("vediic")
    named = [entrant(name, game).compiled for name in ("greedy", "heuristic")]
    league = League(random_network(game), named, 0.5)
    league.record_results(np.repeat([1, 2, 4], 5000), np.repeat([0.9, -0.3, -0.3], 5000))
    seatings, stream, shares = np.zeros((20_000, 3), np.int64), np.zeros(1, np.uint64), league.shares().cumsum()
    for seating in seatings:
        draw_seating(shares, stream, seating)
    seats = np.bincount(seatings.ravel(), minlength=8) / seatings.size
    assert seats[0] == 0
    assert seats[2] > 10 * seats[1] > 0
    assert seats[4] > 1.3 * seats[5]
    assert seats[3:].sum() == pytest.approx(0.5, abs=0.02)


def test_the_logged_reward_is_the_mean_of_the_games_played_from_the_first_on():
    game = make_game("vediic")
    league = League(random_network(game), [entrant("greedy", game).compiled], 0.5)
    league.record_results(np.array([1, 1, 3]), np.array([1.0, 0.0, 0.25]))
    assert league.rewards_by_opponent() == {"opponent_0": 0.5, "snapshot_0": 0.25}
    league.update(league.snapshots[0], take_snapshot=True)
    league.restore(league.snapshots, league.counters())
    league.record_results(np.array([1]), np.array([-1.0]))
    assert league.rewards_by_opponent() == {"opponent_0": 0}
