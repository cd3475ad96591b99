"""Replaying a record: its narration, and its pictures as frames or a GIF."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gamecore import __version__
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten, unknown
from gamecore.game import action_number, actor_of
from gamecore.narration import Line, narrate
from gamecore.pictures import svg_to_png, svgs_to_gif
from gamecore.records import GameRecord, load_record, states_of
from gamecore.schema import plain_name
from gamecore.storage.files import StrPath, write_atomically
from gamecore.storage.locks import locked

__all__ = ["Replay", "replay"]

FRAME_MS = {"step": 400, "turn": 700, "round": 1200}
GIF_WIDTH = 880
MAX_GIF_FRAMES = 1000
MAX_SVG_FRAMES = 10_000
OUT_SUFFIXES = (".gif", ".svg", ".png")


@dataclass(frozen=True)
class Replay:
    record: GameRecord
    seat: int | None
    lines: list[Line]
    files: list[Path]  # the pictures written

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def to_json(self) -> dict[str, Any]:
        data = self.record.to_json()
        return {
            **{key: data[key] for key in ("game", "rules", "agents", "result", "forfeits", "seed", "options")},
            "version": __version__,
            "seat": self.seat,
            "narration": [{"step": line.step, "text": line.text} for line in self.lines],
            "files": [str(file) for file in self.files],
        }


def replay(
    record: StrPath | Mapping[str, Any] | GameRecord,
    *,
    seat: int | None = None,
    out: StrPath | None = None,
    every: str | None = None,
    start: int = 0,
    stop: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    house_rules: StrPath | None = None,
) -> Replay:
    """Check a record and tell it, from after step `start` to step `stop`, as `seat` saw it.

    `out` is a .gif, a .svg or .png for the position at `stop`, or a folder for SVG frames. There is
    a frame for `every` "step", "turn" or "round": by default a turn in a GIF and a step in a folder.
    A record of a game with a house rule needs that rule's file as `house_rules`.
    """
    played = record if isinstance(record, GameRecord) else load_record(record, house_rules)
    seat = played.game.checked_viewer(seat)
    stop = len(played.steps) if stop is None else _step_within("stop", stop, len(played.steps))
    start = _step_within("start", start, stop)
    if every is not None and plain_name(every) not in FRAME_MS:
        raise unknown("value for every", every, FRAME_MS)
    if every is not None and out is None:
        raise InputError("every: it spaces the pictures, so it needs out")
    files = []
    if out is not None:
        pictures = _Pictures(played, seat, start, stop, progress)
        files = pictures.write(Path(out).expanduser(), every and plain_name(every))
    return Replay(played, seat, [line for line in narrate(played, seat, after=start) if line.step <= stop], files)


def _step_within(name: str, value: object, most: int) -> int:
    step = action_number(value)
    if step is None or not 0 <= step <= most:
        raise InputError(f"{name}: should be a step from 0 to {most}, not {shorten(value)}")
    return step


@dataclass
class _Pictures:
    record: GameRecord
    seat: int | None
    start: int
    stop: int
    progress: Callable[[int, int], None] | None

    def write(self, out: Path, every: str | None) -> list[Path]:
        suffix = "" if out.is_dir() else out.suffix.lower()
        if not suffix:
            states = self._states(every or "step", MAX_SVG_FRAMES)
            with locked(out):
                return self._write_frames(out, states)
        if suffix not in OUT_SUFFIXES:
            raise InputError(f"out: should be a folder or end in .gif, .svg or .png, not {shorten(out.name)}")
        if suffix == ".gif":
            states = self._states(every or "turn", MAX_GIF_FRAMES)
            write_atomically(out, svgs_to_gif(self._drawn(states), FRAME_MS[every or "turn"], GIF_WIDTH))
        else:
            [picture] = self._drawn([self.record.table(self.stop).state])
            write_atomically(out, picture if suffix == ".svg" else svg_to_png(picture))
        return [out]

    def _write_frames(self, folder: Path, states: list[Array]) -> list[Path]:
        files = [folder / f"frame-{number:04}.svg" for number in range(len(states))]
        earlier = set(folder.glob("frame-[0-9][0-9][0-9][0-9].svg"))
        taken = InputError(f"out: {folder} holds other frames; delete them, or choose another folder")
        if not earlier <= set(files):
            raise taken
        for file, picture in zip(files, self._drawn(states), strict=True):
            if file not in earlier:
                write_atomically(file, picture)
            elif file.read_bytes() != picture.encode():
                raise taken
        return files

    def _states(self, every: str, most: int) -> list[Array]:
        """Pick the first and the last state, and between them each in which a step, turn or round begins."""
        states, shown = [], None
        for number, state in itertools.islice(enumerate(states_of(self.record)), self.start, self.stop + 1):
            moment = _frame_key(state, every, number)
            if moment not in (None, shown) or number in (self.start, self.stop):
                states.append(state)
                shown = moment
        if len(states) > most:
            raise InputError(f"out: {len(states):,} frames pass the limit of {most:,}; use every, start or stop")
        return states

    def _drawn(self, states: list[Array]) -> Iterator[str]:
        game = self.record.game
        for number, state in enumerate(states, 1):
            names = [
                f"{title} · {agent}" for title, agent in zip(game.seat_names(state), self.record.agents, strict=True)
            ]
            yield game.draw(state, self.seat, names=names)
            if self.progress:
                self.progress(number, len(states))


def _frame_key(state: Array, every: str, step: int) -> object:
    """Give what differs from one frame to the next, or None where no turn or round can begin."""
    if every == "step":
        return step
    if actor_of(state) < 0:
        return None
    round_number = int(state["round_number"][0])
    mover = state["turn" if "turn" in (state.dtype.names or ()) else "actor"][0]
    return round_number if every == "round" else (round_number, int(mover))
