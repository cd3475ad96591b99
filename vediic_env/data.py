"""The colours, and the board as its data file gives it."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from gamecore.errors import InputError, shorten, unknown
from gamecore.schema import Schema, one_of, plain_name, rows_of

COLOR_NAMES = ("yellow", "purple", "blue", "green", "red", "gray", "orange")
PLANET_NAMES = ("Jupiter", "Saturn", "Venus", "Mercury", "Mars", "Moon", "Sun")
COLOR_ALIASES = {"grey": "gray", "white": "gray"} | {
    planet.lower(): color for planet, color in zip(PLANET_NAMES, COLOR_NAMES, strict=True)
}
HOUSES = 12
MAX_SPOTS = 64
BUILT_IN_BOARDS = Path(__file__).parent / "boards"


def spot_name(text: object) -> str:
    name = plain_name(text)
    if not re.fullmatch(r"[a-z](?:[1-9]|1[0-9]|2[0-6])", name):
        raise InputError(f"a spot is named as in chess, from a1 to z26, not {shorten(text)}")
    return name


def grid_point(spot: str) -> tuple[int, int]:
    """Give a spot's column and row, with a1 at (0, 0) in the bottom left."""
    return ord(spot[0]) - ord("a"), int(spot[1:]) - 1


def corner_text(text: object) -> str:
    words = re.findall(r"[^\W_]+", plain_name(text))
    if len(words) != 2:
        raise InputError(f"a corner is a spot and a colour, such as 'e9 blue', not {shorten(text)}")
    spot, color = words[::-1] if words[0].isalpha() and not words[1].isalpha() else words
    if COLOR_ALIASES.get(color, color) not in COLOR_NAMES:
        raise unknown("colour", color, COLOR_NAMES)
    return f"{spot_name(spot)} {COLOR_ALIASES.get(color, color)}"


def listed_words(value: object) -> object:
    """Read "d8 d6, f6" as a list; keep a list."""
    return re.findall(r"[^,;\s]+", value) if isinstance(value, str) else value


def listed_corners(value: object) -> object:
    """Read "e9 blue, c7 red" or {e9 = "blue", c7 = "red"} as a list; keep a list."""
    if isinstance(value, dict):
        return [f"{spot} {color}" for spot, color in value.items()]
    return value.split(",") if isinstance(value, str) else value


Color = Annotated[str, one_of("colour", COLOR_NAMES, COLOR_ALIASES)]
Spot = Annotated[str, BeforeValidator(spot_name)]
Corner = Annotated[str, BeforeValidator(corner_text)]


class House(Schema):
    tile: Color = Field(description="The colour of the main tile.")
    retrograde: Annotated[tuple[Color, ...], BeforeValidator(listed_words)] = Field(
        (), description="The planets whose R house this is."
    )
    corners: Annotated[tuple[Corner, ...], BeforeValidator(listed_corners)] = Field(
        description="In order round the house: each spot, with the colour of this house's tile there."
    )
    edges: Annotated[tuple[Spot, ...], BeforeValidator(listed_words)] = Field(
        description="The spot between each corner and the next; the last closes the ring."
    )

    @cached_property
    def corner_tiles(self) -> dict[str, str]:
        """The colour of this house's tile at each corner, in the order of the ring."""
        return dict(corner.split() for corner in self.corners)

    @model_validator(mode="after")
    def _check_ring(self) -> Self:
        if len(self.corners) < 3:
            raise InputError(f"a house needs at least 3 corners, not {len(self.corners)}")
        if len(self.edges) != len(self.corners):
            raise InputError(f"{len(self.corners)} corners need as many edges, not {len(self.edges)}")
        ((spot, times),) = Counter([*(corner.split()[0] for corner in self.corners), *self.edges]).most_common(1)
        if times > 1:
            raise InputError(f"the spot {spot} stands twice in this house")
        return self

    def activated_by(self, color: str) -> set[str]:
        corners = {spot for spot, tile in self.corner_tiles.items() if tile == color}
        return corners | set(self.edges if self.tile == color else ())

    def steps(self) -> list[tuple[str, str]]:
        ring = list(self.corner_tiles)
        return [(edge, ring[(i + side) % len(ring)]) for i, edge in enumerate(self.edges) for side in (0, 1)]


class Board(Schema):
    name: str = Field("Own board", max_length=80, description="Shown in pictures and reports.")
    reconstructed: bool = Field(False, description="Not the published board: reports then say so.")
    houses: Annotated[tuple[House, ...], rows_of(House, "house")] = Field(
        description="The 12 houses, from house 1. Spots are named as in chess, with a1 at the bottom left."
    )

    @cached_property
    def spots(self) -> tuple[str, ...]:
        named = {spot for house in self.houses for spot in (*house.corner_tiles, *house.edges)}
        return tuple(sorted(named, key=grid_point))

    @cached_property
    def neighbours(self) -> dict[str, set[str]]:
        neighbours: dict[str, set[str]] = {spot: set() for spot in self.spots}
        for house in self.houses:
            for edge, corner in house.steps():
                neighbours[edge].add(corner)
                neighbours[corner].add(edge)
        return neighbours

    def within(self, spot: str, steps: int) -> set[str]:
        """Give the spots up to `steps` away, this one included."""
        reached = frontier = {spot}
        for _ in range(steps):
            frontier = {other for near in frontier for other in self.neighbours[near]} - reached
            reached = reached | frontier
        return reached

    def retrograde_house(self, color: str) -> int:
        return next(n for n, house in enumerate(self.houses, 1) if color in house.retrograde)

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if len(self.houses) != HOUSES:
            raise InputError(f"a board has {HOUSES} houses, not {len(self.houses)}")
        if len(self.spots) > MAX_SPOTS:
            raise InputError(f"{len(self.spots)} spots are more than the limit of {MAX_SPOTS}")
        for color in COLOR_NAMES:
            count = sum(house.retrograde.count(color) for house in self.houses)
            if count != 1:
                raise InputError(f"{color} needs exactly one retrograde house, not {count}")
        apart = set(self.spots) - self.within(self.spots[0], len(self.spots))
        if apart:
            raise InputError(f"the board is in pieces: no path leads from {self.spots[0]} to {min(apart)}")
        self._check_shared_edges()
        return self

    def _check_shared_edges(self) -> None:
        """Catch a mistyped edge, which would add steps that the real board lacks."""
        first_seen: dict[str, tuple[str, int]] = {}
        for number, house in enumerate(self.houses, 1):
            ring = list(house.corner_tiles)
            for edge, *ends in zip(house.edges, ring, [*ring[1:], ring[0]], strict=True):
                between = " and ".join(sorted(ends))
                earlier, there = first_seen.setdefault(edge, (between, number))
                if earlier != between:
                    raise InputError(
                        f"the edge {edge} lies between {earlier} in house {there},"
                        f" but between {between} in house {number}"
                    )
