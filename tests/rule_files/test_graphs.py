"""A Vediic board may be any connected graph."""

import itertools
import math
from pathlib import Path
from xml.etree import ElementTree

import pytest

import kreeda
from gamecore import InputError
from gamecore.registry import make_game
from tests.rule_files.graphs import graph_board, line, scattered, towns
from tests.vediic.scenes import scene, seat
from vediic_env.data import Board
from vediic_env.rendering.geometry import chart_of
from vediic_env.rendering.text_chart import chart_lines

pytestmark = pytest.mark.usefixtures("folder")

# House 2 of the built-in board, with two spots on its top side and no tile at a9.
RING = {"houses": {2: {"ring": "e9 purple, d9, b9, a9 none, b8, c7 yellow, d8"}}}
HEAP = graph_board({f"p{n}": [1, 1] for n in range(64)}, [[f"p{n}" for n in range(64)]])
BOARDS = {"towns": towns(), "line": line(30), "scattered": scattered(64, 3), "heap": HEAP, "ring": RING}


def test_a_pawn_moves_along_the_paths_and_trades_where_a_house_activates():
    board = towns()
    board["houses"][8]["activates"] = {"Mars": "Delhi"}
    game = scene(
        seat("delhi surat", blue=2), seat("pune pune"), players=2, board=board, planets={"red": 9}, move_range=1
    )
    assert {"exchange red", "move 0 kochi", "move 0 indore", "move 0 hub", "move 1 patna"} <= set(game.legal())
    assert "move 0 patna" not in game.legal()


def test_a_ring_may_have_several_spots_on_a_side_and_a_corner_without_a_tile():
    board = Board.model_validate(RING)
    assert [board.neighbours[spot] for spot in ("d9", "b9")] == [{"e9", "b9"}, {"d9", "a9"}]
    assert board.houses[1].activated_by("blue") == {"d9", "b9", "b8", "d8"}
    assert board.houses[1].activated_by("green") == set()
    assert (board.warnings(), chart_of(board).boxed) == ([], set())


@pytest.mark.parametrize("name", BOARDS)
def test_any_graph_is_written_out_and_drawn_with_its_spots_apart(name):
    game = kreeda.rules("vediic", board=BOARDS[name], out="all.toml").game
    assert make_game("vediic", "all.toml").resolved_options() == game.resolved_options()
    picture = ElementTree.fromstring(game.draw(game.new_state()))
    spots = [group for group in picture.iter() if group.get("class") == "spot"]
    assert sorted(group.get("data-spot") for group in spots) == sorted(game.options.board.spots)
    points = [[float(word) for word in group.get("transform")[10:].split(")")[0].split()] for group in spots]
    assert min(itertools.starmap(math.dist, itertools.combinations(points, 2))) > 55
    assert all(40 < value < 880 for point in points for value in point)
    assert sum(group.get("class") == "house" for group in picture.iter()) == 12


def test_a_path_bends_round_a_spot_that_it_does_not_join():
    chart = chart_of(Board.model_validate(towns()))
    ends, control = (chart.at["agra"], chart.at["kanpur"]), chart.paths["agra", "kanpur"]
    middle = [(one + other + 2 * pull) / 4 for one, other, pull in zip(*ends, control, strict=True)]
    assert math.dist(middle, chart.at["hub"]) > 40


def test_a_graph_is_listed_as_text():
    board = Board.model_validate(line(10))
    assert chart_lines(board, {spot: spot for spot in board.spots})[8:] == ["9   next to 8 10", "10  next to 9"]


def test_games_on_a_graph_are_played_to_their_end():
    result = kreeda.match("vediic", ["heuristic", "random"], board=towns(), games=40, workers=1)
    assert result.truncated == 0


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"paths": ["1 2 3 4", "5 6 7 8"]}, "in pieces: no path leads from 1 to 5"),
        ({"paths": ["1 2 3 4 5 6 7 8 nine"]}, "unknown spot 'nine'.* needs coordinates"),
        ({"paths": ["1 2 3 4 5 6 7 8 8"]}, "8 cannot lead to itself"),
        ({"paths": ["1", "2"]}, "each is a line of spots"),
        ({"paths": []}, "needs paths"),
        ({"coordinates": {"1": [1, 2, 3]}}, "should be two numbers"),
        ({"coordinates": {"1": [math.nan, 2]}}, "finite"),
        ({"coordinates": {"<b>": [1, 2]}}, "letters or digits"),
        ({"houses": [{"tile": "red"}] * 12}, "house 1: needs its corners and edges, a ring, or"),
    ],
)
def test_a_bad_graph_is_refused(change, fault):
    with pytest.raises(InputError, match=fault):
        make_game("vediic", board=line(8) | change)


def test_two_houses_that_disagree_about_a_side_are_warned_of():
    Path("my.toml").write_text('[board.houses.2]\nedges = "c9 b7 d8"')
    (warning,) = kreeda.rules("vediic", check="my.toml").warnings
    assert "between a9 and c7, house 2 has b7 but house 3 has b8" in warning
