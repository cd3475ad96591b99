"""How cached kernels reach a house rule that was compiled after them, and how its faults get back.

A rules record holds only the rule's *key*, which is the same in every process. Each process keeps
the keys and addresses of the rules that it has loaded in one block of memory, which compiled code
knows by name. So a record may be hashed or sent to a worker, and never holds a stale address.
"""

import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, overload, type_callable
from numba.np.arrayobj import make_array, populate_array

from gamecore.compiler import INNER_OPTIONS, Array, Record, compiled
from gamecore.errors import InputError

SLOTS = 4096
MOST_LOADED = 3 * SLOTS // 4
LAST_FAULT, FIRST_KEY, FIRST_ADDRESS, WORDS = 0, 1, 1 + SLOTS, 1 + 2 * SLOTS
SYMBOL = "kreeda_house_rules"
LINES, CAUSES, LARGEST_VALUE = 1 << 14, 1 << 8, 1 << 27  # with the slot, a fault fits one word


class EntryPoint(NamedTuple):
    address: int  # of a C function of (state, rules, call); 0 without the compiler
    plain: Callable[[Record, Record, Record], object]  # the same as plain Python
    explain: Callable[[int, int, int], str]  # words a fault from its cause, line and value
    machine_code: object = None  # keeps the address alive


# The kernel cache hashes a global array by its content, so this one hides in an object.
_process = SimpleNamespace(words=np.zeros(WORDS, np.int64), by_slot={}, lock=threading.Lock())
binding.add_symbol(SYMBOL, _process.words.ctypes.data)


class HouseRuleError(InputError):
    """A house rule broke a game in play. Compiled code raises it bare, after noting the fault."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message or _last_fault())


def _last_fault() -> str:
    rest, slot = divmod(int(_process.words[LAST_FAULT]), SLOTS)
    rest, cause = divmod(rest, CAUSES)
    value, line = divmod(rest, LINES)
    if slot not in _process.by_slot:
        return "these rules need a house rule that this process has not been given"
    return str(_process.by_slot[slot].explain(cause, line, value))


def register(key: int, entry_point: EntryPoint) -> None:
    with _process.lock:
        if len(_process.by_slot) >= MOST_LOADED:
            raise InputError(f"one process can load {MOST_LOADED // 2:,} house rules at most")
        slot = int(slot_of(key))
        if slot not in _process.by_slot:
            _process.by_slot[slot] = entry_point
            _process.words[FIRST_ADDRESS + slot] = entry_point.address
            _process.words[FIRST_KEY + slot] = key  # last, since other threads may be looking


def entry_point_of(key: int) -> Any:
    """Give None for a key that this process has not loaded."""
    return _process.by_slot.get(int(slot_of(key)))


@compiled
def slot_of(key: int) -> int:
    """Give the slot that holds a key, or the free one where it would go."""
    words, slot = shared_words(), key & (SLOTS - 1)
    while words[FIRST_KEY + slot] != key and words[FIRST_KEY + slot] != 0:
        slot = (slot + 1) & (SLOTS - 1)
    return slot


@compiled
def invoke(key: int, state: Record, rules: Record, call: Record) -> bool:
    """Call the function that a key stands for, or return False if this process has none."""
    slot = slot_of(key)
    if shared_words()[FIRST_KEY + slot] == 0:
        return False
    call_slot(slot, state, rules, call)
    return True


@compiled
def raise_fault(key: int, cause: int, line: int, value: int) -> None:
    """The fault is one word, so that two threads which fail at once cannot mix their messages."""
    shown = max(-LARGEST_VALUE, min(value, LARGEST_VALUE))
    shared_words()[LAST_FAULT] = ((shown * LINES + line) * CAUSES + cause) * SLOTS + slot_of(key)
    raise HouseRuleError


# Each function below serves plain Python, and is followed by what it is in compiled code.


def shared_words() -> Array:
    return _process.words


type_callable(shared_words)(lambda context: lambda: types.Array(types.int64, 1, "C"))


@lower_builtin(shared_words)
def _shared_words(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    word, module = ir.IntType(64), builder.module
    block = module.globals.get(SYMBOL) or ir.GlobalVariable(module, ir.ArrayType(word, WORDS), SYMBOL)
    array = make_array(signature.return_type)(context, builder)
    data, shape = builder.bitcast(block, word.as_pointer()), cgutils.pack_array(builder, [word(WORDS)])
    populate_array(array, data=data, shape=shape, strides=[word(8)], itemsize=word(8), meminfo=None)
    return array._getvalue()


def call_slot(slot: int, state: Record, rules: Record, call: Record) -> None:
    _process.by_slot[int(slot)].plain(state, rules, call)


@intrinsic
def _call_address(typing_context: Any, address: Any, state: Any, rules: Any, call: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, *records = arguments
        function = ir.FunctionType(ir.IntType(64), [record.type for record in records])
        return builder.call(builder.inttoptr(address, function.as_pointer()), records)

    return types.int64(types.int64, state, rules, call), emit


@overload(call_slot, jit_options=INNER_OPTIONS, strict=False)
def _call_slot(slot: Any, state: Any, rules: Any, call: Any) -> Any:
    return lambda slot, state, rules, call: _call_address(shared_words()[FIRST_ADDRESS + slot], state, rules, call)


def copy_of(state: Record) -> Record:
    """Copy a record. In compiled code the copy is on the stack, and must not outlive the caller."""
    return np.frombuffer(bytearray(state.tobytes()), state.dtype)[0]


type_callable(copy_of)(lambda context: lambda state: state)


@lower_builtin(copy_of, types.Record)
def _copy_to_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    size = signature.return_type.size
    with builder.goto_entry_block():
        copy = builder.alloca(context.get_data_type(signature.return_type))
        copy.align = 32
    cgutils.raw_memcpy(builder, copy, arguments[0], context.get_constant(types.intp, size), 1)
    return copy


def overwrite(target: Record, source: Record) -> None:
    for name in target.dtype.names:
        target[name] = source[name]


type_callable(overwrite)(lambda context: lambda target, source: types.none)


@lower_builtin(overwrite, types.Record, types.Record)
def _overwrite(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cgutils.raw_memcpy(builder, *arguments, context.get_constant(types.intp, signature.args[0].size), 1)
    return context.get_dummy_value()
