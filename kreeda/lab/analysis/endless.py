"""A turn that a house rule lets go on for ever: the first game that had one, and the deeds that repeat in it."""

from collections.abc import Sequence
from typing import NamedTuple

from gamecore.compiler import Array
from gamecore.storage.checksums import Arrays
from kreeda.lab.listeners import Listener


class EndlessTurn(NamedTuple):
    deal: int
    actions: Array
    seating: list[int]
    deeds: tuple[str, ...]

    @property
    def repeats(self) -> str:
        """To follow "a turn that"."""
        return f"repeats {' → '.join(self.deeds)}" if self.deeds else "comes round again and again"


def first_endless_turn(listener: Listener, games: Arrays) -> EndlessTurn | None:
    if "endless_actions" not in games:
        return None
    row, names = int(games["endless"].argmax()), [deed.name for deed in listener.all_deeds()]
    deeds = repeating([names[number - 1] for number in games["last_deeds"][row].tolist() if number])
    return EndlessTurn(int(games["endless_deal"][0]), games["endless_actions"], games["seatings"][row].tolist(), deeds)


def endless_game(games: Arrays, deals: Array, actions: Sequence[Array]) -> Arrays:
    """Give what a batch must keep for `first_endless_turn`."""
    if "endless" not in games or not games["endless"].any():
        return {}
    row = int(games["endless"].argmax())
    return {"endless_deal": deals[row : row + 1], "endless_actions": actions[row]}


def repeating(deeds: Sequence[str]) -> tuple[str, ...]:
    """Give the shortest cycle of a turn's latest deeds, or else each kind of them once."""
    for period in range(1, len(deeds) // 2 + 1):
        if deeds[period:] == deeds[:-period]:
            return tuple(deeds[:period])
    return tuple(dict.fromkeys(deeds))
