"""Each performer's share of the actons that differ most clearly between groups."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from acton.exports import for_xml
from acton.tasks.plotting import panels

MOST_ACTONS, MOST_GROUPS = 12, 20


def usage_figure(differences: pd.DataFrame, by_performer: pd.DataFrame, fdr: float) -> Figure:
    """Of the tables of a `Usage`. Of many groups, those with the most performers are drawn."""
    tested, sizes = differences.dropna(subset="p"), by_performer["group"].value_counts()
    drawn, groups = tested.head(MOST_ACTONS), sorted(sizes.index[:MOST_GROUPS])
    width = max(2.2, 0.8 + 0.25 * len(groups))
    figure, every = panels(len(drawn), min(int(10.5 / width), 4), (width, 2.3))
    names = [for_xml(group) for group in groups]
    names = [name if len(name) <= 24 else f"{name[:11]}\N{HORIZONTAL ELLIPSIS}{name[-12:]}" for name in names]
    is_crowded = max(map(len, names)) * len(names) > 9 * width
    for axes, row in zip(every, drawn.itertuples(), strict=True):
        own = by_performer[by_performer["acton"] == row.acton]
        _draw_shares(axes, 100 * own.pivot(index="performer", columns="group", values="share")[groups].to_numpy())
        axes.set_xticks(range(len(names)), names, rotation=90 * is_crowded, parse_math=False)
        axes.set_title(f"Acton {row.acton}, q = {row.q:.2g}", fontsize=9, weight="bold" if row.differs else "normal")
        axes.set_ylabel("Share of time (%)", fontsize=9)
    lines = [f"{tested['differs'].sum()} of {len(tested)} actons differ at a false-discovery rate of {fdr:g} (in bold)"]
    lines += [f"{len(groups)} of {len(sizes)} groups are drawn"] * (len(groups) < len(sizes))
    figure.suptitle("; ".join(lines), fontsize=10, wrap=True)
    figure.supxlabel("A dot is a performer, and a bar the group's mean.", fontsize=8)
    return figure


def _draw_shares(axes: Axes, shares: np.ndarray) -> None:
    """`shares` is (performers, groups), with NaN where a performer is not in a group."""
    count = shares.shape[1]
    spread = (np.arange(len(shares)) * 0.618 + 0.5) % 1 - 0.5  # even within any group, and the same in every panel
    places = np.arange(count) + 0.35 * spread[:, None]
    if count == 2:
        axes.plot(places.T, shares.T, color="0.75", linewidth=0.6, zorder=1)
    for group in range(count):
        colour = colormaps["tab10"](group % 10)
        axes.bar(group, np.nanmean(shares[:, group]), 0.7, color=colour, alpha=0.3, zorder=0)
        axes.scatter(places[:, group], shares[:, group], 10, color=colour, linewidths=0, clip_on=False, zorder=3)
    axes.set(xlim=(-0.6, count - 0.4), ylim=(0, None))
