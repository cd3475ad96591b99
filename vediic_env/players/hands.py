"""What a hand is worth. A hand here is one integer, a byte for each colour, so that trying
"this hand less a red" costs one subtraction."""

from typing import NamedTuple

import numpy as np

from gamecore.compiler import Record, compiled
from vediic_env.state import BLUE, COLORS, GRAY, GREEN, NONE, PURPLE, RED, YELLOW


class Aim(NamedTuple):
    """What the seat wants of its hand just now."""

    set_size: int  # the colours that a donation takes
    set_worth: float  # of holding so many
    card_worth: float  # scales each card's own worth
    shedding: bool  # only the cards in hand stand between it and the last ascension


@compiled
def card(color: int) -> int:
    return np.int64(1) << (8 * np.int64(color))  # type: ignore[return-value]


@compiled
def held(hand: int, color: int) -> int:
    return (hand >> (8 * np.int64(color))) & 255  # type: ignore[return-value]


@compiled
def packed(cards: Record) -> int:
    hand = 0
    for color in range(COLORS):
        hand += np.int64(cards[color]) * card(color)  # type: ignore[assignment]
    return hand


@compiled
def colors_in(hand: int) -> int:
    colors = 0
    for color in range(COLORS):
        colors += held(hand, color) > 0
    return colors


@compiled
def size_of(hand: int) -> int:
    size = 0
    for color in range(COLORS):
        size += held(hand, color)
    return size


@compiled
def power_of(style: Record, color: int) -> float:
    return (style.yellow, style.purple, style.blue, style.green, style.red, style.gray, style.orange)[color]


@compiled
def burden_of(color: int) -> float:
    """Say how hard a card is to get rid of."""
    if color == YELLOW:
        return 0.5
    if color == GREEN or color == GRAY:
        return 1.5
    if color == BLUE or color == RED:
        return 2.5
    return 3.5 if color == PURPLE else 3.0


@compiled
def worth(style: Record, aim: Aim, hand: int) -> float:
    value, colors, in_two_sets = 0.0, 0, 0
    if aim.shedding:
        for color in range(COLORS):
            value -= held(hand, color) * burden_of(color)
    else:
        for color in range(COLORS):
            count = held(hand, color)
            first = min(count, 1)  # an `if` here would be guessed wrong half the time
            value += first * (aim.card_worth * power_of(style, color) * (1 + style.duplicate * (count - 1)))
            colors += first
            in_two_sets += min(count, 2)
    if colors >= aim.set_size - 1:
        value += style.second_color
    if colors >= aim.set_size:
        value += aim.set_worth + aim.card_worth * style.second_set * (min(in_two_sets, 2 * aim.set_size) - aim.set_size)
    return value


@compiled
def cheapest_card(style: Record, aim: Aim, hand: int, coming: int) -> int:
    """Pick the card to part with, knowing that the cards `coming` will be received for it."""
    best, best_worth = NONE, -1e9
    for color in range(COLORS):
        if held(hand, color) > 0:
            left = worth(style, aim, hand - card(color) + coming)
            if left > best_worth:
                best, best_worth = color, left
    return best


@compiled
def after_paying(style: Record, aim: Aim, hand: int, cards: int, coming: int) -> int:
    for _ in range(cards):
        hand -= card(cheapest_card(style, aim, hand, coming))
    return hand + coming
