"""A trial's scores in its run: as metrics for the UI, and in one file for tables."""

import json
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from acton.files import write_text
from acton_platform.tracking.ledger import Record

Scores = dict[str, dict[int, float]]
"""metric -> K -> value, with K = 0 for a metric that needs no lexicon."""
FILE = "scores.json"


def log_scores(record: Record, scores: Scores, artifact_folder: Path) -> None:
    """`nmi` is the mean over K, and `by_k/nmi` the curve, with K as its step."""
    write_text(artifact_folder / FILE, json.dumps(scores))
    means = [(metric, 0, fmean(by_size.values())) for metric, by_size in scores.items()]
    curves = [(f"by_k/{metric}", k, value) for metric, by_size in scores.items() for k, value in by_size.items() if k]
    record.log(metrics=means + curves)


def read_scores(record: Record) -> Scores:
    """From the run's metrics, more slowly, if its file is lost or damaged."""
    with TemporaryDirectory() as folder:
        path = record.download(FILE, Path(folder))
        try:
            stored = json.loads(path.read_bytes() if path else b"")
            return {metric: {int(k): value for k, value in by_size.items()} for metric, by_size in stored.items()}
        except ValueError:
            logged = record.run.data.metrics
            means = {name: value for name, value in logged.items() if "/" not in name and name != "loss"}
            return {name: record.history(f"by_k/{name}") or {0: value} for name, value in means.items()}
