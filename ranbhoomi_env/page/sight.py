"""What a seat sees of Ranbhoomi in an export. The keys are those of a position."""

import json

from gamecore.game import Game
from gamecore.showing import svg
from kreeda.exports.sight import Shown, Sight
from ranbhoomi_env.data import SIDE_NAMES
from ranbhoomi_env.rendering import Scene
from ranbhoomi_env.rendering.board import draw_empty_board
from ranbhoomi_env.rendering.geometry import track_of
from ranbhoomi_env.rendering.symbols import BRIGHT, FALLEN
from ranbhoomi_env.state import NONE, PHASE_NAMES

PIECES = f"""
const colors = {json.dumps(BRIGHT)};

export const pieces = (seen) => seen.seats.map((seat, number) => (
  {{ place: seat.block, color: seat.alive ? colors[seat.side] : "{FALLEN}", label: number }}
));
"""


def sight(game: Game) -> Sight:
    cards, throne = game.options.cards.names, game.options.board.throne
    fields = {
        "round": Shown("round_number"),
        "turn": Shown("turn"),
        "discard": Shown("discard", "counts", cards),
        "seats": {
            "side": Shown("side", "name", SIDE_NAMES),
            "block": Shown("block"),
            "alive": Shown("alive", "flag"),
            "skip": Shown("skip", "flag"),
            "cards": Shown("hand", "counts", cards, secret=not game.options.open_hands),
            "hand_size": Shown("hand_size"),
            "place": Shown("place", none=0),
        },
        "progress": {
            "phase": Shown("phase", "name", PHASE_NAMES),
            "weapon": Shown("weapon", "name", cards),
            "target": Shown("target", none=NONE),
        },
    }
    board = svg.tabletop("ranbhoomi", "The board", draw_empty_board(Scene(game, game.opening_state, None, None)), None)
    return Sight(fields, board, {str(block): track_of(throne).centre(block) for block in range(throne + 1)}, PIECES)
