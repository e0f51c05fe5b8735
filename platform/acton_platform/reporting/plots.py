"""A line for each variant, from rows of variant, x, mean and deviation."""

import io
import warnings
from collections.abc import Container

import pandas as pd
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

from acton_platform.reporting.tables import plain

AXIS_LABELS = {
    "nmi": "NMI",
    "f2": "F2 (bits)",
    "transfer": "Transfer to unseen performers",
    "f1_50": "Segment F1 at IoU 0.5",
    "seconds": "Median acton duration (s)",
    "dwell": "Duration around a typical frame (s)",
    "actons": "Actons in use",
}
MOST_NAMED = 20


def line_plot(
    points: pd.DataFrame, across: str, up: str, title: str, baselines: Container[str] = (), log: bool = False
) -> Figure:
    """With a legend and bands of one deviation, if there are few enough lines to name. `up` may be a metric."""
    figure = Figure(figsize=(8, 4.5))
    figure.subplots_adjust(left=0.09, right=0.72, bottom=0.11, top=0.92)
    axes = figure.add_subplot(xlabel=across, ylabel=AXIS_LABELS.get(up, up))
    axes.set_title(title, loc="left", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if log:
        axes.set_xscale("log")
        axes.set_xticks(ticks := points["x"].unique(), map(str, ticks))
        axes.minorticks_off()
    named, lines = points["variant"].nunique() <= MOST_NAMED, {}
    for index, (variant, curve) in enumerate(points.groupby("variant", sort=False)):
        sizes, mean, deviation = curve.sort_values("x")[["x", "mean", "deviation"]].fillna(0).to_numpy(float).T
        colour, style = colormaps["tab10"](index % 10), ".-" if index % 20 < 10 else ".--"
        if variant in baselines:
            colour, style = (0.0, 0.0, 0.0, 1.0), "--"
        (lines[variant],) = axes.plot(sizes, mean, style if named else "-", color=colour, lw=1.5 if named else 0.5)
        if named and deviation.any():
            axes.fill_between(sizes, mean - deviation, mean + deviation, color=colour, alpha=0.15)
    if named:
        labels = [plain(str(variant)) for variant in lines]
        legend = axes.legend(lines.values(), labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure


def as_svg(figure: Figure) -> str:
    """An element for an HTML page, whose words stay text."""
    drawn = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "acton"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw them
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(drawn, format="svg", bbox_inches="tight", metadata=no_metadata)
    return "<svg" + drawn.getvalue().partition("<svg")[2]
