"""Plots as SVG text, in one style that colour-blind readers can follow."""

import contextlib
import io
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

from gamecore.showing.svg import printable

__all__ = ["COLORS", "MARKERS", "canvas", "heat_board", "heat_table", "intervals", "label", "lines", "to_svg"]

Point = tuple[float, float]

# Okabe and Ito's palette. Series differ in their markers too.
COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
MARKERS = ("o", "s", "D", "^", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":")
GUIDE = "#596173"
WIDTH = 8.6  # inches
LONGEST_LABEL = 44
LEGEND_LETTERS = 100  # across the figure

STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",  # the browser sets the text, so names in any script show
    "svg.hashsalt": "kreeda",
    "font.size": 9.5,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#aab0bd",
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "grid.color": "#e8eaef",
    "legend.frameon": False,
    "image.cmap": "cividis",
}


@contextlib.contextmanager
def canvas(height: float = 3.4, width: float = WIDTH) -> Iterator[Figure]:
    """Give a figure in our style. Draw on it, and call `to_svg`, inside the block."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure((width, height), layout="constrained")


def to_svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def label(text: object, longest: int = LONGEST_LABEL) -> str:
    """Make a user's text fit a plot."""
    shown = printable(str(text).replace("\n", " "))
    return shown if len(shown) <= longest else shown[: longest - 1] + "…"


def intervals(rows: Sequence[str], series: Mapping[str, ArrayLike], axis: str, guide: float | None = None) -> str:
    """Plot estimates as dots with whiskers. Each series has a (value, low, high) for each row, or NaNs."""
    label_lines = min(3, max((1 + len(str(row)) // LONGEST_LABEL for row in rows), default=1))
    height = 0.9 + 0.25 * (len(series) > 1) + len(rows) * max(0.14 + 0.11 * len(series), 0.17 * label_lines)
    with canvas(height) as figure:
        axes = figure.subplots()
        handles = []
        for number, estimates in enumerate(series.values()):
            value, low, high = np.asarray(estimates, float).reshape(-1, 3).T
            places = np.arange(len(rows)) + (number - (len(series) - 1) / 2) * 0.7 / len(series)
            color = COLORS[number % len(COLORS)]
            axes.hlines(places, low, high, color=color, linewidth=1.8)
            handles += axes.plot(value, places, MARKERS[number % len(MARKERS)], color=color, markersize=4.5)
        if guide is not None:
            axes.axvline(guide, color=GUIDE, linewidth=1, linestyle="--")
        axes.set_yticks(range(len(rows)), [textwrap.fill(label(row, 3 * LONGEST_LABEL), LONGEST_LABEL) for row in rows])
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=axis)
        axes.grid(axis="x")
        _add_legend(figure, handles, list(series))
        return to_svg(figure)


def lines(
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    x_axis: str,
    y_axis: str,
    y_range: Point | None = None,
    bands: Sequence[Any] = (),
) -> str:
    """Plot each series' (x, y) as a line, and its (low, high) in `bands` as a band."""
    with canvas() as figure:
        axes = figure.subplots()
        handles = []
        for number, (x, y) in enumerate(series.values()):
            handles += axes.plot(x, y, linestyle=DASHES[number % len(DASHES)])
            if bands:
                axes.fill_between(x, *bands[number], color=handles[-1].get_color(), alpha=0.18, linewidth=0)
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.set(xlabel=x_axis, ylabel=y_axis)
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        if y_range:
            axes.set_ylim(y_range)
        axes.grid(axis="y")
        _add_legend(figure, handles, list(series))
        return to_svg(figure)


def heat_table(
    rows: Sequence[str],
    columns: Sequence[str],
    values: ArrayLike,
    scale: str,
    centre: float | None = None,
    counts: ArrayLike | None = None,
) -> str:
    """Plot percentages, with their numbers and the `counts` behind them where they fit. NaN stays blank.

    The colours run from 0 to 100 whatever the values, so a small difference looks small. Two hues part at `centre`.
    """
    matrix = np.ma.masked_invalid(np.asarray(values, float))
    colors: dict[str, Any] = {"vmin": 0, "vmax": 100}
    if centre is not None:
        colors = {"cmap": "PuOr", "norm": TwoSlopeNorm(centre, **colors)}
    margin = 0.06 * max(len(label(name)) for name in (*rows, *columns))
    height = min(11.0, 0.8 + margin + 0.42 * len(rows))
    with canvas(height, min(12.0, 2.2 + margin + 0.6 * len(columns))) as figure:
        axes = figure.subplots()
        image = axes.imshow(matrix, aspect="auto", interpolation="none", **colors)
        axes.set_yticks(range(len(rows)), map(label, rows))
        slant: dict[str, Any] = (
            {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if max(map(len, columns)) > 2 else {}
        )
        axes.set_xticks(range(len(columns)), map(label, columns), minor=False, **slant)
        if max(matrix.shape) <= 16:
            for row, column in zip(*np.nonzero(~np.ma.getmaskarray(matrix)), strict=True):
                value = matrix[row, column]
                text = f"{value:.0f}" if counts is None else f"{value:.0f}%\nof {np.asarray(counts)[row, column]:,}"
                write_on(axes, column, row, text, image.cmap(image.norm(value)))
        figure.colorbar(image, label=scale)
        return to_svg(figure)


def heat_board(sites: Mapping[str, tuple[float, float, float]], steps: Sequence[tuple[Point, Point]]) -> str:
    """Plot a share for each site of a board, given as (x, y, share), and the steps between sites."""
    x, y, shares = np.array(list(sites.values())).T
    top = 100 * min(shares.max(), 1.25 * np.sort(shares)[-2:][0]) or None  # or a start block drowns the rest
    with canvas(5.0, 6.0) as figure:
        axes = figure.subplots()
        axes.add_collection(LineCollection(steps, colors="#c5cad6", zorder=0))
        nearest = min(filter(None, np.hypot(x[:, None] - x, y[:, None] - y).ravel()), default=1.0)
        diameter = 300 / (1 + max(np.ptp(x), np.ptp(y)) / nearest)
        dots = axes.scatter(x, y, (0.9 * diameter) ** 2, 100 * shares, vmin=0, vmax=top, clip_on=False)
        for name, across, up, color in zip(sites, x, y, dots.to_rgba(100 * shares), strict=True):
            write_on(axes, across, up, label(name), color, min(9, diameter / 3.2))
        axes.set_aspect("equal")
        axes.margins(0.07)
        axes.set_axis_off()
        figure.colorbar(dots, label="% of the time", shrink=0.8, extend="max")
        return to_svg(figure)


def write_on(axes: Axes, x: float, y: float, text: str, background: Any, size: float = 8) -> None:
    """Write in black or white, whichever reads better on the RGB background."""
    is_light = np.dot(background[:3], (0.3, 0.59, 0.11)) > 0.5
    axes.text(x, y, text, ha="center", va="center", size=size, color="black" if is_light else "white")


def _add_legend(figure: Figure, handles: Sequence[Any], names: Sequence[str]) -> None:
    if len(names) > 1:
        labels = [label(name, LEGEND_LETTERS) for name in names]
        columns = max(1, min(len(labels), LEGEND_LETTERS // (8 + max(map(len, labels)))))
        figure.legend(handles, labels, loc="outside upper center", ncols=columns)
