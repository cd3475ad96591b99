from types import SimpleNamespace

import numpy as np
import pytest
import torch

from agents.policy.agent import PolicyAgent
from agents.policy.network import evaluate, pack
from agents.policy.shape import shapes_for, widths_of
from agents.scripted import ScriptedAgent
from gamecore import InputError
from gamecore.game import Layout, Subjects, copy_states, join_records
from gamecore.registry import make_game
from gamecore.table import Table
from gamecore.view import Decisions
from tests.policies import read_policy
from tests.training.runs import random_network, read_at
from training.ppo import precision
from training.ppo.network import Network
from training.ppo.optimiser import orthogonalised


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
    chances, values = zip(*(read_at(agent, states[slot : slot + 1]) for slot in slots), strict=True)
    decisions = Decisions(states, game.rules, slots, 0 * slots, slots.astype(np.uint64))
    choices = network.list_choices(decisions, sum(len(game.legal_actions(states[[slot]])) for slot in slots))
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
    chances = {action: read_at(agent, state).probabilities[action] for action in game.legal_actions(state)}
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


def game_with(layout, features=20, actions=7):
    return SimpleNamespace(name="toy", layout=layout, observation_names=range(features), action_names=range(actions))


def test_negative_features_count_in_the_trunk_and_at_the_sites():
    game = game_with(Layout(sites=3, site_features=3, first_site_action=4, site_groups=1))
    tensors = random_network(game, site_width=5, widths=[9]).tensors()
    observation = np.random.default_rng(1).normal(size=20).astype(np.float32)

    def layer(name, inputs):
        return inputs @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    head = layer("head", layer("trunk.0", observation[:11]).clip(0))
    sites = layer("site_input", observation[11:].reshape(3, 3)) + head[5:] + tensors["site_embedding"]
    expected = [*head[:5], *layer("site_score", layer("site_hidden", sites.clip(0)).clip(0))[:, 0]]
    scores = np.zeros(7, np.float32)
    value = evaluate(pack(game, tensors), observation, np.arange(7), scores)
    assert [value, *scores] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (game_with(Layout(), features=8192), "8,192 features in an observation"),
        (game_with(Layout(), actions=1024), "1,025 outputs"),
        (game_with(Layout(2, 513), features=2000), "513 features of a site"),
        (game_with(Layout(65, 1, surroundings=((0,),) * 65), features=70), "65 sites with surroundings"),
        (game_with(Layout(2, 10)), "no other feature"),
        (game_with(Layout(4, 1, first_site_action=4, site_groups=1)), "site actions are not among the 7"),
        (game_with(Layout(2, 1, surroundings=((1,), (2,)))), "sites from 0 to 1"),
        (game_with(Layout(2, 1, subjects=(Subjects(0, 3, 15, 2),))), "features that the game lacks"),
    ],
)
def test_a_game_past_the_compiled_networks_limits_is_refused(game, cause):
    with pytest.raises(InputError, match=cause):
        shapes_for(game, [8], 4)


def test_weights_of_another_shape_never_reach_compiled_code():
    with pytest.raises(InputError, match="do not fit"):
        PolicyAgent(make_game("vediic"), random_network(make_game("ranbhoomi")).tensors())
