"""What the tasks' figures share: a plain style for print, and how they are saved."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from acton.errors import error_context
from acton.files import atomic_write, check_suffix

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")


def check_plot(path: Path) -> None:
    check_suffix(path, SUFFIXES)


def panels(count: int, columns: int, inches: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, each of that width and height."""
    from matplotlib.figure import Figure

    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(inches[0] * columns, inches[1] * rows), layout="constrained")
    drawn = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for axes in drawn:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
    return figure, drawn


def write_plot(figure: Figure, path: Path) -> None:
    from matplotlib import rc_context

    check_plot(path)
    # Journals ask for TrueType fonts in a PDF.
    with atomic_write(path) as draft, error_context(path), rc_context({"pdf.fonttype": 42}):
        figure.savefig(draft, format=path.suffix[1:].lower(), dpi=200)
