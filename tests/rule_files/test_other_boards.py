"""Matches and training run on the second built-in board of each game."""

import pytest

import kreeda
from gamecore.registry import make_game
from tests.ecosystem.tiny_training import train_briefly

BOARDS = pytest.mark.parametrize(("game", "board"), [("vediic", "sri_lankan"), ("ranbhoomi", "short")])


def test_the_sri_lankan_chart_is_a_grid_with_four_diagonals():
    board, first = (make_game("vediic", board=name).options.board for name in ("sri_lankan", "north_indian"))
    assert len(board.spots) == 4 * 4 + 2 * 3 * 4 + 4  # crossings, sides of cells, diagonals
    assert [len(house.corners) for house in board.houses] == [4, 3, 3] * 4
    assert board.neighbours["c5"] == {"c6", "c4", "b5", "d5", "b6"}
    for house, original in zip(board.houses, first.houses, strict=True):
        assert (house.tile, house.retrograde) == (original.tile, original.retrograde)


@BOARDS
def test_a_match_is_played_to_its_end(game, board):
    result = kreeda.match(game, ["heuristic", "random"], board=board, games=1000, seed=1, workers=1)
    assert result.truncated == 0
    assert result.agents[0].win_rate > 0.5


@BOARDS
def test_a_policy_trains_and_plays(game, board, tmp_path):
    policy = train_briefly(game, tmp_path / "run", board=board, players=2)
    result = kreeda.match(game, [policy, "random"], board=board, games=4, workers=1)
    assert result.games == 4
    assert result.options["board"]["name"] in ("Sri Lankan chart", "Short track")
