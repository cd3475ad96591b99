"""Self-play PPO on the batch env, in one file of plain torch. One network plays every seat.

python examples/batch_ppo.py --updates 40
"""

import argparse

import numpy as np
import torch
from scipy.stats import binomtest
from torch import Tensor, nn
from torch.distributions import Categorical

from gamecore.batch import Batch, BatchStep
from vediic_env import vediic_v0

OPTIONS = {"players": 2, "win_cards": 1}
ENVS, HORIZON, MINIBATCH = 128, 64, 512
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 2e-3, 0.99, 0.9, 0.2, 0.01


class Network(nn.Module):
    def __init__(self, features: int, actions: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(features, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh())
        self.logits, self.value = nn.Linear(64, actions), nn.Linear(64, 1)

    def forward(self, observation: Tensor, mask: Tensor) -> tuple[Categorical, Tensor]:
        hidden = self.trunk(observation)
        logits = self.logits(hidden).masked_fill(mask == 0, -1e9)
        return Categorical(logits=logits, validate_args=False), self.value(hidden).squeeze(-1)


def advantages(seats: Tensor, values: Tensor, ended: Tensor, results: Tensor) -> tuple[Tensor, Tensor]:
    """Estimate advantages along each seat's own chain of decisions, all arrays being [time, game].

    The next step of a game is often another seat's, so a decision is compared with the same seat's
    next one, or with its `results[time, game, seat]` where the game ended. A seat's last decision
    in an unfinished game has no successor yet: the second array says which decisions have one.
    """
    games = torch.arange(seats.shape[1])
    next_value, next_advantage = torch.full_like(results[0], torch.nan), torch.zeros_like(results[0])
    advantage, usable = torch.zeros_like(values), torch.zeros_like(ended)
    for time in reversed(range(len(seats))):
        next_value[ended[time]], next_advantage[ended[time]] = results[time, ended[time]], 0
        chain = games, seats[time]
        usable[time] = ~next_value[chain].isnan()
        estimate = GAMMA * (next_value[chain] + LAMBDA * next_advantage[chain]) - values[time]
        advantage[time] = torch.where(usable[time], estimate, 0)
        next_value[chain], next_advantage[chain] = values[time], advantage[time]
    return advantage, usable


@torch.no_grad()
def collect(network: Network, games: Batch, step: BatchStep) -> tuple[list[Tensor], BatchStep]:
    rows = []
    for _ in range(HORIZON):
        observation, mask, seat = map(torch.from_numpy, (step.observation, step.action_mask, step.seat))
        policy, value = network(observation, mask)
        action = policy.sample()
        step = games.step(action.numpy())
        results = torch.tensor(step.rewards)
        for game in step.truncated.nonzero()[0]:  # a capped game is not over: each seat gets its value
            results[game] = network.value(network.trunk(torch.from_numpy(step.final_observation[game]))).squeeze(-1)
        ended = torch.from_numpy(step.terminated | step.truncated)
        rows.append((observation, mask, action, policy.log_prob(action), value, seat, ended, results))
    *taken, values, seats, ended, results = map(torch.stack, zip(*rows, strict=True))
    advantage, usable = advantages(seats, values, ended, results)
    return [column[usable] for column in (*taken, advantage, advantage + values)], step


def train(games: Batch, updates: int) -> Network:
    network = Network(len(games.observation_names), len(games.action_names))
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    step = games.reset()
    for _ in range(updates):
        samples, step = collect(network, games, step)
        count = len(samples[0])
        for chosen in torch.randperm(count).tensor_split(max(1, count // MINIBATCH)):
            observation, mask, action, old_log_prob, advantage, target = (column[chosen] for column in samples)
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            policy, value = network(observation, mask)
            ratio = (policy.log_prob(action) - old_log_prob).exp()
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            loss = (0.5 * (value - target) ** 2 - gain - ENTROPY * policy.entropy()).mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()
    return network


@torch.no_grad()
def wins_against_random(network: Network, games: Batch) -> int:
    """Count wins in each slot's first game only: later ones would favour short games."""
    step, slots = games.reset(), np.arange(games.num_envs)
    our_seat = slots % step.rewards.shape[1]
    playing, wins = np.ones(games.num_envs, bool), 0
    while playing.any():
        actions = (torch.rand(step.action_mask.shape).numpy() + step.action_mask * 2).argmax(axis=1)
        ours = playing & (step.seat == our_seat)
        policy, _ = network(torch.from_numpy(step.observation[ours]), torch.from_numpy(step.action_mask[ours]))
        if ours.any():
            actions[ours] = policy.sample().numpy()
        step = games.step(actions)
        wins += int((step.rewards[slots, our_seat][playing] > 0).sum())
        playing &= ~(step.terminated | step.truncated)
    return wins


def main(updates: int, games: int, seed: int) -> None:
    torch.manual_seed(seed)
    network = train(vediic_v0.batch(ENVS, seed=seed, **OPTIONS), updates)
    wins = wins_against_random(network, vediic_v0.batch(games, seed=seed + 1000, **OPTIONS))
    low, high = binomtest(wins, games).proportion_ci(method="wilson")
    print(f"Won {wins / games:.1%} of {games} games against random (95% interval {low:.1%} to {high:.1%}).")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=40)
    parser.add_argument("--games", type=int, default=400, help="games to test on")
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
