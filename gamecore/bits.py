"""Sets of up to 64 small numbers (spots, colours, cards), each held in one int64."""

from collections.abc import Iterable

import numpy as np
from llvmlite import ir

from gamecore.compiler import compiled, llvm_instruction

__all__ = ["bit", "count_of", "has", "lowest", "members", "set_of", "without_lowest"]

ALL_BITS = 2**64 - 1


@compiled
def bit(member: int) -> int:
    return np.int64(1) << np.int64(member)  # type: ignore[return-value]


@compiled
def has(bits: int, member: int) -> bool:
    return (np.int64(bits) >> np.int64(member)) & 1 != 0


@llvm_instruction(lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)))
def lowest(bits: int) -> int:
    return (int(bits) & -int(bits)).bit_length() - 1


@llvm_instruction(lambda builder, bits: builder.and_(bits, builder.sub(bits, bits.type(1))))
def without_lowest(bits: int) -> int:
    return bits ^ bit(lowest(bits))


@llvm_instruction(lambda builder, bits: builder.ctpop(bits))
def count_of(bits: int) -> int:
    return (int(bits) & ALL_BITS).bit_count()


def set_of(numbers: Iterable[int]) -> int:
    """Pack numbers into a set, from Python."""
    return int(sum(bit(number) for number in set(numbers)))


def members(bits: int) -> list[int]:
    """Unpack a set, from Python."""
    unsigned = int(bits) & ALL_BITS
    return [member for member in range(unsigned.bit_length()) if unsigned >> member & 1]
