"""What `acton compare` shows of each section: settings that differ, scores, differences and curves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import nan

import numpy as np
import pandas as pd

from acton.settings import require
from acton_platform.reporting.comparison import Comparison
from acton_platform.reporting.layout import (
    class_table,
    curve_table,
    if_fewer,
    score_notes,
    score_table,
    sizes_in_words,
    some_of,
)
from acton_platform.reporting.metrics import formatted, with_arrow
from acton_platform.reporting.rows import sections_of
from acton_platform.reporting.runs import RunResult
from acton_platform.reporting.tables import Page, Table
from acton_platform.tracking import tags

APART = "These runs differ in data or split. Figures in different sections are not comparable."
BARS = "▁▂▃▄▅▆▇█"


def compare_runs(
    runs: Sequence[RunResult], reference: str | None, metrics: Sequence[str], sizes: Sequence[int], per_class: bool
) -> list[Comparison]:
    sections = sections_of(runs)
    if scored := [run for run in runs if not run.unscored]:
        labels = [name for one in sections for label, row in one.rows.items() for name in (label, row[0].variant)]
        _check_among("--reference", [] if reference is None else [reference], list(dict.fromkeys(labels)))
        _check_among("--metrics", metrics, sorted({metric for run in scored for metric in run.scores}))
        _check_among("--k", sizes, sorted({k for run in scored for at_k in run.scores.values() for k in at_k if k}))
    comparisons = []
    for section in sections:
        if metrics and not any(run.scores.keys() & metrics for row in section.rows.values() for run in row):
            section = replace(section, rows={})
        if section.rows or section.unscored:
            comparisons.append(Comparison(section, reference, metrics, sizes, per_class))
    require(
        not per_class or any(one.classes for one in comparisons),
        "--per-class: it takes two rows with a segmentation task on the same data, one of them the reference.",
    )
    return comparisons


def _check_among(option: str, asked: Sequence[object], known: Sequence[object]) -> None:
    choices = ", ".join(map(repr, known[:20])) + (", ..." if len(known) > 20 else "")
    for one in asked:
        require(one in known, f"{option}: no scored run has {one!r}; choose from {choices}.")


def pages(comparisons: Sequence[Comparison], format: str) -> Iterator[Page]:
    """The format decides only how the curves against K are drawn."""
    apart = len({(one.section.first.data, frozenset(one.section.splits.items())) for one in comparisons}) > 1
    for one in comparisons:
        first, splits = one.section.first, "/".join(sorted({split[:8] for split in one.section.splits.values()}))
        names = filter(None, [first.tags.get(tags.DATA_NAME, "Unnamed data"), first.tags.get(tags.SPLIT_NAME)])
        title = f"{', '.join(names)} (data {first.data[:8]}, split {splits})"
        counts = one.results.groupby("metric")["k"].nunique()
        curves = {metric: one.curve(metric) for metric in one.metrics if counts.get(metric, 0) > 1}
        tables, plots = [table for table in _tables(one) if table.rows], []
        if format == "html":
            from acton_platform.reporting.plots import as_svg, line_plot

            plots = [as_svg(line_plot(points, "K", metric, with_arrow(metric))) for metric, points in curves.items()]
        elif format == "text":
            tables += [_sparklines(list(one.rows), curves)] if curves else []
        else:
            for metric, points in curves.items():
                tables.append(curve_table(f"{with_arrow(metric)} against K", points.assign(deviation=nan), {}, metric))
        yield Page(title, [APART] * apart, tables, [*_notes(one)], plots)


def _tables(comparison: Comparison) -> Iterator[Table]:
    labels, reference, metrics = list(comparison.rows), comparison.reference, comparison.metrics
    if settings := differing_settings(comparison):
        yield Table("Settings that differ", ["", *settings], list(zip(labels, *settings.values(), strict=True)))
    lines = [(label, {"": label}) for label in labels]
    yield score_table(comparison, "Mean ± standard deviation over seeds", lines, ["seeds", *metrics])
    differences, rows = comparison.differences.to_dict("index"), []
    for label in (label for label in labels if label != reference):
        cells = {metric: differences.get((label, metric), {"pairs": 0}) for metric in metrics}
        pairs = max(cell["pairs"] for cell in cells.values())
        rows.append([label, str(pairs), *(_difference(metric, cell, pairs) for metric, cell in cells.items())])
    title = f"Difference from {reference}, paired by seed [95% interval]"
    yield Table(title, ["", "pairs", *map(with_arrow, metrics)], rows)
    yield from (class_table("AP by class", label, reference, one) for label, one in comparison.classes.items())


def differing_settings(comparison: Comparison) -> dict[str, list[str]]:
    """With each row's value. That one method lacks another's setting is no news, unless the setting varies."""
    rows, differing = comparison.rows.values(), {}
    everyones = [row[0].settings for row in rows]
    for key in sorted({key for settings in everyones for key in settings}, key=lambda key: (key != "method", key)):
        by_method = defaultdict(set)
        for settings in everyones:
            by_method[settings.get("method")].add(settings.get(key))
        if len(set().union(*by_method.values()) - {None}) > 1 or any(len(one) > 1 for one in by_method.values()):
            differing[key] = [settings.get(key, "") for settings in everyones]
    if _has_numbered_rows(comparison):
        differing["sweep run"] = [row[0].sweep[:8] for row in rows]
        differing["code"] = [", ".join(sorted({run.tags.get(tags.CODE_VERSION, "") for run in row})) for row in rows]
    return differing


def _has_numbered_rows(comparison: Comparison) -> bool:
    return any(label != row[0].variant for label, row in comparison.rows.items())


def _difference(metric: str, cell: dict[str, float], pairs: int) -> str:
    if not cell["pairs"]:
        return "n/a"
    difference, low, high = (formatted(metric, cell[name], sign="+") for name in ("difference", "low", "high"))
    return difference + (f" [{low}, {high}]" if cell["pairs"] > 1 else "") + if_fewer(cell["pairs"], pairs)


def _notes(comparison: Comparison) -> Iterator[str]:
    yield from score_notes(comparison)
    reference = comparison.reference
    seeds = {label: {run.seed for run in row} for label, row in comparison.rows.items()}
    if few := [label for label in seeds if label != reference and len(seeds[label] & seeds[reference]) < 2]:
        yield f"No interval for {some_of(few)}: fewer than two seeds are shared with {reference}."
    if len({frozenset(run.split for run in row) for row in comparison.rows.values()}) > 1:
        yield "The rows' seeds cover different folds: compare the paired differences, not the means."
    if _has_numbered_rows(comparison):
        yield "Numbered rows share a name, but differ in settings or are not known to have run the same code."
    for run in comparison.section.unscored:
        yield f"Not scored: {run.variant} seed {run.seed or '?'} (run {run.id[:8]}) {run.unscored}"


def _sparklines(labels: list[str], curves: dict[str, pd.DataFrame]) -> Table:
    """A bar for each K, on one scale for each metric."""
    sizes, columns = sorted({size for points in curves.values() for size in points["x"]}), {}
    for metric, points in curves.items():
        values = points.pivot(index="variant", columns="x", values="mean").reindex(labels, columns=sizes).to_numpy()
        low, high = np.nanmin(values), np.nanmax(values)
        heights = np.nan_to_num(np.rint((values - low) / (high - low or 1) * (len(BARS) - 1)), nan=-1).astype(int)
        scale = f"{with_arrow(metric)} {formatted(metric, low)} to {formatted(metric, high)}"
        columns[scale] = ["".join(bars) for bars in np.array([*BARS, "·"])[heights]]
    return Table(f"Against K = {sizes_in_words(sizes)}", ["", *columns], [*zip(labels, *columns.values(), strict=True)])
