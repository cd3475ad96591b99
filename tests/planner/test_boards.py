"""Rows that belong to one board."""

import numpy as np
import pytest
import tomlkit

from agents.planner import Planner
from agents.planner.layout import boards_in
from agents.planner.weights import read_planner
from agents.weights.files import write_weights
from gamecore import InputError
from gamecore.game import join_records
from gamecore.registry import make_game
from tests.planner.tables import every_state
from tests.vediic.boards import necklace
from training.planner import SelfPlay, SelfPlaySettings

UNMET = "shuffled:7"


def chances(game, states, tensors):
    return Planner(game, tensors).win_chances(states)


def general(tensors):
    return {name: tensor for name, tensor in tensors.items() if not name.startswith("board.")}


def fitted(variants, **settings):
    run = SelfPlay(variants, init=read_planner(variants[0]), settings=SelfPlaySettings(0.01, 0.7, 1536), **settings)
    run.iterate(0)
    return run.tensors()


@pytest.mark.parametrize(("board", "is_known"), [("north_indian", True), ("sri_lankan", True), (UNMET, False)])
def test_the_shipped_rows_speak_on_their_own_boards_alone(board, is_known):
    game, states = every_state("vediic", board=board)
    shipped = read_planner(game).tensors
    assert np.array_equal(chances(game, states, shipped), chances(game, states, general(shipped))) != is_known


def test_a_board_is_known_under_any_name_and_not_with_one_tile_changed():
    game, states = every_state("vediic")
    shipped, board = read_planner(game).tensors, game.resolved_options()["board"]
    renamed = make_game("vediic", max_rounds=6, board=board | {"name": "Mine", "reconstructed": False})
    assert np.array_equal(chances(renamed, states, shipped), chances(game, states, shipped))
    first, second, *rest = board["houses"]
    changed = make_game("vediic", max_rounds=6, board=board | {"houses": [first, second | {"tile": "red"}, *rest]})
    assert np.array_equal(chances(changed, states, shipped), chances(changed, states, general(shipped)))


def test_a_batch_may_mix_boards():
    played = [every_state("vediic", board=board) for board in ("north_indian", UNMET, "sri_lankan")]
    planner, rules = Planner(played[0][0]), join_records([game.rules for game, _ in played])
    mixed = join_records([states[at : at + 1] for at in range(60, 80) for _, states in played])
    together = planner.win_chances(mixed, rules, np.arange(60) % 3)
    for number, (game, states) in enumerate(played):
        assert np.array_equal(together[number::3, :4], Planner(game, quiet=True).win_chances(states[60:80]))


def test_fitting_learns_a_new_board_and_keeps_the_known_ones():
    game, states = every_state("vediic", board=UNMET)
    shipped, tensors = read_planner(game).tensors, fitted([game])
    assert len(boards_in(tensors)) == len(boards_in(shipped)) + 1
    assert not np.array_equal(chances(game, states, tensors), chances(game, states, general(tensors)))
    assert all(np.array_equal(tensors[name], shipped[name]) for name in shipped.keys() - general(shipped).keys())


def test_a_board_that_is_seldom_played_gets_no_rows():
    variants = [make_game("vediic", max_rounds=6, board=board) for board in ("north_indian", UNMET)]
    assert boards_in(fitted(variants, shares=[19, 1])) == boards_in(read_planner(variants[0]).tensors)


def test_a_boards_rows_of_another_shape_are_refused(tmp_path):
    game = make_game("vediic")
    tensors = dict(read_planner(game).tensors)
    name = next(name for name in tensors if name.startswith("board."))
    write_weights(tmp_path / "policy.safetensors", "planner", tensors | {name: tensors[name][:-1]}, [game])
    with pytest.raises(InputError, match="do not fit"):
        Planner(game, tmp_path)


def test_a_board_that_is_too_large_for_rows_is_played_and_learnt_by_the_general_features(tmp_path):
    (board_file := tmp_path / "large.toml").write_text(tomlkit.dumps(necklace(64)))
    game, states = every_state("vediic", board=board_file)
    shipped = read_planner(game).tensors
    assert states["pawn"].max() >= 57  # from here on, a row's number would not fit in a slot
    assert np.array_equal(chances(game, states, shipped), chances(game, states, general(shipped)))
    assert boards_in(fitted([game])) == boards_in(shipped)


def test_any_64_bit_number_identifies_a_board():
    assert boards_in({f"board.{-(2**63)}.5.spot": np.zeros(1)}) == [(-(2**63), 5)]
