import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import agents
from gamecore import InputError
from gamecore.entry import Entry
from gamecore.registry import game_class
from tests.core.playing import ROUNDS, every_game


def gym_env(name, *arguments, **options):
    return Entry(game_class(name)).gym_env(*arguments, **{"players": 3, "max_rounds": ROUNDS[name]} | options)


def play_out(env):
    """Play the last legal action each time; give every step's reward and the last step's flags."""
    rewards = []
    while True:
        _, reward, terminated, truncated, _ = env.step(env.action_masks().nonzero()[0][-1])
        rewards.append(reward)
        if terminated or truncated:
            return rewards, terminated, truncated


def episode(env, seed):
    env.reset(seed=seed)
    return env.seat, play_out(env), env.position()


@every_game
def test_gymnasiums_check_env(name):
    check_env(gym_env(name, illegal="forfeit"), skip_render_check=True)


@every_game
def test_stable_baselines_check_env(name):
    from stable_baselines3.common.env_checker import check_env  # it loads torch

    check_env(gym_env(name, illegal="forfeit"))


@every_game
def test_a_seed_also_fixes_the_seat_and_the_opponents(name):
    class Dicer:
        def act(self, view):
            return view.rng.choice(view.action_mask.nonzero()[0])

    env, other = (gym_env(name, ["random", Dicer]) for _ in range(2))
    episode(other, 9)
    first, second = episode(env, 1), episode(env, None)
    assert (episode(other, 1), episode(other, None)) == (first, second)
    assert first != second


@every_game
def test_the_seat_is_drawn_for_each_game_unless_it_is_fixed(name):
    def seats(env):
        return {env.reset(seed=None if game else 0)[1]["seat"] for game in range(25)}

    assert seats(gym_env(name)) == {0, 1, 2}
    assert seats(gym_env(name, seat=2)) == {2}


@every_game
def test_listed_opponents_sit_in_order_after_the_seat_and_are_made_anew_for_each_game(name):
    made = []

    class Next:
        def __init__(self):
            self.seats = set()
            made.append(self)

        def act(self, view):
            self.seats.add(view.seat)
            return view.action_mask.nonzero()[0][-1]

    env = gym_env(name, [Next, "random"], seat=2)
    episode(env, 0), episode(env, None)
    assert [bot.seats for bot in made] == [{0}, {0}]


def test_an_opponent_may_be_a_bots_file(bots):
    env = gym_env("vediic", "bots/mine.py:First", seat=2, colors="pick")
    env.reset(seed=0)
    assert [one["color"] for one in env.position()["seats"]] == ["yellow", "purple", None]


@every_game
def test_the_observation_and_mask_are_the_seats_own_in_the_aec_env(name):
    env, aec = gym_env(name, seat=1), Entry(game_class(name)).env(players=3, max_rounds=ROUNDS[name])
    observation, _ = env.reset(seed=0)
    for _ in range(8):
        aec.reset(options={"position": env.position()})
        assert aec.agent_selection == "player_1"
        np.testing.assert_equal(aec.last()[0], {"observation": observation, "action_mask": env.action_masks()})
        observation, *_ = env.step(env.action_masks().nonzero()[0][-1])


def test_the_reward_is_the_seats_result_even_when_the_game_ends_in_anothers_turn():
    env, results = gym_env("ranbhoomi", rules="easy"), set()
    for seed in range(12):
        seat, (rewards, terminated, truncated), position = episode(env, seed)
        alive = [number for number, one in enumerate(position["seats"]) if one["alive"]]
        has_won = position["seats"][seat]["block"] == 100 or alive == [seat]
        assert (rewards, terminated, truncated) == ([0] * (len(rewards) - 1) + [1 if has_won else -0.5], True, False)
        results.add(has_won)
    assert results == {True, False}


@every_game
def test_a_capped_game_is_truncated_and_takes_no_more_actions(name):
    env = gym_env(name, max_rounds=1)
    _, (rewards, terminated, truncated), _ = episode(env, 0)
    assert (any(rewards), terminated, truncated, env.action_masks().sum()) == (False, False, True, 1)
    with pytest.raises(InputError, match="over"):
        env.step(0)


@every_game
def test_an_illegal_action_is_refused_or_forfeits(name):
    strict, lenient = gym_env(name), gym_env(name, illegal="forfeit")
    strict.reset(seed=0), lenient.reset(seed=0)
    before = strict.position()
    for action in (strict.action_masks().argmin(), -1, 10**9, 1.5, None):
        with pytest.raises(ValueError, match="legal"):
            strict.step(action)
    assert strict.position() == before
    assert lenient.step(lenient.action_masks().argmin())[1:4] == (-1, True, False)


@every_game
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(name, duplicate):
    env = gym_env(name)
    env.reset(seed=0)
    twin = duplicate(env)
    assert (play_out(twin), twin.position()) == (play_out(env), env.position())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"opponents": "heuristc"}, "did you mean 'heuristic'"),
        ({"opponents": ["random"]}, "need 2, not 1"),
        ({"seat": 3}, "from 0 to 2"),
        ({"seat": -1}, "from 0 to 2"),
    ],
)
def test_bad_opponents_or_a_bad_seat_are_refused_when_the_env_is_made(arguments, cause):
    with pytest.raises(InputError, match=cause):
        gym_env("vediic", **arguments)


@every_game
def test_a_loaded_agent_plays_the_seat_through_its_view(name):
    env = gym_env(name)
    env.reset(seed=0)
    assert env.action_masks()[agents.load("heuristic", env).act(env.view())]
