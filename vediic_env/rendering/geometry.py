"""Where things go on any board: the spots by their coordinates, and the rest wherever there is room.

A house stands inside the ring of its spots. One that has no ring, or no room in it, gets a box above
or below the graph, and its tiles show as tags on the spots.
"""

import functools
import itertools
import math

import numpy as np

from gamecore.compiler import Array
from gamecore.showing.svg import BOARD_SIZE, Point, in_rows
from vediic_env.data import COLOR_NAMES, HOUSES, Board
from vediic_env.rendering.placing import are_inside, control_point, fitted_points, least_gap

MARGIN = 62
ROOMY_GAP = 128  # between the nearest two spots; on a denser board everything is drawn smaller
SPOT_RADIUS = 26
CORNER_RADIUS = 64
LABEL_RADIUS = 24
PLANET_RADII = (27, 24, 21, 18, 16, 14, 12, 10, 8, 6, 4)
SAMPLES = 61
LEAST_ROOM = 10
BOX_WIDTH, BOX_HEIGHT, BOX_GAP, BOX_MARGIN = 138, 84, 8, 26


class Room:
    """The free space in one house: a place for its label, and places for any number of planets."""

    def __init__(self, ring: list[Point], kept_clear: list[float], scale: float) -> None:
        self._ring = np.array(ring)
        self._kept_clear = np.array(kept_clear) * scale
        low, high = self._ring.min(axis=0), self._ring.max(axis=0)
        self._points = np.stack(np.meshgrid(*np.linspace(low, high, SAMPLES).T), axis=-1).reshape(-1, 2)
        self._label: Array | None = None
        self._places: dict[int, tuple[float, list[Point]]] = {}

        room = self._clearance(self._points)
        self.widest = float(room.max())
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
        room = np.minimum(from_walls, (np.linalg.norm(offsets, axis=2) - self._kept_clear).min(axis=1))
        if self._label is not None:
            room = np.minimum(room, np.linalg.norm(points - self._label, axis=1) - self._label_radius)
        return np.where(are_inside(points, self._ring), room, -CORNER_RADIUS - from_walls)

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
        side = BOARD_SIZE - 2 * MARGIN
        self._place(board, side, side)
        if self.boxed:
            self._place(board, side - 50, side - 2 * (BOX_HEIGHT + 40))
        self.paths = self._open_paths(board)
        leaving: dict[str, set[float]] = {spot: set() for spot in board.spots}
        for step in board.steps:
            for spot, other in (step, step[::-1]):
                leaving[spot].add(round(bearing(self.at[spot], self.paths.get(step, self.at[other])), 3))
        self.bearings = {spot: sorted(angles) for spot, angles in leaving.items()}
        self.tags: dict[str, list[tuple[int, str]]] = {spot: [] for spot in board.spots}
        for (number, house), color in itertools.product(enumerate(board.houses), COLOR_NAMES):
            for spot in house.activated_by(color) if number in self.boxed else set(house.activates.get(color, ())):
                self.tags[spot].append((number + 1, color))

    def _place(self, board: Board, width: float, height: float) -> None:
        points = fitted_points(np.array([board.point(spot) for spot in board.spots], float), width, height)
        self.at: dict[str, Point] = {spot: tuple(at) for spot, at in zip(board.spots, points.tolist(), strict=True)}
        self.scale = min(1.0, least_gap(points) / ROOMY_GAP)
        self.rings: list[list[Point]] = []
        self.rooms: list[Room] = []
        self.boxed: set[int] = set()
        for number, house in enumerate(board.houses):
            ring = [self.at[spot] for spot in house.outline]
            kept_clear = [CORNER_RADIUS + 1.0 if tile else SPOT_RADIUS + 6.0 for tile in house.outline.values()]
            room = Room(ring, kept_clear, self.scale) if ring else None
            if room is None or not self._is_free(ring, room):
                self.boxed.add(number)
                ring = _box(number)
                room = Room(ring, [0] * len(ring), 1)
            self.rings.append(ring)
            self.rooms.append(room)

    def _is_free(self, ring: list[Point], room: Room) -> bool:
        taken = [at for at in self.at.values() if at not in ring] + [earlier.hearth[0] for earlier in self.rooms]
        return room.widest >= LEAST_ROOM and not are_inside(np.reshape(taken, (-1, 2)), np.array(ring)).any()

    def _open_paths(self, board: Board) -> dict[tuple[str, str], Point]:
        """Give each path that is no house's wall, with the point that it bends towards."""
        walls = {
            frozenset(step) for n, house in enumerate(board.houses) if n not in self.boxed for step in house.steps()
        }
        gap, half_height = ROOMY_GAP * self.scale, BOARD_SIZE / 2 - BOX_MARGIN - (BOX_HEIGHT + 4 if self.boxed else 0)
        paths = {}
        for step in board.steps:
            if frozenset(step) not in walls:
                others = np.reshape([at for spot, at in self.at.items() if spot not in step], (-1, 2))
                paths[step] = control_point(self.at[step[0]], self.at[step[1]], others, gap, half_height)
        return paths


@functools.lru_cache(maxsize=16)
def chart_of(board: Board) -> Chart:
    return Chart(board)


def _box(number: int) -> list[Point]:
    """The houses run anticlockwise: leftwards along the top, then rightwards along the bottom."""
    row, place = divmod(number, HOUSES // 2)
    x = BOX_MARGIN + (place if row else HOUSES // 2 - 1 - place) * (BOX_WIDTH + BOX_GAP)
    y = BOARD_SIZE - BOX_MARGIN - BOX_HEIGHT if row else BOX_MARGIN
    return [(x, y), (x + BOX_WIDTH, y), (x + BOX_WIDTH, y + BOX_HEIGHT), (x, y + BOX_HEIGHT)]


def corner_angle(ring: list[Point], corner: int) -> tuple[float, float]:
    """Give the bearing at which a house's inside begins at a corner, and how far round it reaches."""
    at, before, after = ring[corner], ring[corner - 1], ring[(corner + 1) % len(ring)]
    is_clockwise = sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in itertools.pairwise([*ring, ring[0]])) > 0
    first, last = (bearing(at, spot) for spot in ((after, before) if is_clockwise else (before, after)))
    return first, (last - first) % math.tau


def bearing(origin: Point, target: Point) -> float:
    return math.atan2(target[1] - origin[1], target[0] - origin[0])


def towards(angle: float, distance: float) -> Point:
    return distance * math.cos(angle), distance * math.sin(angle)
