"""The chart and the hands as plain text."""

from collections.abc import Mapping

from gamecore.showing.plain import counted
from vediic_env.rendering.scene import PLANET_OF, Scene
from vediic_env.rendering.text_chart import chart_lines

KEY = "e5:02 pawns of seats 0 and 2   * pays   J takes donations   ! retrograde"


def describe(scene: Scene) -> str:
    planets = [_planet(scene, color) for color in scene.houses]
    seats = [_seat(scene, seat) for seat in range(len(scene.seats))]
    piles = [f"{pile.capitalize()}: {_cards(scene.position[pile])}" for pile in ("charity", "bank")]
    if scene.progress["given"]:
        piles.append(f"Offer: {_cards(scene.progress['given'])} for {_cards(scene.progress['wanted'])}")
    chart = chart_lines(scene.board, {spot: _spot(scene, spot) for spot in scene.board.spots})
    parts = [[f"Vediic. {scene.stage}. {scene.status}."], chart, [KEY], planets, seats, piles]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _spot(scene: Scene, spot: str) -> str:
    seats = "".join(str(seat) for seat, _ in scene.pawns_on(spot))
    marks = (
        ("*" if scene.paying(spot) else "")
        + ("J" if scene.takes_donations(spot) else "")
        + ("!" if scene.penalising(spot) else "")
    )
    return spot + marks + (f":{seats if len(seats) <= 4 else 'many'}" if seats else "")


def _planet(scene: Scene, color: str) -> str:
    notes = (["Justice"] if color == scene.justice else []) + (["retrograde"] if color in scene.retrograde else [])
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
    turn, skip = ">" if number == scene.actor else " ", "  skips a turn" if seat["skip"] else ""
    notes = "".join(f"  {note}" for note in scene.house_notes(number))
    return f"{turn} {number} {name}  {pawns}  Enlightenment {seat['enlightenment']}  {hand}{skip}{notes}"


def _cards(cards: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {color}" for color, count in cards.items()) or "no cards"
