"""Each bout's repetitions, drawn over one another."""

import textwrap
from collections.abc import Mapping

from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from acton.exports import for_xml
from acton.tasks.counting.measures import Bout
from acton.tasks.plotting import panels

MOST_BOUTS = 12
COLOURS = ListedColormap(colormaps["viridis"](range(220)))
"""Without the yellow end, which is lost on white."""


def repetitions_figure(bouts: Mapping[tuple[str, int], Bout]) -> Figure:
    """`bouts` are by recording and number. Of many, the longest are drawn."""
    longest = set(sorted(bouts, key=lambda key: -len(bouts[key].curves))[:MOST_BOUTS])
    drawn = [key for key in bouts if key in longest]
    figure, every = panels(len(drawn) or 1, 3, (3.4, 2.6))
    if not drawn:
        every[0].set_axis_off()
        every[0].text(0.5, 0.5, "No repeated movement was found.", ha="center")
    if len(drawn) < len(bouts):
        figure.suptitle(f"The {len(drawn)} longest of {len(bouts)} bouts", fontsize=10)
    for axes, (name, number) in zip(every, drawn, strict=False):
        bout = bouts[name, number]
        count = len(bout.curves)
        scale = ScalarMappable(Normalize(0.5, count + 0.5), COLOURS.resampled(count))
        for repetition, (seconds, metres) in enumerate(bout.curves):
            axes.plot(seconds, 100 * metres, color=scale.cmap(repetition), linewidth=1.2 if count < 30 else 0.5)
        title = textwrap.fill(f"{for_xml(name)}, bout {number} (n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{count})", 44)
        axes.set_title(title, fontsize=9, parse_math=False)
        axes.set_xlabel("Time since the start (s)", fontsize=9)
        axes.set_ylabel(f"{bout.joint.replace('_', ' ').capitalize()} displacement (cm)", fontsize=9)
        axes.set(xlim=(0, None), ylim=(0, None))
        bar = figure.colorbar(scale, ax=axes, ticks=MaxNLocator(6, integer=True, min_n_ticks=1), aspect=25, pad=0.02)
        bar.set_label("Repetition", fontsize=8)
        bar.ax.tick_params(labelsize=8)
    return figure
