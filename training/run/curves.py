"""The picture of a learning curve."""

import io
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gamecore.storage.files import StrPath, write_if_possible
from training.run.method import Row

LINE = "#0072b2"


def draw_curve(path: StrPath, rows: Sequence[Row], title: str, par: float) -> None:
    points = [row for row in rows if "curve/win_rate" in row]
    steps = [row["steps"] / 1e6 for row in points]
    rate, low, high = ([row[f"curve/{name}"] for row in points] for name in ("win_rate", "low", "high"))
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    imitation = [row["steps"] / 1e6 for row in rows if "train/imitation_loss" in row]
    if imitation:
        axes.axvspan(0, max(imitation), color="0.93", label="warm start")
    axes.axhline(par, color="0.35", linestyle="--", linewidth=1, label=f"par, {par:.0%}")
    axes.fill_between(steps, low, high, color=LINE, alpha=0.2, linewidth=0, label="95% interval")
    axes.plot(steps, rate, color=LINE, marker="o", markersize=3.5, label="win rate")
    axes.set(xlabel="decisions trained on, in millions", xlim=(0, None), ylim=(0, 1.15 * max([*high, par])))
    axes.set_title(title, loc="left", parse_math=False, wrap=True)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=130)
    write_if_possible(path, picture.getvalue())
