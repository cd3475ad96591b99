"""Multi-agent PPO with TorchRL on the AEC env: a shared policy, and a critic that sees `state()`.

pip install torchrl
python examples/torchrl_mappo.py --updates 20
"""

import argparse

import torch
from tensordict import TensorDictBase
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import EnvBase, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

from ranbhoomi_env import ranbhoomi_v0

OPTIONS = {"players": 2, "board": "short"}
OBSERVATION = ("observation", "observation")
EPOCHS = 4


class OwnValue(nn.Module):
    """Values the whole table for every seat, and gives the acting seat's."""

    def __init__(self, features: int, players: int) -> None:
        super().__init__()
        self.values = MLP(features, players, num_cells=[64, 64])

    def forward(self, state: torch.Tensor, seat: torch.Tensor) -> torch.Tensor:
        return self.values(state).gather(-1, seat)


def make_env(seed: int) -> EnvBase:
    aec = ranbhoomi_v0.env(**OPTIONS)
    seats = {"seats": aec.possible_agents}
    return PettingZooWrapper(aec, group_map=seats, use_mask=True, return_state=True, seed=seed)


@torch.no_grad()
def play_game(env: EnvBase, actor: ProbabilisticActor) -> TensorDictBase:
    """Play one game, and give one row for each decision, with the result of the seat that made it."""

    def policy(table: TensorDictBase) -> TensorDictBase:
        actor(table["seats"])
        return table

    steps = env.rollout(100_000, policy)
    acting = steps["seats", "mask"]  # TorchRL gives every seat a row at every step; one of them acts
    decisions = steps["seats"][acting]
    decisions["state"] = steps["state"]
    decisions["seat"] = acting.nonzero()[:, 1:]
    decisions["value_target"] = steps["next", "seats", "reward"].sum(dim=0)[decisions["seat"][:, 0]]
    return decisions


def main(updates: int, games: int, seed: int) -> list[float]:
    torch.manual_seed(seed)
    env = make_env(seed)
    players, features = env.observation_spec["seats", *OBSERVATION].shape
    network = MLP(features, env.observation_spec["seats", "action_mask"].shape[-1], num_cells=[64, 64])
    actor = ProbabilisticActor(
        TensorDictModule(network, in_keys=[OBSERVATION], out_keys=["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
        default_interaction_type="random",
    )
    critic = TensorDictModule(OwnValue(players * features, players), ["state", "seat"], ["state_value"])
    ppo = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimiser = torch.optim.Adam(ppo.parameters(), 1e-3)

    critic_losses = []
    for update in range(1, updates + 1):
        decisions = torch.cat([play_game(env, actor) for _ in range(games)])
        with torch.no_grad():
            decisions["advantage"] = decisions["value_target"] - critic(decisions)["state_value"]
        for _ in range(EPOCHS):
            losses = ppo(decisions)
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimiser.step()
        critic_losses.append(losses["loss_critic"].item())
        print(f"Update {update}: {len(decisions)} decisions, critic loss {critic_losses[-1]:.3f}")
    return critic_losses


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=20)
    parser.add_argument("--games", type=int, default=16, help="games for each update")
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
