"""A trial's scores in its run: as metrics for the UI, and in one file for tables."""

import json
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from acton.errors import ActonError, blaming
from acton.files import write_text
from acton_platform.tracking import tags
from acton_platform.tracking.ledger import Record

Scores = dict[str, dict[int, float]]
"""metric -> K -> value, with K = 0 for a metric that needs no lexicon."""
FILE = "scores.json"
GENRE, GENRE_SKELETONS, DETECTION = "genre", "genre_skeletons", "detection"
"""The tasks' stages. Each has an artifact folder of that name, with a FILE of its own."""
CURVE_FILE = "by_labelled.csv"


def log_scores(record: Record, scores: Scores, artifact_folder: Path) -> None:
    """`nmi` is the mean over K, and `by_k/nmi` the curve, with K as its step."""
    write_text(artifact_folder / FILE, json.dumps(scores))
    means = [(metric, 0, fmean(by_size.values())) for metric, by_size in scores.items()]
    curves = [(f"by_k/{metric}", k, value) for metric, by_size in scores.items() for k, value in by_size.items() if k]
    record.log(metrics=means + curves)


def load_scores(path: Path | None) -> Scores:
    with blaming(path, ValueError):
        stored = json.loads(path.read_bytes() if path else b"")
        return {metric: {int(k): value for k, value in by_size.items()} for metric, by_size in stored.items()}


def read_scores(record: Record) -> Scores:
    """With those of its tasks. From the run's metrics, more slowly, if a file is lost or damaged."""
    files = [
        FILE,
        *(f"{kind}/{FILE}" for kind in (GENRE, GENRE_SKELETONS, DETECTION) if tags.done(kind) in record.tags),
    ]
    with TemporaryDirectory() as folder:
        try:
            return dict(item for file in files for item in load_scores(record.download(file, Path(folder))).items())
        except ActonError:
            logged = record.run.data.metrics
            means = {name: value for name, value in logged.items() if "/" not in name and name != "loss"}
            return {name: record.history(f"by_k/{name}") or {0: value} for name, value in means.items()}
