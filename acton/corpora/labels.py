"""Labelled intervals that overlap, run past the end of their recording, or are reversed."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from acton.corpora.corpus import Interval

Span = tuple[float, float, str]
"""A label as the dataset gives it: start, end, class."""

log = logging.getLogger(__name__)


@dataclass
class LabelCleaner:
    """Fits labels to their recordings, and counts what that takes."""

    total: int = 0
    reversed: int = 0
    outside: int = 0
    cut: int = 0
    overlapping: int = 0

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
        self.overlapping += count_overlapping(kept)
        return tuple(sorted(kept))

    def report(self, source: Path | str) -> None:
        done = {
            "left out {:,} that do not end after they start": self.reversed,
            "left out {:,} that lie outside their recording": self.outside,
            "cut {:,} that run past their recording's end": self.cut,
            "kept {:,} that overlap another": self.overlapping,
        }
        if told := [what.format(count) for what, count in done.items() if count]:
            log.warning(f"{source}: of {self.total:,} labels, {', '.join(told)}.")


def count_overlapping(intervals: Iterable[Interval]) -> int:
    """How many share a frame with another."""
    starts, ends = np.array(sorted(interval[:2] for interval in intervals)).reshape(-1, 2).T
    overlaps = np.zeros(len(starts), bool)
    overlaps[1:] = starts[1:] < np.maximum.accumulate(ends)[:-1]
    overlaps[:-1] |= ends[:-1] > starts[1:]
    return int(overlaps.sum())
