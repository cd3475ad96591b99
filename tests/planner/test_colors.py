"""Where no rule tells one seat's colour from another's, the planner cannot either."""

import numpy as np
import pytest

import agents
from agents.entrants import entrant
from agents.play.games import play_games
from agents.play.schedule import Schedule
from gamecore.game import copy_states
from gamecore.registry import make_game
from gamecore.view import Decisions
from tests.planner.tables import every_state

SYMMETRIC = {"favoritism": 1, "retrograde": False, "starting_cards": 0}
ALMS = "def round_ends(table):\n    for seat in range(table.players):\n        table.take_from_bank(seat, {}, 1)\n"


def relabelled(game, states, seed=0):
    """Deal the seats other colours, those that nobody had among them."""
    other, rng = copy_states(states), np.random.default_rng(seed)
    for colors in other["color"]:
        colors[: game.players] = rng.permutation(len(game.options.colors_in_play))[: game.players]
    return other


def after_the_colours_are_dealt(game, states):
    return np.ascontiguousarray(states[np.argmax(states["justice"] >= 0) :])


def opinions(agent, game, states):
    slots = np.flatnonzero(states["actor"] >= 0)
    decisions = Decisions(states, game.rules, slots, 0 * slots, slots.astype(np.uint64))
    return (
        agent.win_chances(states).tolist(),
        np.array(agent.rate(decisions)).tolist(),
        agent.choose(decisions).tolist(),
    )


def is_colour_blind(name, game, states):
    agent, states = agents.load(name, game), after_the_colours_are_dealt(game, states)
    return opinions(agent, game, states) == opinions(agent, game, relabelled(game, states))


@pytest.mark.parametrize("name", ["planner", "level:5"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"players": 3, "board": "shuffled:3", "victims_per_purple": 1},
        {"players": 5, "board": "sri_lankan", "orange": False, "donations_per_turn": 1, "win_cards": 2},
    ],
)
def test_relabelling_the_seats_colours_changes_no_win_chance_and_no_choice(name, options):
    for seed in range(3):
        assert is_colour_blind(name, *every_state("vediic", seed=seed, **SYMMETRIC | options))


@pytest.mark.parametrize("brought", [{"favoritism": 2}, {"favoritism": 0}, {"retrograde": True}, {"ascension": True}])
def test_a_colour_counts_once_it_brings_something(brought):
    assert not is_colour_blind("planner", *every_state("vediic", **SYMMETRIC | brought))


@pytest.mark.parametrize(("color", "is_blind"), [('"gray"', True), ("table.color(seat)", False)])
def test_under_a_house_rule_a_colour_counts_only_if_the_rule_reads_it(color, is_blind, tmp_path):
    (tmp_path / "alms.py").write_text(ALMS.format(color))
    game = make_game("vediic", house_rules=tmp_path / "alms.py", max_rounds=6, **SYMMETRIC)
    assert is_colour_blind("planner", game, every_state("vediic", **SYMMETRIC)[1]) == is_blind


def test_among_equal_colours_the_first_seat_picks_each_in_its_turn():
    game = make_game("vediic", colors="pick", max_rounds=1, **SYMMETRIC)
    deals = np.arange(70)
    played = play_games(game, [entrant("planner", game)], Schedule(deals, deals, np.zeros((70, 4), np.int64)), 0)
    assert len(set(played.final_states["color"][:, 0].tolist())) == 7
