"""What a house rule's `table` offers in every game, and how a game declares the rest.

A game's `house` module has a subclass of `HouseTable`. Its methods and properties are compiled as
plain functions, with a `Context` as `self`, so they cannot call each other. Each argument's
annotation gives its range, which is checked before the method runs.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from gamecore.bits import bit, has
from gamecore.compiler import Array, Record, compiled
from gamecore.contract import DIE_FACES, MAX_ACTIONS
from gamecore.driver import seat_after
from gamecore.house import calls
from gamecore.house.calls import (
    ASKS,
    DEEPEST_CALL,
    DRAWS,
    ENDLESS_DEEDS,
    FAILED,
    HIGHEST_COUNT,
    MOST_ANSWERS,
    MOST_OPTIONS,
    NO_MOMENT,
    NOBODY,
    RUNNING,
    THROWS,
    TOO_MANY_ANSWERS,
)
from gamecore.house.moments import OwnMoments

__all__ = [
    "Among", "Count", "HouseTable", "Question", "Seat", "Within", "action", "by_chance", "changes", "chooses", "chosen",
    "drawn",
]  # fmt: skip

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

    def end_in(self, rules: Record) -> int:
        return self.end if isinstance(self.end, int) else int(rules[self.end]) + self.beyond


class Among(NamedTuple):
    """An argument that lists some values, or is None for all. The method gets their set, or EVERY."""

    each: Within


class Quoted(NamedTuple):
    """An argument that is written in quotes. The method gets its place in the file's list of that name."""

    listed_in: str


EVERY = -1
SEATS = Within("seat", 0, "players")

Seat = Annotated[int, SEATS]
Seats = Annotated[Any, Among(SEATS)]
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


def chooses(noun: str) -> Callable[[Method], Method]:
    """Mark a method that asks a seat for one of these things, or with "" for a yes or a no."""

    def mark(method: Method) -> Method:
        method.asks_for = noun  # type: ignore[attr-defined]
        return by_chance(method)

    return mark


def by_chance(method: Method) -> Method:
    """Mark a method for which the game must wait."""
    method.waits = True  # type: ignore[attr-defined]
    return changes("")(method)


def is_deed(method: Method) -> Method:
    """Mark a method that does one of the book's own deeds, with `consulted` before it and `follow_with` after."""
    method.is_deed = True  # type: ignore[attr-defined]
    return method


def action(name: str | None = None, options: object = None, when: Callable[..., object] | None = None) -> Any:
    """Make a function a new action. Kreeda reads this line of a house rule, and never runs it."""
    return lambda function: function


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


@compiled
def chosen(context: Any, seat: int, question: int, among: int, count: int, may_decline: bool) -> int:
    """Ask a seat for one of a set of numbers below `count`. Give -1 if it declines, as it must where there is none."""
    call, was_running = context.call, context.call.status == RUNNING
    answer = next_answer(context.state, call, ASKS)
    if was_running and call.status == ASKS:
        call.seat, call.question, call.may_decline = seat, question, may_decline
        call.options = among & ~(EVERY << count) if count < MOST_OPTIONS else among
    return answer - 1 if 0 < answer <= count else -1


@compiled
def drawn(context: Any, hand: Array, kinds: int) -> int:
    """Let chance show one card of a hand, which has so many of each kind. Give -1 if it is empty."""
    call, was_running, cards = context.call, context.call.status == RUNNING, 0
    for kind in range(kinds):
        cards += int(hand[kind])
    answer = next_answer(context.state, call, DRAWS) if cards else -1
    if was_running and call.status == DRAWS:
        for kind in range(MOST_OPTIONS):
            call.weights[kind] = hand[kind] if kind < kinds else 0
    return answer - 1 if 0 < answer <= kinds else -1


@compiled
def consulted(context: Any, moment: int, seat: int, amount: int) -> int:
    """Run the rule's functions for a moment within this call, and give what they make of the amount."""
    call = context.call
    is_its_own = amount and call.moment == moment and call.arguments[0] == seat  # it does the deed that it comes before
    if is_its_own or call.status != RUNNING or not has(context.rules.house_moments, moment):
        return amount
    if call.depth == DEEPEST_CALL:
        stop(call, ENDLESS_DEEDS, DEEPEST_CALL, call.line)
        return amount
    outer = call.moment, call.arguments[0], call.amount, call.depth
    call.moment, call.arguments[0], call.amount, call.depth = moment, seat, amount, call.depth + 1
    calls.make(context.state, context.rules, call)
    verdict = call.amount
    call.moment, call.arguments[0], call.amount, call.depth = outer
    return verdict


@compiled
def option_in(rules: Record, action: int, kind: int) -> int:
    """Give the option that a house rule's action names, if it is of the table's `choosable` with that place; or -1."""
    return action - rules.first_of_kind[action] if rules.option_kind[action] == kind + 1 else -1


@compiled
def follow_with(context: Any, moment: int, seat: int) -> None:
    """The moment comes once the method has returned, so that the deed is told first."""
    context.call.following_moment, context.call.following_seat = moment, seat


@compiled
def follow_deed(context: Any, result: Any) -> Any:
    moment, context.call.following_moment = context.call.following_moment, NO_MOMENT
    if moment != NO_MOMENT:
        consulted(context, moment, context.call.following_seat, 0)
    return result


class HouseTable:
    state: Record
    rules: Record
    call: Record

    own_moments: ClassVar[OwnMoments] = {}  # in the order of their numbers
    choosable: ClassVar[Mapping[str, Within]] = {"SEATS": SEATS}  # what a new action's `options` may be
    card_noun: ClassVar[str] = ""  # of what `drawn` gives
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

    @chooses("")
    def ask(self, seat: Seat, question: Question, can_accept: bool = True) -> bool:
        """Put a yes-or-no question to a seat. If `can_accept` is false it is still asked, but can only decline."""
        return chosen(self, seat, question, 1 if can_accept else 0, 1, True) == 0 and can_accept

    @chooses("seat")
    def choose_seat(self, seat: Seat, question: Question, among: Seats = None, may_decline: bool = False) -> int:
        """Let a seat choose a seat. Like every choice, it gives NONE if the seat declines or has no option."""
        players, offered = self.rules.players, 0
        for places in range(players):  # an action names a seat by its places after the chooser's
            offered |= bit(places) * has(among, seat_after(seat, places, players))
        places = chosen(self, seat, question, offered, players, may_decline)
        return NOBODY if places < 0 else seat_after(seat, places, players)

    @by_chance
    def throw_die(self) -> int:
        """Throw a die, which everyone sees: 1 to 6."""
        return max(1, min(next_answer(self.state, self.call, THROWS), DIE_FACES))

    def say(self, text: Saying, seat: SeatOrNobody = NOBODY) -> None:
        """Add a sentence to the narration. "{seat}" in it stands for the seat's name."""
