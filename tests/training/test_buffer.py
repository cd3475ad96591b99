from types import SimpleNamespace

import numpy as np
import pytest
import torch

from agents.planner.queries import Ratings, new_ratings
from agents.scripted import ScriptedAgent
from gamecore.contract import CAPPED, FINISHED
from gamecore.errors import InputError
from gamecore.registry import make_game
from tests.training.runs import random_network, read_at, tiny_run
from tests.training.test_rollouts import played, tables
from training.ppo import precision
from training.ppo.advice import advice_loss
from training.ppo.buffer import Buffer, Inputs, advantages
from training.ppo.learner import PPOLearner
from training.ppo.rollouts import STEP
from training.ppo.settings import PPOSettings
from training.ppo.update import Policy
from training.run.method import Setup


def one_slot(seats, values, ending_at=None, ending=FINISHED):
    steps = np.zeros((1, len(seats)), STEP)
    steps["seat"], steps["value"] = seats, values
    if ending_at is not None:
        steps["ending"][0, ending_at] = ending
        steps["rewards"][0, ending_at, :2] = (1, -1) if ending == FINISHED else 0
    return steps


def test_an_advantage_looks_ahead_to_the_same_seats_next_step_and_no_further_than_the_games_end():
    steps = one_slot([0, 1, 0, 1, 0, 0], [0.1, 0.2, 0.5, -0.4, 0.3, 0.7], ending_at=3)
    last_of_0, last_of_1 = 1 - 0.5, -1 + 0.4
    first_of_0, first_of_1 = 0.9 * 0.5 - 0.1 + 0.9 * 0.5 * last_of_0, 0.9 * -0.4 - 0.2 + 0.9 * 0.5 * last_of_1
    expected = [first_of_0, first_of_1, last_of_0, last_of_1, 0.9 * 0.7 - 0.3, 0]
    assert advantages(steps, 0.9, 0.5)[0] == pytest.approx(expected, abs=1e-6)


def test_the_round_limit_is_neither_a_win_nor_a_loss():
    steps = one_slot([0, 0, 0], [0.5, 0.8, -0.9], ending_at=1, ending=CAPPED)
    assert advantages(steps, 1, 1)[0] == pytest.approx([0.3, 0, 0])


def test_subsampling_keeps_its_share_of_the_samples_and_the_expected_gradient(monkeypatch):
    monkeypatch.setattr(precision, "has_bfloat16", lambda device: False)
    game = make_game("vediic", win_cards=1)
    playing = tables(game)
    rollout, policy = played(playing, 32), Policy(random_network(game), 1)
    with torch.no_grad():
        policy.network.head.bias[0] += 0.5  # the value has moved since the rollout was played

    def gradients(share):
        buffer = Buffer(rollout, policy.network, 1, 0.9)
        buffer.subsample(share)
        (batch,) = buffer.get(10**6)
        values, log_probs, entropy = policy.evaluate_actions(batch.observations, batch.actions)
        losses = (values - batch.returns) ** 2, log_probs * batch.advantages, entropy
        found = [torch.autograd.grad(x.mean(), policy.network.head.bias, retain_graph=True)[0] for x in losses]
        return len(values), torch.stack(found)

    torch.manual_seed(0)
    count, whole = gradients(1)
    counts, subsampled = zip(*(gradients(0.3) for _ in range(200)), strict=True)
    assert count == 32 * 32
    assert np.mean(counts) == pytest.approx(0.3 * count, rel=0.03)
    assert ((torch.stack(subsampled).mean(dim=0) - whole).norm(dim=1) < 0.15 * whole.norm(dim=1)).all()


def test_a_teachers_ratings_are_learnt_as_they_are_and_not_as_its_best_action_alone():
    """Expected regret less 0.001 times the entropy is least where a lead of 0.001 is a logit of 1."""
    settings = PPOSettings(game="ranbhoomi", widths=[16], site_width=0, envs=2, rollout=1, learning_rate=0.01)
    (game,) = games = settings.games()
    learner = PPOLearner(settings, Setup(games, [ScriptedAgent(game, "greedy")]))
    rollout = played(tables(game, size=1), 1)
    state = rollout.states[0, :1]
    best, second, *_ = game.legal_actions(state)
    ratings = new_ratings(1, len(game.action_names))
    ratings.chances[0, [best, second]] = 0.301, 0.3
    buffer = Buffer(rollout, learner.network, 1, 1)
    buffer.consult(SimpleNamespace(rate=lambda decisions: ratings))
    for left in np.linspace(0.1, -0.099, 200):
        learner.ppo.imitate(buffer, left)
    chances = read_at(learner.agent(), state).probabilities
    assert [chances[best], chances[second]] == pytest.approx([np.e / (1 + np.e), 1 / (1 + np.e)], abs=0.03)


def advised(chances, gains, logits):
    """Give the gradient of the teacher's advice on the logits of one decision."""
    choices = SimpleNamespace(decision=torch.zeros(len(logits), dtype=torch.int64))
    inputs = Inputs(choices, torch.ones(1), Ratings(torch.tensor(chances), torch.tensor(gains)))
    logits = torch.tensor(logits, requires_grad=True)
    return torch.autograd.grad(advice_loss(inputs, logits.log_softmax(0)), logits)[0].tolist()


def test_advice_lowers_the_expected_regret_and_takes_an_offer_as_a_gain_on_the_usual_play(monkeypatch):
    monkeypatch.setattr("training.ppo.advice.REVIVAL", 0)
    regrets = np.array([-0.05, 0.05, -0.02, 0.01])  # beside the usual 0.35; the offer's gain; one that is not rated
    gradient = advised([0.4, 0.3, -np.inf, -np.inf], [-np.inf, -np.inf, 0.02, -np.inf], [0.0] * 4)
    assert gradient == pytest.approx((regrets - regrets.mean()) / 4, abs=1e-6)


@pytest.mark.parametrize(("gain", "pull"), [(0.02, -0.002), (-0.02, 0)])
def test_advice_revives_a_good_action_that_the_policy_never_takes(gain, pull):
    assert advised([0.3, -np.inf], [-np.inf, gain], [0.0, -30.0])[1] == pytest.approx(pull, abs=1e-6)


def test_a_teachers_weight_moves_a_policy_towards_the_action_that_it_rates_best():
    sizes = {"widths": [16], "site_width": 0, "envs": 2, "rollout": 2}
    settings = PPOSettings(game="ranbhoomi", **sizes, learning_rate=0.01, teacher_weight=100)
    (game,) = games = settings.games()
    learner = PPOLearner(settings, Setup(games, [ScriptedAgent(game, "greedy")]))
    rollout = played(tables(game, size=1, network=learner.network), 1)
    state, taken = rollout.states[0, :1], rollout.steps["action"][0, 0]
    best = next(action for action in game.legal_actions(state) if action != taken)
    ratings = new_ratings(1, len(game.action_names))
    ratings.chances[0], ratings.chances[0, best] = 0.2, 0.3
    buffer = Buffer(rollout, learner.network, 1, 1)
    buffer.consult(SimpleNamespace(rate=lambda decisions: ratings))
    learner.ppo.target_kl = None
    for _ in range(60):
        learner.ppo.reinforce(buffer, 1)
    assert read_at(learner.agent(), state).probabilities[best] > 0.9


def test_a_teachers_weight_is_refused_if_the_teacher_gives_no_ratings(tmp_path):
    with pytest.raises(InputError, match="teacher_weight: needs a teacher that rates"):
        tiny_run(tmp_path, teacher="heuristic", teacher_weight=1)


@pytest.mark.parametrize("share", [1, 0.01])
@pytest.mark.parametrize(("envs", "rollout", "minibatch"), [(2, 1, 2), (3, 3, 2), (5, 13, 64), (2, 2, 1000)])
def test_no_accepted_sizes_break_the_weights(envs, rollout, minibatch, share):
    sizes = {"envs": envs, "rollout": rollout, "minibatch": minibatch, "fitted_share": share}
    settings = PPOSettings(game="vediic", widths=[8], site_width=4, **sizes)
    games = settings.games()
    learner = PPOLearner(settings, Setup(games, [ScriptedAgent(games[0], "greedy")]))
    learner.learn(0.0)
    counts = [len(batch.actions) for batch in learner.ppo.rollout_buffer.get(minibatch)]
    assert share < 1 or sum(counts) == envs * rollout
    assert min(counts) >= 1
    assert all(torch.isfinite(weight).all() for weight in learner.network.parameters())
