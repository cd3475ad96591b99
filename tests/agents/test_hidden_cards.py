"""No built-in agent may use what its seat cannot see, although it is handed the true state."""

import functools
import pickle
import random

import pytest

import agents
from agents.scripted import styles_of
from agents.spec import KINDS
from gamecore import InputError
from gamecore.table import Table
from gamecore.view import CompiledAgent, Decisions
from tests.core.playing import PLAYER_COUNTS, hidden_card_states, short_game, with_other_hidden_cards

SMALL_BUDGETS = {"mcts": "mcts:50", "expert": "expert:6", "level": "level:3"}
BUILT_IN = [
    (name, SMALL_BUDGETS.get(agent, agent))
    for name in PLAYER_COUNTS
    for agent in (*styles_of(short_game(name)), *KINDS)
]
WITH_CARDS = {"vediic": [("standard", 4), ("extended", 3)], "ranbhoomi": [("hard", 4), ("hard", 2)]}


def choices(agent, game, state, seed):
    seat = int(state["actor"][0])
    from_true_state = int(agent.choose(Decisions.single(game, state, seed))[0])
    return from_true_state, agent.act(Table(game, seed, state=state).view(seat))


@functools.cache
def states_and_twins(game):
    rng = random.Random(0)
    states = hidden_card_states(game, 120)
    return [(state, with_other_hidden_cards(game, state, int(state["actor"][0]), rng)) for state in states]


def count_changed_choices(name, make, count):
    changed = compared = 0
    for rules, players in WITH_CARDS[name]:
        game = short_game(name, rules, players)
        agent = make(game)
        for seed, (state, twins) in enumerate(states_and_twins(game)[:: 120 // count]):
            chosen = choices(agent, game, state, seed)
            assert set(chosen) <= set(game.legal_actions(state))
            for twin in twins:
                changed += choices(agent, game, twin, seed) != chosen
                compared += 1
    assert compared > count
    return changed


@pytest.mark.parametrize(("name", "agent"), BUILT_IN)
def test_other_hidden_cards_change_no_choice(name, agent):
    searches = agent.startswith(("mcts", "expert"))
    assert count_changed_choices(name, lambda game: agents.load(agent, game), 20 if searches else 120) == 0


@pytest.mark.parametrize("name", PLAYER_COUNTS)
def test_an_agent_that_peeks_would_be_caught(name):
    class Peeker(CompiledAgent):
        def __init__(self, game):
            self.game = game

        def choose(self, decisions):
            state = decisions.states
            next_hand = state["hand"][0, (state["actor"][0] + 1) % self.game.players]
            return [self.game.legal_actions(state)[next_hand.argmax() % 2]]

    assert count_changed_choices(name, Peeker, 20) > 0


@pytest.mark.parametrize(("name", "agent"), BUILT_IN)
def test_a_pickled_agent_chooses_alike(name, agent):
    game = short_game(name)
    original = agents.load(agent, game)
    twin = pickle.loads(pickle.dumps(original))
    for seed, state in enumerate(hidden_card_states(game, 5)):
        assert choices(twin, game, state, seed) == choices(original, game, state, seed)


def test_an_agent_is_not_asked_for_a_seat_that_is_not_to_act():
    table = Table(short_game("vediic"))
    table.resolve_chance()
    with pytest.raises(InputError, match="seat 1 is not to act"):
        agents.load("random", table.game).act(table.view(1))
