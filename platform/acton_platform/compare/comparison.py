"""The numbers of each section: means over shared K, their spread over seeds, and paired differences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from acton.settings import require
from acton_platform.compare.rows import Row, Section
from acton_platform.results.per_class import class_differences
from acton_platform.results.published import Published, published_for
from acton_platform.results.tables import ALWAYS_SHOWN, curves, summarised

LEADING = ("tau", "nmi", "f2", *ALWAYS_SHOWN)
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Comparison:
    """In its frames, `variant` is a row's label."""

    section: Section
    reference: str
    metrics: list[str]
    sizes: dict[str, list[int]]
    """The K that each metric is averaged over, for metrics that depend on K."""
    sizes_were_chosen: bool
    results: pd.DataFrame
    """variant, seed, k, metric, value: at every K, which is 0 for a metric without a lexicon."""
    summary: pd.DataFrame
    """By variant and metric: mean, deviation, seeds; and difference, low, high, pairs against the reference."""
    settings: dict[str, list[str]]
    """Those that differ, with each row's value."""
    published: dict[str, Published]
    classes: dict[str, pd.DataFrame]
    """By row: its `class_differences` from the reference."""

    @property
    def curves(self) -> pd.DataFrame:
        return curves(self.results[self.results["k"] > 0])


def compared(
    sections: Sequence[Section], reference: str | None, metrics: Sequence[str], sizes: Sequence[int], per_class: bool
) -> list[Comparison]:
    """Without `per_class`, classes are compared only where just one row can be compared with the reference."""
    results = [_results(section) for section in sections]
    if rows := [row for section in sections for row in section.rows]:
        labels = list(dict.fromkeys(row.label for row in rows))
        if reference is not None and not _called(reference, rows):
            _check_among("--reference", [reference], labels)
        _check_among("--metrics", metrics, sorted({name for one in results for name in one["metric"].unique()}))
        _check_among("--k", sizes, sorted({int(size) for one in results for size in one["k"].unique() if size}))
    comparisons = []
    for section, its_results in zip(sections, results, strict=True):
        if metrics and not its_results["metric"].isin(metrics).any():
            section, its_results = replace(section, rows=[]), its_results[:0]
        if section.rows or section.unscored:
            comparisons.append(_comparison(section, its_results, reference, metrics, sizes, per_class))
    require(
        not per_class or any(one.classes for one in comparisons),
        "--per-class: it takes two rows with a segmentation task on the same data, one of them the reference.",
    )
    return comparisons


def _check_among(option: str, asked: Sequence[object], known: Sequence[object]) -> None:
    choices = ", ".join(map(repr, known[:20])) + (", ..." if len(known) > 20 else "")
    for one in asked:
        require(one in known, f"{option}: no scored run has {one!r}; choose from {choices}.")


def _called(name: str | None, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if name in (row.label, row.first.variant)]


def _results(section: Section) -> pd.DataFrame:
    values = [
        (row.label, seed, k, metric, value)
        for row in section.rows
        for seed, trial in row.by_seed.items()
        for metric, by_size in trial.scores.items()
        for k, value in by_size.items()
    ]
    results = pd.DataFrame(values, columns=["variant", "seed", "k", "metric", "value"])
    results = results.astype({"k": int, "value": float})
    return results[np.isfinite(results["value"])]


def _comparison(
    section: Section,
    results: pd.DataFrame,
    wanted: str | None,
    metrics: Sequence[str],
    chosen: Sequence[int],
    per_class: bool,
) -> Comparison:
    present = set(results["metric"].unique())
    metrics = metrics or [*(name for name in LEADING if name in present), *sorted(present)]
    has_tokens = any(row.first.settings.get("tokens") != "False" for row in section.rows)
    metrics = list(dict.fromkeys([*metrics, *(ALWAYS_SHOWN if has_tokens else ())]))
    results = results[results["metric"].isin(metrics)]
    alike, sizes = _over_the_same_k(results, chosen)
    reference = next((row.label for row in _called(wanted, section.rows) or section.rows), "")
    summary = summarised(alike).join(_paired_differences(alike, reference))
    published = {
        row.label: figures
        for row in section.rows
        if (figures := published_for(row.first.tags, row.first.settings, row.first.scores))
    }
    settings = _differing_settings(section.rows)
    classes = _class_differences(section.rows, reference)
    classes = classes if per_class or len(classes) == 1 else {}
    return Comparison(section, reference, metrics, sizes, bool(chosen), results, summary, settings, published, classes)


def _class_differences(rows: Sequence[Row], reference: str) -> dict[str, pd.DataFrame]:
    scores = {row.label: {seed: one.class_scores for seed, one in row.by_seed.items()} for row in rows}
    differences = {label: class_differences(own, scores[reference]) for label, own in scores.items()}
    return {label: frame for label, frame in differences.items() if len(frame) and label != reference}


def _over_the_same_k(results: pd.DataFrame, chosen: Sequence[int]) -> tuple[pd.DataFrame, dict[str, list[int]]]:
    """Each metric at the chosen K, or else at those that every run has. A run that lacks one of them is left out."""
    parts, sizes = [results[results["k"] == 0]], {}
    for metric, values in results[results["k"] > 0].groupby("metric"):
        runs_at = values["k"].value_counts()
        shared = runs_at.index[runs_at == values.groupby(["variant", "seed"]).ngroups]
        sizes[str(metric)] = used = list(chosen) or sorted(shared)
        kept = values[values["k"].isin(used)]
        parts.append(kept[kept.groupby(["variant", "seed"])["k"].transform("size") == len(used)])
    return pd.concat(parts), sizes


def _paired_differences(results: pd.DataFrame, reference: str) -> pd.DataFrame:
    """With Student's t interval, which takes two pairs."""
    per_seed = results.groupby(["variant", "metric", "seed"], as_index=False)["value"].mean()
    is_reference = per_seed["variant"] == reference
    pairs = per_seed[~is_reference].merge(per_seed[is_reference], on=["metric", "seed"], suffixes=("", "_reference"))
    pairs["value"] -= pairs["value_reference"]
    paired = pairs.groupby(["variant", "metric"])["value"].agg(difference="mean", error="sem", pairs="count")
    margin = paired.pop("error") * stdtrit(paired["pairs"].to_numpy(float) - 1, (1 + CONFIDENCE) / 2)
    return paired.assign(low=paired["difference"] - margin, high=paired["difference"] + margin)


def _differing_settings(rows: Sequence[Row]) -> dict[str, list[str]]:
    """That one method lacks another's setting is no news, unless the setting varies."""
    everyones = [row.first.settings for row in rows]
    differing = {}
    for key in sorted({key for settings in everyones for key in settings}, key=lambda key: (key != "method", key)):
        by_method = defaultdict(set)
        for settings in everyones:
            by_method[settings.get("method")].add(settings.get(key))
        if len(set().union(*by_method.values()) - {None}) > 1 or any(len(one) > 1 for one in by_method.values()):
            differing[key] = [settings.get(key, "") for settings in everyones]
    return differing
