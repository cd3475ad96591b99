import numpy as np
import pytest
import torch

from agents.scripted import ScriptedAgent
from gamecore import InputError
from gamecore.registry import make_game
from training.league import League
from training.learner import Learner
from training.network import Network
from training.settings import Settings
from training.vector_env import LeagueEnv


def vector_env(*games, size=64):
    league = League(games[0], [ScriptedAgent(games[0], "heuristic")], 0, {})
    return LeagueEnv(games, league, size, seed=1)


def random_steps(env, count):
    rng, observations = np.random.default_rng(0), env.reset()
    for _ in range(count):
        masks = np.stack(env.env_method("action_masks"))
        yield observations, masks, (step := env.step((masks * (1 + rng.random(masks.shape))).argmax(axis=1)))
        observations = step[0]


def test_one_slot_is_one_seat_of_one_game_and_is_asked_only_where_it_has_a_choice():
    game = make_game("vediic")
    own = [game.observation_names.index(f"{color} own") for color in game.options.colors_in_play]
    env = vector_env(game)
    assert env.has_attr("action_masks")
    for observations, masks, (following, _, dones, _) in random_steps(env, 100):
        assert (masks.sum(axis=1) >= 2).all()
        assert (observations[:, game.observation_names.index("to_act")] == 1).all()
        assert (observations[~dones][:, own] == following[~dones][:, own]).all()


def test_a_seat_is_paid_its_own_result_at_the_end_and_nothing_before():
    game = make_game("vediic", win_cards=1, players=3)
    holds_one = game.observation_names.index("seat +0 enlightenment")
    results = set()
    for _, _, (_, rewards, dones, infos) in random_steps(vector_env(game), 300):
        assert not rewards[~dones].any()
        for slot in dones.nonzero()[0]:
            assert rewards[slot] == (1 if infos[slot]["terminal_observation"][holds_one] else -0.5)
            assert infos[slot]["TimeLimit.truncated"] is False
            results.add(float(rewards[slot]))
    assert results == {1, -0.5}


def test_a_capped_game_is_marked_so_that_it_bootstraps():
    game = make_game("vediic", max_rounds=1, win_cards=9)
    over = game.observation_names.index("phase_over")
    ended = [(r[s], i[s]) for _, _, (_, r, dones, i) in random_steps(vector_env(game), 40) for s in dones.nonzero()[0]]
    assert ended
    assert all(r == 0 and info["TimeLimit.truncated"] and info["terminal_observation"][over] for r, info in ended)


def test_one_env_mixes_rule_sets_and_player_counts():
    games = make_game("vediic", "simplified", players=2), make_game("vediic", "extended", players=7)
    columns = [games[0].observation_names.index(name) for name in ("players", "ascension")]
    assert {tuple(row) for row in vector_env(*games).reset()[:, columns]} == {(2 / 4, 0), (7 / 4, 1)}


@pytest.mark.parametrize("action", [-1, 135, 10**9])
def test_an_action_outside_the_mask_never_reaches_the_rules(action):
    env = vector_env(make_game("vediic"))
    env.reset()
    with pytest.raises(InputError, match="mask"):
        env.step(np.full(64, action))


@pytest.mark.parametrize(("envs", "rollout", "minibatch"), [(2, 1, 2), (3, 3, 2), (5, 13, 64), (2, 2, 1000)])
def test_no_accepted_sizes_leave_a_minibatch_of_one_sample(envs, rollout, minibatch):
    settings = Settings(game="vediic", envs=envs, rollout=rollout, minibatch=minibatch, widths=[8], site_width=4)
    games = settings.games()
    learner = Learner(settings, games, [ScriptedAgent(games[0], "greedy")], None, "cpu")
    learner.reinforce(1.0)
    sizes = [len(batch.actions) for batch in learner.model.rollout_buffer.get(minibatch)]
    assert sum(sizes) == envs * rollout
    assert min(sizes) >= 2
    assert all(torch.isfinite(weight).all() for weight in learner.network.parameters())


def test_the_league_meets_more_often_those_that_it_loses_to():
    game = make_game("vediic")
    named = [ScriptedAgent(game, "greedy"), ScriptedAgent(game, "heuristic")]
    league = League(game, named, 0.5, Network(game, [8], 4).tensors())
    league.note(np.repeat([1, 2, 4], 5000), np.repeat([0.9, -0.3, -0.3], 5000))
    seats = np.bincount(league.draw(np.random.default_rng(0), 20_000, 3).ravel(), minlength=8) / 60_000
    assert seats[0] == 0
    assert seats[2] > 10 * seats[1] > 0
    assert seats[4] > 1.3 * seats[5]
    assert seats[3:].sum() == pytest.approx(0.5, abs=0.02)
