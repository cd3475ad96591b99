"""What has bitten the users of other libraries' Stable-Baselines3 adapters."""

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.vec_env import VecNormalize

from agents.sb3 import SB3VecEnv
from gamecore import InputError
from ranbhoomi_env import ranbhoomi_v0
from vediic_env import vediic_v0


def test_a_capped_game_hands_over_its_last_observation_to_bootstrap_from():
    envs = SB3VecEnv(vediic_v0.vector_env(3, max_rounds=1))
    envs.reset()
    over, lengths, endings = envs.envs.observation_names.index("phase_over"), np.zeros(3), 0
    while endings < 6:
        observation, rewards, dones, infos = envs.step(get_action_masks(envs).argmax(axis=1))
        lengths += 1
        assert not observation[:, over].any()
        assert [("terminal_observation" in info, info["TimeLimit.truncated"]) for info in infos] == [
            *zip(dones, dones, strict=True)
        ]
        for slot in np.flatnonzero(dones):
            info, endings = infos[slot], endings + 1
            assert info["terminal_observation"][over] == 1
            assert (rewards[slot], info["episode"]["l"], info["is_success"], info["rounds"]) == (
                0,
                lengths[slot],
                False,
                1,
            )
            lengths[slot] = 0


def test_a_finished_game_is_not_marked_as_truncated_and_the_seed_repeats_it():
    def first_ending():
        envs.seed(7)
        envs.reset()
        while not (step := envs.step(get_action_masks(envs).argmax(axis=1)))[2][0]:
            pass
        return step[1][0], step[3][0]

    envs = SB3VecEnv(ranbhoomi_v0.vector_env(1, players=2))
    (reward, info), (_, again) = first_ending(), first_ending()
    assert not info["TimeLimit.truncated"]
    assert info["episode"]["r"] == reward == (1 if info["winner"] == info["seat"] else -1)
    assert (again["terminal_observation"] == info["terminal_observation"]).all()


@pytest.mark.filterwarnings("error::UserWarning")
def test_maskable_ppo_trains_and_evaluates_through_a_wrapper_without_an_illegal_action():
    envs = VecNormalize(SB3VecEnv(ranbhoomi_v0.vector_env(8, observation="compact")))
    assert is_masking_supported(envs)
    assert not envs.has_attr("no_such_thing")
    model = MaskablePPO("MlpPolicy", envs, n_steps=16, n_epochs=1, seed=0).learn(256)  # an illegal one would raise
    assert model.ep_success_buffer
    envs.env_method("set_opponents", "random")
    rewards, _ = evaluate_policy(model, envs, 8, return_episode_rewards=True)
    assert set(np.round(rewards, 3)) <= {1, -0.333}


def test_another_kind_of_env_is_refused():
    with pytest.raises(InputError, match="vector_env"):
        SB3VecEnv(vediic_v0.gym_env())
