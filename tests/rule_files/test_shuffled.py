"""The series of plausible boards and decks."""

from collections import Counter

import pytest

from gamecore.registry import make_game
from ranbhoomi_env.data import Deck
from tests.vediic.scenes import COLORS
from vediic_env.data import Board


@pytest.mark.parametrize("layout", ["north_indian", "sri_lankan"])
def test_shuffled_boards_agree_with_the_book_and_differ(layout):
    original = Board.model_validate(layout)
    boards = [Board.model_validate(f"shuffled:{number}:{layout}") for number in range(40)]
    assert len({str(board.houses) for board in boards}) == 40
    for board in boards:
        assert (board.neighbours, board.reconstructed, board.warnings()) == (original.neighbours, True, [])
        assert sorted(len(house.retrograde) for house in board.houses) == [0] * 5 + [1] * 7
        main = Counter(house.tile for house in board.houses)
        assert {main[color] for color in COLORS} == {1, 2}
        corners = [[corner.split()[1] for corner in house.corners] for house in board.houses]
        assert set(Counter(tile for tiles in corners for tile in tiles).values()) == {5, 6}
        assert all(
            len({house.tile, *tiles}) == len(tiles) + 1 for house, tiles in zip(board.houses, corners, strict=True)
        )


def test_shuffled_decks_have_the_books_21_kinds_and_44_cards_and_differ():
    def without_copies(deck):
        return [card.model_dump(exclude={"copies"}) for card in deck.cards]

    decks = [Deck.model_validate(f"shuffled:{number}") for number in range(40)]
    assert len({deck.cards for deck in decks}) == 40
    for deck in decks:
        assert (len(deck.cards), deck.size) == (21, 44)
        assert {card.copies for card in deck.cards} <= {1, 2, 3, 4}
        assert without_copies(deck) == without_copies(Deck.model_validate("divyastras"))


@pytest.mark.parametrize(("game", "option"), [("vediic", "board"), ("ranbhoomi", "cards")])
def test_one_policy_fits_the_whole_series(game, option):
    usual, shuffled = make_game(game), make_game(game, **{option: "Shuffled: 7"})
    assert (shuffled.action_names, shuffled.observation_names) == (usual.action_names, usual.observation_names)
    assert shuffled.rules.tobytes() != usual.rules.tobytes()
    assert shuffled.rules.tobytes() == make_game(game, **shuffled.resolved_options()).rules.tobytes()


def test_the_series_stay_as_first_published():
    house = Board.model_validate("shuffled:1").houses[11]
    assert (house.tile, house.corners) == ("red", ("i9 yellow", "e9 blue", "g7 purple"))
    assert "".join(str(card.copies) for card in Deck.model_validate("shuffled:1").cards) == "311242122223222223213"
