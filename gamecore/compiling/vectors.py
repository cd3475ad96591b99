"""What `gamecore.compiling.lanes` compiles to: LLVM's vectors, which it fits to whatever the processor has.

Each function takes the types of its namesake's arguments. It gives the type of the result, and a
function that writes the instructions.
"""

import functools
import inspect
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

from gamecore.compiler import Function

LANES = 8
INT32 = ir.IntType(32)
NUMBERS = ir.Constant(ir.VectorType(INT32, LANES), list(range(LANES)))
NARROW_TO_WIDE = (types.boolean, types.int16, types.int32, types.int64, types.float32, types.float64)
LAYER_FLAGS = ("contract", "reassoc", "nsz")  # a layer's sums may be fused and reordered, while lanes are exact

Compiled: TypeAlias = tuple[Any, Callable[..., Any]]


class Vector(types.Type):
    """Lanes, or with another width the units of a network's layer."""

    def __init__(self, item: Any, width: int = LANES) -> None:
        self.item, self.width = item, width
        super().__init__(f"Vector({item} x {width})")


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager[vector.item].get_value_type(), vector.width))


class Code:
    """Writes the instructions of one call."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def convert(self, value: Any, kind: Any, item: Any, width: int = LANES) -> Any:
        """Make a vector of `item` from another vector, or from one number for every lane."""
        wanted = ir.VectorType(self.context.get_value_type(item), width)
        if not isinstance(kind, Vector):
            one = self.builder.insert_element(wanted(None), self.cast(value, kind, item), INT32(0))
            return self.shuffle(one, one, [0] * width)
        if kind.item == item:
            return value
        is_flag, grows = kind.item == types.boolean, getattr(kind.item, "bitwidth", 1) < item.bitwidth
        if isinstance(kind.item, types.Float):
            return (self.builder.fpext if grows else self.builder.fptrunc)(value, wanted)
        if isinstance(item, types.Float):
            return (self.builder.uitofp if is_flag else self.builder.sitofp)(value, wanted)
        return (self.builder.zext if is_flag else self.builder.sext if grows else self.builder.trunc)(value, wanted)

    def cast(self, value: Any, kind: Any, wanted: Any = types.int64) -> Any:
        return self.context.cast(self.builder, value, kind, wanted)

    def shuffle(self, left: Any, right: Any, order: Sequence[int]) -> Any:
        return self.builder.shuffle_vector(left, right, ir.VectorType(INT32, len(order))(list(order)))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments)

    def address(self, array: Any, kind: Any, first: Any, count: int) -> Any:
        """Point at `count` items of an array."""
        fields = self.context.make_array(kind)(self.context, self.builder, array)
        if self.context.enable_boundscheck and count:
            for index in (first, self.builder.add(first, first.type(count - 1))):
                cgutils.do_boundscheck(self.context, self.builder, index, fields.nitems)
        items = ir.VectorType(self.context.get_data_type(kind.dtype), count or LANES)
        return self.builder.bitcast(self.builder.gep(fields.data, [first]), items.as_pointer())

    def store(self, array: Any, kind: Any, first: Any, vector: Any, count: int) -> None:
        self.builder.store(self.shuffle(vector, vector, range(count)), self.address(array, kind, first, count), align=1)

    def transpose(self, vectors: list[Any]) -> list[Any]:
        """Turn eight columns into eight rows, by the three rounds of shuffles that processors do fastest."""
        for distance, low, high in (
            (1, (0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15)),
            (2, (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)),
            (4, (0, 1, 2, 3, 8, 9, 10, 11), (4, 5, 6, 7, 12, 13, 14, 15)),
        ):
            vectors = [
                self.shuffle(vectors[index & ~distance], vectors[index | distance], high if index & distance else low)
                for index in range(LANES)
            ]
        return [vectors[index] for index in (0, 2, 1, 3, 4, 6, 5, 7)]


def _declare(function: Any, compile_for: Callable[..., Compiled | None], *patterns: tuple[Any, ...]) -> None:
    class Template(AbstractTemplate):
        key, prefer_literal = staticmethod(function), True

        def generic(self, kinds: Any, keywords: Any) -> Any:
            found = compile_for(*kinds)
            return found and signature(found[0], *kinds)

    def lower(context: Any, builder: Any, called: Any, values: Any) -> Any:
        found = compile_for(*called.args)
        result = found and found[1](Code(context, builder), *values)
        return context.get_dummy_value() if result is None else result

    infer_global(function, types.Function(Template))
    for pattern in patterns:
        lower_builtin(function, *pattern)(lower)


def compiled_as(compile_for: Callable[..., Compiled | None]) -> Callable[[Function], Function]:
    """Compile calls of a function by one of those below; its body serves plain Python."""

    def declare(function: Function) -> Function:
        _declare(function, compile_for, (types.Any,) * len(inspect.signature(function).parameters))
        return function

    return declare


def _common_item(*kinds: Any) -> Any:
    def least(kind: Any) -> Any:
        if isinstance(kind, Vector):
            return kind.item
        if isinstance(kind, types.Float):
            return types.float32
        return types.int32 if isinstance(kind, types.Integer) else types.boolean

    return max(map(least, kinds), key=NARROW_TO_WIDE.index)


def _read_from(array: Any) -> Any:
    if array.layout != "C" or not getattr(array.dtype, "signed", True):
        raise TypeError("lanes are read only from contiguous arrays of signed numbers")
    return array.dtype if array.dtype.bitwidth >= 32 else types.int32


def _binary(for_integers: str, for_floats: str, left: Any, right: Any) -> Compiled | None:
    if not isinstance(left, Vector) and not isinstance(right, Vector):
        return None
    item = _common_item(left, right) if for_integers else _common_item(left, right, types.float32)
    if item == types.boolean and for_integers not in ("and_", "or_", "==", "!="):
        raise TypeError("flags have one bit: they cannot be added to each other or put in order")
    is_float, compares = isinstance(item, types.Float), not for_floats.isalpha()
    width = (left if isinstance(left, Vector) else right).width
    flags = LAYER_FLAGS if is_float and width > LANES else ()

    def write(code: Code, one: Any, other: Any) -> Any:
        operands = code.convert(one, left, item, width), code.convert(other, right, item, width)
        if compares:
            return (code.builder.fcmp_ordered if is_float else code.builder.icmp_signed)(for_floats, *operands)
        return getattr(code.builder, for_floats if is_float else for_integers)(*operands, flags=flags)

    return Vector(types.boolean if compares else item, width), write


def _invert(kind: Any) -> Compiled | None:
    return (kind, lambda code, value: code.builder.not_(value)) if isinstance(kind, Vector) else None


for _operator, _instructions in {
    operator.add: ("add", "fadd"), operator.sub: ("sub", "fsub"), operator.mul: ("mul", "fmul"),
    operator.truediv: ("", "fdiv"), operator.rshift: ("ashr", "none"),
    operator.and_: ("and_", "none"), operator.or_: ("or_", "none"),
    operator.eq: ("==", "=="), operator.ne: ("!=", "!="), operator.lt: ("<", "<"), operator.le: ("<=", "<="),
    operator.gt: (">", ">"), operator.ge: (">=", ">="),
}.items():  # fmt: skip
    _pairs = [pair for one in (types.Number, types.Boolean) for pair in ((Vector, one), (one, Vector))]
    _declare(_operator, functools.partial(_binary, *_instructions), (Vector, Vector), *_pairs)
_declare(operator.invert, _invert, (Vector,))


def lane_numbers() -> Compiled:
    return Vector(types.int32), lambda code: NUMBERS


def lanes(array: Any) -> Compiled:
    def write(code: Code, values: Any) -> Any:
        size = code.context.make_array(array)(code.context, code.builder, values).nitems
        address = code.address(values, array, size.type(0), 0)
        read = cgutils.alloca_once(code.builder, ir.VectorType(code.context.get_data_type(array.dtype), LANES))
        is_narrow = cgutils.bool_t(array.dtype.bitwidth < 32)
        fills_half = code.builder.icmp_signed(">", size, size.type(LANES // 2))
        with code.builder.if_else(code.builder.and_(is_narrow, fills_half)) as branches:
            for branch, way in zip(branches, (_read_in_halves, _read_masked), strict=True):
                with branch:
                    code.builder.store(way(code, address, size, read.allocated_type), read)
        return code.convert(code.builder.load(read), Vector(array.dtype), _read_from(array))

    return Vector(_read_from(array)), write


def _read_masked(code: Code, address: Any, size: Any, vector: Any) -> Any:
    exists = code.builder.icmp_signed("<", NUMBERS, code.convert(size, types.int64, types.int32))
    name = f"llvm.masked.load.v{LANES}{vector.element.intrinsic_name}.p0"
    return code.call(name, vector, address, INT32(1), exists, vector(None))


def _read_in_halves(code: Code, address: Any, size: Any, vector: Any) -> Any:
    """Read the first four items, and the last four shifted into place: most processors mask narrow items one by one."""
    builder, bits = code.builder, 8 * code.context.get_abi_sizeof(vector.element)
    half, count = ir.IntType(bits * LANES // 2), code.call("llvm.smin.i64", size.type, size, size.type(LANES))
    items = builder.bitcast(address, vector.element.as_pointer())
    first, last = (
        builder.load(builder.bitcast(builder.gep(items, [start]), half.as_pointer()), align=1)
        for start in (size.type(0), builder.sub(count, size.type(LANES // 2)))
    )
    overlap = builder.mul(builder.sub(size.type(LANES), count), size.type(bits))
    second = builder.lshr(last, (builder.trunc if half.width <= 64 else builder.zext)(overlap, half))
    both = builder.insert_element(ir.VectorType(half, 2)(None), first, INT32(0))
    return builder.bitcast(builder.insert_element(both, second, INT32(1)), vector)


def lanes_of(kinds: Any) -> Compiled:
    def write(code: Code, values: Any) -> Any:
        vector = ir.VectorType(ir.IntType(64), LANES)(None)
        for lane, kind in enumerate(kinds):
            value = code.cast(code.builder.extract_value(values, lane), kind)
            vector = code.builder.insert_element(vector, value, INT32(lane))
        return vector

    return Vector(types.int64), write


def load(array: Any, index: Any) -> Compiled:
    def write(code: Code, values: Any, first: Any) -> Any:
        read = code.builder.load(code.address(values, array, code.cast(first, index), LANES), align=1)
        return code.convert(read, Vector(array.dtype), _read_from(array))

    return Vector(_read_from(array)), write


def store(array: Any, index: Any, kind: Any, count: Any) -> Compiled | None:
    def write(code: Code, target: Any, first: Any, values: Any, _: Any) -> None:
        code.store(target, array, code.cast(first, index), code.convert(values, kind, array.dtype), count.literal_value)

    return (types.none, write) if array.layout == "C" and isinstance(count, types.IntegerLiteral) else None


def lane(kind: Any, index: Any) -> Compiled:
    return kind.item, lambda code, values, number: code.builder.extract_element(values, number)


def where(condition: Any, left: Any, right: Any) -> Compiled:
    item = _common_item(left, right)

    def write(code: Code, flags: Any, one: Any, other: Any) -> Any:
        return code.builder.select(flags, code.convert(one, left, item), code.convert(other, right, item))

    return Vector(item), write


def _reduce(operation: str, kind: Any) -> Compiled:
    def write(code: Code, values: Any) -> Any:
        if kind.item == types.boolean and operation == "add":
            bits = code.builder.bitcast(values, ir.IntType(LANES))
            return code.builder.ctpop(code.builder.zext(bits, ir.IntType(64)))
        item = values.type.element
        return code.cast(code.call(f"llvm.vector.reduce.{operation}.v{LANES}{item}", item, values), kind.item)

    return types.int64, write


total, union = functools.partial(_reduce, "add"), functools.partial(_reduce, "or")


def write_rows(array: Any, *kinds: Any) -> Compiled | None:
    def write(code: Code, target: Any, *values: Any) -> None:
        builder = code.builder
        first, row_size, rows, top_lane = map(code.cast, values[:-1], kinds)
        columns = [
            code.convert(builder.extract_value(values[-1], index), kind, types.float32)
            for index, kind in enumerate(kinds[-1])
        ]
        padded = columns + [columns[0].type(ir.Undefined)] * LANES
        blocks = {at: code.transpose(padded[at : at + LANES]) for at in range(0, len(columns), LANES)}
        for lane in range(LANES):
            with builder.if_then(builder.icmp_signed("<", rows.type(lane), rows)):
                row = builder.sub(rows.type(lane), top_lane)
                row = builder.select(builder.icmp_signed("<", row, rows.type(0)), builder.add(row, rows), row)
                start = builder.add(first, builder.mul(row, row_size))
                for at, block in blocks.items():
                    count = min(LANES, len(columns) - at)
                    code.store(target, array, builder.add(start, start.type(at)), block[lane], count)

    return (types.none, write) if array.layout == "C" and array.dtype == types.float32 else None
