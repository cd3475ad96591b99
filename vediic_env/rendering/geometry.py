"""Where things go on any board: the spots by their names, and the rest wherever there is room."""

import functools
import itertools
import math

import numpy as np

from gamecore.compiler import Array
from gamecore.showing.svg import BOARD_SIZE, Point, in_rows
from vediic_env.data import Board, House, grid_point

MARGIN = 62
ROOMY_GAP = 128  # between the nearest two spots; on a denser board everything is drawn smaller
SPOT_RADIUS = 26
CORNER_RADIUS = 64
LABEL_RADIUS = 24
PLANET_RADII = (27, 24, 21, 18, 16, 14, 12, 10, 8, 6, 4)
SAMPLES = 61


class Room:
    """The free space in one house: a place for its label, and places for any number of planets."""

    def __init__(self, ring: list[Point], scale: float) -> None:
        self._ring = np.array(ring)
        self._kept_clear = np.resize([CORNER_RADIUS + 1, SPOT_RADIUS + 6], len(ring)) * scale
        low, high = self._ring.min(axis=0), self._ring.max(axis=0)
        self._points = np.stack(np.meshgrid(*np.linspace(low, high, SAMPLES).T), axis=-1).reshape(-1, 2)
        self._label: Array | None = None
        self._places: dict[int, tuple[float, list[Point]]] = {}

        room = self._clearance(self._points)
        from_middle = np.linalg.norm(self._points - self._ring.mean(axis=0), axis=1)
        self._middle = self._points[np.argmax(room - from_middle / 20)]
        # The label stands aside: as far out as it fits, and of such places the highest and leftmost.
        fits = self._points[room >= min(LABEL_RADIUS * scale, room.max())]
        aside = np.linalg.norm(fits - self._middle, axis=1) - (fits - self._middle) @ (0.05, 0.1)
        self._label, self._label_radius = fits[np.argmax(aside)], LABEL_RADIUS * scale
        self.label: Point = tuple(self._label.tolist())
        self.hearth: tuple[Point, float] = (
            tuple(self._middle.tolist()),
            min(72.0, self._clearance(self._middle[None])[0]),
        )

    def _clearance(self, points: Array) -> Array:
        """Give each point's distance from the nearest wall or marking; negative outside the house."""
        offsets = points[:, None] - self._ring
        walls = np.roll(self._ring, -1, axis=0) - self._ring
        along = np.clip((offsets * walls).sum(axis=2) / (walls**2).sum(axis=1), 0, 1)
        from_walls = np.linalg.norm(offsets - along[..., None] * walls, axis=2).min(axis=1) - 2
        bearings = np.arctan2(offsets[..., 1], offsets[..., 0])
        turns = (np.roll(bearings, -1, axis=1) - bearings + np.pi) % (2 * np.pi) - np.pi
        room = np.minimum(from_walls, (np.linalg.norm(offsets, axis=2) - self._kept_clear).min(axis=1))
        if self._label is not None:
            room = np.minimum(room, np.linalg.norm(points - self._label, axis=1) - self._label_radius)
        return np.where(np.abs(turns.sum(axis=1)) > np.pi, room, -CORNER_RADIUS - from_walls)

    def places(self, count: int) -> tuple[float, list[Point]]:
        """Give the largest radius at which so many discs fit, and their centres."""
        if count not in self._places:
            for radius in PLANET_RADII:
                centres = self._in_rows(count, radius) or self._packed(count, radius)
                if centres:
                    break
            self._places[count] = radius, centres or self._rows(count, 3, radius).tolist()
        return self._places[count]

    def _rows(self, count: int, columns: int, radius: float) -> Array:
        return self._middle + np.array(in_rows(count, columns)) * (2 * radius + 4)

    def _in_rows(self, count: int, radius: float) -> list[Point]:
        for columns in sorted(range(1, count + 1), key=lambda columns: abs(columns - math.sqrt(count) - 0.2)):
            centres = self._rows(count, columns, radius)
            if self._clearance(centres).min() >= radius:
                return centres.tolist()
        return []

    def _packed(self, count: int, radius: float) -> list[Point]:
        free = self._points[self._clearance(self._points) >= radius]
        centres: list[Array] = []
        while len(free) and len(centres) < count:
            centres.append(free[np.argmax(np.linalg.norm(free - self.label, axis=1))])
            free = free[np.linalg.norm(free - centres[-1], axis=1) >= 2 * radius + 2]
        return [tuple(centre.tolist()) for centre in centres] if len(centres) == count else []


class Chart:
    """A board's places in the picture."""

    def __init__(self, board: Board) -> None:
        grid = np.array([grid_point(spot) for spot in board.spots], float)
        low, high = grid.min(axis=0), grid.max(axis=0)
        unit = (BOARD_SIZE - 2 * MARGIN) / (high - low).max()
        points = BOARD_SIZE / 2 + (grid - (low + high) / 2) * (unit, -unit)
        self.at: dict[str, Point] = {spot: tuple(at) for spot, at in zip(board.spots, points.tolist(), strict=True)}
        self.scale = min(1.0, min(itertools.starmap(math.dist, itertools.combinations(points, 2))) / ROOMY_GAP)
        self.rings = [[self.at[spot] for spot in _ring(house)] for house in board.houses]
        self.rooms = [Room(ring, self.scale) for ring in self.rings]
        self.bearings = {
            spot: sorted({round(bearing(self.at[spot], self.at[other]), 3) for other in others})
            for spot, others in board.neighbours.items()
        }


@functools.lru_cache(maxsize=16)
def chart_of(board: Board) -> Chart:
    return Chart(board)


def _ring(house: House) -> list[str]:
    return list(house.outline)


def corner_angle(ring: list[Point], corner: int) -> tuple[float, float]:
    """Give the bearing at which a house's inside begins at a corner, and how far round it reaches."""
    at, before, after = ring[2 * corner], ring[2 * corner - 1], ring[2 * corner + 1]
    is_clockwise = sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in itertools.pairwise([*ring, ring[0]])) > 0
    first, last = (bearing(at, spot) for spot in ((after, before) if is_clockwise else (before, after)))
    return first, (last - first) % math.tau


def bearing(origin: Point, target: Point) -> float:
    return math.atan2(target[1] - origin[1], target[0] - origin[0])


def towards(angle: float, distance: float) -> Point:
    return distance * math.cos(angle), distance * math.sin(angle)
