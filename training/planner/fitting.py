"""Fitting the value network to its targets: cross-entropy, backpropagation and AdamW, in compiled code.

All parameters lie in rows of one array: the table, and after it the dense layers. Adam steps only the rows that
a minibatch has used. The forward pass reads the table as whole numbers, as the planner does.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from agents.planner.features import EMPTY, SLOT_BLOCK
from agents.planner.layout import RowLayout
from agents.planner.network import (
    DENSE_SHAPES,
    PART,
    PARTS,
    UNIT_SCALE,
    UNITS,
    aligned,
    sum_of_shared_parts,
    write_chances,
)
from agents.planner.simd import as_floats, as_int16, load, nonzero, sqrt, store, total, where_positive, zeros
from gamecore import driver
from gamecore.bits import lowest, without_lowest
from gamecore.compiler import Array, Record, compiled, kernel, local_array
from gamecore.compiling.processor import CACHE_LINE, prefetch
from gamecore.contract import MAX_SEATS

BETA_1, BETA_2, EPSILON = np.float32(0.9), np.float32(0.995), np.float32(1e-3)  # gradients are sums, not means
DENSE_PACE = np.float32(0.25)  # of the learning rate: every sample moves these layers, and at full pace their units die
WEIGHT_DECAY = np.float32(0.03)
TINY = np.float32(1e-20)  # keeps a dead unit's moments from becoming denormal, which is slow
RUN = 8  # consecutive samples that go into a minibatch together
HALF = UNITS // 2
ROW_BYTES = 4 * UNITS
SEAT_UNITS, SEAT_PARTS, RUN_UNITS = MAX_SEATS * UNITS, MAX_SEATS * PARTS, MAX_SEATS * (RUN + 1) * UNITS

# Where each dense tensor begins, counted from the end of the table.
UNIT_BIAS, PART_WEIGHTS, PART_BIAS, HEAD, DENSE_END = (
    int(start) for start in np.cumsum([0, *map(math.prod, DENSE_SHAPES.values())])
)
DENSE_ROWS = -(-DENSE_END // UNITS)


class Model(NamedTuple):
    parameters: Array  # float32 [row, unit], as are the next three
    gradients: Array
    momentum: Array
    variance: Array
    table: Array  # the table's parameters as whole numbers
    is_used: Array  # by row, in this minibatch


def new_model(layout: RowLayout, tensors: Mapping[str, Array]) -> Model:
    floats = aligned((4, layout.rows + DENSE_ROWS, UNITS), np.float32)
    table, is_used = aligned((layout.rows, UNITS), np.int16), np.zeros(floats.shape[1], np.bool_)
    model = Model._make((*floats, table, is_used))
    model.parameters[: layout.rows] = layout.table_of(tensors)
    for name, tensor in dense_tensors(model.parameters).items():
        tensor[:] = tensors[name]
    return model


def dense_tensors(parameters: Array) -> dict[str, Array]:
    """Give views of the dense layers."""
    parts = np.split(parameters[-DENSE_ROWS:].reshape(-1), [PART_WEIGHTS, PART_BIAS, HEAD, DENSE_END])
    return {name: part.reshape(shape) for (name, shape), part in zip(DENSE_SHAPES.items(), parts, strict=False)}


def random_tensors(seed: int) -> dict[str, Array]:
    """The table starts at 0, so that a row which training never meets says nothing."""
    rng = np.random.default_rng(seed)
    return {
        "unit_bias": rng.uniform(0.01, 0.1, UNITS),
        "parts": rng.normal(0, UNITS**-0.5, (UNITS, PARTS)) * np.repeat([1, 0.3], PART),
        "part_bias": np.repeat([0.1, 0], PART),
        "head": np.resize([0.15, -0.15], PART),
    }


@kernel
def fit(model: Model, samples: Array, rows: Array, starts: Array, batch_runs: int, learning_rate: float) -> float:
    """Step through the runs of samples that begin at `starts`; give the mean squared error of the chances."""
    loss, count = 0.0, 0
    for batch in range(0, len(starts), batch_runs):
        for start in starts[batch : batch + batch_runs]:
            first, end = start, min(start + RUN, len(samples))
            for index in range(start + 1, end + 1):
                if index == end or samples[index].players != samples[first].players:
                    loss += add_gradients(model, samples[first:index], rows[samples[first].first_row :])
                    first = index
            count += end - start
        adam_step(model, np.float32(learning_rate))  # type: ignore[arg-type]
    return loss / max(count, 1)


@compiled
def add_gradients(model: Model, run: Array, rows: Array) -> float:
    """Backpropagate consecutive samples. They share most rows, which are then read and written only once."""
    sums, errors = local_array(SEAT_UNITS, np.int16), local_array(RUN_UNITS, np.float32)
    units, parts = local_array(SEAT_UNITS, np.float32), local_array(SEAT_PARTS, np.float32)
    players, loss = np.int64(run[0].players), 0.0
    for step in range(len(run)):
        for seat in range(players):
            add_rows(model, rows, step * players + seat, players if step else 0, sums[seat * UNITS :])  # type: ignore[arg-type]
            forward(model, sums[seat * UNITS :], units[seat * UNITS :], parts[seat * PARTS :])
        loss += backward_through_head(model, run[step], parts)
        for seat in range(players):
            backward(model, units[seat * UNITS :], parts[seat * PARTS :])
            so_far = (seat * (RUN + 1) + step) * UNITS  # `errors` are running totals, by seat and step
            if step == 0:
                store(errors, so_far, zeros(UNITS))
            store(errors, so_far + UNITS, load(errors, so_far, UNITS) + load(units, seat * UNITS, UNITS))
    for seat in range(players):
        add_row_gradients(model, rows[seat:], players, len(run), errors[seat * (RUN + 1) * UNITS :])  # type: ignore[arg-type]
    return loss


@compiled
def add_rows(model: Model, rows: Array, at: int, back: int, sums: Array) -> None:
    """Sum the table's rows for the slots `rows[at]`, from the sums for those so far `back`, if that is not 0."""
    table, width = model.table, rows.shape[1]
    summed = load(sums, 0, UNITS) if back else load(table, EMPTY, UNITS)
    for first in range(at * width, (at + 1) * width, SLOT_BLOCK):
        slots = load(rows, first, SLOT_BLOCK)
        changed = nonzero(slots - load(rows, first - back * width, SLOT_BLOCK) if back else slots)
        while changed:
            slot = np.uint64(first - at * width + lowest(changed))
            row = np.int64(rows[np.uint64(at), slot])
            summed = summed + load(table, row * UNITS, UNITS)  # type: ignore[arg-type]
            prefetch_row(model.gradients, row)  # type: ignore[arg-type]
            if back:
                summed = summed - load(table, np.int64(rows[np.uint64(at - back), slot]) * UNITS, UNITS)  # type: ignore[arg-type]
            changed = without_lowest(changed)
    store(sums, 0, summed)


@compiled
def prefetch_row(floats: Array, row: int) -> None:
    for byte in range(0, ROW_BYTES, CACHE_LINE):
        prefetch(floats, row * ROW_BYTES + byte)


@compiled
def forward(model: Model, sums: Array, units: Array, parts: Array) -> None:
    weights, dense = model.parameters, len(model.table) * UNITS
    before = as_floats(load(sums, 0, UNITS)) * np.float32(1 / UNIT_SCALE) + load(weights, dense + UNIT_BIAS, UNITS)
    store(units, 0, where_positive(before, before))
    outputs = load(weights, dense + PART_BIAS, PARTS)
    for half in range(0, UNITS, HALF):
        active = nonzero(load(units, half, HALF))
        while active:
            unit = half + lowest(active)
            outputs = outputs + load(weights, dense + PART_WEIGHTS + unit * PARTS, PARTS) * units[np.uint64(unit)]
            active = without_lowest(active)
    store(parts, 0, outputs)


@compiled
def backward_through_head(model: Model, sample: Record, parts: Array) -> float:
    """Overwrite every seat's parts with their errors, under cross-entropy; give the chances' squared error."""
    first = len(model.table) * UNITS + HEAD
    head, chances = local_array(PART, np.float32), local_array(MAX_SEATS, np.float32)
    store(head, 0, load(model.parameters, first, PART))
    write_chances(head, parts, sample.priors, sample.players, chances)
    shared, shared_error, loss = sum_of_shared_parts(parts, sample.players), zeros(PART), 0.0
    for seat in range(sample.players):
        error, mixed = chances[seat] - sample.target[seat], load(parts, seat * PARTS, PART) + shared
        store(model.gradients, first, load(model.gradients, first, PART) + where_positive(mixed, mixed) * error)
        own_error = where_positive(mixed, load(head, 0, PART) * error)
        store(parts, seat * PARTS, own_error)
        shared_error = shared_error + own_error
        loss += error * error
    for seat in range(sample.players):
        store(parts, seat * PARTS + PART, shared_error)
    return loss


@compiled
def backward(model: Model, units: Array, part_errors: Array) -> None:
    """Add one seat's gradients of the dense layer, and overwrite its units with their errors."""
    weights, gradients, dense = model.parameters, model.gradients, len(model.table) * UNITS
    errors = load(part_errors, 0, PARTS)
    store(gradients, dense + PART_BIAS, load(gradients, dense + PART_BIAS, PARTS) + errors)
    for half in range(0, UNITS, HALF):
        active = nonzero(load(units, half, HALF))
        while active:
            unit = half + lowest(active)
            first = dense + PART_WEIGHTS + unit * PARTS
            store(gradients, first, load(gradients, first, PARTS) + errors * units[np.uint64(unit)])
            units[np.uint64(unit)] = total(load(weights, first, PARTS) * errors)
            active = without_lowest(active)


@compiled
def add_row_gradients(model: Model, rows: Array, players: int, steps: int, errors: Array) -> None:
    """Give each row that one seat's slots held the errors of the steps for which they held it."""
    gradients, width, since = model.gradients, rows.shape[1], local_array(SLOT_BLOCK, np.int64)
    bias = len(model.table) * UNITS + UNIT_BIAS
    store(gradients, bias, load(gradients, bias, UNITS) + load(errors, steps * UNITS, UNITS))
    for block in range(0, width, SLOT_BLOCK):
        driver.clear(since)
        for step in range(steps):
            at = step * players
            slots = load(rows, at * width + block, SLOT_BLOCK)
            ended = nonzero(
                slots if step == steps - 1 else slots - load(rows, (at + players) * width + block, SLOT_BLOCK)
            )
            while ended:
                slot = np.uint64(lowest(ended))
                row = np.int64(rows[np.uint64(at), np.uint64(block) + slot])
                if row != EMPTY:
                    error = load(errors, (step + 1) * UNITS, UNITS) - load(errors, since[slot] * UNITS, UNITS)
                    store(gradients, row * UNITS, load(gradients, row * UNITS, UNITS) + error)  # type: ignore[arg-type]
                    model.is_used[np.uint64(row)] = True
                since[slot] = step + 1
                ended = without_lowest(ended)


@compiled
def adam_step(model: Model, learning_rate: float) -> None:
    """Each row is stepped only after the next has been asked for from memory."""
    waiting = -1
    for row in range(len(model.is_used)):
        if model.is_used[row] or row >= len(model.table):
            model.is_used[row] = False
            prefetch_row(model.parameters, row)
            prefetch_row(model.gradients, row)
            prefetch_row(model.momentum, row)
            prefetch_row(model.variance, row)
            if waiting >= 0:
                step_row(model, waiting, learning_rate)
            waiting = row
    step_row(model, waiting, learning_rate)


@compiled
def step_row(model: Model, row: int, learning_rate: float) -> None:
    rate = learning_rate if row < len(model.table) else learning_rate * DENSE_PACE
    for first in range(row * UNITS, (row + 1) * UNITS, PART):
        gradient = load(model.gradients, first, PART)
        momentum = load(model.momentum, first, PART) * BETA_1 + gradient * (1 - BETA_1)
        variance = load(model.variance, first, PART) * BETA_2 + gradient * gradient * (1 - BETA_2)
        weights = load(model.parameters, first, PART)
        weights = weights - (momentum / (sqrt(variance) + EPSILON) + weights * WEIGHT_DECAY) * rate
        store(model.gradients, first, zeros(PART))
        store(model.momentum, first, momentum + TINY)
        store(model.variance, first, variance + TINY)
        store(model.parameters, first, weights)
        if row < len(model.table):
            store(model.table, first, as_int16(weights * UNIT_SCALE))


@kernel
def move_average(average: Array, parameters: Array, share: float) -> None:
    for first in range(0, average.size, PART):
        old = load(average, first, PART)
        store(average, first, old + (load(parameters, first, PART) - old) * share)
