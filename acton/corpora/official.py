"""What the corpora in official layouts share."""

import logging
import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from acton.corpora.corpus import Interval
from acton.corpora.reading import OnProgress, read_many
from acton.errors import ActonError, blaming
from acton.motion.recording import Recording
from acton.readers.detections import expecting, read_json
from acton.readers.formats import find_motion
from acton.readers.raw import Hints
from acton.readers.tracking import NOBODY

Span = tuple[float, float, str]
"""A label as the dataset gives it: start, end, class."""
SPLITS = {"training": "train", "testing": "test"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Annotation:
    split: str
    spans: list[Span]
    duration: float = math.nan
    subject: str = ""


@dataclass
class LabelCleaner:
    """Fits labels to their recordings, and counts what that takes."""

    total: int = 0
    reversed: int = 0
    outside: int = 0
    cut: int = 0

    def intervals(self, spans: Iterable[Span], frames: int, frames_per_unit: float = 1) -> tuple[Interval, ...]:
        kept = []
        for start, end, label in spans:
            self.total += 1
            first, last = (round(min(max(at * frames_per_unit, -1), frames + 1)) for at in (start, end))
            if end <= start:
                self.reversed += 1
            elif first >= frames or end <= 0:
                self.outside += 1
            else:
                self.cut += first < 0 or last > frames
                kept.append(Interval(max(first, 0), min(max(last, first + 1, 1), frames), label))
        return tuple(sorted(kept))

    def report(self, source: Path) -> None:
        if self.reversed or self.outside or self.cut:
            log.warning(
                f"{source}: of {self.total:,} labels, left out {self.reversed:,} that do not end after they start and "
                f"{self.outside:,} that lie outside their recording, and cut {self.cut:,} that run past its end."
            )


def read_all(files: Mapping[str, Path], hints: Hints, on_progress: OnProgress | None) -> list[Recording]:
    """Scores on part of a benchmark would mislead, so a file that can't be read stops it."""
    outcomes = read_many([(path, name, hints) for name, path in files.items()], on_progress)
    failures = [outcome for outcome in outcomes if isinstance(outcome, ActonError)]
    errors = [error for error in failures if not str(error).endswith(NOBODY) or len(failures) == len(outcomes)]
    if failures and not errors:
        log.warning(f"left out {len(failures):,} recordings that show nobody, such as {failures[0]}")
    if errors:
        raise ActonError(f"{errors[0]} ({len(errors) - 1} more can't be read.)" if errors[1:] else str(errors[0]))
    return [outcome for outcome in outcomes if isinstance(outcome, Recording)]


def files_by_id(source: Path, ids: Collection[str]) -> dict[str, Path]:
    """The motion file near the annotations in `source` that has each id as a word of its name."""
    folder = source.absolute().parent
    if not (paths := find_motion(folder)) and _holds_annotations(folder):
        paths = find_motion(folder := folder.parent)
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
    with blaming(path):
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
    with blaming(path):
        folders = [path, *(child for child in path.iterdir() if _holds_annotations(child))]
        return [file for folder in folders for file in sorted(folder.iterdir()) if name.fullmatch(file.name)]


def _holds_annotations(folder: Path) -> bool:
    return folder.name.lower() in ("annotation", "annotations", "split", "splits", "charades") and folder.is_dir()
