"""The tables and notes that `acton compare` and sweeps both make of a comparison."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from acton_platform.reporting.comparison import Comparison
from acton_platform.reporting.metrics import ARROWS_EXPLAINED, formatted, with_arrow
from acton_platform.reporting.published import credits_for
from acton_platform.reporting.tables import Table

AT_EACH_END = 5
MOST_LISTED = 8
COEFFICIENTS = {"pearson": "Pearson's r", "spearman": "Spearman's rho", "kendall": "Kendall's tau"}

type Line = tuple[str, dict[str, str]]
"""A heading, and for each group of columns the label of the row that fills it."""


def score_table(
    comparison: Comparison, title: str, lines: Sequence[Line], metrics: Sequence[str], groups: Sequence[str] = ("",)
) -> Table:
    """Each metric has a column for each group. The metric `seeds` counts them, and nmi@100 is nmi at one K."""
    columns, rows = [(metric, group) for metric in metrics for group in groups], []
    for heading, labels in lines:
        rows.append([heading, *(_score(comparison, labels.get(group, ""), metric) for metric, group in columns)])
        quoted = {group: figures for group, label in labels.items() if (figures := comparison.published.get(label))}
        if any(theirs := [quoted[group].as_printed(metric) if group in quoted else "" for metric, group in columns]):
            rows.append([f"the paper's ({next(iter(quoted.values())).name})", *theirs])
    return Table(title, ["", *(f"{with_arrow(metric)} {group}" for metric, group in columns)], rows)


def _score(comparison: Comparison, label: str, metric: str) -> str:
    seeds = len({run.seed for run in comparison.rows.get(label, ())})
    name, _, k = metric.partition("@")
    frame, key = (comparison.curves, (label, name, int(k))) if k.isdecimal() else (comparison.summary, (label, metric))
    if key not in frame.index:
        return str(seeds) if metric == "seeds" else "n/a"
    mean, deviation, count = frame.loc[key]
    return formatted(metric, mean, deviation) + if_fewer(count, seeds)


def if_fewer(count: float, expected: int) -> str:
    return f" (n={count:.0f})" if count < expected else ""


def class_table(title: str, own: str, reference: str, differences: pd.DataFrame) -> Table:
    """The LAC appendix's Table 2: the classes that gain and lose most."""
    rows = [
        [label, formatted("ap", ap), formatted("ap", other), formatted("ap", difference, sign="+")]
        for label, ap, other, difference in differences.itertuples()
    ]
    if len(rows) > 2 * AT_EACH_END:
        title += f", the best and worst {AT_EACH_END} of {len(rows)}"
        rows = rows[:AT_EACH_END] + rows[-AT_EACH_END:]
    return Table(title, ["class", f"{own} ↑", f"{reference} ↑", "difference"], rows)


def curve_table(title: str, points: pd.DataFrame, headings: Mapping[str, str], metric: str = "") -> Table:
    """From rows of variant, x, mean and deviation: a column for each x."""
    cells = {(one.variant, one.x): formatted(metric, one.mean, one.deviation) for one in points.itertuples()}
    columns, variants = sorted(points["x"].unique()), points["variant"].unique()
    rows = [[headings.get(one, one), *(cells.get((one, x), "n/a") for x in columns)] for one in variants]
    return Table(title, ["", *map(str, columns)], rows)


def correlation_table(per_seed: pd.DataFrame, metrics: Sequence[str]) -> Table:
    """The TAN paper's Table 8, in which each trial is a point."""
    points = per_seed.pivot(index=["variant", "seed"], columns="metric", values="value").reindex(columns=metrics)
    rows = []
    for first, second in combinations(metrics, 2):
        both = points[[first, second]].dropna()
        measurable = len(both) > 2 and (both.nunique() > 1).all()
        cells = [f"{both[first].corr(both[second], kind):+z.2f}" if measurable else "n/a" for kind in COEFFICIENTS]
        rows.append([f"{first} and {second}", *cells, str(len(both))])
    return Table("Correlations among metrics", ["", *COEFFICIENTS.values(), "trials"], rows)


def score_notes(comparison: Comparison) -> Iterator[str]:
    """How to read the scores: the K behind the means, the arrows, and whose the quoted figures are."""
    metrics_over = defaultdict(list)
    for metric, sizes in comparison.sizes.items():
        metrics_over[tuple(sizes)].append(metric)
    for used, metrics in metrics_over.items():
        results = comparison.results[comparison.results["metric"].isin(metrics)]
        which = f" of {', '.join(metrics)}" if len(metrics_over) > 1 else ""
        if not used:
            yield f"Means{which} are over each row's own K, since the rows share none: K is part of what differs."
            continue
        narrowed = not comparison.asked_sizes and results["k"].nunique() > len(used)
        yield f"Means{which} are over K = {sizes_in_words(used)}{', the only K that all rows share' * narrowed}."
        measured = pd.MultiIndex.from_frame(results[["variant", "metric"]])
        if lacking := list(measured.difference(comparison.summary.index).unique("variant")):
            yield f"No means{which} for {some_of(lacking)}: not scored at every chosen K."
    if comparison.rows:
        yield ARROWS_EXPLAINED
    yield from credits_for(comparison.published.values())


def sizes_in_words(sizes: Sequence[int]) -> str:
    if len(sizes) > 4 and len(steps := set(np.diff(sizes))) == 1:
        return f"{sizes[0]} to {sizes[-1]} in steps of {steps.pop()}"
    return ", ".join(map(str, sizes))


def some_of(names: Sequence[str]) -> str:
    more = len(names) - MOST_LISTED
    return ", ".join(names[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
