"""The track: its blocks, the jumps beside it, and the tokens."""

import functools
import math

from gamecore.showing import svg
from gamecore.showing.svg import CREAM, GOLD, INK, NIGHT
from ranbhoomi_env.data import SIDE_NAMES, Board, Event
from ranbhoomi_env.rendering import symbols
from ranbhoomi_env.rendering.geometry import ROAD_WIDTH, Track, track_of
from ranbhoomi_env.rendering.scene import Route, Scene, card_title
from ranbhoomi_env.rendering.symbols import BRIGHT, DEEP

SAND = ("#efdcb2", "#e6cf9e")
EARTH = "#6b4e24"
START_FILL = "#7fbf9a"
KERB = ROAD_WIDTH / 2
LANE = KERB + 8  # where jumps run: the Kauravas' on the traveller's right, the Pandavas' on the left
NAME_WIDTH = 66
TOKEN_LAYOUTS = {1: (1, 1.5), 2: (2, 1.12), 4: (2, 0.8), 6: (3, 0.76)}  # by the most tokens: columns and scale
FATES = {"skip": "loses a turn", "death": "dies"}


def draw_board(scene: Scene) -> str:
    track = track_of(scene.board.throne)
    occupied = sorted({seat["block"] for seat in scene.seats})
    blocks, jumps = _printed_board(scene.board, scene.routes)
    shown = [
        _block(scene.board, track, block, scene.routes, is_occupied=True) if block in occupied else empty
        for block, empty in enumerate(blocks)
    ]
    tokens = [token for block in occupied for token in _tokens(scene, track, block)]
    return svg.group(svg.frame(), *shown, jumps, *tokens, class_="board")


def draw_empty_board(scene: Scene) -> str:
    blocks, jumps = _printed_board(scene.board, scene.routes)
    return svg.group(svg.frame(), *blocks, jumps, class_="board")


@functools.lru_cache(maxsize=16)
def _printed_board(board: Board, routes: tuple[Route, ...]) -> tuple[list[str], str]:
    """Draw each empty block, and the kerb with the jumps."""
    track = track_of(board.throne)
    ends = 0, board.throne + 1
    kerb = svg.through([*track.stretch(*ends, KERB), *track.stretch(*ends, -KERB)[::-1]]) + "Z"
    jumps = [_jump(track, event, routes[SIDE_NAMES.index(event.side)][event.block]) for event in board.events]
    blocks = [_block(board, track, block, routes) for block in range(board.throne + 1)]
    return blocks, svg.group(svg.line(kerb, GOLD, 2 * track.scale), *jumps, pointer_events="none")


def _block(board: Board, track: Track, block: int, routes: tuple[Route, ...], is_occupied: bool = False) -> str:
    """Draw a block. Tokens take the place of its picture, and an event's emblem moves up beside the number."""
    event, down = board.event_at.get(block), track.wide_side(block)
    if event is not None:
        emblem = symbols.event_emblem(event)
        fill, caption, about = DEEP[event.side], _caption(block, CREAM, down), _about(event, routes)
        picture = svg.group(emblem, at=(0, 3 * down), scale=1.15) + _weapon_name(event, down)
        if is_occupied:
            caption = svg.group(caption, at=(-10, 0)) + svg.group(emblem, at=(11, -21 * down), scale=0.6)
            caption = svg.group(caption, at=(-9 * track.bend_side(block), 0))
    elif block == 0:
        fill, caption, about = START_FILL, _caption("Start", INK), "Start"
        picture = svg.group(svg.line(symbols.CHARIOT_WHEEL, INK, 1.3), at=(0, 7), scale=1.5)
    elif block == board.throne:
        fill, caption, about = GOLD, _caption(block, INK), f"{block}: the throne"
        picture = svg.group(svg.shape(symbols.CROWN, INK), at=(0, 6), scale=1.4)
    else:
        fill, caption, about = SAND[block % 2], _caption(block, EARTH, down), str(block)
        picture = svg.group(svg.shape(svg.STAR, EARTH, opacity=0.16), at=(0, 7 * down))
    outline = svg.through([*track.stretch(block, block + 1, KERB), *track.stretch(block + 1, block, -KERB)]) + "Z"
    x, y = track.centre(block)
    return svg.group(
        svg.tooltip(about),
        svg.shape(outline, fill, stroke=NIGHT, stroke_width=1.2 * track.scale, class_="tile"),
        svg.group(caption, "" if is_occupied else picture, at=(x, y), scale=track.scale),
        class_="block",
        data_block=block,
        data_side=event and event.side,
        data_x=x,
        data_y=y,
    )


def _caption(words: object, color: str, down: int = 1) -> str:
    return svg.text(words, (0, -23 * down), 14, color, "middle", font_family=svg.SERIF)


def _weapon_name(event: Event, down: int) -> str:
    if event.weapon is None:
        return ""
    name, size = svg.fitted(card_title(event.weapon), 10, 7, NAME_WIDTH)
    return svg.text(name, (0, 25 * down), size, CREAM, "middle")


def _about(event: Event, routes: tuple[Route, ...]) -> str:
    parts = [f"{event.block}: {event.text or 'a ' + event.side.capitalize() + ' event'}"]
    if event.weapon:
        parts.append(f"Weapon: {card_title(event.weapon)}")
    for side, route in zip(SIDE_NAMES, routes, strict=True):
        end = route[event.block]
        if side == event.side:
            fate = "stays" if end == event.block else f"jumps to {end}"
        else:
            fate = FATES.get(event.special or "", f"falls back to {end or 'Start'}")
        parts.append(f"A {side.capitalize()} {fate}")
    return ". ".join(parts) + "."


def _jump(track: Track, event: Event, end: int) -> str:
    if end == event.block:
        return ""
    hand = 1 if event.side == "kaurava" else -1
    foot, tip = track.point(event.block + 0.62, hand * KERB), track.point(end + 0.42, hand * (KERB + 1))
    lane = track.stretch(event.block + 0.78, end + 0.2, hand * LANE)
    heading = math.degrees(math.atan2(tip[1] - lane[-1][1], tip[0] - lane[-1][0]))
    color = BRIGHT[event.side]
    head = svg.shape("M1 0L-9-4.5L-9 4.5Z", color, transform=f"rotate({heading:.0f})")
    dashes = f"{6 * track.scale:.1f} {5 * track.scale:.1f}" if event.side == "kaurava" else None
    return svg.group(
        svg.line(svg.through([foot, *lane, tip]), color, 2.4 * track.scale, stroke_dasharray=dashes),
        svg.circle(3 * track.scale, color, foot),
        svg.group(head, at=tip, scale=track.scale),
        class_="jump",
        data_from=event.block,
        data_to=end,
    )


def _tokens(scene: Scene, track: Track, block: int) -> list[str]:
    here = scene.tokens_on(block)
    columns, scale = next(layout for most, layout in TOKEN_LAYOUTS.items() if len(here) <= most)
    scale *= track.scale
    x, y = track.centre(block)
    return [
        svg.group(
            svg.tooltip(f"{scene.names[seat]}: {scene.standing(seat)}"),
            symbols.token(scene.seats[seat]["side"], seat, scene.seats[seat]["alive"]),
            at=(x + 30 * scale * across, y + 9 * track.scale * track.wide_side(block) + 30 * scale * down),
            scale=scale,
            class_="token",
            data_seat=seat,
            data_at=block,
        )
        for seat, (across, down) in zip(here, svg.in_rows(len(here), columns), strict=True)
    ]
