"""Train one seat with Stable-Baselines3, exactly as for any other Gymnasium env with masks.

python examples/sb3_maskable_ppo.py --steps 50000
"""

import argparse

import gymnasium
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from scipy.stats import binomtest
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor

ENV = "vediic_env:kreeda/vediic-v0"  # Gymnasium imports the package before the colon
OPTIONS = {"opponents": "random", "players": 2, "win_cards": 1}


def main(steps: int, games: int, seed: int) -> list[float]:
    envs = make_vec_env(ENV, n_envs=8, seed=seed, env_kwargs=OPTIONS)
    model = MaskablePPO("MlpPolicy", envs, n_steps=128, batch_size=256, n_epochs=4, learning_rate=1e-3, seed=seed)
    model.learn(steps)

    fresh = Monitor(gymnasium.make(ENV, **OPTIONS))
    fresh.reset(seed=seed + 1000)
    # This is sb3-contrib's evaluate_policy: Stable-Baselines3's own ignores the masks.
    rewards, _ = evaluate_policy(model, fresh, games, deterministic=False, return_episode_rewards=True)
    wins = sum(reward > 0 for reward in rewards)
    low, high = binomtest(wins, games).proportion_ci(method="wilson")
    print(f"Won {wins / games:.1%} of {games} games against random (95% interval {low:.1%} to {high:.1%}).")
    return rewards


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=50_000)
    parser.add_argument("--games", type=int, default=200, help="games to test on")
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
