import numpy as np
import pytest
import torch

from agents.policy import PolicyAgent
from agents.scripted import ScriptedAgent
from gamecore.registry import make_game
from gamecore.table import Table
from gamecore.view import Decisions
from training.network import Network
from training.optimiser import orthogonalised


def random_network(game, site_width):
    torch.manual_seed(1)
    network = Network(game, [24, 10, 7], site_width)
    with torch.no_grad():
        for weight in network.parameters():
            weight.normal_(0, 0.25)
    return network


def states_of_a_game(game):
    table, agent = Table(game, seed=3), ScriptedAgent(game, "heuristic")
    table.resolve_chance()
    while not table.over:
        yield table.state, table.actor
        table.play(table.ask(agent))


@pytest.mark.parametrize(("name", "site_width"), [("vediic", 6), ("vediic", 0), ("ranbhoomi", 6)])
def test_the_compiled_network_computes_what_the_torch_one_does(name, site_width):
    game = make_game(name)
    network = random_network(game, site_width)
    agent = PolicyAgent(game, network.tensors())
    seen = [
        (game.observation(s, seat), game.action_mask(s, seat), *agent.judge(s)) for s, seat in states_of_a_game(game)
    ]
    observations, masks, chances, values = zip(*seen, strict=True)
    log_probs, torch_values = network(torch.tensor(np.array(observations)), torch.tensor(np.array(masks)).bool())
    compiled = [[row.get(action, 0) for action in range(len(game.action_names))] for row in chances]
    np.testing.assert_allclose(compiled, log_probs.detach().exp(), atol=1e-4)
    np.testing.assert_allclose(values, torch_values.detach()[:, 0], atol=1e-4)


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
