"""Boards that the rule book allows: a built-in board's spots and paths, with every colour dealt anew."""

import random
from collections.abc import Sequence
from typing import Any

from gamecore.reading.data_tables import shuffle


def shuffled_houses(houses: list[dict[str, Any]], colors: Sequence[str], number: int) -> list[dict[str, Any]]:
    """Share out main and corner tiles as evenly as they go, and give each planet an R house of its own."""
    luck = random.Random(number)
    tiles = _evenly(colors, len(houses), luck)
    retrograde = shuffle([[color] for color in colors] + [[]] * (len(houses) - len(colors)), luck)
    spots = [[corner.split()[0] for corner in house["corners"]] for house in houses]
    corner_tiles = None
    while corner_tiles is None:
        corner_tiles = _deal_corners(tiles, spots, _evenly(colors, sum(map(len, spots)), luck))
    return [
        house | {"tile": tile, "retrograde": planets, "corners": corners}
        for house, tile, planets, corners in zip(houses, tiles, retrograde, corner_tiles, strict=True)
    ]


def _evenly(colors: Sequence[str], count: int, luck: random.Random) -> list[str]:
    order = shuffle(colors, luck)
    return shuffle([order[place % len(order)] for place in range(count)], luck)


def _deal_corners(tiles: list[str], spots: list[list[str]], pile: list[str]) -> list[list[str]] | None:
    """Give each corner the first tile of a colour that its house lacks; None if the pile runs out of such."""
    dealt = []
    for tile, corners in zip(tiles, spots, strict=True):
        fitting = [color for color in dict.fromkeys(pile) if color != tile][: len(corners)]
        if len(fitting) < len(corners):
            return None
        for color in fitting:
            pile.remove(color)
        dealt.append([f"{spot} {color}" for spot, color in zip(corners, fitting, strict=True)])
    return dealt
