"""The winding track: rows joined by half circles, as many as its length needs."""

import functools
import itertools
import math

import numpy as np

from gamecore.showing.svg import BOARD_SIZE, Point

SPAN = BOARD_SIZE - 48
ROW_PITCH, ROAD_WIDTH, BLOCK_LENGTH = 97, 70, 71  # before scaling
LARGEST_SCALE = 1.5
POINTS_A_BLOCK = 10
BLOCKS_A_BEND = 2


class Track:
    """Places along a track. Block b reaches from b to b + 1; `aside` is to the traveller's right."""

    def __init__(self, blocks: int) -> None:
        for rows in itertools.count(1):
            self.rows, self.scale = rows, min(LARGEST_SCALE, SPAN / rows / ROW_PITCH)
            self._radius = self.scale * ROW_PITCH / 2
            self._straight, self._bend = SPAN - 4 * self._radius, math.pi * self._radius
            overhang = self._radius + self.scale * ROAD_WIDTH / 2  # the two ends have no bend to make room for
            straight_blocks = blocks - BLOCKS_A_BEND * (rows - 1)
            block_length = (rows * self._straight + 2 * overhang) / straight_blocks
            if block_length >= BLOCK_LENGTH * self.scale:
                break
        # Each bend holds whole blocks, so that none is an awkward wedge.
        self._bends = [
            round((overhang + (row + 1) * self._straight) / block_length) + BLOCKS_A_BEND * row
            for row in range(rows - 1)
        ]
        lap = self._straight + self._bend
        knots = [(0, -overhang)]
        for row, first in enumerate(self._bends):
            knots += [(first, row * lap + self._straight), (first + BLOCKS_A_BEND, (row + 1) * lap)]
        self._knots = np.array([*knots, (blocks, rows * lap - self._bend + overhang)]).T

    def point(self, along: float, aside: float = 0) -> Point:
        distance, aside = float(np.interp(along, *self._knots)), aside * self.scale
        row = min(self.rows - 1, max(0, int(distance // (self._straight + self._bend))))
        distance -= row * (self._straight + self._bend)
        heading = -1 if row % 2 else 1
        y = BOARD_SIZE / 2 + (self.rows - 1 - 2 * row) * self._radius
        if distance <= self._straight or row == self.rows - 1:
            return BOARD_SIZE / 2 + heading * (distance - self._straight / 2), y + heading * aside
        angle, radius = (distance - self._straight) / self._radius, self._radius + heading * aside
        x = BOARD_SIZE / 2 + heading * (self._straight / 2 + radius * math.sin(angle))
        return x, y - self._radius + radius * math.cos(angle)

    def centre(self, block: int) -> Point:
        return self.point(block + 0.5, 6 * self.bend_side(block))  # a quarter circle has more room further out

    def bend_side(self, block: int) -> int:
        """Give 1 for a block in a bend on the right of the board, -1 on the left, and 0 on a straight."""
        for row, first in enumerate(self._bends):
            if first <= block < first + BLOCKS_A_BEND:
                return -1 if row % 2 else 1
        return 0

    def wide_side(self, block: int) -> int:
        """Give 1 if a block has room for a name below its centre, or -1 if only above."""
        return -1 if block in self._bends else 1

    def stretch(self, first: float, last: float, aside: float = 0) -> list[Point]:
        """Give a line along the track, with no more points than its bends need."""
        steps = math.ceil(abs(last - first) * POINTS_A_BLOCK)
        points = [self.point(first + (last - first) * step / steps, aside) for step in range(steps + 1)]
        return [at for n, at in enumerate(points) if n in (0, steps) or points[n - 1][1] != points[n + 1][1]]


@functools.lru_cache(maxsize=16)
def track_of(throne: int) -> Track:
    return Track(throne + 1)
