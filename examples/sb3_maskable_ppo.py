"""Train Stable-Baselines3's MaskablePPO on four-player Vediic, and play it in a match.

    python examples/sb3_maskable_ppo.py --minutes 10 --out mine.zip
    kreeda match vediic examples/sb3_maskable_ppo.py:Bot:model=mine.zip heuristic heuristic heuristic

The policy first imitates `heuristic`. Then PPO improves on it, with a reward for each change in the win chance.
"""

import argparse
import time

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

import kreeda
from agents.sb3 import SB3VecEnv
from vediic_env import vediic_v0

ENVS, HORIZON, MINIBATCH = 512, 32, 512
IMITATION_SHARE = 0.15  # of the time
IMITATION_RATE, LEARNING_RATE = 4e-3, 7e-4
SHAPING = 4 / 3  # a win pays 1 and a loss -1/3, so this is what a sure win is worth


class BoardFeatures(BaseFeaturesExtractor):
    """A small MLP, and a score for each move, which is its spot's features times a query from the MLP.

    All spots then share what is learnt about any. SB3's default MLP has to learn each by itself, which is far slower.
    """

    def __init__(self, observation_space, spots: int, spot_features: int, pawns: int, width: int = 160) -> None:
        super().__init__(observation_space, width + pawns * spots)
        self.first_spot, self.spot_features = observation_space.shape[0] - spots * spot_features, spot_features
        self.trunk = nn.Sequential(nn.Linear(self.first_spot, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.queries = nn.Linear(width, pawns * spot_features)

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        hidden = self.trunk(observation[:, : self.first_spot])
        spots = observation[:, self.first_spot :].unflatten(1, (-1, self.spot_features))
        scores = self.queries(hidden).unflatten(1, (-1, self.spot_features)) @ spots.mT
        return torch.cat([scores.flatten(1), hidden], dim=1)


class Bot:
    """A saved model as an agent. SB3's files can run code when they are loaded, so load only your own."""

    def __init__(self, model: str) -> None:
        self.model = MaskablePPO.load(model, device="cpu")

    def act_batch(self, batch) -> np.ndarray:
        return self.model.predict(batch.observation, action_masks=batch.action_mask, deterministic=True)[0]


def imitate(model: MaskablePPO, seconds: float, seed: int) -> None:
    """Fit the policy to the teacher's choices in the teacher's own games."""
    envs = vediic_v0.vector_env(MINIBATCH, seed=seed, teacher="heuristic")
    optimiser = torch.optim.Adam(model.policy.parameters(), fused=True)
    (observation, info), began = envs.reset(), time.monotonic()
    while (done := (time.monotonic() - began) / seconds) < 1:
        policy = model.policy.get_distribution(torch.from_numpy(observation), info["action_mask"])
        optimiser.param_groups[0]["lr"] = IMITATION_RATE * (1 - done)
        optimiser.zero_grad()
        (-policy.log_prob(torch.from_numpy(info["teacher_action"])).mean()).backward()
        optimiser.step()
        observation, _, _, _, info = envs.step(info["teacher_action"])


def train(minutes: float, seed: int = 0, threads: int = 2) -> MaskablePPO:
    envs = SB3VecEnv(vediic_v0.vector_env(ENVS, "heuristic", shaping=SHAPING, threads=threads))
    layout = envs.envs.game.layout
    board = {"spots": layout.sites, "spot_features": layout.site_features, "pawns": layout.site_groups}
    network = {"features_extractor_class": BoardFeatures, "features_extractor_kwargs": board, "net_arch": []}
    model = MaskablePPO(
        "MlpPolicy", envs, n_steps=HORIZON, batch_size=MINIBATCH, n_epochs=1, gamma=1.0, gae_lambda=0.7,
        ent_coef=0.005, policy_kwargs=network | {"ortho_init": False}, seed=seed, device="cpu",
    )  # fmt: skip
    with torch.no_grad():  # at first, each move's logit is its own score, and the value ignores the scores
        moves = torch.arange(layout.site_groups * layout.sites)
        model.policy.action_net.weight[:, moves] = model.policy.value_net.weight[:, moves] = 0
        model.policy.action_net.weight[layout.first_site_action + moves, moves] = 1
    began = time.monotonic()
    imitate(model, IMITATION_SHARE * 60 * minutes, seed + 2)

    def time_left() -> float:
        return max(0.0, 1 - (time.monotonic() - began) / (60 * minutes))

    model.lr_schedule = lambda _: LEARNING_RATE * time_left()
    model.learn(10**12, callback=lambda *_: time_left() > 0)
    return model


def main(minutes: float, out: str, games: int, seed: int, threads: int) -> float:
    train(minutes, seed, threads).save(out, exclude=["lr_schedule", "ep_info_buffer", "_last_obs"])
    match = kreeda.match("vediic", [Bot(out), "heuristic", "heuristic", "heuristic"], games=games, seed=seed + 1)
    ours = match.agents[0]
    print(f"Won {ours.win_rate:.1%} of {match.games:,} games (95% interval {ours.low:.1%} to {ours.high:.1%}).")
    return ours.win_rate


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--out", default="mine.zip")
    parser.add_argument("--games", type=int, default=2000, help="games of the match against three heuristic players")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)  # the tiny probabilities of bad actions would slow the processor
    main(**vars(arguments))
