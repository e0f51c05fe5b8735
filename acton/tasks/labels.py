"""Labelled intervals, as detection and segmentation both read and score them."""

from collections.abc import Iterable, Sequence

import numpy as np

from acton.corpora.corpus import Take

IOUS = (0.1, 0.3, 0.5, 0.7)
ADD_SEGMENTS = "add a segments.csv with the columns name, start, end, label (in Python, pass load_corpus segments=)"


def classes_of(takes: Iterable[Take]) -> list[str]:
    return sorted({interval.label for take in takes for interval in take.intervals})


def label_flags(take: Take, classes: Sequence[str]) -> np.ndarray:
    """(source frames, classes) bool. A frame with none is background."""
    columns = {label: column for column, label in enumerate(classes)}
    flags = np.zeros((take.recording.frames, len(classes)), bool)
    for start, end, label in take.intervals:
        flags[start:end, columns[label]] = True
    return flags
