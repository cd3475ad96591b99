"""Beside the chart: each seat's hand, the charity pile, the bank and a key."""

from collections.abc import Mapping

from gamecore.showing import svg
from gamecore.showing.plain import counted
from gamecore.showing.svg import BOARD_SIZE, CREAM, DUSK, GOLD, HAZE, INK
from vediic_env.data import COLOR_NAMES
from vediic_env.rendering import symbols
from vediic_env.rendering.scene import PLANET_OF, Scene
from vediic_env.rendering.symbols import BRIGHT, DANGER, glyph, lotus, token

WIDTH = svg.PANEL_INNER_WIDTH
SEATS_TOP, ALL_SEATS_HEIGHT, TALLEST_SEAT = 122, 532, 92
CARD_WIDTH, CARD_HEIGHT, CARD_STEP, CARDS_LEFT = 39, 29, 42, 78
MOST_LOTUSES = 4
POWERS = {
    "yellow": "stay put, or move again",
    "purple": "steal from {victims}",
    "blue": "share a spot",
    "green": "move up to {green_range} steps",
    "red": "displace a pawn",
    "gray": "jump to a gray spot",
    "orange": "turn a penalty into a card",
}


def draw_panel(scene: Scene) -> str:
    height = min(TALLEST_SEAT, ALL_SEATS_HEIGHT // len(scene.seats))
    seats = [_seat(scene, seat, SEATS_TOP + seat * height, height - 7) for seat in range(len(scene.seats))]
    below = SEATS_TOP + len(seats) * height
    return svg.group(
        svg.heading("Vediic", scene.stage, scene.rules_title, scene.status),
        *seats,
        _pile("Charity", scene.position["charity"], below + 22),
        _pile("Bank", scene.position["bank"], below + 58),
        _key(scene, below + 92),
        at=(BOARD_SIZE + 4, 0),
        class_="panel",
    )


def _seat(scene: Scene, number: int, top: int, height: int) -> str:
    seat = scene.seats[number]
    is_marked = number in (scene.actor, *scene.winners)
    name_y, cards_y = height / 2 - 16, height / 2 + 15
    notes = (["skips"] if seat["skip"] else []) + (
        [f"{scene.ascended(number)} ascended"] if scene.ascended(number) else []
    )
    note = svg.clipped(", ".join(notes + scene.house_notes(number)), 12, 130)
    name = svg.clipped(scene.names[number], 17, 185 - svg.text_width(note, 12))
    parts = [
        svg.box(0, 0, WIDTH, height, DUSK, 10, stroke=GOLD if is_marked else None, stroke_width=2),
        svg.group(symbols.pawn(seat["color"]), at=(38, height / 2), scale=0.88),
        svg.text(name, (CARDS_LEFT, name_y), 17),
        svg.text(note, (WIDTH - 108, name_y), 12, DANGER if seat["skip"] else GOLD, "end") if note else "",
        _enlightenment(scene, seat["enlightenment"], name_y),
    ]
    if "cards" in seat:
        parts.append(_cards(seat["cards"], cards_y))
    else:
        parts.append(_hidden_hand(seat["hand_size"], seat["known"], cards_y))
    return svg.group(*parts, at=(0, top), class_="seat", data_seat=number)


def _enlightenment(scene: Scene, held: int, y: float) -> str:
    goal = MOST_LOTUSES if scene.options.ascension else scene.options.win_cards
    if max(goal, held) <= MOST_LOTUSES:
        flowers = [lotus((WIDTH - 20 - 24 * (goal - 1 - n), y), 21, n < held) for n in range(max(goal, held))]
    else:
        flowers = [lotus((WIDTH - 20, y), 21), svg.text(f"{held}/{goal}", (WIDTH - 36, y), 15, GOLD, "end")]
    return svg.group(svg.tooltip(counted(held, "Enlightenment card")), *flowers, class_="enlightenment")


def _card(color: str, count: int, x: float, y: float) -> str:
    face = svg.box(0, -CARD_HEIGHT / 2, CARD_WIDTH, CARD_HEIGHT, BRIGHT[color], 5)
    amount = svg.text(count, (28, 0), 16 if count < 10 else 12, INK, "middle", font_weight="bold")
    tip = svg.tooltip(counted(count, f"{color} card"))
    return svg.group(tip, face, glyph(color, (11, 0), 16), amount, at=(x, y), class_="card", data_card=color)


def _cards(cards: Mapping[str, int], y: float) -> str:
    """Each colour keeps its column, so that hands can be compared at a glance."""
    return "".join(
        _card(color, cards[color], CARDS_LEFT + CARD_STEP * column, y)
        if color in cards
        else svg.box(CARDS_LEFT + CARD_STEP * column, y - CARD_HEIGHT / 2, CARD_WIDTH, CARD_HEIGHT, "#2b2f5a", 5)
        for column, color in enumerate(COLOR_NAMES)
    )


def _hidden_hand(size: int, known: Mapping[str, int], y: float) -> str:
    """Show the cards that everyone has seen go into the hand, and the number of the others."""
    cards = [_card(color, count, CARD_STEP * place, 0) for place, (color, count) in enumerate(known.items())]
    unseen, x = size - sum(known.values()), CARD_STEP * len(known)
    if unseen:
        back = svg.box(x, -CARD_HEIGHT / 2, CARD_WIDTH, CARD_HEIGHT, svg.NIGHT, 5, stroke=HAZE)
        amount = svg.text(f"{unseen}?", (x + CARD_WIDTH / 2, 0), 14, CREAM, "middle")
        cards.append(svg.group(svg.tooltip(counted(unseen, "unseen card")), back, amount, class_="card hidden"))
    shown = cards or [svg.text("no cards", (0, 0), 13, HAZE)]
    return svg.group(*shown, at=(CARDS_LEFT, y), scale=min(1, len(COLOR_NAMES) / len(shown)))


def _pile(name: str, cards: Mapping[str, int], y: float) -> str:
    return svg.group(svg.text(name, (4, y), 15, HAZE), _cards(cards, y), class_=name.lower())


def _power(scene: Scene, color: str) -> str:
    victims, cap = scene.options.victims_per_purple, scene.options.plays_per_turn.get(color)
    robbed = {1: "one opponent", 2: "two opponents"}.get(victims, f"{victims} opponents")
    power = POWERS[color].format(green_range=scene.options.green_range, victims=robbed)
    if cap is None:
        return power
    return f"{power} ({cap} a {'round' if color == 'orange' else 'turn'})" if cap else "no power"


def _key(scene: Scene, top: int) -> str:
    """Name the symbols; where few seats leave room, say what each card does too."""
    colors = scene.options.colors_in_play
    marks = [
        (token("justice", (0, 0), 10), "Justice: donate here"),
        (lotus((0, 0), 21), "Enlightenment"),
        (svg.circle(10, CREAM), "a spot that pays"),
        (token("gray", (0, 0), 9, retrograde=True), "diamond: retrograde"),
    ][: 4 if scene.options.retrograde else 3]
    planets = [(token(color, (0, 0), 10), PLANET_OF[color]) for color in colors]
    is_roomy = BOARD_SIZE - top > 290
    columns, step = (1, 29) if is_roomy else (4, 28)
    parts = [svg.line(f"M0 0H{WIDTH}", GOLD, 1, opacity=0.4), *svg.key(planets, 24, columns, step)]
    if is_roomy:
        powers = [_power(scene, color) for color in colors]
        parts += [svg.text(power, (112, 24 + step * row), 14, HAZE) for row, power in enumerate(powers)]
    parts += svg.key(marks, 34 + step * -(-len(planets) // columns), 2, step)
    return svg.group(*parts, at=(0, top), class_="key")
