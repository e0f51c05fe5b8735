"""The LAC appendix's Table 2: the classes that gain and lose most between two variants."""

from collections.abc import Mapping

import pandas as pd

from acton_platform.results.tables import Table

AT_EACH_END = 5


def class_differences[Seed](
    own: Mapping[Seed, Mapping[str, float]], reference: Mapping[Seed, Mapping[str, float]]
) -> pd.DataFrame:
    """From each seed's AP by class: rows of class, ap, reference and difference, with the largest gain first.

    Means are over the seeds that both have, or over all where they share none.
    """
    shared = own.keys() & reference.keys()
    means = {
        name: pd.DataFrame([scores[seed] for seed in scores if seed in shared or not shared], dtype=float).mean()
        for name, scores in {"ap": own, "reference": reference}.items()
    }
    both = pd.DataFrame(means).dropna().sort_index().rename_axis("class").reset_index()
    both["difference"] = both["ap"] - both["reference"]
    return both.sort_values("difference", ascending=False, kind="stable")


def class_table(title: str, own: str, reference: str, differences: pd.DataFrame) -> Table:
    rows = [
        [label, f"{ap:.3f}", f"{other:.3f}", f"{difference:+.3f}"]
        for label, ap, other, difference in differences.itertuples(index=False)
    ]
    if len(rows) > 2 * AT_EACH_END:
        title += f", the best and worst {AT_EACH_END} of {len(rows)}"
        rows = rows[:AT_EACH_END] + rows[-AT_EACH_END:]
    return Table(title, ["class", own, reference, "difference"], rows)
