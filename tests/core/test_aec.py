import copy
import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from gamecore import InputError
from gamecore.aec import GameEnv
from gamecore.entry import Entry
from gamecore.registry import game_class
from tests.core.playing import each_step, every_game, legal_actions, play_on, short_env, short_game

# PettingZoo warns of any dict observation, the form that its own board games use for masks.
pytestmark = pytest.mark.filterwarnings("ignore:Observation (is not a NumPy array|space for each agent)")


def illegal_action(env):
    return min(set(range(len(env.action_names))) - set(legal_actions(env)))


@every_game
@pytest.mark.parametrize("players", [2, 5])
def test_pettingzoos_api_test(name, players):
    api_test(GameEnv(short_game(name, players=players)), num_cycles=100)


@every_game
def test_pettingzoos_seed_test(name):
    seed_test(lambda: GameEnv(short_game(name)), num_cycles=100)


@every_game
def test_a_seed_gives_one_game_and_a_reset_without_one_the_next(name):
    def two_games(seed):
        env = short_env(name, seed=seed)
        first = play_on(env, 40).position()
        env.reset()
        return first, play_on(env, 40).position()

    first, second = two_games(1)
    assert (first, second) == two_games(np.int64(1))
    assert first != second
    assert two_games(2)[0] not in (first, second)


@every_game
def test_with_no_seed_at_all_games_differ(name):
    assert play_on(short_env(name, seed=None), 40).position() != play_on(short_env(name, seed=None), 40).position()


@every_game
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_exactly_as_the_original_does_and_independently(name, duplicate):
    env = short_env(name)
    for step in each_step(env):
        phase = env.position()["progress"]["phase"]
        if phase == "answer" if name == "vediic" else step == 15:
            break
    twin, before = duplicate(env), env.position()
    assert twin.position() == before
    assert play_on(twin, 60).position() != before == env.position()
    assert play_on(env, 60).position() == twin.position()
    assert env.view("player_1").history == twin.view("player_1").history


@every_game
def test_an_illegal_action_is_named_with_the_legal_ones(name):
    env = short_env(name)
    with pytest.raises(ValueError, match="not legal") as refusal:
        env.step(illegal_action(env))
    assert all(env.action_names[action] in str(refusal.value) for action in [illegal_action(env), *legal_actions(env)])


@every_game
def test_after_refused_actions_the_game_goes_on_as_if_nothing_had_been_tried(name):
    env = short_env(name)
    for _ in each_step(env, limit=40):
        legal = legal_actions(env)[0]
        wrapped = legal - len(env.action_names)
        for action in (-1, wrapped, 10**9, 2**64 + legal, 1.5, float(legal), None, False, "pass", [legal]):
            with pytest.raises(InputError):
                env.step(action)
    untried = play_on(short_env(name), 40)
    assert (env.position(), env.agent_selection) == (untried.position(), untried.agent_selection)
    assert env.view("player_0").history == untried.view("player_0").history


@every_game
@pytest.mark.parametrize("kind", [np.uint8, np.int16, np.int64, np.uint64, np.array])
def test_any_integer_type_is_an_action(name, kind):
    env, plain = short_env(name), short_env(name)
    env.step(kind(legal_actions(env)[0]))
    plain.step(legal_actions(plain)[0])
    assert env.position() == plain.position()


@every_game
def test_changing_a_returned_mask_makes_nothing_legal(name):
    env = short_env(name)
    action = illegal_action(short_env(name))
    env.last()[0]["action_mask"][:] = 1
    with pytest.raises(InputError):
        env.step(action)
    assert not env.observe(env.agent_selection)["action_mask"][action]


@every_game
def test_with_forfeit_an_illegal_action_ends_the_game_against_its_seat(name):
    env = play_on(short_env(name, illegal="forfeit"), 3)
    offender, results = env.agent_selection, {}
    env.step(illegal_action(env))
    for agent in env.agent_iter():
        seen, results[agent], terminated, truncated, _ = env.last()
        assert (terminated, truncated, seen["action_mask"].any()) == (True, False, False)
        env.step(None)
    assert results == {agent: -1 if agent == offender else 0.5 for agent in env.possible_agents}


@every_game
@pytest.mark.parametrize("illegal", ["raise", "forfeit"])
def test_no_action_is_accepted_after_the_game(name, illegal):
    env = play_on(short_env(name, illegal=illegal), 10**6)
    final, rewards = env.position(), dict(env.rewards)
    for action in range(len(env.action_names)):
        with pytest.raises(InputError, match="over"):
            env.step(action)
    assert (env.position(), env.rewards) == (final, rewards)
    for _ in env.agent_iter():
        env.step(None)
    with pytest.raises(InputError, match="over"):
        env.step(None)


@every_game
def test_returned_arrays_are_never_overwritten(name):
    env, kept = short_env(name), []
    for _ in each_step(env, limit=30):
        for seen in (env.last()[0], env.observe("player_1")):
            kept.append((seen, copy.deepcopy(seen)))
    env.reset()
    assert all((seen[key] == then[key]).all() for seen, then in kept for key in then)


@every_game
def test_a_space_is_the_same_object_at_each_call(name):
    env = short_env(name)
    assert env.action_space("player_1") is env.action_space("player_1")
    assert env.observation_space("player_1") is env.observation_space("player_1")


@every_game
def test_reset_ignores_option_keys_that_it_does_not_know(name):
    env = short_env(name)
    env.reset(seed=0, options={"options": 1})
    assert env.position() == short_env(name).position()


@every_game
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seed": -1}, "seed"),
        ({"seed": 2**64}, "seed"),
        ({"seed": 1.5}, "seed"),
        ({"options": {"dice": [0]}}, "dice"),
        ({"options": {"dice": [3, 7]}}, "dice"),
        ({"options": {"dice": 3}}, "dice"),
        ({"options": {"dice": "35"}}, "dice"),
        ({"options": {"position": {"seats": []}}}, "position"),
        ({"options": [3, 5]}, "options"),
    ],
)
def test_a_refused_reset_leaves_the_game_in_progress(name, arguments, cause):
    env = play_on(short_env(name), 10)
    with pytest.raises(InputError, match=cause):
        env.reset(**arguments)
    assert play_on(env, 30).position() == play_on(play_on(short_env(name), 10), 30).position()


@every_game
def test_the_history_follows_the_game_through_and_past_scripted_dice(name):
    env = short_env(name)
    env.reset(seed=3, options={"dice": [4, 1, 6]})
    for _ in each_step(env, limit=80):
        assert env.game.position(env.table().state) == env.position()
    dice = [event.name for event in env.view("player_0").history if event.name.startswith("die")]
    assert dice[:3] == ["die 4", "die 1", "die 6"]
    assert len(dice) > 3


@every_game
def test_an_env_that_was_never_reset_says_so(name):
    env = GameEnv(short_game(name))
    for call in (lambda: env.step(0), env.position, lambda: env.observe("player_0")):
        with pytest.raises(InputError, match="reset"):
            call()


@every_game
def test_an_unknown_agent_or_mode_is_refused(name):
    with pytest.raises(InputError, match="player_3"):
        short_env(name).observe("player_3")
    with pytest.raises(InputError, match="forfeit"):
        short_env(name, illegal="forfit")


@every_game
def test_max_cycles_is_taken_as_the_round_cap(name):
    assert Entry(game_class(name)).env(max_cycles=7).game.options.max_rounds == 7
