"""What a game tells the planner: how a seat's position fills the network's slots, and what a deed is.

A *feature* is a conjunction of a few small numbers, such as a colour's count and the seat's stage. It
owns one slot, and a row of the network's table for each combination of its numbers. A *board feature* also
names a place on the board, so each board has rows of its own for it.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba.core import types

from agents.planner.simd import compiled_as
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, dispatched, local_array, record, supply
from gamecore.compiling.rehearsals import rehearse
from gamecore.compiling.vectors import Code, Compiled
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.pack import part_of

__all__ = [
    "AT_REST", "AWAITING_CONSENT", "MID_DEED", "Features", "leave_empty", "put", "put_nth", "put_on_board",
    "register_features",
]  # fmt: skip

Feature: TypeAlias = tuple[int, ...]  # its slot, its first row, the rows between copies, whether it is rare, its sizes

EMPTY = 0  # the row of a slot that says nothing; its weights are always 0
SLOT_BLOCK = 32  # slots are compared so many at a time
MAX_ROWS = 2**15  # of the general features, and of one board's

# What the planner does with a state.
AT_REST = 0  # the network judges it, and a deed ends here
MID_DEED = 1  # it is worth what follows from it
AWAITING_CONSENT = 2  # as MID_DEED, but a seat that is asked goes along only if it gains

# Who lists deeds, and which.
LISTING = record(
    seat=np.int64,  # whose deed it is; another seat may be the one to act
    previous=np.int64,  # the deed's last action so far, or NO_ACTION
    offers=np.bool_,  # it may begin a deed that needs another seat's consent
    thorough=np.bool_,  # a person is to see the list, so poor deeds belong in it too
)


@dataclass
class Features:
    """A game's features. A file keeps each one's rows under its name, so a later one can be added."""

    slots: int = 0
    rows: int = 1
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)  # the first row, and how many
    board_rows: int = 0  # for each place on a board
    board_spans: dict[str, tuple[int, int]] = field(default_factory=dict)

    def add(self, name: str, *sizes: int, copies: int = 1, shared: bool = False, rare: bool = False) -> Feature:
        """Add a feature whose numbers run from 0 to below these sizes.

        It has a slot for each of its `copies`, and each has rows of its own unless they are `shared`.
        A `rare` one leaves its slot empty, at no cost in training, while all its numbers are 0.
        """
        size = math.prod(sizes)
        feature = self.slots, self.rows, 0 if shared else size, int(rare), *sizes
        self.spans[name] = self.rows, size * (1 if shared else copies)
        self.slots += copies
        self.rows += self.spans[name][1]
        if self.rows > MAX_ROWS:
            raise InputError(f"the planner's features may have {MAX_ROWS:,} rows in all, and {name} passes that")
        return feature

    def add_for_board(self, name: str, *sizes: int, copies: int = 1, shared: bool = False) -> Feature:
        """Add a feature of a place on the board and of such numbers, which `put_on_board` fills."""
        size = math.prod(sizes)
        feature = self.slots, self.board_rows, 0 if shared else size, 0, *sizes
        self.board_spans[name] = self.board_rows, size * (1 if shared else copies)
        self.slots += copies
        self.board_rows += self.board_spans[name][1]
        if self.board_rows > MAX_ROWS:
            raise InputError(f"a board may have {MAX_ROWS:,} rows in all, and {name} passes that for a single place")
        return feature

    @property
    def width(self) -> int:
        return -(-self.slots // SLOT_BLOCK) * SLOT_BLOCK


def _put_nth(array: Any, layout: Any, index: Any, kinds: Any) -> Compiled | None:
    def write(code: Code, slots: Any, feature: Any, copy: Any, numbers: Any) -> None:
        builder = code.builder
        slot, first, stride, rare, *sizes = (builder.extract_value(feature, at) for at in range(len(layout)))
        combination = zero = slot.type(0)
        for at, size in enumerate(sizes):
            number = code.cast(builder.extract_value(numbers, at), kinds[at])
            number = code.call("llvm.smin.i64", slot.type, number, builder.sub(size, slot.type(1)))
            number = code.call("llvm.smax.i64", slot.type, number, zero)
            combination = builder.add(builder.mul(combination, size), number)
        copy = code.cast(copy, index)
        row = builder.add(builder.add(first, builder.mul(copy, stride)), combination)
        is_empty = builder.and_(builder.icmp_signed("!=", rare, zero), builder.icmp_signed("==", combination, zero))
        row = code.cast(builder.select(is_empty, slot.type(EMPTY), row), types.int64, array.dtype)
        address = code.address(slots, array, builder.add(slot, copy), 1)
        builder.store(row, builder.bitcast(address, row.type.as_pointer()))

    return (types.none, write) if len(layout) == 4 + len(kinds) else None


def _put(array: Any, layout: Any, kinds: Any) -> Compiled | None:
    def write(code: Code, slots: Any, feature: Any, numbers: Any) -> None:
        found[1](code, slots, feature, code.context.get_constant(types.int64, 0), numbers)

    found: Any = _put_nth(array, layout, types.int64, kinds)
    return found and (types.none, write)


@compiled_as(_put_nth)
def put_nth(slots: Array, feature: Feature, copy: int, numbers: tuple[int, ...]) -> None:
    """Fill the slot of one of a feature's copies. Each number is first clipped to its range."""
    slot, first, stride, rare, *sizes = feature
    combination = 0
    for number, size in zip(numbers, sizes, strict=True):
        combination = combination * size + max(0, min(int(number), size - 1))
    slots[slot + copy] = EMPTY if rare and not combination else first + copy * stride + combination


@compiled_as(_put)
def put(slots: Array, feature: Feature, numbers: tuple[int, ...]) -> None:
    put_nth(slots, feature, 0, numbers)


put.compiled_with = put_nth.compiled_with = inspect.getsource(_put_nth)  # type: ignore[attr-defined]


@compiled
def put_on_board(slots: Array, feature: Feature, copy: int, place: int, places: int, numbers: tuple[int, ...]) -> None:
    """As `put_nth`, for one of the board's `places`. A slot holds a board's row as a negative number."""
    put_nth(slots, feature, copy, numbers)
    slot = np.uint64(feature[0] + copy)
    row = np.int64(slots[slot]) * places + max(0, min(place, places - 1))
    slots[slot] = ~row if row < MAX_ROWS else EMPTY  # so large a board has no rows


@compiled
def leave_empty(slots: Array, feature: Feature, copy: int) -> None:
    slots[feature[0] + copy] = EMPTY


@dispatched
def write_slots(state: Record, rules: Record, memo: Record, is_fresh: bool, slots: Array, priors: Array) -> int:
    """Bring each seat's row of `slots` and its prior logit up to date; give the set of seats that may have changed.

    Unless `is_fresh`, they and `memo` are as the last call left them, under the same rules.
    """
    raise NotImplementedError


@dispatched
def situation(state: Record, rules: Record) -> int:
    """Give AT_REST, MID_DEED or AWAITING_CONSENT for a game that is not over."""
    raise NotImplementedError


@dispatched
def worth_trying(state: Record, rules: Record, listing: Record, actions: Array, count: int) -> int:
    """Move those of the legal actions that are worth a look to the front, and say how many they are."""
    raise NotImplementedError


@dispatched
def advance(state: Record, rules: Record, choice: int) -> bool:
    """As the contract's `apply`, but it may stop early where a state is better judged, and then gives True."""
    raise NotImplementedError


@dispatched
def board_in_play(state: Record, rules: Record) -> tuple[int, int]:
    """Give a number that identifies the rules' board, and how many places that board has."""
    raise NotImplementedError


@dispatched
def partners_in_play(state: Record, rules: Record, seat: int) -> int:
    """Give the set of seats that would win with this one, itself included, or 0 if it would win alone."""
    raise NotImplementedError


# What a game gets for each function that it does not supply.
LEVELS = 8  # of one observed number
MAX_OBSERVED = (MAX_ROWS - 1) // LEVELS // SLOT_BLOCK * SLOT_BLOCK
OBSERVATION_MEMO = record(unused=np.int64)


@compiled
def level_of(value: float) -> int:
    """Tell apart negative numbers, 0, four steps up to 1, and two above."""
    if value <= 0:
        return 0 if value == 0 else LEVELS - 1
    return min(int(math.ceil(4 * value)), 4) if value <= 1 else 5 + (value > 2)  # noqa: RUF046


@compiled
def slots_from_observation(
    state: Record, rules: Record, memo: Record, is_fresh: bool, slots: Array, priors: Array
) -> int:
    observation = local_array(MAX_OBSERVED, np.float32)[: slots.shape[1]]
    for seat in range(rules.players):
        driver.write_observation(state, rules, seat, observation)
        for index in range(len(observation)):
            level = level_of(observation[index])
            slots[seat, index] = 1 + index * LEVELS + level if level else EMPTY
        slots[seat, len(observation) - 1] = 1 + (len(observation) - 1) * LEVELS + (seat == state.actor)
        priors[seat] = 0.0
    return (1 << rules.players) - 1


@compiled
def at_rest_after_chance(state: Record, rules: Record) -> int:
    return MID_DEED if state.actor == contract.DICE or state.actor == contract.DRAW else AT_REST


@compiled
def try_everything(state: Record, rules: Record, listing: Record, actions: Array, count: int) -> int:
    return count


@compiled
def apply_whole(state: Record, rules: Record, choice: int) -> bool:
    contract.apply(state, rules, choice)
    return False


@compiled
def no_board(state: Record, rules: Record) -> tuple[int, int]:
    return 0, 0


@compiled
def no_partners(state: Record, rules: Record, seat: int) -> int:
    return 0


class BoardKey(NamedTuple):
    key: int
    places: int


@dataclass(frozen=True)
class Planning:
    """What a game has registered."""

    features: Features | None  # None for those of its observation
    memo: np.dtype[Any]
    expansions: int
    guesses: int
    rollouts: bool
    discount: float


_registered: dict[np.dtype[Any], Planning] = {}


def register_features(
    game: type[Game],
    features: Features | None = None,
    write: Callable[..., int] = slots_from_observation,
    memo: np.dtype[Any] = OBSERVATION_MEMO,
    *,
    situations: Callable[..., int] = at_rest_after_chance,
    pruning: Callable[..., int] = try_everything,
    stepping: Callable[..., bool] = apply_whole,
    board: Callable[..., tuple[int, int]] = no_board,
    partners: Callable[..., int] = no_partners,
    expansions: int = 8,
    guesses: int = 4,
    rollouts: bool = True,
    discount: float = 0.0,
) -> None:
    """Tell the planner about a game.

    The functions stand for `write_slots`, `situation`, `worth_trying`, `advance`, `board_in_play` and
    `partners_in_play`.
    A decision looks ahead on so many `guesses` at what is hidden, and lists the deeds of so many positions in each.
    Without `rollouts`, `expert` spends its time on more guesses. In a game that seats can drag out, a small
    `discount` makes the leader get on with it: training counts that chance, each round, of a game that nobody wins.
    """
    for declared, function in ((write_slots, write), (situation, situations), (worth_trying, pruning)):
        supply(declared, game.state_dtype, function)
    supply(advance, game.state_dtype, stepping)
    supply(board_in_play, game.state_dtype, board)
    supply(partners_in_play, game.state_dtype, partners)
    _registered[game.state_dtype] = Planning(features, memo, expansions, guesses, rollouts, discount)


def planning_of(game: Game) -> Planning:
    part_of(game, "planner")
    rehearse("agents.planner.agent:choose_nothing", game.name, is_longest=True)
    if game.state_dtype not in _registered:
        register_features(type(game))
    return _registered[game.state_dtype]


def features_of(game: Game) -> Features:
    features = planning_of(game).features
    if features is None:
        features = Features()
        slots = (len(game.observation_names) // SLOT_BLOCK + 1) * SLOT_BLOCK  # the last says whether the seat acts
        features.add("observation", LEVELS, copies=slots)
    return features


def board_of(game: Game) -> BoardKey | None:
    """Give the game's board, if it has board features and their rows are within the limit."""
    rows = features_of(game).board_rows
    board = BoardKey(*map(int, board_in_play(np.zeros(1, game.state_dtype)[0], game.rules[0])))
    return board if 0 < rows * board.places <= MAX_ROWS else None
