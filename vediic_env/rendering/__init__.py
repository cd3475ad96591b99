"""Vediic as a picture and as a text board. Both are made from a `Scene`, which holds no hidden card."""

from gamecore import svg
from vediic_env.rendering.board import draw_board
from vediic_env.rendering.panel import draw_panel
from vediic_env.rendering.scene import Scene
from vediic_env.rendering.text import describe

__all__ = ["Scene", "describe", "draw"]


def draw(scene: Scene, panel: bool) -> str:
    parts = [draw_board(scene), draw_panel(scene)] if panel else [draw_board(scene)]
    width = svg.BOARD_SIZE + panel * svg.PANEL_WIDTH
    return svg.document(width, svg.BOARD_SIZE, f"Vediic. {scene.stage}. {scene.status}.", *parts, data_game="vediic")
