"""A game's mistakes are refused when it is registered or made, or found by `check_game`."""

import subprocess
import sys
from pathlib import Path

import pytest

import kreeda
from gamecore import InputError
from gamecore.registry import game_class, make_game
from tests.third_game.dozen import Dozen
from vediic_env.game import Vediic

LATE_SCRIPT = """
import kreeda
from agents.scripted import register_scripts
from gamecore.compiler import compiled
from gamecore.pack import Pack
from tests.third_game.dozen import Dozen

@compiled
def always_stop(state, rules, style, legal, stream):
    return 1

Pack(Dozen)  # without its own scripts
kreeda.match("dozen", ["random", "random"], games=10, workers=1)
register_scripts(Dozen, always_stop, {"stopper": {"script": 1}})
print(kreeda.match("dozen", ["stopper", "stopper"], games=100, workers=1).decisions)
"""


def dozen_with(**changes):
    class Changed(Dozen):
        def prepare(self):
            super().prepare()
            vars(self).update(changes)

        def __reduce__(self):
            return Dozen().__reduce__()

    return Changed()


def test_scripts_registered_after_a_match_are_the_ones_that_play():
    root = Path(__file__).parents[2]
    printed = subprocess.run([sys.executable, "-c", LATE_SCRIPT], cwd=root, stdout=subprocess.PIPE, check=True).stdout
    assert int(printed) == 200  # each of two seats stops at once


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"action_names": tuple(map(str, range(700)))}, "700 actions, but a game may have at most 512"),
        ({"outcome_names": tuple(map(str, range(300)))}, "300 outcomes of chance, but a game may have at most 256"),
        ({"players": 9}, "9 seats, but a game may have at most 8"),
    ],
)
def test_a_game_past_a_limit_is_refused_when_it_is_made(changes, cause):
    with pytest.raises(InputError, match=cause):
        dozen_with(**changes)


def test_a_subclass_does_not_take_over_its_bases_name_but_shares_its_pack():
    class Short(Vediic):
        rule_sets = {"standard": {"win_cards": 1}}

    assert game_class("vediic") is Vediic
    assert (make_game("vediic").options.win_cards, Short().options.win_cards) == (3, 1)
    assert kreeda.match(Short(), ["heuristic", "random"], games=8, workers=1).agents[0].win_rate > 0.5


def test_a_second_game_of_one_name_is_refused():
    with pytest.raises(InputError, match=r"the name 'vediic' belongs to vediic_env\.game\.Vediic"):
        type("Short", (Vediic,), {"name": "vediic"})
    assert game_class("vediic") is Vediic


@pytest.mark.parametrize("game", [Dozen, "ranbhoomi", make_game("vediic", max_rounds=3)], ids=str)
def test_a_sound_game_passes_the_check(game):
    assert kreeda.check_game(game, games=1) > 10


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"action_names": ("roll",)}, "an action that has no name"),
        ({"action_names": ("go", "go")}, "both named"),
        ({"outcome_names": Dozen().outcome_names[:7]}, "an unnamed outcome"),
        ({"outcome_names": tuple("abcdefghijkl")}, "do not begin with DIE_NAMES"),
        ({"observation_names": ("card", "room")}, "observe reads or writes out of bounds"),
        ({"observation_high": 0.1}, "the feature 'card' is"),
        ({"position": lambda state, viewer=None: Dozen().position(state)}, "its view of the position changes"),
        ({"load_position": lambda position: Dozen().new_state()}, "load_position does not give back"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_check_names_a_broken_promise(changes, cause):
    with pytest.raises(InputError, match=cause):
        kreeda.check_game(dozen_with(**changes), games=10)
