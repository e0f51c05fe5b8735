"""The tables and plots that tasks add to a sweep's results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pandas as pd

from acton.errors import error_context
from acton.settings import require
from acton.spreadsheets import to_csv
from acton_platform.reporting.layout import curve_table
from acton_platform.reporting.tables import Table
from acton_platform.tracking.run_store import RunRecord
from acton_platform.tracking.scores import CURVE_FILE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SKELETONS = "Skeletons, no tokens"
CURVE_COLUMNS = ["variant", "seed", "detector", "labelled", "draw", "value"]


@dataclass(frozen=True)
class TaskResults:
    title: str
    scores: pd.DataFrame
    """variant, seed, k, metric, value"""
    runs: Sequence[tuple[str, int, RunRecord]]
    """The variant, seed and run of each trial that did the task."""
    headings: Mapping[str, str]
    """By variant, where the sweep's tables give one."""


@dataclass(frozen=True)
class TaskSummary:
    tables: Sequence[Table] = ()
    files: Mapping[str, str | Figure] = field(default_factory=dict)
    notes: Sequence[str] = ()


def genre_summary(results: TaskResults) -> TaskSummary:
    """Accuracy against K, as in the TAN paper's Figure 3. The baseline is level across K."""
    from acton_platform.reporting.plots import line_plot  # not above, since every worker imports this module

    means = results.scores.pivot_table("value", ["variant", "k"], "metric", sort=False).rename_axis(["variant", "x"])

    def points_of(name: str) -> pd.DataFrame:
        points = means.reindex(columns=[f"{name}_accuracy", f"{name}_deviation"])
        return points.set_axis(["mean", "deviation"], axis=1).dropna(subset="mean")

    tokens, baselines = points_of("genre").reset_index(), points_of("skeleton").drop_duplicates().reset_index()
    names = [SKELETONS if len(baselines) == 1 else f"{SKELETONS} ({variant})" for variant in baselines["variant"]]
    points = pd.concat([tokens, *(baselines.assign(variant=names, x=size) for size in tokens["x"].unique())])
    return TaskSummary(
        [curve_table("Genre accuracy ↑ by K: mean ± deviation of the classifiers", points, results.headings)],
        {"genre_accuracy_against_k.png": line_plot(points, "K", "Genre accuracy", results.title, names)},
    )


def detection_summary(results: TaskResults, artifact: str) -> TaskSummary:
    """Each detector's mAP against the number of labelled recordings."""
    from acton_platform.reporting.plots import line_plot

    parts, tables = [], []
    for variant, seed, record in results.runs:
        with TemporaryDirectory() as folder, error_context(f"run {record.id}, {artifact}", ValueError):
            require(path := record.download(artifact, Path(folder)), "it is lost; delete the run and sweep again.")
            parts.append(pd.read_csv(str(path), usecols=CURVE_COLUMNS[2:]).assign(variant=variant, seed=seed))
    curves = pd.concat(parts)[CURVE_COLUMNS]
    files: dict[str, str | Figure] = {CURVE_FILE: to_csv(curves)}
    for detector, rows in curves.rename(columns={"labelled": "x"}).groupby("detector", sort=False):
        points = rows.groupby(["variant", "x"], sort=False)["value"].agg(mean="mean", deviation="std").reset_index()
        title = f"mAP_a ↑ at IoU 0.5 by labelled recordings, {detector} detector: mean ± deviation of the draws"
        tables.append(curve_table(title, points, results.headings))
        plot = line_plot(points, "Labelled recordings", f"mAP_a at IoU 0.5, {detector}", results.title, log=True)
        files[f"{detector}_against_labelled.png"] = plot
    return TaskSummary(tables, files, ["Detectors choose their lexicons on validation."])
