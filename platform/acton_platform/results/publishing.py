"""A sweep's results: in its folder, in its parent run, and in the terminal."""

import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from matplotlib.figure import Figure

from acton.errors import blaming
from acton.files import replacing, write_text
from acton.spreadsheets import to_csv
from acton_platform.results.page import tables_page
from acton_platform.results.plots import against_k
from acton_platform.results.tables import summarised
from acton_platform.results.task_results import curve_plot, genre_plot, read_curves
from acton_platform.sweep.plan import Planner, Trial
from acton_platform.tracking.ledger import Record
from acton_platform.tracking.outcomes import Outcome
from acton_platform.tracking.scores import CURVE_FILE, DETECTION, read_scores
from acton_platform.tracking.store import SQLITE, is_server

LONGEST_TAG = 8000
GENRE_METRICS = ("genre_", "skeleton_")


def publish(planner: Planner, outcomes: Mapping[Trial, Outcome], parent: Record, out: Path | None) -> bool:
    """Whether every trial has finished, or was stopped early on purpose."""
    rows, listed, detected = [], [], []
    for trial, outcome in outcomes.items():
        if outcome.record:
            listed.append({"variant": trial.variant, "seed": trial.recipe.seed, "run": outcome.record.id})
        if outcome.record and outcome.state == "finished":
            for metric, by_size in read_scores(outcome.record).items():
                # A task's own split gives its own metrics; the variant's others come from the usual split.
                if not trial.split_task or trial.sample is not None or metric.startswith(GENRE_METRICS):
                    rows += [
                        (trial.variant, trial.recipe.seed, k or None, metric, value) for k, value in by_size.items()
                    ]
            if DETECTION in trial.tasks.tasks:
                detected.append((trial.variant, trial.recipe.seed, outcome.record))
    results = pd.DataFrame(rows, columns=["variant", "seed", "k", "metric", "value"])
    results = results.astype({"k": "Int64", "value": float})
    curves = read_curves(detected)
    page = tables_page(planner, outcomes, results, curves)

    with TemporaryDirectory() as name:
        folder = Path(name)
        write_text(folder / "tables.md", page)
        write_text(folder / "tables.csv", to_csv(summarised(results).reset_index()))
        write_text(folder / "results.csv", to_csv(results))
        write_text(folder / "trials.json", json.dumps(listed, indent=1))
        if detected:
            write_text(folder / CURVE_FILE, to_csv(curves))
        for file, figure in _plots(results, curves, planner.title):
            figure.savefig(folder / file, dpi=110)
        parent.upload(folder)
        if out:
            copy_results(folder, out)
    parent.log({"mlflow.note.content": page} if len(page) < LONGEST_TAG else {})
    print(f"\n{page}\n" + (f"Tables and plots: {out}\n" if out else ""), end="")
    print(f"Runs{_how_to_open(parent.ledger.uri)}: {parent.ledger.link()}")
    return all(outcome.settled for outcome in outcomes.values())


def _plots(results: pd.DataFrame, curves: pd.DataFrame, title: str) -> Iterator[tuple[str, Figure]]:
    for metric in results.dropna(subset="k")["metric"].unique():
        if metric == "genre_accuracy":
            yield f"{metric}_against_k.png", genre_plot(results, title)
        elif not metric.startswith(GENRE_METRICS):
            yield f"{metric}_against_k.png", against_k(results, metric, title)
    for detector in curves["detector"].unique():
        yield f"{detector}_against_labelled.png", curve_plot(curves, detector, title)


def copy_results(folder: Path, out: Path) -> None:
    for pattern in ("*_against_k.png", "*_against_labelled.png", CURVE_FILE):
        for stale in out.glob(pattern):  # of a metric that these results lack
            if not (folder / stale.name).exists():
                stale.unlink()
    for path in folder.iterdir():
        with replacing(out / path.name) as draft, blaming(out):
            shutil.copyfile(path, draft)


def _how_to_open(uri: str) -> str:
    if is_server(uri):
        return ""
    in_this_folder = uri == f"{SQLITE}{Path('mlflow.db').resolve()}"
    return ", after `make ui`" if in_this_folder else f", after `mlflow ui --backend-store-uri {uri}`"
