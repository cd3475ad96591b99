"""The chart and the hands as plain text."""

from collections.abc import Mapping

from gamecore.showing.plain import counted
from vediic_env.data import grid_point
from vediic_env.rendering.scene import PLANET_OF, Scene

COLUMNS_APART, ROWS_APART = 8, 2
KEY = "e5:02 pawns of seats 0 and 2   * pays   J takes donations   ! retrograde"


def describe(scene: Scene) -> str:
    planets = [_planet(scene, color) for color in scene.houses]
    seats = [_seat(scene, seat) for seat in range(len(scene.seats))]
    piles = [f"{pile.capitalize()}: {_cards(scene.position[pile])}" for pile in ("charity", "bank")]
    if scene.progress["given"]:
        piles.append(f"Offer: {_cards(scene.progress['given'])} for {_cards(scene.progress['wanted'])}")
    parts = [[f"Vediic. {scene.stage}. {scene.status}."], _chart(scene), [KEY], planets, seats, piles]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _chart(scene: Scene) -> list[str]:
    grid = {spot: grid_point(spot) for spot in scene.board.spots}
    at = {spot: (COLUMNS_APART * x, -ROWS_APART * y) for spot, (x, y) in grid.items()}
    letters: dict[tuple[int, int], str] = {}
    for house in scene.board.houses:
        for edge, corner in house.steps():
            (x, y), across, down = at[edge], at[corner][0] - at[edge][0], at[corner][1] - at[edge][1]
            stroke = "-" if not down else "|" if not across else "\\" if across * down > 0 else "/"
            length = abs(down or across)
            letters |= {(x + across * n // length, y + down * n // length): stroke for n in range(1, length)}
    for spot, (x, y) in at.items():
        label = f" {_spot(scene, spot)} "
        letters |= {(x - len(label) // 2 + n + 1, y): letter for n, letter in enumerate(label)}
    columns, rows = (range(min(values), max(values) + 1) for values in zip(*letters, strict=True))
    return ["".join(letters.get((x, y), " ") for x in columns).rstrip() for y in rows]


def _spot(scene: Scene, spot: str) -> str:
    seats = "".join(str(seat) for seat, _ in scene.pawns_on(spot))
    marks = "*" * bool(scene.paying(spot)) + "J" * scene.takes_donations(spot) + "!" * bool(scene.penalising(spot))
    return spot + marks + (f":{seats if len(seats) <= 4 else 'many'}" if seats else "")


def _planet(scene: Scene, color: str) -> str:
    notes = ["Justice"] * (color == scene.justice) + ["retrograde"] * (color in scene.retrograde)
    spots = " ".join(scene.activated[color]) or "no spot"
    name = f"{PLANET_OF[color]} ({color})"
    return f"{name:<17} house {scene.houses[color]:>2}  {spots}" + "".join(f" [{note}]" for note in notes)


def _seat(scene: Scene, number: int) -> str:
    seat = scene.seats[number]
    if "cards" in seat or not seat["hand_size"]:
        hand = _cards(seat.get("cards", {}))
    else:
        hand = counted(seat["hand_size"], "card") + (f" (seen: {_cards(seat['known'])})" if seat["known"] else "")
    pawns = " ".join(f"{spot or '-':<2}" for spot in seat["pawns"])
    name = scene.names[number].ljust(max(map(len, scene.names)))
    turn, skip = ">" if number == scene.actor else " ", "  skips a turn" * seat["skip"]
    return f"{turn} {number} {name}  {pawns}  Enlightenment {seat['enlightenment']}  {hand}{skip}"


def _cards(cards: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {color}" for color, count in cards.items()) or "no cards"
