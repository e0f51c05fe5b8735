"""A trial's scores in its run: as metrics for the UI, and in one file for tables."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from acton.errors import ActonError, error_context
from acton.files import write_text
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunRecord

Scores = dict[str, dict[int, float]]
"""metric -> K -> value, with K = 0 for a metric that needs no lexicon."""
FILE = "scores.json"
"""That of the tokens lies at the top of the run, and each task's in the folder that is named after its stage."""
CLASS_FILE = "class_scores.json"
"""In a task's folder: each class's AP. Unlike a CSV for spreadsheets, it gives any label back as it was."""
CURVE_FILE = "by_labelled.csv"


def without_lexicon(scores: Mapping[str, float]) -> Scores:
    return {metric: {0: float(value)} for metric, value in scores.items()}


def log_scores(record: RunRecord, scores: Scores, artifact_folder: Path) -> None:
    """`nmi` is the mean over K, and `by_k/nmi` the curve, with K as its step."""
    write_text(artifact_folder / FILE, json.dumps(scores))
    means = [(metric, 0, fmean(by_size.values())) for metric, by_size in scores.items()]
    curves = [(f"by_k/{metric}", k, value) for metric, by_size in scores.items() for k, value in by_size.items() if k]
    record.log(metrics=means + curves)


def load_scores(path: Path | None) -> Scores:
    with error_context(path, ValueError):
        stored = json.loads(path.read_bytes() if path else b"")
        return {metric: {int(k): value for k, value in by_size.items()} for metric, by_size in stored.items()}


def read_scores(record: RunRecord) -> Scores:
    """With those of its tasks. From the run's metrics, more slowly, if a file is lost or damaged."""
    files = [f"{kind}/{FILE}" for kind in tasks_done(record)]
    if tags.done("scores") in record.tags:
        files.insert(0, FILE)
    with TemporaryDirectory() as folder:
        try:
            return dict(item for file in files for item in load_scores(record.download(file, Path(folder))).items())
        except ActonError:
            logged = record.run.data.metrics
            means = {name: value for name, value in logged.items() if "/" not in name and name != "loss"}
            return {name: record.history(f"by_k/{name}") or {0: value} for name, value in means.items()}


def tasks_done(record: RunRecord) -> list[str]:
    done = {tag.removeprefix(tags.done("")) for tag in record.tags if tag.startswith(tags.done(""))}
    return sorted(done - {"train", "lexicons", "scores", "report"})


def write_class_scores(artifact_folder: Path, by_label: Mapping[str, float]) -> None:
    """A class that the scored recordings lack has no AP, and is left out."""
    known = {str(label): float(value) for label, value in by_label.items() if math.isfinite(value)}
    write_text(artifact_folder / CLASS_FILE, json.dumps(known, indent=1))


def read_class_scores(record: RunRecord) -> dict[str, float]:
    """Empty for a run whose tasks have none."""
    for file in (f"{kind}/{CLASS_FILE}" for kind in tasks_done(record)):
        with (
            TemporaryDirectory() as folder,
            error_context(f"run {record.id}, {file}", ValueError, AttributeError, TypeError),
        ):
            if path := record.download(file, Path(folder)):
                return {label: float(value) for label, value in json.loads(path.read_bytes()).items()}
    return {}
