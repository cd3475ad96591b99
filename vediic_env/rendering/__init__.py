"""Vediic as a picture and as a text board. Both are made from a `Scene`, which holds no hidden card.

A web page can rely on these classes and attributes. `transform` puts the pieces in place, so they can be animated.
The root has role="img": change it if you make its parts focusable.

board, panel, stage, status, charity, bank
seat    data-seat
card    data-card
house   data-house
spot    data-spot, and a child `disc`; where they apply, data-justice and three lists of colours: data-pays,
        data-pays-next (whatever the dice do) and data-retrograde
planet  data-planet, data-house, and data-retrograde if it is
pawn    data-seat, data-pawn, data-at
"""

from gamecore.showing import svg
from vediic_env.rendering.board import draw_board
from vediic_env.rendering.panel import draw_panel
from vediic_env.rendering.scene import Scene
from vediic_env.rendering.text import describe

__all__ = ["Scene", "describe", "draw"]


def draw(scene: Scene, panel: bool) -> str:
    label = f"Vediic. {scene.stage}. {scene.status}."
    return svg.tabletop("vediic", label, draw_board(scene), draw_panel(scene) if panel else None)
