"""The chart: houses and their tiles, then spots, planets and pawns."""

import functools
import math

from gamecore.showing import svg
from gamecore.showing.svg import CREAM, GOLD, HAZE, INK, NIGHT, Point
from vediic_env.data import Board, House
from vediic_env.rendering import symbols
from vediic_env.rendering.geometry import CORNER_RADIUS, SPOT_RADIUS, Chart, chart_of, corner_angle, towards
from vediic_env.rendering.scene import PLANET_OF, Scene
from vediic_env.rendering.symbols import BRIGHT, CORNER, DANGER, DEEP, glyph, token

BADGE_RADIUS = 11
TAG_SLOTS = 8
SHORT_NAME = 3
PLAIN_FLOOR = "#2c305c"
PETAL = "M-8-30Q-9-41 0-49Q9-41 8-30"
PAWN_SCALES = {1: (1, 0.95), 2: (2, 0.72), 3: (2, 0.56), 4: (2, 0.54), 6: (3, 0.46), 9: (3, 0.38), 14: (4, 0.28)}


def draw_board(scene: Scene) -> str:
    chart = chart_of(scene.board)
    return svg.group(
        _printed_board(scene.board, scene.options.retrograde),
        *(_spot(scene, chart, spot) for spot in scene.board.spots),
        *_planets(scene, chart),
        *(pawn for spot in scene.board.spots for pawn in _pawns(scene, chart, spot)),
        class_="board",
    )


@functools.lru_cache(maxsize=16)
def _printed_board(board: Board, retrograde: bool) -> str:
    chart = chart_of(board)
    houses = [_house(chart, number, house, retrograde) for number, house in enumerate(board.houses)]
    paths = "".join(svg.through(ring) + "Z" for number, ring in enumerate(chart.rings) if number not in chart.boxed)
    for (one, other), control in chart.paths.items():
        paths += _path(chart.at[one], control, chart.at[other])
    tags = [_tags(chart, spot) for spot in board.spots if chart.tags[spot] or len(spot) > SHORT_NAME]
    return svg.frame() + "".join(houses) + svg.line(paths, NIGHT, 8) + svg.line(paths, GOLD, 3) + "".join(tags)


def _path(start: Point, control: Point, end: Point) -> str:
    if math.isclose(math.dist(start, control) + math.dist(control, end), math.dist(start, end)):
        return svg.through([start, end])
    return svg.through([start]) + "Q" + " ".join(map(svg.number, (*control, *end)))


def _house(chart: Chart, number: int, house: House, retrograde: bool) -> str:
    ring, room, is_boxed = chart.rings[number], chart.rooms[number], number in chart.boxed
    corners = [
        svg.group(_corner_tile(color, *corner_angle(ring, corner)), at=ring[corner], scale=chart.scale)
        for corner, color in enumerate(house.outline.values())
        if color in CORNER and not is_boxed
    ]
    turned = house.retrograde if retrograde else ()
    label = svg.group(_house_label(number + 1, house.tile, turned), at=room.label, scale=1 if is_boxed else chart.scale)
    about = f"House {number + 1}: {house.tile or 'no main tile'}"
    about += "".join(f"; {PLANET_OF[one]} is retrograde here" for one in turned)
    floor = svg.shape(svg.through(ring) + "Z", DEEP[house.tile] if house.tile else PLAIN_FLOOR)
    rosette = _rosette(*room.hearth, house.tile) if house.tile else ""
    return svg.group(svg.tooltip(about), floor, rosette, *corners, label, class_="house", data_house=number + 1)


def _tags(chart: Chart, spot: str) -> str:
    """Round a spot: from which house each planet activates it, and its name if that is too long for its disc."""
    tags, has_long_name = chart.tags[spot], len(spot) > SHORT_NAME
    stalks, labels = [], []
    for (house, color), at in zip(tags, _tag_places(chart.bearings[spot], len(tags), has_long_name), strict=True):
        stalks.append(svg.line(svg.through([(0, 0), at]), CORNER[color], 3))
        tag = svg.box(-18, -10, 36, 20, CORNER[color], 10, stroke=NIGHT) + glyph(color, (9, 0), 14, CREAM)
        about = svg.tooltip(f"{PLANET_OF[color]} activates {spot} from house {house}")
        number = svg.text(house, (-7, 0), 14, CREAM, "middle")
        labels.append(svg.group(about, tag, number, at=at, scale=min(1, math.sqrt(2 * TAG_SLOTS / len(tags)))))
    if has_long_name:
        half = svg.text_width(spot, 15) / 2 + 4
        labels += [svg.box(-half, 40, 2 * half, 20, NIGHT, 6), svg.text(spot, (0, 49), 15, CREAM, "middle")]
    return svg.group(*stalks, *labels, at=chart.at[spot], scale=chart.scale, class_="tags")


def _tag_places(paths: list[float], count: int, has_long_name: bool) -> list[Point]:
    """Fill the places farthest from any path first, then a second ring. A long name keeps those below."""

    def from_paths(angle: float) -> float:
        return min(abs(math.remainder(angle - path, math.tau)) for path in paths)

    places: list[Point] = []
    for radius, slots in ((55, TAG_SLOTS), (80, max(TAG_SLOTS + 4, 2 * (count - TAG_SLOTS) + 2))):
        angles = sorted((math.tau * slot / slots for slot in range(slots)), key=from_paths, reverse=True)
        places += [towards(angle, radius) for angle in angles if not (has_long_name and math.sin(angle) > 0.6)]
    return places[:count]


def _rosette(at: Point, radius: float, color: str) -> str:
    """Ornament the middle of a house, faintly."""
    petals = [svg.element("path", d=PETAL, transform=f"rotate({turn})") for turn in range(0, 360, 30)]
    rings = svg.circle(31, "none"), svg.circle(27, "none")
    flower = svg.group(*rings, *petals, fill="none", stroke=BRIGHT[color], stroke_width=0.8, stroke_opacity=0.22)
    return svg.group(flower, at=at, scale=max(0, radius) / 50)


def _corner_tile(color: str, first: float, sweep: float) -> str:
    x, y = map(svg.number, towards(first + sweep, CORNER_RADIUS))
    arc = f"A{CORNER_RADIUS} {CORNER_RADIUS} 0 {int(sweep > math.pi)} 1 {x} {y}Z"
    tile = svg.shape(svg.through([(0, 0), towards(first, CORNER_RADIUS)]) + arc, CORNER[color], stroke=NIGHT)
    return tile + glyph(color, towards(first + sweep / 2, CORNER_RADIUS - 13), 16, CREAM)


def _house_label(number: int, tile: str | None, turned: tuple[str, ...]) -> str:
    """The house's number and its tile's symbol; under them R and the planets that are retrograde here."""
    y = -9 if turned else 0
    left = 4 if number > 9 else 0
    label = svg.text(number, (left - 1, y), 16, CREAM, "end", font_family=svg.SERIF)
    label += glyph(tile, (left + 9, y), 17, BRIGHT[tile]) if tile else ""
    if not turned:
        return label
    half = 8 + 7 * len(turned)
    marks = [glyph(color, (22 - half + 14 * place, 0), 13, BRIGHT[color]) for place, color in enumerate(turned)]
    tag = svg.box(-half, -8.5, 2 * half, 17, NIGHT, 8) + svg.text("R", (9 - half, 0), 11, CREAM, "middle")
    return label + svg.group(tag, *marks, at=(0, 11), scale=min(1, 22 / half))


def _spot(scene: Scene, chart: Chart, spot: str) -> str:
    paying, penalising, donations = scene.paying(spot), scene.penalising(spot), scene.takes_donations(spot)
    is_lit = bool(paying or donations)
    parts = []
    if is_lit:
        parts += [svg.circle(SPOT_RADIUS + glow, CREAM, opacity=0.13) for glow in (11, 6)]
    radius = SPOT_RADIUS if is_lit or penalising else SPOT_RADIUS - 5
    rim = NIGHT if is_lit or penalising else GOLD
    parts.append(svg.circle(radius, CREAM if is_lit else NIGHT, stroke=rim, stroke_width=2, class_="disc"))
    if penalising:
        ring = svg.circle(radius - 1, "none", stroke=DANGER, stroke_width=4)
        parts.append(svg.group(ring, stroke_dasharray="6 4.47", stroke_linecap="butt"))
    if scene.progress["destination"] == spot:
        parts.append(svg.circle(radius + 7, "none", stroke=CREAM, stroke_width=3, class_="destination"))
    if not scene.pawns_on(spot) and len(spot) <= SHORT_NAME:
        parts.append(svg.text(spot, (0, 0), 16, INK if is_lit else HAZE, "middle"))
    badges = [*penalising, *paying, *(["justice"] if donations else [])]
    for name, at in zip(badges, _badge_places(chart.bearings[spot], len(badges)), strict=True):
        parts.append(token(name, at, BADGE_RADIUS, name in penalising))
    return svg.group(
        svg.tooltip("; ".join([spot, *_effects(scene, spot)])),
        *parts,
        at=chart.at[spot],
        scale=chart.scale,
        class_="spot",
        data_spot=spot,
        data_pays=" ".join(paying) or None,
        data_pays_next=" ".join(scene.paying_next(spot)) or None,
        data_retrograde=" ".join(penalising) or None,
        data_justice="true" if donations else None,
    )


def _effects(scene: Scene, spot: str) -> list[str]:
    effects = [
        f"{PLANET_OF[color]} trades here now"
        if scene.position["bank"].get(color)
        else f"{PLANET_OF[color]} would trade here, but the bank has no {color} card"
        for color in scene.paying(spot)
    ]
    effects += ["Justice takes donations here now"] if scene.takes_donations(spot) else []
    effects += [f"{PLANET_OF[color]} is retrograde and has struck here" for color in scene.penalising(spot)]
    for color in scene.paying_next(spot):
        if scene.position["bank"].get(color):
            effects.append(f"{PLANET_OF[color]} pays here when the round ends")
        else:
            effects.append(f"{PLANET_OF[color]} comes next, but the bank has no {color} card")
    return effects


def _badge_places(bearings: list[float], count: int) -> list[Point]:
    """Badges sit on the lines that leave a spot, where they hide no tile's symbol."""
    spread = bearings[::2] + bearings[1::2] if len(bearings) > 4 else bearings
    return [towards(spread[n % len(spread)], SPOT_RADIUS + 8 + 23 * (n // len(spread))) for n in range(count)]


def _planets(scene: Scene, chart: Chart) -> list[str]:
    drawn = []
    for house in sorted(set(scene.houses.values())):
        here = [color for color, at in scene.houses.items() if at == house]
        radius, places = chart.rooms[house - 1].places(len(here))
        for color, at in zip(here, places, strict=True):
            is_retrograde, is_host = color in scene.retrograde, color == scene.justice
            about = f"{PLANET_OF[color]} ({color}) in house {house}" + (", retrograde" if is_retrograde else "")
            body = token(color, (0, 0), 21, is_retrograde)
            if not is_retrograde:
                body = svg.circle(26, "none", stroke=BRIGHT[color], stroke_width=1.5, opacity=0.7) + body
            rider = svg.group(token("justice", (16, -17), 11), class_="justice") if is_host else ""
            data = {"data_planet": color, "data_house": house, "data_retrograde": "true" if is_retrograde else None}
            tip = svg.tooltip(about + (", with Justice" if is_host else ""))
            drawn.append(svg.group(tip, body, rider, at=at, scale=radius / 27, class_="planet", **data))
    return drawn


def _pawns(scene: Scene, chart: Chart, spot: str) -> list[str]:
    here = scene.pawns_on(spot)
    columns, scale = next(layout for most, layout in PAWN_SCALES.items() if len(here) <= most)
    scale *= chart.scale
    x, y = chart.at[spot]
    return [
        svg.group(
            svg.tooltip(f"{scene.names[seat]}: pawn {pawn} on {spot}"),
            symbols.pawn(scene.seats[seat]["color"]),
            at=(x + 41 * scale * across, y + (symbols.PAWN_HEIGHT + 3) * scale * down),
            scale=scale,
            class_="pawn",
            data_seat=seat,
            data_pawn=pawn,
            data_at=spot,
        )
        for (seat, pawn), (across, down) in zip(here, svg.in_rows(len(here), columns), strict=True)
    ]
