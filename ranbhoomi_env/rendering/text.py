"""The track and the hands as plain text."""

from collections.abc import Mapping

from gamecore.showing.plain import counted
from ranbhoomi_env.rendering.scene import Scene, card_title

ROW_LENGTH = 10
MARKS = {None: "", "skip": "s", "death": "x"}
KEY = "[02] seats 0 and 2   K, P favours Kauravas, Pandavas   * weapon   s skip   x death"


def describe(scene: Scene) -> str:
    seats = [_seat(scene, seat) for seat in range(len(scene.seats))]
    discard = scene.position["discard"]
    parts = [[f"Ranbhoomi. {scene.stage}. {scene.status}."], _track(scene), [KEY], seats]
    return "\n\n".join(map("\n".join, parts)) + (f"\n\nDiscards: {_cards(discard)}" if discard else "")


def _track(scene: Scene) -> list[str]:
    """Start is at the bottom left, and the rows wind upwards."""
    cells = [_block(scene, block) for block in range(scene.board.throne + 1)]
    rows = [cells[:1], *(cells[first : first + ROW_LENGTH] for first in range(1, len(cells), ROW_LENGTH))]
    rows = [row + [""] * (ROW_LENGTH - len(row)) for row in rows]
    rows = [row[::-1] if number and number % 2 == 0 else row for number, row in enumerate(rows)]
    widths = [max(7, *map(len, column)) for column in zip(*rows, strict=True)]
    return [" ".join(map(str.ljust, row, widths)).rstrip() for row in reversed(rows)]


def _block(scene: Scene, block: int) -> str:
    event, seats = scene.board.event_at.get(block), "".join(map(str, scene.tokens_on(block)))
    marks = event.side[0].upper() + ("*" if event.weapon else "") + MARKS[event.special] if event else ""
    name = {0: "Start", scene.board.throne: "Throne"}.get(block, str(block))
    return name + marks + (f"[{seats}]" if seats else "")


def _seat(scene: Scene, number: int) -> str:
    seat = scene.seats[number]
    hand = _cards(seat["cards"]) if "cards" in seat else counted(seat["hand_size"], "card")
    name = scene.names[number].ljust(max(map(len, scene.names)))
    return f"{'>' if number in scene.marked else ' '} {number} {name}  {scene.standing(number):<10}  {hand}".rstrip()


def _cards(cards: Mapping[str, int]) -> str:
    return ", ".join(card_title(card) + (f" x{count}" if count > 1 else "") for card, count in cards.items())
