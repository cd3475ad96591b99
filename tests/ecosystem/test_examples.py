import importlib
import itertools
import math
import re
from types import SimpleNamespace

import pytest
import torch

import kreeda
from examples import batch_ppo, sb3_maskable_ppo, torch_ppo
from vediic_env import vediic_v0


@pytest.mark.parametrize(
    ("example", "argument", "file"),
    [(sb3_maskable_ppo, "model", "mine.zip"), (torch_ppo, "weights", "mine.safetensors")],
    ids=["sb3", "torch"],
)
def test_an_example_trains_and_its_saved_model_plays_by_name(example, argument, file, tmp_path, monkeypatch, capsys):
    for name, size in {"ENVS": 8, "HORIZON": 4, "MINIBATCH": 16}.items():
        monkeypatch.setattr(example, name, size)
    monkeypatch.setattr(example, "time", SimpleNamespace(monotonic=itertools.count().__next__))  # a second a look
    example.main(minutes=0.3, out=str(tmp_path / file), games=4, seed=0, threads=1)  # an illegal action would raise
    assert "of 4 games" in capsys.readouterr().out
    name = f"{example.__file__}:Bot:{argument}={tmp_path / file}"
    assert kreeda.match("vediic", [name, "random"], games=2, max_rounds=2).truncated == 2


def test_advantages_stop_at_a_games_end(monkeypatch):
    monkeypatch.setattr(torch_ppo, "LAMBDA", 0.5)
    values, rewards, ended = torch.tensor([[0.1, 0.6, 0.3], [0.0, 1.0, 0.0], [0, 1, 0]])[:, :, None]
    advantage = torch_ppo.advantages(values, rewards, ended.bool(), torch.tensor([0.5]))
    assert advantage[:, 0].tolist() == pytest.approx([(0.6 - 0.1) + 0.5 * (1 - 0.6), 1 - 0.6, 0.5 - 0.3])


def test_credit_follows_each_seats_own_decisions(monkeypatch):
    monkeypatch.setattr(batch_ppo, "GAMMA", 1.0)
    monkeypatch.setattr(batch_ppo, "LAMBDA", 0.5)
    # Seat 1 wins with the third step, and the next game is still going when the rollout stops.
    seats = torch.tensor([0, 1, 1, 0, 1, 0])[:, None]
    values = torch.tensor([0.1, 0.2, 0.6, 0.3, 0.9, 0.5])[:, None]
    ended = torch.tensor([False, False, True, False, False, False])[:, None]
    results = torch.zeros(6, 1, 2)
    results[2, 0] = torch.tensor([-1.0, 1.0])
    advantage, usable = batch_ppo.advantages(seats, values, ended, results)
    assert usable[:, 0].tolist() == [True, True, True, True, False, False]
    wanted = [-1 - 0.1, (0.6 - 0.2) + 0.5 * (1 - 0.6), 1 - 0.6, 0.5 - 0.3]
    assert advantage[usable].tolist() == pytest.approx(wanted)


def test_batch_ppo_learns_to_beat_random(capsys):
    batch_ppo.main(updates=14, games=100, seed=0)
    lower_bound = re.search(r"interval ([\d.]+)%", capsys.readouterr().out)[1]
    assert float(lower_bound) > 55


def test_batch_ppo_bootstraps_capped_games():
    network = batch_ppo.Network(*map(len, (vediic_v0.env().observation_names, vediic_v0.env().action_names)))
    torch.nn.init.zeros_(network.value.weight)
    torch.nn.init.ones_(network.value.bias)
    games = vediic_v0.batch(4, players=2, max_rounds=1, seed=0)
    (*_, targets), _ = batch_ppo.collect(network, games, games.reset())
    assert targets.min() > 0.85  # every state is worth 1, less discounting; an ending worth 0 would show


@pytest.fixture
def torchrl_mappo():
    pytest.importorskip("torchrl", reason="TorchRL is an optional extra: pip install torchrl")
    return importlib.import_module("examples.torchrl_mappo")


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL")
def test_torchrl_accepts_the_env_and_trains(torchrl_mappo):
    from torchrl.envs.utils import check_env_specs

    check_env_specs(torchrl_mappo.make_env(seed=0))
    (critic_loss,) = torchrl_mappo.main(updates=1, games=2, seed=0)
    assert math.isfinite(critic_loss)


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL")
def test_torchrl_credits_each_decision_to_its_own_seat(torchrl_mappo):
    def first_legal_action(seats):
        seats["action"] = seats["action_mask"].int().argmax(dim=-1)

    env = torchrl_mappo.make_env(seed=0)
    decisions = torchrl_mappo.play_game(env, first_legal_action)
    winner = [seat["place"] for seat in env.position()["seats"]].index(1)
    assert torch.equal(decisions["value_target"], torch.where(decisions["seat"] == winner, 1.0, -1.0))
