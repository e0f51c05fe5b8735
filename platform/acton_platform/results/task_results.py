"""The tasks' own tables and plots: genre accuracy against K, and mAP against the number of labelled recordings."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from matplotlib.figure import Figure

from acton.errors import blaming
from acton.settings import require
from acton_platform.results.plots import line_plot
from acton_platform.results.tables import Table, formatted
from acton_platform.tracking.ledger import Record
from acton_platform.tracking.scores import CURVE_FILE, DETECTION

SKELETONS = "Skeletons, no tokens"
CURVE_COLUMNS = ["variant", "seed", "detector", "labelled", "draw", "value"]


def genre_points(results: pd.DataFrame) -> pd.DataFrame:
    """Rows of variant, x (K), mean, and deviation over one seed's classifiers. The baseline is level across K."""

    def of(name: str, by: list[str]) -> pd.DataFrame:
        columns = {"mean": f"{name}_accuracy", "deviation": f"{name}_deviation"}
        rows = {column: results[results["metric"] == metric] for column, metric in columns.items()}
        return pd.DataFrame({column: its.groupby(by, sort=False)["value"].mean() for column, its in rows.items()})

    tokens, baselines = of("genre", ["variant", "k"]).reset_index(), of("skeleton", ["variant"]).drop_duplicates()
    rows = [*tokens[["variant", "k", "mean", "deviation"]].itertuples(index=False, name=None)]
    for variant, mean, deviation in baselines.itertuples(name=None):
        name = SKELETONS if len(baselines) == 1 else f"{SKELETONS} ({variant})"
        rows += [(name, size, mean, deviation) for size in tokens["k"].unique()]
    return pd.DataFrame(rows, columns=["variant", "x", "mean", "deviation"])


def genre_plot(results: pd.DataFrame, title: str) -> Figure:
    """The TAN paper's Figure 3."""
    points = genre_points(results)
    baselines = {variant for variant in points["variant"] if variant.startswith(SKELETONS)}
    return line_plot(points, "K", "Genre accuracy", title, baselines)


def read_curves(runs: Iterable[tuple[str, int, Record]]) -> pd.DataFrame:
    """`runs` are variant, seed and a run that has detected."""
    parts = []
    for variant, seed, record in runs:
        with TemporaryDirectory() as folder, blaming(f"run {record.id}, {DETECTION}/{CURVE_FILE}", ValueError):
            path = record.download(f"{DETECTION}/{CURVE_FILE}", Path(folder))
            require(path, "it is lost; delete the run and sweep again.")
            parts.append(pd.read_csv(str(path), usecols=CURVE_COLUMNS[2:]).assign(variant=variant, seed=seed))
    return pd.concat(parts)[CURVE_COLUMNS] if parts else pd.DataFrame(columns=CURVE_COLUMNS)


def curve_points(curves: pd.DataFrame, detector: str) -> pd.DataFrame:
    values = curves[curves["detector"] == detector].groupby(["variant", "labelled"], sort=False)["value"]
    return values.agg(mean="mean", deviation="std").reset_index().rename(columns={"labelled": "x"})


def curve_plot(curves: pd.DataFrame, detector: str, title: str) -> Figure:
    points = curve_points(curves, detector)
    figure = line_plot(points, "Labelled recordings", f"mAP_a at IoU 0.5, {detector} detector", title)
    axes, counts = figure.axes[0], sorted(points["x"].unique())
    axes.set_xscale("log")
    axes.set_xticks(counts, map(str, counts))
    axes.minorticks_off()
    return figure


def task_tables(results: pd.DataFrame, curves: pd.DataFrame, headings: Mapping[str, str]) -> list[Table]:
    tables = []
    if len(points := genre_points(results)):
        tables.append(_by_x("Genre accuracy by K: mean ± deviation of the classifiers", points, headings))
    for detector in curves["detector"].unique():
        title = f"mAP_a at IoU 0.5 by labelled recordings, {detector} detector: mean ± deviation of the draws"
        tables.append(_by_x(title, curve_points(curves, detector), headings))
    return tables


def _by_x(title: str, points: pd.DataFrame, headings: Mapping[str, str]) -> Table:
    cells = {
        (variant, x): formatted("", mean, deviation) for variant, x, mean, deviation in points.itertuples(index=False)
    }
    columns = sorted(points["x"].unique())
    rows = [
        [headings.get(variant, variant), *(cells.get((variant, x), "n/a") for x in columns)]
        for variant in points["variant"].unique()
    ]
    return Table(title, ["", *map(str, columns)], rows)
