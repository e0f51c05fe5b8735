"""The numbers behind every table: means over K, their spread over seeds, and paired differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan
from statistics import fmean

import pandas as pd
from scipy.special import stdtrit

from acton_platform.reporting.metrics import ALWAYS_SHOWN, TOKEN_METRICS, columns_for
from acton_platform.reporting.published import published_for
from acton_platform.reporting.rows import Section
from acton_platform.reporting.runs import RunResult

CONFIDENCE = 0.95


@dataclass
class Comparison:
    """In its frames, `variant` is a row's label."""

    section: Section
    asked_reference: str | None = None
    asked_metrics: Sequence[str] = ()
    asked_sizes: Sequence[int] = ()
    per_class: bool = False

    def __post_init__(self) -> None:
        self.rows = self.section.rows
        called = (label for label, row in self.rows.items() if self.asked_reference in (label, row[0].variant))
        self.reference = next(called, next(iter(self.rows), ""))
        runs = [(label, run) for label, row in self.rows.items() for run in row]
        self.published = {label: figures for label, run in runs if (figures := published_for(run))}

        present = {metric for _, run in runs for metric in run.scores}
        leading = [metric for metric in (*TOKEN_METRICS, *ALWAYS_SHOWN) if metric in present]
        has_tokens = any(run.settings.get("tokens") != "False" for _, run in runs)
        self.metrics = columns_for(self.asked_metrics or [*leading, *sorted(present)], has_tokens)
        self.sizes = _sizes_of_means([run for _, run in runs], self.metrics, self.asked_sizes)

        at_each_k, means, by_class = [], [], []
        for label, run in runs:
            by_class += [(label, run.seed, *item) for item in run.class_scores.items()]
            for metric, by_size in run.scores.items():
                if metric in self.metrics:
                    at_each_k += [(label, run.seed, k, metric, value) for k, value in by_size.items()]
                    mean = fmean(by_size.get(k, nan) for k in self.sizes.get(metric) or by_size)
                    means.append((label, run.seed, metric, mean))
        self.results = _frame(at_each_k, ["variant", "seed", "k", "metric", "value"])
        """K is 0 for a metric without a lexicon."""
        self.per_seed = _frame(means, ["variant", "seed", "metric", "value"])
        self.class_scores = _frame(by_class, ["variant", "seed", "label", "ap"])
        self.summary = _over_seeds(self.per_seed, ["variant", "metric"])
        self.curves = _over_seeds(self.results[self.results["k"] > 0], ["variant", "metric", "k"])

    def curve(self, metric: str) -> pd.DataFrame:
        """Rows of variant, x (which is K), mean and deviation."""
        return self.curves.xs(metric, level="metric").rename_axis(["variant", "x"]).reset_index()

    @cached_property
    def differences(self) -> pd.DataFrame:
        """By variant and metric: difference, low, high and pairs. Student's t interval takes two pairs."""
        is_reference = self.per_seed["variant"] == self.reference
        others, reference = self.per_seed[~is_reference], self.per_seed[is_reference]
        pairs = others.merge(reference, on=["metric", "seed"], suffixes=("", "_reference"))
        pairs["value"] -= pairs["value_reference"]
        paired = pairs.groupby(["variant", "metric"])["value"].agg(difference="mean", error="sem", pairs="count")
        margin = paired.pop("error") * stdtrit(paired["pairs"].to_numpy(float) - 1, (1 + CONFIDENCE) / 2)
        return paired.assign(low=paired["difference"] - margin, high=paired["difference"] + margin)

    @cached_property
    def classes(self) -> dict[str, pd.DataFrame]:
        """Each row's `class_differences` from the reference. Without `per_class`, only where just one row has any."""
        others = [label for label in self.class_scores["variant"].unique() if label != self.reference]
        classes = {label: one for label in others if len(one := self.class_differences(label, self.reference))}
        return classes if self.per_class or len(classes) == 1 else {}

    def class_differences(self, label: str, reference: str) -> pd.DataFrame:
        """By class: mean, reference and difference of AP, largest gain first. Over shared seeds, if there are any."""
        own, other = (self.class_scores[self.class_scores["variant"] == one] for one in (label, reference))
        if shared := set(own["seed"]) & set(other["seed"]):
            own, other = (one[one["seed"].isin(shared)] for one in (own, other))
        own, other = (one.groupby("label")["ap"].mean() for one in (own, other))
        both = pd.DataFrame({"mean": own, "reference": other, "difference": own - other})
        return both.dropna().rename_axis("class").sort_values("difference", ascending=False, kind="stable")


def _sizes_of_means(runs: Sequence[RunResult], metrics: Sequence[str], asked: Sequence[int]) -> dict[str, list[int]]:
    """The one rule for means over K: those asked for, or else those that all runs with the metric share.

    A run that lacks one that was asked for has no mean. Where the list is empty, each run keeps its own K.
    """
    sizes = {}
    for metric in metrics:
        if each := [set(run.scores[metric]) for run in runs if any(k > 0 for k in run.scores.get(metric, ()))]:
            sizes[metric] = list(asked) or sorted(set.intersection(*each))
    return sizes


def _over_seeds(values: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    return values.groupby(by, sort=False)["value"].agg(mean="mean", deviation="std", seeds="count")


def _frame(rows: Sequence[tuple[object, ...]], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=columns).astype({columns[-1]: float}).dropna()
