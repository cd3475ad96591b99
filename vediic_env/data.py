"""The colours, and the board as its data file gives it."""

import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import BeforeValidator, Field, model_serializer, model_validator

from gamecore.errors import InputError, require, shorten, unknown
from gamecore.reading.data_tables import DataTable, Rows, Table, overlay
from gamecore.schema import Schema, one_of, plain_name, rows_of
from vediic_env.boards.shuffling import shuffled_houses

COLOR_NAMES = ("yellow", "purple", "blue", "green", "red", "gray", "orange")
PLANET_NAMES = ("Jupiter", "Saturn", "Venus", "Mercury", "Mars", "Moon", "Sun")
COLOR_ALIASES = {"grey": "gray", "white": "gray"} | {
    planet.lower(): color for planet, color in zip(PLANET_NAMES, COLOR_NAMES, strict=True)
}
HOUSES = 12
MAX_SPOTS = 64
LONGEST_SPOT_NAME = 12
NO_TILE = "none"
CHESS_NAME = re.compile(r"[a-z](?:[1-9]|1[0-9]|2[0-6])")
BUILT_IN_BOARDS = Path(__file__).parent / "boards"


def spot_name(text: object) -> str:
    name = plain_name(text)
    is_word = isinstance(text, str | int) and not isinstance(text, bool) and re.fullmatch(r"[a-z0-9_]+", name)
    if not is_word or len(name) > LONGEST_SPOT_NAME:
        raise InputError(f"a spot's name is 1 to {LONGEST_SPOT_NAME} letters or digits, not {shorten(text)}")
    return name


def grid_point(spot: str) -> tuple[int, int]:
    """Give the column and row of a spot that is named as in chess, with a1 at (0, 0) in the bottom left."""
    return ord(spot[0]) - ord("a"), int(spot[1:]) - 1


def spot_order(spot: str) -> tuple[str, int, str]:
    """Sort a2 before a10. The order of the actions follows from the names alone."""
    letters = spot.rstrip("0123456789")
    return letters, int(spot[len(letters) :] or -1), spot


def corner_text(text: object) -> str:
    words = re.findall(r"\w+", str(text))
    words = words if len(words) == 2 else re.findall(r"[^\W_]+", plain_name(text))
    if len(words) != 2:
        raise InputError(f"a corner is a spot and a colour, such as 'e9 blue', not {shorten(text)}")
    first, second = (COLOR_ALIASES.get(plain_name(word), plain_name(word)) for word in words)
    tiles = (*COLOR_NAMES, NO_TILE)
    is_reversed = second not in tiles and (first in tiles or (first.isalpha() and not second.isalpha()))
    spot, color = (words[1], first) if is_reversed else (words[0], second)
    if color not in tiles:
        raise unknown("colour", color, COLOR_NAMES)
    return f"{spot_name(spot)} {color}"


def ring_text(text: object) -> str:
    return corner_text(text) if len(str(text).split()) > 1 else spot_name(text)


def listed_words(value: object) -> object:
    """Read "d8 d6, f6" as a list; keep a list."""
    return re.findall(r"[^,;\s]+", value) if isinstance(value, str) else value


def listed_spots(value: object) -> object:
    """As `listed_words`, but "a1-a2" is two spots too."""
    if isinstance(value, str):
        return re.findall(r"[^,;\s\-‐-―]+", value)
    return [value] if isinstance(value, int) else value


def listed_corners(value: object) -> object:
    """Read "e9 blue, c7 red" or {e9 = "blue", c7 = "red"} as a list; keep a list."""
    if isinstance(value, dict):
        return [f"{spot} {color}" for spot, color in value.items()]
    return value.split(",") if isinstance(value, str) else value


Color = Annotated[str, one_of("colour", COLOR_NAMES, COLOR_ALIASES)]
Spot = Annotated[str, BeforeValidator(spot_name)]
Spots = Annotated[tuple[Spot, ...], BeforeValidator(listed_spots)]
Corner = Annotated[str, BeforeValidator(corner_text)]
RingSpot = Annotated[str, BeforeValidator(ring_text)]
Coordinate = Annotated[float, Field(ge=-1e9, le=1e9, allow_inf_nan=False)]
Coordinates = Annotated[tuple[Coordinate, ...], BeforeValidator(listed_words)]


def _without_unused(table: Table, keys: tuple[str, ...]) -> Table:
    """A table names only the ways of giving a board that it uses, as those of earlier releases did."""
    return {key: value for key, value in table.items() if value or key not in keys}


class House(Schema):
    tile: Color | None = Field(None, description="The colour of the main tile.")
    retrograde: Annotated[tuple[Color, ...], BeforeValidator(listed_words)] = Field(
        (), description="The planets whose R house this is."
    )
    corners: Annotated[tuple[Corner, ...], BeforeValidator(listed_corners)] = Field(
        (), description='In order round the house: each spot, with the colour of this house\'s tile there, or "none".'
    )
    edges: Annotated[tuple[Spot, ...], BeforeValidator(listed_words)] = Field(
        (), description="The spot between each corner and the next; the last closes the ring."
    )
    ring: Annotated[tuple[RingSpot, ...], BeforeValidator(listed_corners)] = Field(
        (), description="Every spot in order round the house: a corner with its colour, a side's spot without."
    )
    activates: dict[Color, Spots] = Field({}, description="For each planet, spots that it activates from here.")

    @cached_property
    def outline(self) -> dict[str, str | None]:
        """Each spot round the house, in order, with its corner tile; a side's spot has None."""
        return {spot: tile or None for spot, _, tile in (entry.partition(" ") for entry in self._ring())}

    def _ring(self) -> tuple[str, ...]:
        return self.ring or tuple(entry for pair in zip(self.corners, self.edges, strict=True) for entry in pair)

    @model_validator(mode="after")
    def _check_ring(self) -> Self:
        if self.corners or self.edges:
            require(not self.ring, "give corners and edges, or a ring, not both")
            require(len(self.corners) >= 3, f"a house needs at least 3 corners, not {len(self.corners)}")
            require(
                len(self.edges) == len(self.corners),
                f"{len(self.corners)} corners need as many edges, not {len(self.edges)}"
                " (if a side has no spot or several, give the house as a ring)",
            )
        elif self.ring:
            require(len(self.ring) >= 3, f"a ring needs at least 3 spots, not {len(self.ring)}")
        else:
            require("activates" in self.model_fields_set, "needs its corners and edges, a ring, or `activates`")
        for spot, times in Counter(entry.split()[0] for entry in self._ring()).items():
            require(times == 1, f"the spot {spot} stands twice in this house")
        require(self.tile or None not in self.outline.values(), "tile: is missing")
        return self

    @model_serializer(mode="wrap")
    def _write(self, write: Callable[[Self], Table]):  # type: ignore[no-untyped-def]
        return _without_unused(
            write(self), ("tile", "corners", "edges", "ring", *(["activates"] if self.outline else []))
        )

    def activated_by(self, color: str) -> set[str]:
        tiled = {spot for spot, tile in self.outline.items() if (tile or self.tile) == color}
        return tiled | set(self.activates.get(color, ()))

    def steps(self) -> list[tuple[str, str]]:
        return list(itertools.pairwise([*self.outline, *list(self.outline)[:1]]))

    def sides(self) -> list[tuple[str, tuple[str, ...]]]:
        """Give each side's two corners, in words, and the spots between them from the first."""
        ring = list(self.outline)
        corners = [place for place, spot in enumerate(ring) if self.outline[spot]]
        if len(corners) < 3:
            return []
        walks = [(ring * 2)[start : end + 1] for start, end in itertools.pairwise([*corners, corners[0] + len(ring)])]
        return [(f"{walk[0]} and {walk[-1]}", tuple(walk[1:-1])) for walk in (min(one, one[::-1]) for one in walks)]


class Board(DataTable):
    kind: ClassVar = "board"
    folder: ClassVar = BUILT_IN_BOARDS
    default: ClassVar = "north_indian"
    rows: ClassVar = Rows("houses", House, "house")

    name: str = Field("Own board", max_length=80, description="Shown in pictures and reports.")
    reconstructed: bool = Field(False, description="Not the published board: reports then say so.")
    paths: tuple[Spots, ...] = Field((), description="Besides those round the houses: each a line of spots.")
    coordinates: dict[Spot, Coordinates] = Field({}, description="Where each spot is drawn: across, then up.")
    houses: Annotated[tuple[House, ...], rows_of(House, "house")] = Field(
        description="The 12 houses, from house 1. Spots are named as in chess, with a1 at the bottom left."
    )

    @classmethod
    def shuffled(cls, table: Table, number: int) -> Table:
        return table | {"houses": shuffled_houses(table["houses"], COLOR_NAMES, number)}

    @classmethod
    def changed_row(cls, row: Table, changes: Table) -> Table:
        """A new outline replaces the old in either form, and `corners = {e9 = "red"}` keeps the other corners."""
        if isinstance(changes.get("corners"), Mapping) and "corners" in row:
            tiles = dict(corner.split() for corner in row["corners"])
            for spot, tile in changes["corners"].items():
                if spot_name(spot) not in tiles:
                    raise unknown("corner", spot, tiles)
                tiles[spot_name(spot)] = tile
            changes = changes | {"corners": tiles}
        replaced = ("corners", "edges") if "ring" in changes else ("ring",) if "corners" in changes else ()
        return overlay({key: value for key, value in row.items() if key not in replaced}, changes)

    @model_serializer(mode="wrap")
    def _write(self, write: Callable[[Self], Table]):  # type: ignore[no-untyped-def]
        return _without_unused(write(self), ("paths", "coordinates"))

    def __hash__(self) -> int:
        return hash((self.name, self.spots))

    @cached_property
    def steps(self) -> list[tuple[str, str]]:
        """Each pair of neighbouring spots, once."""
        pairs = [step for house in self.houses for step in house.steps()]
        pairs += [step for path in self.paths for step in itertools.pairwise(path)]
        return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs))

    @cached_property
    def spots(self) -> tuple[str, ...]:
        activated = (spot for house in self.houses for spots in house.activates.values() for spot in spots)
        return tuple(sorted({*itertools.chain(*self.steps), *activated, *self.coordinates}, key=spot_order))

    def point(self, spot: str) -> tuple[float, float]:
        """Give where a spot lies: across, then up. A chess name lies at its column and row, counted from 1."""
        across, up = self.coordinates.get(spot) or (value + 1 for value in grid_point(spot))
        return across, up

    @cached_property
    def neighbours(self) -> dict[str, set[str]]:
        neighbours: dict[str, set[str]] = {spot: set() for spot in self.spots}
        for one, other in self.steps:
            neighbours[one].add(other)
            neighbours[other].add(one)
        return neighbours

    def within(self, spot: str, steps: int) -> set[str]:
        """Give the spots up to `steps` away, this one included."""
        reached = frontier = {spot}
        for _ in range(steps):
            frontier = {other for near in frontier for other in self.neighbours[near]} - reached
            reached = reached | frontier
        return reached

    @property
    def key(self) -> int:
        """Identify the board by what the rules read of it. Its name and its drawing do not count."""
        numbers = {spot: number for number, spot in enumerate(self.spots)}
        groups = [self.neighbours[spot] for spot in self.spots]
        groups += [house.activated_by(color) for house in self.houses for color in COLOR_NAMES]
        numbered = [sorted(numbers[spot] for spot in group) for group in groups]
        facts = numbered, [self.retrograde_house(color) for color in COLOR_NAMES]
        return int(hashlib.sha256(repr(facts).encode()).hexdigest()[:12], 16)

    def retrograde_house(self, color: str) -> int:
        return next(n for n, house in enumerate(self.houses, 1) if color in house.retrograde)

    def warnings(self) -> list[str]:
        found = []
        first_seen: dict[str, tuple[tuple[str, ...], int]] = {}
        for number, house in enumerate(self.houses, 1):
            for between, spots in house.sides():
                earlier, there = first_seen.setdefault(between, (spots, number))
                if earlier != spots:
                    found.append(
                        f"between {between}, house {there} has {' '.join(earlier) or 'no spot'} but house {number}"
                        f" has {' '.join(spots) or 'no spot'}, which makes two paths along one side"
                    )
        for one, other in itertools.combinations(self.spots, 2):
            if self.point(one) == self.point(other):
                found.append(f"{one} and {other} have the same coordinates")
        idle = [color for color in COLOR_NAMES if not any(house.activated_by(color) for house in self.houses)]
        return found + [f"{color} activates no spot from any house" for color in idle]

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        require(len(self.houses) == HOUSES, f"a board has {HOUSES} houses, not {len(self.houses)}")
        self._check_spots()
        for color in COLOR_NAMES:
            count = sum(house.retrograde.count(color) for house in self.houses)
            require(count == 1, f"{color} needs exactly one retrograde house, not {count}")
        start = max(self.spots, key=lambda spot: bool(self.neighbours[spot]))
        if apart := set(self.spots) - self.within(start, len(self.spots)):
            raise InputError(f"the board is in pieces: no path leads from {start} to {min(apart)}")
        self._check_shared_edges()
        return self

    def _check_spots(self) -> None:
        for path in self.paths:
            require(len(path) >= 2, f'paths: each is a line of spots, such as "a1 a2", not {shorten(" ".join(path))}')
        require(self.steps, "a board needs paths, or houses with spots round them")
        require(len(self.spots) <= MAX_SPOTS, f"{len(self.spots)} spots are more than the limit of {MAX_SPOTS}")
        for one, other in self.steps:
            require(one != other, f"paths: {one} cannot lead to itself")
        for spot, point in self.coordinates.items():
            require(len(point) == 2, f"coordinates: {spot}: should be two numbers, across and up, not {len(point)}")
        for spot in self.spots:
            if spot not in self.coordinates and not CHESS_NAME.fullmatch(spot):
                fault = unknown("spot", spot, self.coordinates)
                raise InputError(f"{fault} (one that is not named as in chess, from a1 to z26, needs coordinates)")

    def _check_shared_edges(self) -> None:
        """Catch a mistyped edge, which would add steps that the real board lacks. A ring is free of this."""
        first_seen: dict[str, tuple[str, int]] = {}
        for number, house in enumerate(self.houses, 1):
            for between, (edge,) in house.sides() if house.edges else ():
                earlier, there = first_seen.setdefault(edge, (between, number))
                if earlier != between:
                    raise InputError(
                        f"the edge {edge} lies between {earlier} in house {there},"
                        f" but between {between} in house {number}"
                    )
