"""Bots with `act_batch`, in this process. tests/tournaments has them in their own."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import agents
from agents.entrants import entrant
from agents.play.arena import Arena
from gamecore import InputError
from gamecore.registry import make_game
from gamecore.table import Table
from gamecore.view import Decisions
from tests.core.playing import every_game
from tests.tournaments.bots import Linear, LinearBatched


def outcome(result):
    return result.decisions, result.mean_rounds, [one.win_rate for one in result.agents], result.seat_win_rates


class Keeper:
    """Keeps each batch, and plays the last legal action."""

    def __init__(self):
        self.batches = []

    def act_batch(self, batch):
        self.batches.append(batch)
        return [int(mask.nonzero()[0][-1]) for mask in batch.action_mask]


@every_game
def test_a_match_has_the_same_results_with_act_batch_as_with_act(name):
    one, many = (
        agents.match(name, [bot, "greedy", "random"], games=6, max_rounds=25) for bot in (Linear, LinearBatched)
    )
    assert outcome(one) == outcome(many)


def test_one_call_decides_for_many_games_and_none_is_for_a_forced_move():
    bot = Keeper()
    agents.match("vediic", [bot, "greedy"], games=40, max_rounds=3)
    assert len(bot.batches[0]) == 40
    assert all((batch.action_mask.sum(axis=1) > 1).all() for batch in bot.batches)


def test_a_rows_own_random_number_does_not_depend_on_the_rest_of_its_batch():
    game, bot = make_game("ranbhoomi"), Keeper()
    table = Table(game)
    table.resolve_chance()
    for seeds in ([5], [4, 5, 6]):
        rows = np.zeros(len(seeds), np.int64)
        entrant(bot, game).compiled.choose(Decisions(table.state, game.rules, rows, rows, np.array(seeds, np.uint64)))
    alone, among = (batch.uniform for batch in bot.batches)
    assert alone[0] == among[1] != among[0]
    assert 0 <= among.min() <= among.max() < 1


def test_a_batch_holds_the_seats_observation_and_nothing_that_depends_on_hidden_cards():
    game, bot = make_game("ranbhoomi"), Keeper()
    table = Table(game, seed=3)
    table.resolve_chance()
    other = game.resampled(table.state, table.actor, seed=5)
    assert game.position(other) != game.position(table.state)
    for state in (table.state, other):
        entrant(bot, game).compiled.choose(Decisions.single(game, state, seed=1))
    np.testing.assert_equal(*map(vars, bot.batches))
    np.testing.assert_equal(bot.batches[0].observation[0], game.observation(table.state, table.actor))
    np.testing.assert_equal(bot.batches[0].compact_observation[0], table.view(table.actor).compact_observation)


def first_legal(batch):
    return batch.action_mask.argmax(axis=1)


def with_third(batch, action):
    batch.action_mask[2] = 1  # its own copy, which decides nothing
    return np.where(np.arange(len(batch)) == 2, action, first_legal(batch))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda batch: first_legal(batch)[:-1], r"0 of vediic: act_batch should return 4 whole .* shape \(3,\)"),
        (lambda batch: first_legal(batch)[:, None], r"shape \(4, 1\)"),
        (lambda batch: first_legal(batch) * 1.0, "float64"),
        (lambda batch: first_legal(batch) > 0, "bool"),
        (lambda batch: [0.5] * 4, "holds 0.5"),
        (lambda batch: None, "not None"),
        (lambda batch: 1 / 0, "ZeroDivisionError"),
        (lambda batch: with_third(batch, batch.action_mask[2].argmin()), "game 2 of vediic: .* is not legal now"),
        (lambda batch: with_third(batch, -1), "game 2 of vediic: action -1"),
        (lambda batch: with_third(batch, 10**9), "game 2 of vediic: action 1000000000"),
    ],
)
def test_a_wrong_answer_is_refused_with_the_bot_and_the_game_before_any_game_moves(answer, words):
    game, slots = make_game("vediic"), np.arange(4)
    bot = entrant(type("Sloppy", (), {"act_batch": staticmethod(answer)}), game).compiled
    arena = Arena([game], [bot], 4, seed=0)
    arena.begin(slots, slots, slots, np.zeros((4, game.players), np.int64))
    before = arena.states.tobytes()
    with pytest.raises(InputError, match=f"^Sloppy failed in .*{words}"):
        arena.play(slots)
    assert arena.states.tobytes() == before


def test_a_batched_bot_is_an_envs_opponent_and_a_plain_agent():
    table = Table(make_game("vediic"))
    table.resolve_chance()
    view = table.view(table.actor)
    assert agents.load(LinearBatched, table.game).act(view) == Linear().act(view)


def test_stdout_is_given_back_after_two_bots_have_thought_at_once():
    stdout, began = sys.stdout, [threading.Event(), threading.Event()]

    class Waiting(Keeper):
        def __init__(self, number, wait):
            super().__init__()
            self.number, self.wait = number, wait

        def act_batch(self, batch):
            began[self.number].set()
            self.wait(60)
            return super().act_batch(batch)

    def play(bot):
        agents.match("vediic", [bot, "random"], games=2, max_rounds=1)

    with ThreadPoolExecutor(2) as pool:  # the first to begin is the first to end
        first = pool.submit(play, Waiting(0, began[1].wait))
        began[0].wait(60)
        pool.submit(play, Waiting(1, first.result)).result()
    assert sys.stdout is stdout
