"""Beside the track: each seat's hand, the discards and a key."""

import itertools
from collections.abc import Mapping

from gamecore.showing import svg
from gamecore.showing.plain import counted
from gamecore.showing.svg import BOARD_SIZE, CREAM, DUSK, GOLD, HAZE, INK, NIGHT
from ranbhoomi_env.data import Card, Deck
from ranbhoomi_env.rendering import symbols
from ranbhoomi_env.rendering.scene import Scene, card_title
from ranbhoomi_env.rendering.symbols import BRIGHT

WIDTH = svg.PANEL_INNER_WIDTH
SEATS_TOP, ALL_SEATS_HEIGHT, KEY_TOP = 118, 600, 816
HEADER, GAP, EVENT_HEIGHT = 33, 6, 26
CARD_COLUMNS, CARD_WIDTH, CARD_HEIGHT = 3, 122, 19.5
LEVEL_COLORS = {1: GOLD, 2: "#cfd5e4"}
BRONZE = "#d39a6a"


def draw_panel(scene: Scene) -> str:
    deck, players = scene.options.cards, len(scene.seats)
    kinds = max(scene.options.cards_dealt, *(len(seat.get("cards", ())) for seat in scene.seats))
    rows = max(1, -(-min(kinds, len(deck.cards)) // CARD_COLUMNS))
    height = min(ALL_SEATS_HEIGHT / players, HEADER + rows * CARD_HEIGHT + 8 + GAP)
    seats = [_seat(scene, seat, SEATS_TOP + seat * height, height - GAP) for seat in range(players)]
    top = SEATS_TOP + players * height + 12
    discards = svg.group(
        svg.text(f"Discards: {sum(scene.position['discard'].values())}", (4, top), 14, HAZE),
        _cards(deck, scene.position["discard"], top + 13, KEY_TOP - top - 17),
        class_="discard",
    )
    return svg.group(
        svg.heading("Ranbhoomi", scene.stage, scene.rules_title, scene.status),
        *seats,
        discards if kinds or scene.position["discard"] else _events_ahead(scene, top),
        _key(),
        at=(BOARD_SIZE + 4, 0),
        class_="panel",
    )


def _seat(scene: Scene, number: int, top: float, height: float) -> str:
    seat, standing = scene.seats[number], svg.clipped(scene.standing(number), 14, WIDTH - 160)
    if seat.get("cards"):
        below = _cards(scene.options.cards, seat["cards"], HEADER, height - HEADER - 2)
    elif seat.get("hand_size"):
        below = _hidden_hand(seat["hand_size"])
    else:
        below = _progress(seat["block"] / scene.board.throne, BRIGHT[seat["side"]])
    name = svg.clipped(scene.names[number], 16, WIDTH - 62 - svg.text_width(standing, 14))
    return svg.group(
        svg.box(0, 0, WIDTH, height, DUSK, 10, stroke=GOLD if number in scene.marked else None, stroke_width=2),
        svg.group(symbols.token(seat["side"], number, seat["alive"]), at=(21, 17), scale=0.82),
        svg.text(name, (42, 17), 16, CREAM if seat["alive"] else HAZE),
        svg.text(standing, (WIDTH - 10, 17), 14, GOLD if seat["alive"] else HAZE, "end"),
        below,
        at=(0, top),
        class_="seat",
        data_seat=number,
    )


def _progress(share: float, color: str) -> str:
    return svg.box(10, HEADER + 7, WIDTH - 20, 8, NIGHT, 4) + svg.box(
        10, HEADER + 7, 8 + share * (WIDTH - 28), 8, color, 4
    )


def _hidden_hand(size: int) -> str:
    step = min(17, 250 / size)
    backs = [svg.box(10 + step * n, HEADER + 1, 14, 19, NIGHT, 3, stroke=HAZE) for n in range(size)]
    return svg.group(
        *backs, svg.text(counted(size, "card"), (WIDTH - 10, HEADER + 10), 13, HAZE, "end"), class_="hidden"
    )


def _cards(deck: Deck, held: Mapping[str, int], top: float, height: float) -> str:
    """Lay cards out in columns, smaller and in more columns if they would not fit."""
    for columns in itertools.count(CARD_COLUMNS):
        scale = CARD_COLUMNS / columns
        if -(-len(held) // columns) * CARD_HEIGHT * scale <= height:
            break
    faces = [
        _card(deck.cards[deck.number_of(name)], count, CARD_WIDTH * (n % columns), CARD_HEIGHT * (n // columns))
        for n, (name, count) in enumerate(held.items())
    ]
    return svg.group(*faces, at=(8, top), scale=scale)


def _card(card: Card, count: int, x: float, y: float) -> str:
    """The badge gives the level: on a shield for a card that can only defend."""
    effect = {"back": f"{card.steps} back", "skip": "a lost turn", "defensive": "defensive"}[card.impact]
    badge = "M2 2H16V9Q16 14 9 16Q2 14 2 9Z" if card.impact == "defensive" else "M2 2H16V15.5H2Z"
    copies = f"×{count}" if count > 1 else ""
    name = card_title(card.name)
    shown, size = svg.fitted(name, 11.5, 8.5, CARD_WIDTH - 25 - svg.text_width(copies, 10))
    return svg.group(
        svg.tooltip(f"{name}: level {card.level}, {effect}{', area' * card.area}"),
        svg.box(0, 0, CARD_WIDTH - 3, CARD_HEIGHT - 2, "#343968", 3),
        svg.shape(badge, LEVEL_COLORS.get(card.level, BRONZE)),
        svg.text(card.level, (9, 8.5), 10, INK, "middle", font_weight="bold"),
        svg.text(shown, (20, 8.7), size),
        svg.text(copies, (CARD_WIDTH - 5, 8.7), 10, GOLD, "end") if copies else "",
        at=(x, y),
        class_="card",
        data_card=card.name,
    )


def _events_ahead(scene: Scene, top: float) -> str:
    """Without cards there is room to tell the next events after the hindmost token."""
    hindmost = min((seat["block"] for seat in scene.seats if seat["alive"]), default=0)
    events = [event for event in scene.board.events if event.block > hindmost and event.text]
    rows = [
        svg.group(
            svg.group(symbols.event_emblem(event), scale=0.75),
            svg.text(event.block, (42, 0), 13, GOLD, "end"),
            svg.text(svg.clipped(event.text, 13, WIDTH - 66), (52, 0), 13, HAZE),
            at=(13, top + 8 + EVENT_HEIGHT * row),
        )
        for row, event in enumerate(events[: int((KEY_TOP - top) // EVENT_HEIGHT)])
    ]
    return svg.group(*rows, class_="events")


def _key() -> str:
    entries = [
        ("kaurava", "jump", "Kauravas jump on"),
        ("pandava", "jump", "Pandavas jump on"),
        ("kaurava", "weapon", "a weapon to counter"),
        ("pandava", "skip", "an enemy skips"),
        ("kaurava", "death", "an enemy dies"),
    ]
    marks = [(svg.group(symbols.emblem(side, mark), scale=0.85), meaning) for side, mark, meaning in entries]
    setback = svg.line("M9 0H-9M-4-5L-9 0L-4 5", CREAM, 1.6), "else it falls back"
    rule = svg.line(f"M0 0H{WIDTH}", GOLD, 1, opacity=0.4)
    return svg.group(rule, *svg.key([*marks, setback], 21, 2, 28), at=(0, KEY_TOP), class_="key")
