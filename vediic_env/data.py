"""The colours, and the board as its data file gives it."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from gamecore.errors import InputError, shorten, unknown
from gamecore.schema import Schema, one_of, plain_name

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
    spot, _, color = plain_name(text).partition("_")
    if not color:
        raise InputError(f"a corner is a spot and a colour, such as 'e9 blue', not {shorten(text)}")
    if COLOR_ALIASES.get(color, color) not in COLOR_NAMES:
        raise unknown("colour", color, COLOR_NAMES)
    return f"{spot_name(spot)} {COLOR_ALIASES.get(color, color)}"


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Color = Annotated[str, one_of("colour", COLOR_NAMES, COLOR_ALIASES)]
Spot = Annotated[str, BeforeValidator(spot_name)]


class House(Schema):
    tile: Color
    retrograde: Annotated[tuple[Color, ...], BeforeValidator(as_list)] = ()
    corners: tuple[Annotated[str, BeforeValidator(corner_text)], ...]
    edges: tuple[Spot, ...]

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
        if len({*self.corner_tiles, *self.edges}) < 2 * len(self.edges):
            raise InputError("a spot stands twice in this house")
        return self

    def activated_by(self, color: str) -> set[str]:
        corners = {spot for spot, tile in self.corner_tiles.items() if tile == color}
        return corners | set(self.edges if self.tile == color else ())

    def steps(self) -> list[tuple[str, str]]:
        ring = list(self.corner_tiles)
        return [(edge, ring[(i + side) % len(ring)]) for i, edge in enumerate(self.edges) for side in (0, 1)]


class Board(Schema):
    name: str = Field("Own board", max_length=80)
    reconstructed: bool = False  # true for our boards: reports then say that findings depend on it
    houses: tuple[House, ...]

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
        return self
