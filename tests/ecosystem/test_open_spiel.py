import pickle
import random
from pathlib import Path

import numpy as np
import pyspiel
import pytest

from examples import open_spiel_agents
from gamecore import InputError
from gamecore.table import Table
from ranbhoomi_env import ranbhoomi_v0
from vediic_env import vediic_v0

ASKING = Path(__file__).parents[2] / "examples" / "house_rules" / "advance.py"


def dozen():
    from tests.third_game.dozen import dozen_v0

    return dozen_v0.open_spiel()


GAMES = {
    "vediic": lambda: vediic_v0.open_spiel(players=3, max_rounds=5, win_cards=1, board="shuffled:3"),
    "ranbhoomi": lambda: ranbhoomi_v0.open_spiel(players=3, board="short", victory="ranking"),
    "a house rule": lambda: vediic_v0.open_spiel(players=2, max_rounds=2, house_rules=ASKING),
    "a third game": dozen,
}


def states_of(game, seed):
    state, luck = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        yield state
        state = state.child(luck.choice(state.legal_actions()))
    yield state


@pytest.mark.parametrize("name", GAMES)
def test_open_spiels_own_check_passes(name):
    pyspiel.random_sim_test(GAMES[name](), num_sims=1, serialize=True, verbose=False)


@pytest.mark.parametrize("name", ["vediic", "ranbhoomi", "a third game"])
def test_other_hidden_cards_change_no_information_state(name):
    game, luck, changed = GAMES[name](), random.Random(0), 0
    for state in (state for seed in range(3) for state in states_of(game, seed) if state.current_player() >= 0):
        seat = luck.randrange(game.num_players())
        other = state.resample_from_infostate(seat, luck.random)
        assert other.information_state_string(seat) == state.information_state_string(seat)
        assert other.observation_tensor(seat) == state.observation_tensor(seat)
        assert other.legal_actions(seat) == state.legal_actions(seat)
        changed += str(other) != str(state)
    assert changed


@pytest.mark.parametrize("name", ["vediic", "ranbhoomi"])
def test_a_secret_outcome_shows_only_to_those_who_saw_it_and_a_guess_does_not_keep_it(name):
    game, secrets = GAMES[name](), 0
    for state in (state for seed in range(8) for state in states_of(game, seed) if state.is_chance_node()):
        outcomes = state.legal_actions()[:2]
        witnesses = {tuple(game.game.witnesses(state.play.state, one) or range(3)) for one in outcomes}
        if len(outcomes) == 2 and len(witnesses) == 1 and len(saw := witnesses.pop()) < 3:
            blind, (one, other) = min({0, 1, 2} - set(saw)), map(state.child, outcomes)
            if one.current_player() == other.current_player():
                assert one.information_state_string(blind) == other.information_state_string(blind)
                assert one.information_state_string(saw[0]) != other.information_state_string(saw[0])
                guesses = [after.resample_from_infostate(blind, lambda: 0.5) for after in (one, other)]
                assert len({guess.information_state_string(saw[0]) for guess in guesses}) == 1
                secrets += 1
    assert secrets


def test_it_is_the_game_that_the_envs_play():
    game = vediic_v0.open_spiel(players=2, win_cards=1)
    table, luck, state = Table(game.game, seed=5), random.Random(0), game.new_initial_state()
    table.resolve_chance()
    while not table.over:
        table.play(luck.choice(game.game.legal_actions(table.state)))
    for step in table.steps:
        if state.is_chance_node():
            assert sum(chance for _, chance in state.chance_outcomes()) == pytest.approx(1)
        state.apply_action(step.choice)
    assert sorted(state.returns()) == [-1, 1]
    np.testing.assert_array_equal(state.observation_tensor(1), game.game.observation(table.state, 1))
    assert game.state_from(table.view(1)).information_state_string(1) == state.information_state_string(1)
    with pytest.raises(InputError, match="the game is over"):
        state.apply_action(0)


def test_an_illegal_step_is_refused_and_changes_nothing():
    for state in list(states_of(GAMES["vediic"](), 0))[:60]:
        before = str(state), state.history()
        with pytest.raises(InputError):
            state.apply_action(next(one for one in range(10**6) if one not in state.legal_actions()))
        assert (str(state), state.history()) == before


def test_a_game_keeps_its_options_through_its_name_and_a_pickle():
    game = GAMES["vediic"]()
    for again in (pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game))):
        assert again.game.resolved_options() == game.game.resolved_options()
    assert pyspiel.load_game("kreeda_vediic(players=5,rules=extended)").game.options.ascension


def test_the_example_enters_both_algorithms_in_a_match(monkeypatch, capsys):
    monkeypatch.setitem(open_spiel_agents.SHORT_GAME, "max_rounds", 2)
    open_spiel_agents.main(minutes=0.005, games=2, simulations=2)
    assert [line.split()[:2] for line in capsys.readouterr().out.splitlines()[1:]] == [
        ["Learner", "won"],
        ["Searcher", "won"],
    ]
