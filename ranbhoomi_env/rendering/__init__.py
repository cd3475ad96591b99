"""Ranbhoomi as a picture and as a text board. Both are made from a `Scene`, which holds no hidden card.

A web page can rely on these classes and attributes. `transform` puts the pieces in place, so they can be animated.
The root has role="img": change it if you make its parts focusable.

board, panel, stage, status, discard
seat   data-seat
card   data-card
block  data-block, its centre as data-x and data-y, an event's data-side, and a child `tile`
jump   data-from, data-to
token  data-seat, data-at
"""

from gamecore.showing import svg
from ranbhoomi_env.rendering.board import draw_board
from ranbhoomi_env.rendering.panel import draw_panel
from ranbhoomi_env.rendering.scene import Scene
from ranbhoomi_env.rendering.text import describe

__all__ = ["Scene", "describe", "draw"]


def draw(scene: Scene, panel: bool) -> str:
    label = f"Ranbhoomi. {scene.stage}. {scene.status}."
    return svg.tabletop("ranbhoomi", label, draw_board(scene), draw_panel(scene) if panel else None)
