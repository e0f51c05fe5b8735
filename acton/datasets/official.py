"""What the corpora in official layouts share."""

import logging
import math
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from acton.corpora.entries import Entry
from acton.corpora.inputs import Inputs
from acton.corpora.labels import Span
from acton.corpora.reading import OnProgress
from acton.errors import ActonError, error_context
from acton.motion.recording import Recording
from acton.readers.detections import expecting, read_json
from acton.readers.formats import find_pose_files
from acton.readers.precedence import RankedHints

SPLITS = {"training": "train", "testing": "test"}
ANNOTATION_FOLDER = re.compile(r"annotations?|splits?|charades", re.IGNORECASE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Annotation:
    split: str
    spans: list[Span]
    duration: float = math.nan
    subject: str = ""


def read_all(files: Mapping[str, Path], hints: RankedHints, on_progress: OnProgress | None) -> list[Recording]:
    """Scores on part of a benchmark would mislead, so a file that can't be read stops it."""
    entries = [Entry(path, name, hints, may_be_empty=True) for name, path in files.items()]
    title = str(next(iter(files.values())).parent)
    return [take.recording for take in Inputs(entries, title=title).corpus(on_progress)]


def files_by_id(source: Path, ids: Collection[str]) -> dict[str, Path]:
    """The motion file near the annotations in `source` that has each id as a word of its name."""
    folder = source.absolute().parent
    if not (paths := find_pose_files(folder)) and _holds_annotations(folder):
        paths = find_pose_files(folder := folder.parent)
    files: dict[str, Path] = {}
    for path in paths:
        for word in {word for word in re.split(r"[\W_]+", path.name) if word in ids}:
            if files.setdefault(word, path) != path:
                raise ActonError(f"{path}: {files[word]} also holds the poses of {word}; keep one of them.")
    report_absent(ids, files, source, folder)
    return dict(sorted(files.items()))


def report_absent(ids: Collection[str], files: Collection[str], source: Path, folder: Path) -> None:
    absent = sorted(set(ids) - set(files))
    if not files:
        raise ActonError(f"{source}: none of its {len(ids):,} recordings has a pose file in {folder}.")
    if absent:
        log.warning(
            f"{source}: left out {len(absent):,} of {len(ids):,} recordings with no pose file: {absent[0]}, ..."
        )


def read_annotations(path: Path, label_format: str) -> dict[str, Annotation]:
    """The JSON form that TSU and Charades share."""
    shape = "{id: {subset: training or testing, duration, actions: [[class, start, end], ...]}}"
    with error_context(path):
        stored = read_json(path)
        with expecting(shape):
            return {
                name: Annotation(
                    SPLITS[video["subset"]],
                    [span(start, end, label_format.format(int(kind))) for kind, start, end in video["actions"]],
                    float(video["duration"]),
                )
                for name, video in stored.items()
            }


def span(start: str | float, end: str | float, label: str) -> Span:
    """Raises ValueError unless both are numbers."""
    if not math.isfinite(float(start) + float(end)):
        raise ValueError(start, end)
    return float(start), float(end), label


def find_named(path: Path, name: re.Pattern[str]) -> list[Path]:
    """`path` if it is a file of that name; or else such files in it or in a folder of annotations in it."""
    if not path.is_dir():
        return [path] if path.is_file() and name.fullmatch(path.name) else []
    with error_context(path):
        folders = [path, *filter(Path.is_dir, _children(path, ANNOTATION_FOLDER))]
        return [file for folder in folders for file in _children(folder, name)]


def _children(folder: Path, name: re.Pattern[str]) -> list[Path]:
    with os.scandir(folder) as children:
        return sorted(Path(child) for child in children if name.fullmatch(child.name))


def _holds_annotations(folder: Path) -> bool:
    return bool(ANNOTATION_FOLDER.fullmatch(folder.name)) and folder.is_dir()
