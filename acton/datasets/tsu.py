"""Toyota Smarthome Untrimmed in its official layout."""

import re
from pathlib import Path

from acton.corpora.corpus import Corpus, Take
from acton.corpora.labels import LabelCleaner
from acton.corpora.reading import OnProgress
from acton.datasets.official import files_by_id, find_named, read_all, read_annotations
from acton.datasets.splits import CROSS_SUBJECT, CROSS_VIEW, choose_split_file
from acton.readers.precedence import ranked
from acton.settings import Settings

ANNOTATIONS = re.compile(r"smarthome_(CS|CV)_\d+\.json", re.IGNORECASE)
VIDEO = re.compile(r"(?P<subject>P\d+)T\d+(?P<camera>C\d+)")
FPS = 25.0
"""The rate at which the videos are cut into the frames that poses and labels count."""


def find_tsu(path: Path, split: str = "") -> Path | None:
    """The annotation file to load, given one of them or the dataset's folder, where cross-subject comes first."""
    return choose_split_file(path, "TSU", find_named(path, ANNOTATIONS), _split_name, split)


def load_tsu(annotations: Path, hints: Settings, on_progress: OnProgress | None = None) -> Corpus:
    """Labels are the class numbers, and the group is the camera."""
    videos = read_annotations(annotations, "{}")
    files = files_by_id(annotations, videos)
    cleaner, takes = LabelCleaner(), []
    for recording in read_all(files, ranked(shared=hints, defaults={"fps": FPS}), on_progress):
        video, name = videos[recording.name], VIDEO.fullmatch(recording.name)
        subject, camera = name.groups() if name else ("", "")
        intervals = cleaner.intervals(video.spans, recording.frames)
        takes.append(Take(recording, subject, camera, split=video.split, intervals=intervals))
    cleaner.report(annotations)
    return Corpus(f"tsu-{_split_name(annotations)}", tuple(takes))


def _split_name(annotations: Path) -> str:
    return CROSS_VIEW if "_cv_" in annotations.name.lower() else CROSS_SUBJECT
