"""The value network: every seat's chance to win, from the slots of all seats.

The rows of a seat's slots add up to its units. After a ReLU, one layer gives the seat an *own* and a
*shared* part. Its own part and the sum of all seats' shared parts, a ReLU and one weight vector give
its logit, to which the game's prior is added. A softmax over the seats gives their chances.

The table has the general features' rows, and after them those of each board that the weights know. On another
board the board features say nothing.

Positions are judged one after another and differ in few slots, so only those rows are added and taken
away, and a seat with none is skipped. The sums are whole numbers: no result depends on what came before.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from agents.planner.features import (
    EMPTY,
    SLOT_BLOCK,
    board_in_play,
    features_of,
    partners_in_play,
    planning_of,
    write_slots,
)
from agents.planner.simd import as_floats, as_pairs, load, multiply_pairs, nonzero, store, total, where_positive, zeros
from gamecore import driver
from gamecore.bits import count_of, has, lowest, without_lowest
from gamecore.compiler import Array, Record, compiled, local_array, record
from gamecore.compiling.processor import CACHE_LINE
from gamecore.contract import MAX_SEATS
from gamecore.game import Game

UNITS = 128
PAIRS = UNITS // 2
PART = 32  # units in the own part, and in the shared one
PARTS = 2 * PART
UNIT_SCALE, WEIGHT_SCALE = 1024, 4096  # what 1.0 is, as a whole number
PRODUCT_STEP = 1 / (UNIT_SCALE * WEIGHT_SCALE)

DENSE_SHAPES = {"unit_bias": (UNITS,), "parts": (UNITS, PARTS), "part_bias": (PARTS,), "head": (PART,)}
DENSE = record(
    parts=(np.int16, (PAIRS, PARTS, 2)),
    unit_bias=(np.int16, UNITS),
    part_bias=(np.int32, PARTS),
    head=(np.float32, PART),
)
KNOWN_BOARD = record(key=np.int64, places=np.int64, first_row=np.int64)
ACCUMULATOR = record(
    sums=(np.int16, (MAX_SEATS, UNITS)),
    parts=(np.float32, (MAX_SEATS, PARTS)),
    priors=(np.float32, MAX_SEATS),
    positions=np.int64,  # judged so far
    board_row=np.int64,  # the first of the board in play, or EMPTY
    partners=(np.int64, MAX_SEATS),  # for each seat, the set of those who would share its win, or 0
    has_partners=np.bool_,
    is_fresh=np.bool_,  # the rules may have changed since the last position
)


class Network(NamedTuple):
    table: Array  # int16 [row, unit]
    dense: Array  # one DENSE
    boards: Array  # of KNOWN_BOARD
    is_format_1: bool = (
        False  # a memo with a field of this name is told, so that the weights get the inputs of their day
    )


class Evaluator(NamedTuple):
    """A network, and what it has worked out for the last position. One thread uses it."""

    table: Array
    dense: Array
    boards: Array
    accumulator: Array
    memo: Array
    slots: Array  # [seat, slot], as the game last wrote them
    summed: Array  # those whose rows are in the sums


def aligned(shape: tuple[int, ...], dtype: np.typing.DTypeLike) -> Array:
    """Give zeros that begin a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    space = np.zeros(size + CACHE_LINE, np.uint8)
    return space[-space.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


def whole(values: Array, scale: int) -> Array:
    return np.clip(np.rint(values.astype(np.float32) * scale), -(2**15), 2**15 - 1).astype(np.int16)


def pack_dense(tensors: Mapping[str, Array]) -> Array:
    dense = aligned((1,), DENSE)
    dense["parts"] = whole(tensors["parts"], WEIGHT_SCALE).reshape(PAIRS, 2, PARTS).transpose(0, 2, 1)
    dense["unit_bias"] = whole(tensors["unit_bias"], UNIT_SCALE)
    dense["part_bias"] = np.rint(tensors["part_bias"].astype(np.float64).clip(-256, 256) / PRODUCT_STEP)
    dense["head"] = tensors["head"]
    return dense


def new_evaluator(game: Game, network: Network) -> Evaluator:
    accumulator = aligned((1,), ACCUMULATOR)
    accumulator["sums"] = network.dense["unit_bias"][0]
    accumulator["is_fresh"] = True
    slots, summed = aligned((2, MAX_SEATS, features_of(game).width), np.int16)
    memo = np.zeros(1, planning_of(game).memo)
    if "is_format_1" in (memo.dtype.names or ()):
        memo["is_format_1"] = network.is_format_1
    return Evaluator(network.table, network.dense, network.boards, accumulator, memo, slots, summed)


@compiled
def evaluate(state: Record, rules: Record, evaluator: Evaluator, chances: Array) -> None:
    accumulator, dense = evaluator.accumulator[0], evaluator.dense[0]
    if accumulator.is_fresh:
        follow_board(state, rules, evaluator)
        accumulator.has_partners = False
        for seat in range(rules.players):
            accumulator.partners[seat] = partners_in_play(state, rules, seat)
            accumulator.has_partners |= accumulator.partners[seat] != 0
    seats = write_slots(state, rules, evaluator.memo[0], accumulator.is_fresh, evaluator.slots, accumulator.priors)
    while seats:
        seat = lowest(seats)
        if update_sums(evaluator.table, evaluator.slots, evaluator.summed, accumulator, seat) or accumulator.is_fresh:
            update_parts(dense, accumulator, seat)
        seats = without_lowest(seats)
    accumulator.is_fresh = False
    accumulator.positions += 1
    write_chances(dense.head, accumulator.parts, accumulator.priors, rules.players, chances)
    if accumulator.has_partners:
        share_chances(accumulator.partners, rules.players, chances)


@compiled
def share_chances(partners: Array, players: int, chances: Array) -> None:
    """Each seat's chance is split among those who would win with it."""
    own = local_array(MAX_SEATS, np.float32)
    for seat in range(players):
        own[seat], chances[seat] = chances[seat], 0 if partners[seat] else chances[seat]
    for seat in range(players):
        for other in range(players if partners[seat] else 0):
            chances[other] += own[seat] * has(partners[seat], other) / count_of(partners[seat])


@compiled
def follow_board(state: Record, rules: Record, evaluator: Evaluator) -> None:
    """Find the board's rows. Sums that were made with another board's are begun again."""
    accumulator, (key, places), board_row = evaluator.accumulator[0], board_in_play(state, rules), EMPTY
    for board in evaluator.boards:
        if board.key == key and board.places == places:
            board_row = board.first_row
    if board_row != accumulator.board_row:
        accumulator.board_row = board_row
        for seat in range(MAX_SEATS):
            store(accumulator.sums, seat * UNITS, load(evaluator.dense[0].unit_bias, 0, UNITS))
            driver.clear(evaluator.summed[seat])


@compiled
def row_in(slot: int, board_row: int) -> int:
    """Give the table's row for what a slot holds."""
    return slot if slot >= 0 else (board_row + ~slot) * (board_row != EMPTY)


@compiled
def update_sums(table: Array, slots: Array, summed: Array, accumulator: Record, seat: int) -> bool:
    sums, any_changed = load(accumulator.sums, seat * UNITS, UNITS), 0
    for block in range(0, slots.shape[1], SLOT_BLOCK):
        first = seat * slots.shape[1] + block
        rows = load(slots, first, SLOT_BLOCK)
        changed = nonzero(rows - load(summed, first, SLOT_BLOCK))
        any_changed |= changed
        while changed:
            at = np.uint64(seat), np.uint64(block + lowest(changed))
            sums = sums + load(table, row_in(slots[at], accumulator.board_row) * UNITS, UNITS)
            sums = sums - load(table, row_in(summed[at], accumulator.board_row) * UNITS, UNITS)
            changed = without_lowest(changed)
        store(summed, first, rows)
    store(accumulator.sums, seat * UNITS, sums)
    return any_changed != 0


@compiled
def update_parts(dense: Record, accumulator: Record, seat: int) -> None:
    sums = load(accumulator.sums, seat * UNITS, UNITS)
    units, pairs = as_pairs(where_positive(sums, sums)), local_array(PAIRS, np.int32)
    store(pairs, 0, units)
    parts, active = load(dense.part_bias, 0, PARTS), nonzero(units)
    while active:
        pair = lowest(active)
        parts = parts + multiply_pairs(load(dense.parts, pair * UNITS, UNITS), pairs[np.uint64(pair)])
        active = without_lowest(active)
    store(accumulator.parts, seat * PARTS, as_floats(parts) * np.float32(PRODUCT_STEP))


@compiled
def sum_of_shared_parts(parts: Array, players: int) -> Array:
    shared = zeros(PART)
    for seat in range(players):
        shared = shared + load(parts, seat * PARTS + PART, PART)
    return shared


@compiled
def write_chances(head: Array, parts: Array, priors: Array, players: int, chances: Array) -> None:
    shared, highest = sum_of_shared_parts(parts, players), np.float32(-np.inf)
    for seat in range(players):
        mixed = load(parts, seat * PARTS, PART) + shared
        chances[seat] = total(where_positive(mixed, mixed) * load(head, 0, PART)) + priors[seat]
        highest = max(highest, chances[seat])
    weight = np.float32(0)
    for seat in range(players):
        chances[seat] = math.exp(chances[seat] - highest)
        weight += chances[seat]
    for seat in range(players):
        chances[seat] /= weight
