"""Charades' official annotations, with poses that the user has estimated from its videos."""

import re
from dataclasses import replace
from pathlib import Path

from acton.corpora.corpus import Corpus, Take
from acton.corpora.labels import LabelCleaner
from acton.corpora.reading import OnProgress
from acton.datasets.official import Annotation, files_by_id, find_named, read_all, read_annotations, span
from acton.errors import ActonError, error_context
from acton.readers.delimited import read_table
from acton.readers.precedence import UNSTATED_FPS, ranked
from acton.settings import Settings

ANNOTATIONS = re.compile(r"charades\.json|charades_v1_(?P<split>train|test)\.csv", re.IGNORECASE)


def find_charades(path: Path) -> Path | None:
    """An annotation file, given one of them or the dataset's folder."""
    return next(iter(find_named(path, ANNOTATIONS)), None)


def load_charades(annotations: Path, hints: Settings, on_progress: OnProgress | None = None) -> Corpus:
    """Labels are c000 to c156. Where a pose file states no rate, it is taken to span its video."""
    if annotations.suffix.lower() == ".json":
        videos = read_annotations(annotations, "c{:03}")
    else:
        tables = [path for path in find_named(annotations.parent, ANNOTATIONS) if path.suffix.lower() == ".csv"]
        videos = {name: video for path in tables for name, video in read_charades_csv(path).items()}
    files = files_by_id(annotations, videos)
    cleaner, takes = LabelCleaner(), []
    for recording in read_all(files, ranked(shared=hints, defaults={"fps": UNSTATED_FPS}), on_progress):
        video = videos[recording.name]
        if recording.fps == UNSTATED_FPS:
            if not 0 < video.duration < 1e6:
                raise ActonError(f"{annotations}: {recording.name} has no length, so its frame rate can't be known.")
            recording = replace(recording, fps=recording.frames / video.duration)
        intervals = cleaner.intervals(video.spans, recording.frames, recording.fps)
        takes.append(Take(recording, video.subject, split=video.split, intervals=intervals))
    cleaner.report(annotations)
    return Corpus("charades", tuple(takes))


def read_charades_csv(path: Path) -> dict[str, Annotation]:
    split, videos = "test" if path.stem.lower().endswith("test") else "train", {}
    with error_context(path):
        table = read_table(path, {"id", "length", "actions"}.issubset, "id, length and actions")
        for line, row in table.records():
            try:
                actions = [action.split() for action in row["actions"].split(";") if action.strip()]
                spans = [span(start, end, kind) for kind, start, end in actions]
            except ValueError as error:
                raise ActonError(f"line {line}: actions should be like 'c092 11.9 21.2;c147 0 12.6'.") from error
            length = table.number(row["length"], line, "length")
            videos[row["id"]] = Annotation(split, spans, length, row.get("subject", ""))
    return videos
