"""The TAN paper's Table 8: how metrics move together over many runs."""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from acton_platform.results.tables import Table

COEFFICIENTS = {"pearson": "Pearson's r", "spearman": "Spearman's rho", "kendall": "Kendall's tau"}


def correlation_table(results: pd.DataFrame, metrics: Sequence[str]) -> Table:
    """Each trial is a point: its metrics' means over K."""
    points = results.groupby(["variant", "seed", "metric"])["value"].mean().unstack().reindex(columns=metrics)
    rows = []
    for first, second in combinations(metrics, 2):
        both = points[[first, second]].dropna()
        measurable = len(both) > 2 and (both.nunique() > 1).all()
        cells = [f"{both[first].corr(both[second], kind):+.2f}" if measurable else "n/a" for kind in COEFFICIENTS]
        rows.append([f"{first} and {second}", *cells, str(len(both))])
    return Table("Correlations among metrics", ["", *COEFFICIENTS.values(), "trials"], rows)
