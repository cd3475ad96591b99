"""The compact observation: the bytes of the state that a seat can see, in order from that seat's side.

A game compiles nothing for it. It only lists its features, and each names a place in the state record.
Observing copies those bytes out. Expanding copies them back into a blank state, and observes that in full.

A count or an option stands as it is. One that can pass 255 takes more bytes, such as `round` and `round x256`.
A colour, spot, pawn or card is its number plus 1, and 0 for none. A seat is counted on from the observer's, plus 1
where it can be nobody; only `seat` is the observer's own number. A set has a bit for each member. `variant` is a
hash from 1 to 255 of the options that no other byte shows, or 0 if they have their defaults. By it `expand` refuses
rows of other rules, though two changed sets of options share a hash once in 255.
"""

import functools
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamecore import driver
from gamecore.compiler import Array, Record, compiled, inlined, kernel, record
from gamecore.contract import MAX_SEATS
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.house.calls import LARGEST_AMOUNT
from gamecore.house.table import MOST_EXTRA_TURNS
from gamecore.pack import part_of

__all__ = ["Constant", "Feature", "Number", "Seat", "house_rule_features", "seats_from"]

MAX_BYTES = 1024
MARKS = 255
NOBODY = 255  # -1 as a byte; adding 1 makes it 0


@dataclass(frozen=True)
class Number:
    """A whole number from 0 to `high`, found at a `place` in the state such as ("hand", 2, 0).

    Without a place it is always 0, as for a seat that is not at the table. An `optional` one may be -1 in
    the state, so it is shown 1 higher, and 0 means none. One that can pass 255 needs a `width` of more bytes.
    """

    name: str
    place: str | tuple[Any, ...] | None
    high: int
    optional: bool = False
    width: int = 1


@dataclass(frozen=True)
class Seat:
    """A seat's number in the state. It is shown as how many places after the observer that seat sits."""

    name: str
    place: str
    optional: bool = False  # as for a Number; any negative value means none


@dataclass(frozen=True)
class Constant:
    """A value that no state changes, such as an option."""

    name: str
    value: int
    high: int = 1


Feature = Number | Seat | Constant


def seats_from(game: Game, viewer: int, most: int) -> list[int | None]:
    """List the seats in order from the viewer's, and then None for each of `most` that is not at the table."""
    return [(viewer + places) % game.players if places < game.players else None for places in range(most)]


def house_rule_features(game: Game, seats: Sequence[int | None]) -> Iterator[Feature]:
    """List what the game's house rule keeps in the state, if it has one."""
    rule = game.house_rules
    if rule is None:
        return
    if rule.questions:
        yield Number("question", "question", len(rule.questions) - 1)
    if rule.shows_amount:
        yield Number("amount", "amount", LARGEST_AMOUNT, width=2)
    for counter, name in enumerate(rule.table_counters):
        yield Number(f"table counter {name}", ("table_counters", counter), 255)
    for places, seat in enumerate(seats):
        for counter, name in enumerate(rule.seat_counters):
            place = None if seat is None else ("seat_counters", seat, counter)
            yield Number(f"seat +{places} counter {name}", place, 255)
        if rule.grants_turns:
            yield Number(
                f"seat +{places} extra_turns", None if seat is None else ("extra_turns", seat), MOST_EXTRA_TURNS
            )


# How one seat sees one variant. A byte of the observation is `(state[source] & keep) + add`.
LAYOUT = record(
    copied=np.int64,  # after so many bytes, none depends on the state
    seat_count=np.int64,
    seat_bytes=(np.uint16, MAX_SEATS),  # those that name a seat
    source=(np.uint16, MAX_BYTES),
    keep=(np.uint8, MAX_BYTES),
    add=(np.uint8, MAX_BYTES),
    places_after=(np.uint8, 256),  # by a seat's number
    # Only for expanding.
    seat_at=(np.uint8, MAX_SEATS),  # by places after the observer
    digit=(np.uint8, MAX_BYTES),  # which byte of its number this is, from the lowest
    stored_bytes=(np.uint8, MAX_BYTES),  # of its number in the state
    highest=(np.int32, MAX_BYTES),  # of its whole number
)


def build_layouts(variants: Sequence[Game]) -> tuple[tuple[str, ...], Array, Array]:
    """Give the name and the upper bound of each byte, and the layouts by variant and seat."""
    layouts = np.zeros((len(variants), MAX_SEATS), LAYOUT)
    names: list[str] = []
    highs = np.ones(MAX_BYTES, np.uint8)  # none is 0, so that a network can divide by them
    marked: dict[int, str] = {}
    for game, by_seat in zip(variants, layouts, strict=True):
        listed = part_of(game, "compact")
        if listed is None:
            raise InputError(f'{game.name} has no compact observation: use observation="full"')
        players = Constant("players", game.players, MAX_SEATS)
        shown = {one.name for one in (*listed(game, 0), players) if isinstance(one, Constant)}
        variant = Constant("variant", _mark_of(game, shown, marked), MARKS)
        for seat in range(game.players):
            features = [*listed(game, seat), players, variant, Constant("seat", seat, MAX_SEATS - 1)]
            own_names = _fill_layout(by_seat[seat], game, seat, features, highs)
            if names and own_names != names:
                raise InputError("these variants have different compact observations, so they cannot share an env")
            names = own_names
    return tuple(names), highs[: len(names)], layouts


def _mark_of(game: Game, shown: set[str], marked: dict[int, str]) -> int:
    """Hash the options that no feature shows, such as the board, into a byte: 0 if all have their defaults.

    `marked` has the marks that the env's other variants have taken.
    """
    usual = _usual_options(type(game))
    changed = {
        name: one for name, one in game.resolved_options().items() if name not in shown and one != usual.get(name)
    }
    if not changed:
        return 0
    text = json.dumps(changed, sort_keys=True)
    first = zlib.crc32(text.encode())
    for step in range(MARKS):
        if marked.setdefault(mark := 1 + (first + step) % MARKS, text) == text:
            return mark
    raise InputError(f"a compact observation tells at most {MARKS} variants apart")


@functools.cache
def _usual_options(kind: type[Game]) -> dict[str, Any]:
    return kind().resolved_options()


def _fill_layout(layout: Record, game: Game, seat: int, features: Iterable[Feature], highs: Array) -> list[str]:
    """Write where each byte comes from, raise `highs` to its bound, and give the bytes' names."""
    seats = (seat + np.arange(game.players)) % game.players
    layout.seat_at[: game.players] = seats
    layout.places_after[:] = NOBODY
    layout.places_after[seats] = range(game.players)
    names: list[str] = []
    for feature in features:
        width = feature.width if isinstance(feature, Number) else 1
        at = len(names)
        if at + width > MAX_BYTES:
            raise InputError(f"the compact observation of these rules is past the limit of {MAX_BYTES:,} bytes")
        names += (f"{feature.name} x{256**digit}" if digit else feature.name for digit in range(width))
        if isinstance(feature, Constant):
            if not 0 <= feature.value <= feature.high <= 255:
                raise ValueError(f"{game.name}: the compact feature {feature.name!r} is past its bound or its byte")
            layout.add[at], high = feature.value, feature.high
        else:
            high = (MAX_SEATS - 1 if isinstance(feature, Seat) else feature.high) + feature.optional
            if high >= 256**width or (feature.optional and width > 1):
                raise ValueError(f"{game.name}: the compact feature {feature.name!r} does not fit its bytes")
            if feature.place is not None:
                _copy_from_state(layout, game, feature, slice(at, at + width))
        for digit in range(width):
            highs[at + digit] = max(highs[at + digit], min(high >> 8 * digit, 255))
    return names


def _copy_from_state(layout: Record, game: Game, feature: Number | Seat, part: slice) -> None:
    assert feature.place is not None
    field, *index = (feature.place,) if isinstance(feature.place, str) else feature.place
    kind, offset = game.state_dtype[field], game.state_dtype.fields[field][1]  # type: ignore[index]
    element = int(np.ravel_multi_index(tuple(index), kind.shape)) if index else 0
    digits = np.arange(part.stop - part.start)
    if len(digits) > kind.base.itemsize:
        raise ValueError(f"{game.name}: the compact feature {feature.name!r} is wider than its field")
    layout.source[part] = offset + element * kind.base.itemsize + digits  # the lowest byte is stored first
    layout.keep[part], layout.add[part] = 255, feature.optional
    layout.digit[part], layout.stored_bytes[part] = digits, kind.base.itemsize
    layout.highest[part] = (game.players - 1 if isinstance(feature, Seat) else feature.high) + feature.optional
    layout.copied = part.stop
    if isinstance(feature, Seat):
        if layout.seat_count == len(layout.seat_bytes):
            raise ValueError(f"{game.name}: at most {len(layout.seat_bytes)} compact features may name a seat")
        layout.seat_bytes[layout.seat_count] = part.start
        layout.seat_count += 1


@inlined
def write_compact(states: Array, slot: int, layout: Record, row: Array) -> None:
    state_bytes = states[slot : slot + 1].view(np.uint8)
    for at in range(len(row)):
        row[at] = layout.add[at]
    for at in range(layout.copied):
        row[at] = (np.int64(state_bytes[layout.source[at]] & layout.keep[at]) + layout.add[at]) & 255
    for index in range(layout.seat_count):
        at = layout.seat_bytes[index]
        row[at] = (np.int64(layout.places_after[state_bytes[layout.source[at]]]) + layout.add[at]) & 255


@kernel
def expand_rows(blank: Array, rules: Array, layouts: Array, rows: Array, observations: Array) -> int:
    """Write each row's full observation. Give the number of the first row that fits no variant, or -1."""
    for index in range(len(rows)):
        row, variant = rows[index], 0
        seat = np.int64(row[len(row) - 1])
        while variant < len(rules) and not (seat < rules[variant].players and _fits(row, layouts[variant, seat])):
            variant += 1
        if variant == len(rules):
            return index
        _restore_state(row, layouts[variant, seat], blank.view(np.uint8))
        driver.write_observation(blank[0], rules[variant], seat, observations[index])  # type: ignore[arg-type]
    return -1


@compiled
def _fits(row: Array, layout: Record) -> bool:
    """Check every constant and every bound: the game's own code trusts the state that it is given."""
    number = 0
    for at in range(len(row)):
        number = (number if layout.digit[at] else 0) + (int(row[at]) << 8 * int(layout.digit[at]))
        if number > layout.highest[at] if layout.keep[at] else row[at] != layout.add[at]:
            return False
    return True


@compiled
def _restore_state(row: Array, layout: Record, state_bytes: Array) -> None:
    driver.clear(state_bytes)
    for at in range(layout.copied):
        if layout.keep[at] and row[at] >= layout.add[at]:
            state_bytes[layout.source[at]] = row[at] - layout.add[at]
        elif layout.keep[at]:
            for byte in range(layout.stored_bytes[at]):
                state_bytes[np.int64(layout.source[at]) + byte] = NOBODY
    for index in range(layout.seat_count):
        source = layout.source[layout.seat_bytes[index]]
        if state_bytes[source] != NOBODY:
            state_bytes[source] = layout.seat_at[state_bytes[source]]
