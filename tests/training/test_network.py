import numpy as np
import pytest
import torch

from agents.policy import PolicyAgent
from agents.policy_files import read_policy, widths_of
from agents.scripted import ScriptedAgent
from gamecore.game import copy_states, join_records
from gamecore.registry import make_game
from gamecore.table import Table
from gamecore.view import Decisions
from tests.training.runs import random_network
from training import precision
from training.choices import list_choices
from training.network import Network
from training.optimiser import orthogonalised


def states_of_a_game(game):
    table, agent = Table(game, seed=3), ScriptedAgent(game, "heuristic")
    table.resolve_chance()
    while not table.over:
        yield table.state, table.actor
        table.play(table.ask(agent))


def judged_both_ways(game, network):
    """Give the chances of all the choices in a game, and the values: compiled, then by torch."""
    agent = PolicyAgent(game, network.tensors())
    states = join_records([copy_states(state) for state, _ in states_of_a_game(game)])
    slots = np.arange(len(states))
    chances, values = zip(*(agent.judge(states[slot : slot + 1]) for slot in slots), strict=True)
    decisions = Decisions(states, game.rules, slots, 0 * slots, slots.astype(np.uint64))
    choices = list_choices(agent.network, decisions, sum(map(len, chances)), torch.device("cpu"))
    pairs = zip(choices.decision.tolist(), choices.action.tolist(), strict=True)
    with torch.no_grad():
        log_probs, torch_values = network(choices)
    return ([chances[row][action] for row, action in pairs], values), (log_probs.exp(), torch_values)


@pytest.mark.parametrize("widths", [(24, 10, 7), (70, 33)])
@pytest.mark.parametrize(("name", "site_width"), [("vediic", 6), ("vediic", 40), ("vediic", 0), ("ranbhoomi", 6)])
def test_the_compiled_network_computes_what_the_torch_one_does(name, site_width, widths, monkeypatch):
    monkeypatch.setattr(precision, "has_bfloat16", lambda device: False)
    game = make_game(name)
    for compiled, by_torch in zip(*judged_both_ways(game, random_network(game, site_width, widths)), strict=True):
        np.testing.assert_allclose(compiled, by_torch, atol=2e-4)


def test_in_bfloat16_the_shipped_network_computes_nearly_the_same(monkeypatch):
    monkeypatch.setattr(precision, "has_bfloat16", lambda device: True)
    game = make_game("vediic")
    network = Network(game, *widths_of(read_policy(game)))
    network.load(read_policy(game))
    for compiled, by_torch in zip(*judged_both_ways(game, network), strict=True):
        assert 0 < np.abs(np.array(compiled) - by_torch.numpy()).mean() < 0.01


def test_a_sampling_policy_plays_each_action_as_often_as_its_softmax_says():
    game, draws = make_game("vediic"), 20_000
    agent = PolicyAgent(game, random_network(game, 6).tensors(), sample=True)
    state, _ = next(states_of_a_game(game))
    first = np.zeros(draws, np.int64)
    actions = agent.choose(Decisions(state, game.rules, first, first, np.arange(draws, dtype=np.uint64)))
    chances = agent.judge(state)[0]
    assert set(actions.tolist()) <= set(chances)
    for action, chance in chances.items():
        assert (actions == action).mean() == pytest.approx(chance, abs=0.015)


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_an_orthogonalised_step_has_singular_values_near_one_and_keeps_its_direction(shape):
    torch.manual_seed(0)
    matrix = torch.randn(shape) * 1e-3
    step = orthogonalised(matrix)
    assert ((torch.linalg.svdvals(step) - 1).abs() < 0.4).all()
    assert torch.cosine_similarity(step.flatten(), matrix.flatten(), dim=0) > 0.85
