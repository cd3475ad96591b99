import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.envs.registration import EnvSpec

from ranbhoomi_env import ranbhoomi_v0
from vediic_env import vediic_v0

ENTRIES = {"vediic": vediic_v0, "ranbhoomi": ranbhoomi_v0}

pytestmark = pytest.mark.parametrize("game", ENTRIES)


def test_pettingzoo_makes_the_same_env_as_the_entry_module(game):
    made = pettingzoo.make("aec", f"kreeda/{game}_v0", players=3, max_cycles=7)
    direct = ENTRIES[game].env(players=3, max_rounds=7)
    assert made.game.resolved_options() == direct.game.resolved_options()
    made.reset(seed=4)
    direct.reset(seed=4)
    assert made.position() == direct.position()


def test_gymnasium_keeps_the_masks_within_reach(game):
    env = gymnasium.make(f"kreeda/{game}-v0", opponents="random", players=2, seat=1, max_rounds=2)
    env.reset(seed=1)
    truncated = False
    while not truncated:
        _, _, terminated, truncated, info = env.step(env.action_space.sample(env.action_masks()))
        assert (terminated, info) == (False, {"seat": 1})


def test_a_gymnasium_spec_travels_as_json_and_as_a_pickle(game):
    spec = gymnasium.make(f"kreeda/{game}-v0", opponents="random", players=3).spec
    for copy in (EnvSpec.from_json(spec.to_json()), pickle.loads(pickle.dumps(spec))):
        assert gymnasium.make(copy).game.players == 3


def test_masks_cross_a_gymnasium_vector_env_and_none_is_empty_after_a_games_end(game):
    envs, endings = gymnasium.make_vec(f"kreeda/{game}-v0", 3, opponents="random", max_rounds=1), 0
    assert isinstance(envs, gymnasium.vector.SyncVectorEnv)
    envs.reset(seed=1)
    while endings < 6:
        masks = np.stack(envs.call("action_masks"))
        assert masks.any(axis=1).all()
        endings += envs.step(masks.argmax(axis=1))[3].sum()


def test_gymnasium_collects_frames(game):
    env = gymnasium.make(f"kreeda/{game}-v0", opponents="random", render_mode="rgb_array_list")
    env.reset(seed=1)
    (frame,) = env.render()
    assert (frame.dtype, frame.shape[2]) == (np.uint8, 3)


def test_state_is_every_seats_observation_in_seat_order(game):
    env = ENTRIES[game].env(players=3, max_rounds=3)
    env.reset(seed=2)
    for agent in env.agent_iter():
        assert env.state_space.contains(env.state())
        for row, seat in zip(env.state().reshape(3, -1), env.possible_agents, strict=True):
            assert np.array_equal(row, env.observe(seat)["observation"])
        observation, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else env.action_space(agent).sample(observation["action_mask"]))


def test_state_shows_cards_that_the_acting_seat_cannot_see(game):
    env = ENTRIES[game].env(players=3)
    env.reset(seed=3)
    while env.position()["round"] < 1:
        env.step(env.last()[0]["action_mask"].argmax())
    position = env.position()
    _, second, third = position["seats"]
    for seat in (second, third):
        seat.pop("known", None)
    assert second["cards"] != third["cards"]
    env.reset(seed=3, options={"position": position})
    before = env.state()
    second["cards"], third["cards"] = third["cards"], second["cards"]
    env.reset(seed=3, options={"position": position})
    assert not np.array_equal(env.state(), before)
