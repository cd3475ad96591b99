"""What a house rule's `table` offers in every game, and how a game declares the rest.

A game's `house` module has a subclass of `HouseTable`. Its methods and properties are compiled as
plain functions, with a `Context` as `self`, so they cannot call each other. Each argument's
annotation gives its range, which is checked before the method runs.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from gamecore.compiler import Record, compiled
from gamecore.contract import MAX_ACTIONS
from gamecore.house import calls
from gamecore.house.calls import ASKS, FAILED, HIGHEST_COUNT, MOST_ANSWERS, NOBODY, RUNNING, THROWS, TOO_MANY_ANSWERS

__all__ = ["Count", "HouseTable", "Seat", "Within", "changes"]

Method = TypeVar("Method", bound=Callable[..., Any])

MOST_EXTRA_TURNS = 100


class Context(NamedTuple):
    state: Record
    rules: Record
    call: Record


class Within(NamedTuple):
    """The range of an argument. `end`, past its last value, is a number, or a field of the rules plus `beyond`."""

    noun: str
    first: int
    end: int | str
    beyond: int = 0


class Quoted(NamedTuple):
    """An argument that is written in quotes. The method gets its place in the file's list of that name."""

    listed_in: str


Seat = Annotated[int, Within("seat", 0, "players")]
SeatOrNobody = Annotated[int, Within("seat", NOBODY, "players")]
Action = Annotated[int, Within("action", 0, MAX_ACTIONS)]
Count = Annotated[int, Within("count", 0, 1001)]
Number = Annotated[int, Within("number", -(10**6), 10**6 + 1)]
Question = Annotated[Any, Quoted("questions")]
Saying = Annotated[Any, Quoted("sayings")]
SeatCounter = Annotated[Any, Quoted("seat_counters")]
TableCounter = Annotated[Any, Quoted("table_counters")]


def changes(sentence: str) -> Callable[[Method], Method]:
    """Mark a method that changes the game, with the sentence that tells it.

    In braces stand the arguments, `done` for what it returns, and `s` for the plural of that.
    """

    def mark(method: Method) -> Method:
        method.sentence = sentence  # type: ignore[attr-defined]
        return method

    return mark


@compiled
def stop(call: Record, cause: int, value: int, line: int) -> None:
    """Note a fault. The function runs on to its end with harmless values, and all that it did is then undone."""
    if call.status == RUNNING:
        call.status, call.cause, call.value, call.line = FAILED, cause, value, line


@compiled
def next_answer(state: Record, call: Record, waits_as: int) -> int:
    """Give the answer that this question or throw has had. If it has had none, the call stops here: give -1."""
    if call.status != RUNNING:
        return -1
    if call.answers_used < state.answered:
        call.answers_used += 1
        return np.int64(state.answers[call.answers_used - 1])  # type: ignore[return-value]
    if state.answered == MOST_ANSWERS:
        stop(call, TOO_MANY_ANSWERS, MOST_ANSWERS, call.line)
    else:
        call.status = waits_as
    return -1


class HouseTable:
    state: Record
    rules: Record
    call: Record

    own_moments: ClassVar[Mapping[str, Sequence[str]]] = {}  # in the order of their numbers, with their arguments
    drop_forbidden: ClassVar[Callable[[Record, Record, Record], None]] = calls.drop_forbidden
    alike_nouns: ClassVar[frozenset[str]] = frozenset()  # whose names may stand for each other
    peeking: ClassVar[frozenset[str] | None] = None  # the members that depend on hidden cards; None if any may
    example: ClassVar[str] = ""  # a working rule with comments, which `kreeda new-rule` writes

    @staticmethod
    def vocabulary(game: Any) -> Mapping[str, Sequence[str]]:
        """Name the values of each noun, such as "card", for sentences. A rule may write the names in quotes."""
        return {}

    @staticmethod
    def other_names(game: Any) -> Mapping[str, int]:
        """Give what else a rule may write in quotes, besides the vocabulary and the actions."""
        return {}

    @property
    def players(self) -> int:
        """The number of seats."""
        return self.rules.players

    @property
    def round(self) -> int:
        """The round, from 1. It is 0 in setup."""
        return self.state.round_number

    @property
    def turn(self) -> int:
        """The seat whose turn it is, or last was."""
        return self.state.turn

    def skips(self, seat: Seat) -> bool:
        """Whether the seat will lose its next turn."""
        return self.state.skip[seat] != 0

    def counter(self, seat: Seat, name: SeatCounter) -> int:
        """One of the seat's counters. They start at 0."""
        return self.state.seat_counters[seat, name]

    def table_counter(self, name: TableCounter) -> int:
        """One of the counters that belong to no seat."""
        return self.state.table_counters[name]

    @changes("{seat} now has {name} {done}")
    def set_counter(self, seat: Seat, name: SeatCounter, value: Number) -> int:
        """Set one of the seat's counters. A value below 0 counts as 0, and one above 255 as 255."""
        self.state.seat_counters[seat, name] = max(0, min(value, HIGHEST_COUNT))
        return self.state.seat_counters[seat, name]

    @changes("the table now has {name} {done}")
    def set_table_counter(self, name: TableCounter, value: Number) -> int:
        """Set one of the table's counters, likewise."""
        self.state.table_counters[name] = max(0, min(value, HIGHEST_COUNT))
        return self.state.table_counters[name]

    @changes("{seat} will lose a turn")
    def skip_turn(self, seat: Seat) -> None:
        """Take the seat's next turn away. In its `turn_begins`, that is this turn."""
        self.state.skip[seat] = True

    @changes("{seat} will not lose a turn after all")
    def restore_turn(self, seat: Seat) -> None:
        """Give back a turn that the seat was to lose."""
        self.state.skip[seat] = False

    @changes("{seat} gets an extra turn")
    def grant_turn(self, seat: Seat) -> None:
        """Let the seat play again straight after its turn: the present one, or else its next."""
        self.state.extra_turns[seat] = min(self.state.extra_turns[seat] + 1, MOST_EXTRA_TURNS)

    @changes("the turn ends here")
    def end_turn(self) -> None:
        """End the turn in progress as soon as the function returns."""
        self.state.turn_cut_short = True

    @changes("the game skips ahead to round {done}")
    def skip_rounds(self, count: Count) -> int:
        """Raise the number of the round, at most to the last but one. It does nothing in setup."""
        if self.state.round_number > 0:
            self.state.round_number += max(0, min(count, self.rules.max_rounds - 1 - self.state.round_number))
        return self.state.round_number

    @changes("")
    def ask(self, seat: Seat, question: Question, can_accept: bool = True) -> bool:
        """Put a yes-or-no question to a seat. If `can_accept` is false it is still asked, but can only decline."""
        was_running = self.call.status == RUNNING
        answer = next_answer(self.state, self.call, ASKS)
        if was_running and self.call.status == ASKS:
            self.call.seat, self.call.question, self.call.can_accept = seat, question, can_accept
        return answer == 1 and can_accept

    @changes("")
    def throw_die(self) -> int:
        """Throw a die, which everyone sees: 1 to 6."""
        return max(1, next_answer(self.state, self.call, THROWS))

    def say(self, text: Saying, seat: SeatOrNobody = NOBODY) -> None:
        """Add a sentence to the narration. "{seat}" in it stands for the seat's name."""
