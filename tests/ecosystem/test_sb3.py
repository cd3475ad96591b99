"""What has bitten the users of other libraries' Stable-Baselines3 adapters."""

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from agents.sb3 import SB3VecEnv
from gamecore import InputError
from ranbhoomi_env import ranbhoomi_v0
from vediic_env import vediic_v0


def test_a_capped_game_hands_over_its_last_observation_to_bootstrap_from():
    envs = SB3VecEnv(vediic_v0.vector_env(3, max_rounds=1, seed=0))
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

    envs = SB3VecEnv(ranbhoomi_v0.vector_env(1, players=2, seed=0))
    (reward, info), (_, again) = first_ending(), first_ending()
    assert not info["TimeLimit.truncated"]
    assert info["episode"]["r"] == reward == (1 if info["winner"] == info["seat"] else -1)
    assert (again["terminal_observation"] == info["terminal_observation"]).all()


@pytest.mark.filterwarnings("error::UserWarning")
def test_maskable_ppo_trains_and_evaluates_through_a_wrapper_without_an_illegal_action():
    envs = VecNormalize(SB3VecEnv(ranbhoomi_v0.vector_env(8, observation="compact", seed=0)))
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


@pytest.mark.parametrize(
    "make",
    [
        lambda: SB3VecEnv(ranbhoomi_v0.vector_env(2, observation="compact")),
        lambda: DummyVecEnv([lambda: ranbhoomi_v0.gym_env(observation="compact")] * 2),
    ],
    ids=["vector_env", "gym_env"],
)
def test_normalised_compact_observations_are_stored_as_they_were_acted_on(make):
    model, acted_on, stored = MaskablePPO("MlpPolicy", VecNormalize(make()), n_steps=32, n_epochs=1, seed=0), [], []

    class Watch(BaseCallback):
        def _on_step(self):
            acted_on.append(self.locals["obs_tensor"].cpu().numpy().copy())
            return True

        def _on_rollout_end(self):
            stored.extend(self.model.rollout_buffer.observations.copy())

    model.learn(64, callback=Watch())
    assert np.min(acted_on) < 0
    np.testing.assert_allclose(stored, acted_on, atol=1e-6)


def test_each_game_answers_for_itself_and_names_its_opponents():
    envs = SB3VecEnv(ranbhoomi_v0.vector_env(3, ["greedy", "random"], seat=0, players=3))
    assert envs.seed(7) == [7, 7, 7]
    envs.reset()
    assert envs.env_method("position", indices=[2, 0]) == [envs.envs.position(2), envs.envs.position(0)]
    envs.set_attr("illegal", "forfeit")
    _, rewards, _, infos = envs.step(np.full(3, -1))
    assert (rewards.tolist(), infos[1]["opponents"]) == ([-1, -1, -1], ("greedy", "random"))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda envs: envs.set_options([{}, {"dice": [6]}]), "takes none"),
        (lambda envs: envs.env_method("set_opponents", "random", indices=[0]), "only some"),
        (lambda envs: envs.env_method("reset", seed=1), "lose track"),
        (lambda envs: envs.set_attr("opponents", "random"), "set_opponents"),
        (lambda envs: envs.set_attr("illegal", "forfeit", indices=1), "only some"),
        (lambda _: SB3VecEnv(ranbhoomi_v0.vector_env(2, buffers={"rewards": np.zeros(2, np.float32)})), "buffers"),
    ],
)
def test_a_call_that_cannot_be_honoured_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call(SB3VecEnv(ranbhoomi_v0.vector_env(2)))
