"""How the AEC and Gymnasium envs show a game: render modes, pictures, narration and records."""

import os
import sys
import time
import warnings
from collections.abc import Sequence
from typing import Any

from gamecore.errors import unknown
from gamecore.game import Game
from gamecore.narration import narrate
from gamecore.records import Forfeit, GameRecord
from gamecore.table import Table

RENDER_MODES = ("human", "ansi", "rgb_array")
FRAMES_PER_SECOND = 4


def render_metadata() -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": FRAMES_PER_SECOND}


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise unknown("render_mode", mode, RENDER_MODES)
    return mode


class Shown:
    """The part of an env that shows its game. A `viewer` is a seat or an agent; None sees all."""

    game: Game
    metadata: dict[str, Any]
    render_mode: str | None
    _table: Table | None
    _forfeit: "tuple[int, str] | None" = None
    _screen: "Screen | None" = None

    def table(self) -> Table:
        raise NotImplementedError

    def render(self) -> Any:
        """Give text for "ansi" or pixels for "rgb_array"; for "human", show the game."""
        if self.render_mode == "ansi":
            return self.describe()
        if self.render_mode == "rgb_array":
            from gamecore.pictures import svg_to_array

            return svg_to_array(self.draw())
        if self.render_mode == "human":
            self._screen = self._screen or Screen()
            self._screen.show(self)
        else:
            warnings.warn(f"render() needs a render_mode: one of {', '.join(RENDER_MODES)}", stacklevel=2)
        return None

    def close(self) -> None:
        if self._screen is not None:
            self._screen.close()
            self._screen = None

    def draw(self, viewer: int | str | None = None, *, names: Sequence[str] | None = None, panel: bool = True) -> str:
        """Give the game as SVG."""
        return self.game.draw(self.table().state, self.game.checked_viewer(viewer), names=names, panel=panel)

    def describe(self, viewer: int | str | None = None) -> str:
        """Give the game as a text board."""
        return self.game.describe(self.table().state, self.game.checked_viewer(viewer))

    def narration(self, viewer: int | str | None = None) -> list[str]:
        """Tell the game so far."""
        return [line.text for line in narrate(self.record(), self.game.checked_viewer(viewer))]

    def record(self, agents: Sequence[str] | None = None) -> GameRecord:
        """Give the game so far as a record, to `save`."""
        return GameRecord.from_table(self.table(), agents, [Forfeit(*self._forfeit)] if self._forfeit else [])

    def _repr_svg_(self) -> str:
        return self.game.draw(self.game.opening_state) if self._table is None else self.draw()


class Screen:
    """Shows frames in a notebook's cell, else in a window, else as text on stdout."""

    def __init__(self) -> None:
        self._cell: Any = None
        self._window: Any = None
        self._has_tried_window = False
        self._last_frame = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, ()  # a copy of an env opens its own window

    def show(self, env: Shown) -> None:
        if _in_notebook():
            self._wait(env)
            self._show_in_cell(env.draw())
            return
        if not self._has_tried_window:
            self._has_tried_window, self._window = True, _open_window(env.game.name)
        if self._window is None:
            print(env.describe(), end="\n\n", flush=True)
        else:
            self._wait(env)
            self._window.show(env.draw())

    def close(self) -> None:
        if self._window is not None:
            self._window.close()

    def _wait(self, env: Shown) -> None:
        if self._window is None or self._window.is_open:
            time.sleep(max(0, self._last_frame + 1 / env.metadata["render_fps"] - time.monotonic()))
            self._last_frame = time.monotonic()

    def _show_in_cell(self, picture: str) -> None:
        from IPython import display, get_ipython

        # Frames replace each other within a cell; a later cell gets its own.
        cell, frame = get_ipython().execution_count, display.SVG(data=picture)
        if self._cell is not None and self._cell[0] == cell:
            self._cell[1].update(frame)
        else:
            self._cell = cell, display.display(frame, display_id=True)


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _open_window(title: str) -> Any:
    if sys.platform not in ("darwin", "win32") and not os.environ.get("DISPLAY"):
        return None
    try:
        from gamecore.showing.window import Window
    except ImportError:  # some builds of Python lack Tk
        return None
    return Window.open(title)
