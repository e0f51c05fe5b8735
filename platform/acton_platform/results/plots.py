"""Each metric against K."""

import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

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


def against_k(results: pd.DataFrame, metric: str, title: str) -> Figure:
    """A line per variant: the mean over seeds, in a band of one deviation."""
    figure = Figure(figsize=(8, 4.5))
    figure.subplots_adjust(left=0.09, right=0.72, bottom=0.11, top=0.92)
    axes = figure.add_subplot(xlabel="K", ylabel=AXIS_LABELS.get(metric, metric))
    axes.set_title(title, loc="left", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    lines = {}
    for index, (variant, rows) in enumerate(results[results["metric"] == metric].groupby("variant", sort=False)):
        curve = rows.groupby("k")["value"].agg(["mean", "std"]).fillna(0)
        sizes, colour = curve.index.to_numpy(int), colormaps["tab10"](index % 10)
        (lines[variant],) = axes.plot(sizes, curve["mean"], ".-" if index % 20 < 10 else ".--", color=colour)
        if curve["std"].any():
            axes.fill_between(
                sizes, curve["mean"] - curve["std"], curve["mean"] + curve["std"], color=colour, alpha=0.15
            )
    if len(lines) <= MOST_NAMED:
        legend = axes.legend(lines.values(), map(str, lines), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure
