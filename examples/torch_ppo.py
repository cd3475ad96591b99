"""Train a network of your own on four-player Vediic, in one file of plain torch, and play it in a match.

    python examples/torch_ppo.py --minutes 10 --out mine.safetensors
    kreeda match vediic examples/torch_ppo.py:Bot:weights=mine.safetensors heuristic heuristic heuristic

The network first imitates `heuristic`. Then PPO improves on it, with a reward for each change in the win chance.
To train the same network in Kreeda's own league instead: kreeda train vediic --network examples/torch_ppo.py:Network
"""

import argparse
import time

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

import kreeda
from vediic_env import vediic_v0

ENVS, HORIZON, MINIBATCH = 512, 32, 512
IMITATION_SHARE = 0.15  # of the time
IMITATION_RATE, LEARNING_RATE = 3e-3, 7e-4
LAMBDA, CLIP, ENTROPY = 0.75, 0.2, 0.01
SHAPING = 4 / 3  # a win pays 1 and a loss -1/3, so this is what a sure win is worth


class Network(nn.Module):
    """All spots of the board share their weights: a move's logit is its spot's key times a query for that pawn."""

    def __init__(self, observation_size: int, actions: int, width: int = 192, key_size: int = 24) -> None:
        super().__init__()
        self.layout = layout = vediic_v0.env().game.layout
        self.first_spot = observation_size - layout.sites * layout.site_features
        self.trunk = nn.Sequential(nn.Linear(self.first_spot, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.keys = nn.Sequential(nn.Linear(layout.site_features, key_size), nn.ReLU())
        self.queries = nn.Linear(width, layout.site_groups * key_size)
        self.logits, self.value = nn.Linear(width, actions), nn.Linear(width, 1)

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """Give each action's logit, and the state's value."""
        layout, hidden = self.layout, self.trunk(observation[:, : self.first_spot])
        keys = self.keys(observation[:, self.first_spot :].unflatten(1, (layout.sites, -1)))
        moves = (self.queries(hidden).unflatten(1, (layout.site_groups, -1)) @ keys.mT).flatten(1)
        other_actions = layout.first_site_action, self.logits.out_features - layout.first_site_action - moves.shape[1]
        return self.logits(hidden) + functional.pad(moves, other_actions), self.value(hidden).squeeze(1)

    def masked(self, observation: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Give the log of each action's probability, and the state's value."""
        logits, value = self(observation)
        return logits.masked_fill(~mask, -1e9).log_softmax(dim=1), value


class Bot:
    """The network as an agent, for matches, studies, tournaments, `vector_env` and `kreeda exploit`."""

    def __init__(self, weights: str) -> None:
        env = vediic_v0.env()
        self.network = Network(len(env.observation_names), len(env.action_names))
        self.network.load_state_dict(load_file(weights))

    @torch.no_grad()
    def act_batch(self, batch) -> Tensor:
        log_probs, _ = self.network.masked(
            torch.from_numpy(batch.observation), torch.from_numpy(batch.action_mask != 0)
        )
        return log_probs.argmax(dim=1)


class Rollouts:
    """Plays HORIZON steps in every game. The env writes its observations straight into this storage."""

    def __init__(self, seed: int, threads: int) -> None:
        self.envs = vediic_v0.vector_env(
            ENVS, "heuristic", seed, teacher="heuristic", shaping=SHAPING, autoreset_mode="same_step", threads=threads
        )
        self.observations = torch.zeros(HORIZON + 1, ENVS, len(self.envs.observation_names))
        self.masks = torch.zeros(HORIZON + 1, ENVS, len(self.envs.action_names), dtype=torch.bool)
        self.envs.set_buffers({"observation": self.observations[-1], "action_mask": self.masks[-1]})
        _, self.info = self.envs.reset()
        self.wins: list[bool] = []

    @torch.no_grad()
    def collect(self, network: Network) -> list[Tensor]:
        self.observations[0], self.masks[0] = self.observations[-1], self.masks[-1]
        rows = []
        for step in range(HORIZON):
            log_probs, value = network.masked(self.observations[step], self.masks[step])
            cumulative = log_probs.exp().cumsum(dim=1)
            action = (cumulative > torch.rand(ENVS, 1) * cumulative[:, -1:]).byte().argmax(dim=1)
            taught = torch.from_numpy(self.info["teacher_action"])
            self.envs.set_buffers({"observation": self.observations[step + 1], "action_mask": self.masks[step + 1]})
            _, reward, terminated, truncated, self.info = self.envs.step(action.numpy())
            reward, ended = torch.tensor(reward), terminated | truncated
            if truncated.any():  # a game that hit the round cap is not over, so it is worth its last state's value
                last = torch.from_numpy(self.info["final_obs"][truncated])
                reward[truncated] += network.masked(last, self.masks[step, : len(last)])[1]
            if ended.any():
                self.wins += self.info["final_info"]["is_success"][ended].tolist()
            rows.append((action, taught, log_probs[range(ENVS), action], value, reward, torch.from_numpy(ended)))
        actions, taught, log_probs, values, rewards, ended = map(torch.stack, zip(*rows, strict=True))
        advantage = advantages(values, rewards, ended, network.masked(self.observations[-1], self.masks[-1])[1])
        columns = self.observations[:-1], self.masks[:-1], actions, taught, log_probs, advantage, advantage + values
        return [column.flatten(0, 1) for column in columns]


def advantages(values: Tensor, rewards: Tensor, ended: Tensor, last_value: Tensor) -> Tensor:
    """Generalised advantage estimation, without discounting. The arrays are [step, game]."""
    advantage, next_value, next_advantage = torch.zeros_like(values), last_value, 0.0
    for step in reversed(range(len(values))):
        advantage[step] = rewards[step] + ~ended[step] * (next_value + LAMBDA * next_advantage) - values[step]
        next_value, next_advantage = values[step], advantage[step]
    return advantage


def fit(network: Network, optimiser: torch.optim.Optimizer, samples: list[Tensor], imitating: bool) -> None:
    for chosen in torch.randperm(len(samples[0])).split(MINIBATCH):
        observation, mask, action, taught, old_log_prob, advantage, target = (column[chosen] for column in samples)
        log_probs, value = network.masked(observation, mask)
        if imitating:
            loss = functional.nll_loss(log_probs, taught)
        else:
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            ratio = (log_probs.gather(1, action[:, None]).squeeze(1) - old_log_prob).exp()
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            loss = -gain.mean() + ENTROPY * (log_probs.exp() * log_probs).sum(dim=1).mean()
        optimiser.zero_grad()
        (loss + functional.mse_loss(value, target)).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()


def train(minutes: float, seed: int = 0, threads: int = 2) -> tuple[Network, list[bool]]:
    """Give the network, and whether it won each game that it trained on."""
    torch.manual_seed(seed)
    rollouts = Rollouts(seed, threads)
    network = Network(len(rollouts.envs.observation_names), len(rollouts.envs.action_names))
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    began, done, tenths_shown = time.monotonic(), 0.0, 0
    while done < 1:
        imitating = done < IMITATION_SHARE
        optimiser.param_groups[0]["lr"] = (IMITATION_RATE if imitating else LEARNING_RATE) * (1 - done)
        fit(network, optimiser, rollouts.collect(network), imitating)
        done = (time.monotonic() - began) / (60 * minutes)
        if int(10 * done) > tenths_shown and rollouts.wins:
            tenths_shown, latest = int(10 * done), rollouts.wins[-2000:]
            print(f"{len(rollouts.wins):,} games; won {np.mean(latest):.1%} of the last {len(latest):,}", flush=True)
    return network, rollouts.wins


def main(minutes: float, out: str, games: int, seed: int, threads: int) -> float:
    network, _ = train(minutes, seed, threads)
    save_file(network.state_dict(), out)
    match = kreeda.match("vediic", [Bot(out), "heuristic", "heuristic", "heuristic"], games=games, seed=seed + 1)
    ours = match.agents[0]
    print(f"Won {ours.win_rate:.1%} of {match.games:,} games (95% interval {ours.low:.1%} to {ours.high:.1%}).")
    return ours.win_rate


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--out", default="mine.safetensors")
    parser.add_argument("--games", type=int, default=2000, help="games of the match against three heuristic players")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)  # the tiny probabilities of bad actions would slow the processor
    main(**vars(arguments))
