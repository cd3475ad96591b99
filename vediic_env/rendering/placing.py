"""Fitting any graph into the picture: spots kept apart, and paths that pass no spot they do not join."""

import itertools
import math

import numpy as np

from gamecore.compiler import Array
from gamecore.showing.svg import BOARD_SIZE, Point

CROWDED_GAP = 64  # spots that come nearer than this are moved apart
WIDEST_FORCED_GAP = 100
PUSHES = 400
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
CLEARANCE = 0.33  # between a path and a spot that it passes, in gaps
BENDS = (0, 0.25, -0.25, 0.5, -0.5, 0.8, -0.8, 1.2, -1.2, 1.7, -1.7)  # of a path's middle, in gaps


def fitted_points(coordinates: Array, width: float, height: float) -> Array:
    """Scale coordinates, whose second runs upwards, into a box in the middle of the picture."""
    low, high = coordinates.min(axis=0), coordinates.max(axis=0)
    half = np.array([width, height]) / 2
    extent = np.maximum(high - low, 1e-9)
    centred = (coordinates - (low + high) / 2) * (1, -1)
    points = centred * (2 * half / extent).min()
    if least_gap(points) < CROWDED_GAP:
        gap = min(WIDEST_FORCED_GAP, 0.95 * math.sqrt(width * height / len(points)))
        is_a_line = np.linalg.matrix_rank(centred - centred[0], rtol=1e-6) < 2
        points = _folded(centred, half) if is_a_line else _pushed_apart(centred * 2 * half / extent, half, gap)
    return points + BOARD_SIZE / 2


def least_gap(points: Array) -> float:
    return min(itertools.starmap(math.dist, itertools.combinations(points, 2)))


def _folded(line: Array, half: Array) -> Array:
    """Lay a line of spots to and fro, in rows."""
    columns = math.ceil(math.sqrt(len(line) * half[0] / half[1]))
    row, place = np.divmod(np.lexsort(line.T[::-1]).argsort(), columns)
    column = np.where(row % 2, columns - 1 - place, place)
    return np.stack([column / (columns - 1), row / max(row.max(), 1)], axis=1) * 2 * half - half


def _pushed_apart(points: Array, half: Array, gap: float) -> Array:
    if least_gap(points) >= gap:
        return points
    turns = GOLDEN_ANGLE * np.arange(len(points))
    points = points + np.stack([np.cos(turns), np.sin(turns)], axis=1)  # spots in one place must part somehow
    for _ in range(PUSHES):
        offsets = points[:, None] - points
        distances = np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), 1e-6)
        pushes = (offsets / distances * np.maximum(gap - distances, 0)).sum(axis=1)
        points = np.clip(points + pushes / 4, -half, half)
    return points


def control_point(start: Point, end: Point, others: Array, gap: float, half_height: float) -> Point:
    """Bend a path as little as keeps it clear of the other spots. It is a quadratic Bézier curve."""
    first, last = np.array(start), np.array(end)
    across = (last - first)[::-1] * (1, -1) / max(math.dist(start, end), 1e-9)
    along = np.linspace(0, 1, 60)[:, None]

    def room(control: Array) -> float:
        curve = (1 - along) ** 2 * first + 2 * along * (1 - along) * control + along**2 * last
        if (np.abs(curve - BOARD_SIZE / 2) > (BOARD_SIZE / 2 - 20, half_height)).any():
            return -1
        return float(np.linalg.norm(curve[:, None] - others, axis=2).min(initial=CLEARANCE * gap))

    return tuple(max(((first + last) / 2 + 2 * bend * gap * across for bend in BENDS), key=room).tolist())


def are_inside(points: Array, ring: Array) -> Array:
    offsets = points[:, None] - ring
    bearings = np.arctan2(offsets[..., 1], offsets[..., 0])
    turns = (np.roll(bearings, -1, axis=1) - bearings + np.pi) % (2 * np.pi) - np.pi
    return np.abs(turns.sum(axis=1)) > np.pi
