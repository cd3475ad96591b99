"""Boards of other shapes, as tables. The first seven houses are R houses with a main tile of their planet's colour."""

from tests.vediic.scenes import COLORS


def board_of(rings):
    houses = [
        {
            "tile": COLORS[house % 7],
            "retrograde": list(COLORS[house : house + 1]),
            "corners": [f"{spot} {COLORS[(house + step + 1) % 7]}" for step, spot in enumerate(ring[::2])],
            "edges": ring[1::2],
        }
        for house, ring in enumerate(rings)
    ]
    return {"houses": houses}


def necklace(spots):
    """Twelve houses in a loop, each sharing a corner with the next. Spots run a1 to a8, b1 and on; at least 60."""
    names = [f"{'abcdefghi'[number // 8]}{number % 8 + 1}" for number in range(spots)]
    rings, first = [], 0
    for house in range(12):
        end = first + (7 if house < (spots - 60) // 2 else 5)
        rings.append([*names[first : end - 1], names[end % spots], names[end - 1]])
        first = end
    return board_of(rings)


def one_square():
    """Eight spots, which all twelve houses share."""
    return board_of([["a1", "b1", "c1", "c2", "c3", "b3", "a3", "a2"]] * 12)
