"""What a seat sees of Vediic in an export. The keys are those of a position."""

import json

from gamecore.game import Game
from kreeda.exports.sight import Shown, Sight
from vediic_env.data import COLOR_NAMES
from vediic_env.rendering.geometry import chart_of
from vediic_env.rendering.symbols import BRIGHT
from vediic_env.state import NO_HOUSE, NONE, PHASE_NAMES

PIECES = f"""
const colors = {json.dumps(BRIGHT)};

export const pieces = (seen) => [
  ...Object.entries(seen.planets).map(([planet, house]) => (
    {{ place: `house ${{house}}`, color: colors[planet], label: planet === seen.justice ? "J" : "", isSquare: true }}
  )),
  ...seen.seats.flatMap((seat, number) => seat.pawns.map((spot) => (
    {{ place: spot, color: colors[seat.color], label: number }}
  ))),
];
"""


def sight(game: Game) -> Sight:
    board, chart = game.options.board, chart_of(game.options.board)

    def cards(field: str, secret: bool = False) -> Shown:
        return Shown(field, "counts", COLOR_NAMES, secret=secret)

    fields = {
        "round": Shown("round_number"),
        "turn": Shown("turn"),
        "justice": Shown("justice", "name", COLOR_NAMES),
        "planets": Shown("house", "numbers", COLOR_NAMES, none=NO_HOUSE),
        "charity": cards("charity"),
        "bank": cards("bank"),
        "supply": Shown("supply"),
        "seats": {
            "color": Shown("color", "name", COLOR_NAMES),
            "pawns": Shown("pawn", "name", board.spots),
            "cards": cards("hand", secret=not game.options.open_hands),
            "hand_size": Shown("hand_size"),
            "known": cards("known"),
            "enlightenment": Shown("enlightenment"),
            "skip": Shown("skip", "flag"),
        },
        "progress": {
            "phase": Shown("phase", "name", PHASE_NAMES),
            "moved": Shown("moved", "flag"),
            "due": Shown("due"),
            "planet": Shown("planet", "name", COLOR_NAMES),
            "paid": Shown("paid", "set", COLOR_NAMES),
            "destination": Shown("destination", "name", board.spots),
            "target": Shown("target", none=NONE),
            "given": cards("given"),
            "wanted": cards("wanted"),
        },
    }
    houses = {f"house {number}": room.places(1)[1][0] for number, room in enumerate(chart.rooms, 1)}
    return Sight(fields, game.draw(game.opening_state, panel=False), {**chart.at, **houses}, PIECES)
