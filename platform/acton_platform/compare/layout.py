"""A comparison as a title, tables and notes, in no particular format."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import nan

import numpy as np
import pandas as pd

from acton_platform.compare.comparison import Comparison
from acton_platform.results.per_class import class_table
from acton_platform.results.published import credits_for
from acton_platform.results.tables import Table, decimals, formatted
from acton_platform.tracking import tags

APART = "These runs differ in data or split. Figures in different sections are not comparable."
BARS = "▁▂▃▄▅▆▇█"
MOST_LISTED = 8


def title(comparison: Comparison) -> str:
    first = comparison.section.first
    splits = sorted({split[:8] for split in comparison.section.splits.values()})
    what = ", ".join(filter(None, [first.tags.get(tags.DATA_NAME, "Unnamed data"), first.tags.get(tags.SPLIT_NAME)]))
    return f"{what} (data {first.data[:8]}, split {'/'.join(splits)})"


def tables(comparison: Comparison) -> list[Table]:
    summary = comparison.summary.to_dict("index")
    labels = [row.label for row in comparison.section.rows]
    scores, differences = [], []
    for row in comparison.section.rows:
        cells = {metric: summary.get((row.label, metric), {}) for metric in comparison.metrics}
        seeds = len(row.by_seed)
        scores.append([row.label, str(seeds), *(_score(metric, cell, seeds) for metric, cell in cells.items())])
        if figures := comparison.published.get(row.label):
            theirs = [figures.as_printed(metric) for metric in cells]
            scores.append([figures.heading, "", *theirs])
        if row.label != comparison.reference:
            pairs = int(max(np.nan_to_num(cell.get("pairs", 0)) for cell in cells.values()))
            texts = (_difference(metric, cell, pairs) for metric, cell in cells.items())
            differences.append([row.label, str(pairs), *texts])
    settings = comparison.settings | origins(comparison)
    candidates = [
        Table("Settings that differ", ["", *settings], list(zip(labels, *settings.values(), strict=True)))
        if settings
        else None,
        Table("Mean ± standard deviation over seeds", ["", "seeds", *comparison.metrics], scores),
        Table(
            f"Difference from {comparison.reference}, paired by seed [95% interval]",
            ["", "pairs", *comparison.metrics],
            differences,
        ),
        *(class_table("AP by class", label, comparison.reference, one) for label, one in comparison.classes.items()),
    ]
    return [table for table in candidates if table and table.rows]


def origins(comparison: Comparison) -> dict[str, list[str]]:
    """What tells rows of one name apart, where there are any."""
    rows = comparison.section.rows
    if all(row.label == row.first.variant for row in rows):
        return {}
    versions = [{one.tags.get(tags.CODE_VERSION, "") for one in row.by_seed.values()} for row in rows]
    return {"sweep run": [row.first.sweep[:8] for row in rows], "code": [", ".join(sorted(one)) for one in versions]}


def _score(metric: str, cell: dict[str, float], seeds: int) -> str:
    return formatted(metric, cell["mean"], cell["deviation"]) + _if_fewer(cell["seeds"], seeds) if cell else "n/a"


def _difference(metric: str, cell: dict[str, float], pairs: int) -> str:
    if pd.isna(cell.get("difference", nan)):
        return "n/a"
    difference, low, high = (f"{cell[name]:+.{decimals(metric)}f}" for name in ("difference", "low", "high"))
    return difference + (f" [{low}, {high}]" if cell["pairs"] > 1 else "") + _if_fewer(cell["pairs"], pairs)


def _if_fewer(count: float, expected: int) -> str:
    return f" (n={count:.0f})" if count < expected else ""


def notes(comparison: Comparison) -> Iterator[str]:
    yield from _notes_on_k(comparison)
    rows = comparison.section.rows
    base = {seed for row in rows if row.label == comparison.reference for seed in row.by_seed}
    if few := [row.label for row in rows if row.label != comparison.reference and len(row.by_seed.keys() & base) < 2]:
        yield f"No interval for {_some(few)}: fewer than two seeds are shared with {comparison.reference}."
    if len({frozenset(row.splits.values()) for row in rows}) > 1:
        yield "The rows' seeds cover different folds: compare the paired differences, not the means."
    if origins(comparison):
        yield "Numbered rows share a name, but differ in settings or are not known to have run the same code."
    yield from credits_for(comparison.published.values())
    for trial in comparison.section.unscored:
        yield f"Not scored: {trial.variant} seed {trial.seed or '?'} (run {trial.run[:8]}) {trial.unscored}"


def _notes_on_k(comparison: Comparison) -> Iterator[str]:
    metrics_over = defaultdict(list)
    for metric, sizes in comparison.sizes.items():
        metrics_over[tuple(sizes)].append(metric)
    for used, metrics in metrics_over.items():
        results = comparison.results[comparison.results["metric"].isin(metrics)]
        which = f" of {', '.join(metrics)}" if len(metrics_over) > 1 else ""
        if not used:
            yield f"No means{which}: the rows share no K. Choose one with --k."
            continue
        narrowed = not comparison.sizes_were_chosen and results["k"].nunique() > len(used)
        yield f"Means{which} are over K = {_sizes(used)}{', the only K that all rows share' if narrowed else ''}."
        measured = pd.MultiIndex.from_frame(results[["variant", "metric"]].drop_duplicates())
        if lacking := list(dict.fromkeys(label for label, _ in measured.difference(comparison.summary.index))):
            yield f"No means{which} for {_some(lacking)}: not scored at every chosen K."


def _sizes(sizes: Sequence[int]) -> str:
    if len(sizes) > 4 and len(steps := set(np.diff(sizes))) == 1:
        return f"{sizes[0]} to {sizes[-1]} in steps of {steps.pop()}"
    return ", ".join(map(str, sizes))


def _some(labels: Sequence[str]) -> str:
    more = len(labels) - MOST_LISTED
    return ", ".join(labels[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def curve_tables(comparison: Comparison) -> Iterator[Table]:
    for metric, grid in _grids(comparison).items():
        cells = [["" if np.isnan(value) else formatted(metric, value, nan) for value in row] for row in grid.to_numpy()]
        rows = [[label, *row] for label, row in zip(grid.index, cells, strict=True)]
        yield Table(f"{metric} against K", ["K", *map(str, grid.columns)], rows)


def sparklines(comparison: Comparison) -> Iterator[Table]:
    """A bar for each K, on one scale for each metric."""
    if not (grids := _grids(comparison)):
        return
    sizes = sorted({size for grid in grids.values() for size in grid.columns})
    labels, columns = [row.label for row in comparison.section.rows], {}
    for metric, grid in grids.items():
        values = grid.reindex(index=labels, columns=sizes).to_numpy()
        low, high = np.nanmin(values), np.nanmax(values)
        heights = np.nan_to_num(np.rint((values - low) / (high - low or 1) * (len(BARS) - 1)), nan=-1).astype(int)
        scale = f"{metric} {formatted(metric, low, nan)} to {formatted(metric, high, nan)}"
        columns[scale] = ["".join(bars) for bars in np.array([*BARS, "·"])[heights]]
    yield Table(f"Against K = {_sizes(sizes)}", ["", *columns], list(zip(labels, *columns.values(), strict=True)))


def curved_metrics(comparison: Comparison) -> list[str]:
    counts = comparison.results.groupby("metric")["k"].nunique()
    return [metric for metric in comparison.metrics if counts.get(metric, 0) > 1]


def _grids(comparison: Comparison) -> dict[str, pd.DataFrame]:
    """Per metric, the means over seeds: a row for each label, and a column for each K."""
    means, labels = comparison.curves["mean"], [row.label for row in comparison.section.rows]
    return {
        metric: means.xs(metric, level="metric").unstack("k").sort_index(axis=1).reindex(labels)
        for metric in curved_metrics(comparison)
    }
