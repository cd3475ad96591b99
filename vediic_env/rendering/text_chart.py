"""A board's spots and paths as lines of text."""

from collections.abc import Mapping

from vediic_env.data import Board, spot_order

COLUMNS_APART, ROWS_APART = 8, 2


def chart_lines(board: Board, labels: Mapping[str, str]) -> list[str]:
    """Draw the board where its chess names place it, or else list each spot with its neighbours."""
    if not board.coordinates and not board.paths and all(house.edges for house in board.houses):
        return _drawn(board, labels)
    width = max(map(len, labels.values()))
    return [
        f"{labels[spot]:<{width}}  next to {' '.join(sorted(board.neighbours[spot], key=spot_order))}"
        for spot in board.spots
    ]


def _drawn(board: Board, labels: Mapping[str, str]) -> list[str]:
    grid = {spot: map(int, board.point(spot)) for spot in board.spots}
    at = {spot: (COLUMNS_APART * x, -ROWS_APART * y) for spot, (x, y) in grid.items()}
    letters: dict[tuple[int, int], str] = {}
    for one, other in board.steps:
        (x, y), across, down = at[one], at[other][0] - at[one][0], at[other][1] - at[one][1]
        stroke = "-" if not down else "|" if not across else "\\" if across * down > 0 else "/"
        length = abs(down or across)
        letters |= {(x + across * n // length, y + down * n // length): stroke for n in range(1, length)}
    for spot, (x, y) in at.items():
        label = f" {labels[spot]} "
        letters |= {(x - len(label) // 2 + n + 1, y): letter for n, letter in enumerate(label)}
    columns, rows = (range(min(values), max(values) + 1) for values in zip(*letters, strict=True))
    return ["".join(letters.get((x, y), " ") for x in columns).rstrip() for y in rows]
