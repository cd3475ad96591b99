"""Compiled code trusts a script's action, so no weights that a user may give can make it illegal."""

import random

import pytest

import agents
from agents.scripted import LARGEST_WEIGHT, ScriptedAgent
from gamecore import InputError
from gamecore.registry import make_game
from gamecore.table import Table
from gamecore.view import Decisions


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("heuristic:yellow=-1e12", "from -100 to 100"),
        ("greedy:noise=1", "no weights"),
        ("random:noise=1", "no weights"),
    ],
)
def test_weights_that_could_not_be_honoured_are_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        agents.load(name, make_game("vediic"))


@pytest.mark.parametrize(("name", "rules"), [("vediic", "standard"), ("vediic", "extended"), ("ranbhoomi", "hard")])
def test_the_wildest_weights_still_choose_legal_actions(name, rules):
    game, rng = make_game(name, rules, max_rounds=25), random.Random(0)
    keys = ScriptedAgent(game, "heuristic").weights
    for seed in range(60):
        weights = {key: rng.choice([-LARGEST_WEIGHT, 0, 1, LARGEST_WEIGHT]) for key in keys}
        agent, table = ScriptedAgent(game, "heuristic", **weights), Table(game, seed)
        table.resolve_chance()
        while legal := game.legal_actions(table.state):
            action = int(agent.choose(Decisions.single(game, table.state, seed))[0])
            assert action in legal, weights
            table.play(action)
            table.resolve_chance()
