"""A layer's units as one value, so that the network's arithmetic stays in vector registers.

In plain Python a layer is a NumPy array. Compiled, it is one LLVM vector of a constant width, which
LLVM splits to fit the processor. Layers take `+ - * /`, with each other or with a single number.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import types

from gamecore.compiler import Array, Function
from gamecore.compiling import vectors
from gamecore.compiling.vectors import INT32, LAYER_FLAGS, Code, Compiled, Vector

Layer: TypeAlias = Any

SOURCE = Path(__file__).read_text(encoding="utf-8")


def compiled_as(compile_for: Callable[..., Compiled | None]) -> Callable[[Function], Function]:
    """As the compiler's own, and an edit to this file makes the kernel cache compile its callers anew."""

    def declare(function: Function) -> Function:
        function.compiled_with = SOURCE  # type: ignore[attr-defined]
        return vectors.compiled_as(compile_for)(function)

    return declare


def _load(array: Any, index: Any, width: Any) -> Compiled | None:
    def write(code: Code, values: Any, first: Any, _: Any) -> Any:
        return code.builder.load(code.address(values, array, code.cast(first, index), width.literal_value), align=1)

    return (Vector(array.dtype, width.literal_value), write) if isinstance(width, types.IntegerLiteral) else None


@compiled_as(_load)
def load(values: Array, first: int, width: int) -> Layer:
    """Read a constant number of items from a contiguous array, counted as if it were flat."""
    return values.reshape(-1)[int(first) + np.arange(width)]


def _store(array: Any, index: Any, layer: Any) -> Compiled | None:
    def write(code: Code, target: Any, first: Any, units: Any) -> None:
        code.builder.store(units, code.address(target, array, code.cast(first, index), layer.width), align=1)

    return (types.none, write) if array.dtype == layer.item else None


@compiled_as(_store)
def store(target: Array, first: int, units: Layer) -> None:
    target.reshape(-1)[int(first) + np.arange(len(units))] = units


def _zeros(width: Any) -> Compiled | None:
    if not isinstance(width, types.IntegerLiteral):
        return None
    layer = Vector(types.float32, width.literal_value)
    return layer, lambda code, _: code.context.get_value_type(layer)(None)


@compiled_as(_zeros)
def zeros(width: int) -> Layer:
    return np.zeros(width, np.float32)


def _is_positive(code: Code, units: Any, layer: Vector) -> Any:
    compare = code.builder.fcmp_ordered if isinstance(layer.item, types.Float) else code.builder.icmp_signed
    return compare(">", units, units.type(None))


def _where_positive(gates: Any, layer: Any) -> Compiled:
    def write(code: Code, gate: Any, units: Any) -> Any:
        return code.builder.select(_is_positive(code, gate, gates), units, units.type(None))

    return layer, write


@compiled_as(_where_positive)
def where_positive(gates: Layer, units: Layer) -> Layer:
    """Keep the units whose gate is positive, and make the others 0. With both the same, this is a ReLU."""
    return units * (gates > 0)


def _nonzero(layer: Any) -> Compiled:
    def write(code: Code, units: Any) -> Any:
        compare = code.builder.fcmp_ordered if isinstance(layer.item, types.Float) else code.builder.icmp_signed
        bits = code.builder.bitcast(compare("!=", units, units.type(None)), ir.IntType(layer.width))
        return code.builder.zext(bits, ir.IntType(64))

    return types.int64, write


@compiled_as(_nonzero)
def nonzero(units: Layer) -> int:
    """Give the set of up to 64 units that are not 0."""
    return int(np.sum(np.int64(1) << np.flatnonzero(units)))


def _total(layer: Any) -> Compiled:
    def write(code: Code, units: Any) -> Any:
        while (width := units.type.count) > 1:
            halves = (code.shuffle(units, units, range(at, at + width // 2)) for at in (0, width // 2))
            units = code.builder.fadd(*halves, flags=LAYER_FLAGS)
        return code.builder.extract_element(units, INT32(0))

    return layer.item, write


@compiled_as(_total)
def total(units: Layer) -> float:
    """Add up floats, whose number is a power of two."""
    return units.sum()


def _sqrt(layer: Any) -> Compiled:
    return layer, lambda code, units: code.call(f"llvm.sqrt.v{layer.width}f32", units.type, units)


@compiled_as(_sqrt)
def sqrt(units: Layer) -> Layer:
    return np.sqrt(units)


def _as_floats(layer: Any) -> Compiled:
    floats = Vector(types.float32, layer.width)
    return floats, lambda code, units: code.builder.sitofp(units, code.context.get_value_type(floats))


@compiled_as(_as_floats)
def as_floats(units: Layer) -> Layer:
    return units.astype(np.float32)


def _as_int16(layer: Any) -> Compiled:
    def write(code: Code, units: Any) -> Any:
        rounded = code.call(f"llvm.rint.v{layer.width}f32", units.type, units)
        whole = code.builder.fptosi(rounded, ir.VectorType(INT32, layer.width))
        return code.builder.trunc(whole, ir.VectorType(ir.IntType(16), layer.width))

    return Vector(types.int16, layer.width), write


@compiled_as(_as_int16)
def as_int16(units: Layer) -> Layer:
    return np.rint(units).astype(np.int32).astype(np.int16)


def _as_pairs(layer: Any) -> Compiled:
    pairs = Vector(types.int32, layer.width // 2)
    return pairs, lambda code, units: code.builder.bitcast(units, code.context.get_value_type(pairs))


@compiled_as(_as_pairs)
def as_pairs(units: Layer) -> Layer:
    """Read each two int16 as one int32."""
    return units.view(np.int32)


def _multiply_pairs(layer: Any, number: Any) -> Compiled:
    def write(code: Code, weights: Any, pair: Any) -> Any:
        builder, wide = code.builder, ir.VectorType(INT32, layer.width)
        inputs = builder.bitcast(code.convert(pair, number, sums.item, sums.width), weights.type)
        products = builder.mul(builder.sext(weights, wide), builder.sext(inputs, wide))
        return builder.add(*(code.shuffle(products, products, range(at, layer.width, 2)) for at in (0, 1)))

    sums = Vector(types.int32, layer.width // 2)
    return sums, write


@compiled_as(_multiply_pairs)
def multiply_pairs(weights: Layer, pair: int) -> Layer:
    """Give the dot product of each two int16 weights with the two inputs in `pair`: one instruction on x86."""
    return weights.reshape(-1, 2).astype(np.int32) @ np.array([pair], np.int32).view(np.int16).astype(np.int32)
