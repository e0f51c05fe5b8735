"""Tables of means and deviations over seeds, from rows of variant, seed, k, metric and value."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

ALWAYS_SHOWN = ("transfer", "seconds", "actons")
"""NMI and F2 can be won with one token per recording. These show when they have been."""
DECIMALS = {"actons": 1, "f2": 2, "seconds": 2, "dwell": 2}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        lines = [[escaped(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        padded = (" | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)) for line in lines)
        return f"## {escaped(self.title)}\n\n" + "".join(f"| {line} |\n" for line in padded)


def escaped(text: str) -> str:
    """So that a user's name or an error message stays text in Markdown."""
    return re.sub(r"[\\`*<>|]|(?<=\])[(\[]|(?<!\w)_", r"\\\g<0>", " ".join(text.split()))


def summarised(results: pd.DataFrame) -> pd.DataFrame:
    """Per variant and metric: the mean over K, then its mean, sample deviation and count over seeds."""
    per_seed = results.groupby(["variant", "metric", "seed"], sort=False)["value"].mean()
    return per_seed.groupby(["variant", "metric"], sort=False).agg(mean="mean", deviation="std", seeds="count")


def formatted(metric: str, mean: float, deviation: float) -> str:
    decimals = DECIMALS.get(metric, 3)
    return f"{mean:.{decimals}f}" + ("" if pd.isna(deviation) else f" ± {deviation:.{decimals}f}")


def metric_table(
    title: str,
    headings: Mapping[str, str],
    metrics: Sequence[str],
    summary: pd.DataFrame,
    failed: Mapping[str, list[int]],
) -> Table:
    """`headings` is by variant, and `failed` gives each variant's failed seeds."""
    columns, rows = list(dict.fromkeys([*metrics, *ALWAYS_SHOWN])), []
    for variant, heading in headings.items():
        if variant in failed:
            heading += f" (FAILED: seed {', '.join(map(str, failed[variant]))})"
        cells = [
            formatted(metric, *summary.loc[(variant, metric), ["mean", "deviation"]])
            if (variant, metric) in summary.index
            else "n/a"
            for metric in columns
        ]
        rows.append([heading, *cells])
    return Table(title, ["", *columns], rows)
