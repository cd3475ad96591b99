import pytest

from gamecore import InputError
from tests.vediic.boards import necklace, one_square
from tests.vediic.rule_book import HOUSES, R_HOUSE, SPOTS, STEPS
from tests.vediic.scenes import Scene, position_of, scene, seat
from vediic_env import vediic_v0


def built_in_board():
    return vediic_v0.env().game.resolved_options()["board"]


def test_the_built_in_board_is_the_reconstruction_and_says_so():
    board = built_in_board()
    houses = [(house["tile"], ", ".join(house["corners"]), " ".join(house["edges"])) for house in board["houses"]]
    assert tuple(houses) == HOUSES
    assert {color: n for n, house in enumerate(board["houses"], 1) for color in house["retrograde"]} == R_HOUSE
    assert board["reconstructed"]


def test_an_edge_is_one_step_from_its_two_corners_and_there_are_no_other_steps():
    assert len(SPOTS) == 37
    game = Scene(players=2, move_range=1)
    for spot in SPOTS:
        game.env.reset(seed=0, options={"position": position_of(seat(f"{spot} a3", blue=1), players=2)})
        assert game.reach() == STEPS[spot]


def test_the_last_of_64_spots_is_a_spot_like_any_other():
    # h8 is the edge between h4 and a1 of house 12, whose main tile is red.
    on_the_ring = {"players": 2, "board": necklace(64), "planets": {"red": 12}}
    game = scene(seat("h4 c1", red=2), seat("h8 d1"), **on_the_ring)
    assert len(game.env.action_names) == 136 + 2 * (64 - 37)
    game.play("move 0 h8", "play red")
    assert game.each("pawns") == [["h8", "c1"], ["h4", "d1"]]
    assert "exchange red" in scene(seat("h8 c1", red=2), seat("d1 d2"), **on_the_ring).legal()


def test_without_the_retrograde_rule_the_r_house_is_an_ordinary_house():
    in_r_house = {"players": 2, "board": necklace(64), "planets": {"yellow": 1}}
    seats = seat("a2 a2", red=2), seat("d1 d2")
    assert "exchange yellow" in scene(*seats, retrograde=False, **in_r_house).legal()
    assert "exchange yellow" not in scene(*seats, **in_r_house).legal()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tile": "pink"}, "pink"),
        ({"retrograde": []}, "purple needs exactly one retrograde house, not 0"),
        ({"retrograde": ["purple", "red"]}, "red needs exactly one retrograde house, not 2"),
        ({"edges": ["d8", "d6", "f6"]}, "4 corners need as many edges"),
        ({"edges": ["d8", "d6", "f6", "e5"]}, "twice"),
        ({"edges": ["d8", "d6", "f6", "middle"]}, "middle"),
        ({"corners": ["e9", "c7", "e5", "g7"]}, "a spot and a colour"),
        ({"corners": ["e9 blue", "c7 red"], "edges": ["d8", "d6"]}, "at least 3 corners"),
        ({"corners": ["x1 red", "x3 red", "x5 red"], "edges": ["x2", "x4", "x6"]}, "in pieces"),
        ({"corner": []}, "did you mean 'corners'"),
    ],
)
def test_a_bad_house_is_refused(change, cause):
    board = built_in_board()
    board["houses"][0] |= change
    with pytest.raises(InputError, match=cause):
        vediic_v0.env(board=board)


def test_a_board_has_twelve_houses_and_room_for_every_pawn_on_at_most_64_spots():
    with pytest.raises(InputError, match="12 houses, not 11"):
        vediic_v0.env(board={"houses": built_in_board()["houses"][:11]})
    with pytest.raises(InputError, match="limit of 64"):
        vediic_v0.env(board=necklace(66))
    with pytest.raises(InputError, match="too few for 5 players"):
        vediic_v0.env(board=one_square(), players=5)
