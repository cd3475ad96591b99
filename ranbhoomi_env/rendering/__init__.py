"""Ranbhoomi as a picture and as a text board. Both are made from a `Scene`, which holds no hidden card."""

from gamecore.showing import svg
from ranbhoomi_env.rendering.board import draw_board
from ranbhoomi_env.rendering.panel import draw_panel
from ranbhoomi_env.rendering.scene import Scene
from ranbhoomi_env.rendering.text import describe

__all__ = ["Scene", "describe", "draw"]


def draw(scene: Scene, panel: bool) -> str:
    label = f"Ranbhoomi. {scene.stage}. {scene.status}."
    return svg.tabletop("ranbhoomi", label, draw_board(scene), draw_panel(scene) if panel else None)
