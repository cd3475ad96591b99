"""Compiled lanes give what their plain Python does, and threads share out a batch's games."""

import numpy as np
import pytest

from gamecore.compiler import JIT_ENABLED, kernel
from gamecore.compiling.lanes import (
    LANES,
    lane,
    lane_numbers,
    lanes,
    lanes_of,
    load,
    store,
    total,
    union,
    where,
    write_rows,
)
from gamecore.compiling.processor import claim, prefetch
from gamecore.compiling.threads import END, work_together


@kernel
def work_out(small, sets, rows, top_lane, out):
    short, wide, number = lanes(small[:5]), load(sets, 1), lane_numbers()
    columns = (
        short, short + number, 3 - short, short * 0.5, short / 12, 77 >> number & 1, ~(short < 0) | (short >= 9),
        (short <= number) & (rows > 2), where(short > 0, 1, short), wide & -(2**63) != 0, lanes_of((4, -5)) == -5,
    )  # fmt: skip
    write_rows(out, 2, 13, rows, top_lane, columns)
    store(out, 110, wide >> 60, 3)
    return total(short), total(short > 0), union(wide), lane(wide, top_lane)


@pytest.mark.skipif(not JIT_ENABLED, reason="plain Python has no such limits")
@pytest.mark.parametrize(
    ("function", "dtype", "cause"),
    [
        (lambda values: total(lanes(values)), np.uint8, "signed"),
        (lambda values: total((lanes(values) > 0) + (lanes(values) > 1)), np.int8, "one bit"),
    ],
)
def test_what_compiled_lanes_would_get_wrong_is_refused(function, dtype, cause):
    with pytest.raises(Exception, match=cause):
        kernel(function)(np.zeros(LANES, dtype))


@pytest.mark.parametrize(("rows", "top_lane"), [(1, 0), (3, 2), (7, 4), (LANES, 0)])
def test_compiled_lanes_agree_with_plain_python(rows, top_lane):
    rng = np.random.default_rng(rows)
    small, sets = rng.integers(-20, 20, LANES, np.int16), rng.integers(-(2**63), 2**63, LANES + 1) & ~0xFF00
    compiled, plain = np.full((2, 120), -1, np.float32)
    in_python = getattr(work_out, "py_func", work_out)
    assert work_out(small, sets, rows, top_lane, compiled) == in_python(small, sets, rows, top_lane, plain)
    assert compiled.tolist() == plain.tolist()


@kernel
def read_start(values, out):
    store(out, 0, lanes(values), LANES)


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32, np.int64])
def test_lanes_past_an_arrays_end_are_zero_at_every_length(dtype):
    memory, out = np.array([-1, 2, -3, 4, -5, 6, -7, 8, -9, 10], dtype), np.empty(LANES, np.int64)
    for length in range(len(memory) + 1):
        read_start(memory[:length], out)
        assert out.tolist() == [*memory[:length].tolist(), *[0] * LANES][:LANES]


@kernel
def visit(share, visits):
    index = claim(share, 1)
    while index < share[END]:
        prefetch(visits, 2**40)
        visits[index] += 1
        index = claim(share, 1)


@pytest.mark.parametrize(("size", "threads"), [(1, 1), (5, 4), (20_000, 3)])
def test_threads_that_work_together_take_each_item_once(size, threads):
    visits = np.zeros(size, np.int64)
    work_together(lambda share: visit(share, visits), size, threads)
    assert (visits == 1).all()
