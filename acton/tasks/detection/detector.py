"""Two detectors over actons: the TAN paper's, in which each acton votes for one class, and a soft one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
import pandas as pd

from acton.corpora.corpus import Take
from acton.lexicon.transcript import NO_ACTON
from acton.metrics.average_precision import Spans
from acton.tasks.detection.windows import mean_evidence, sliding_windows, suppress
from acton.tasks.labels import classes_of, label_flags
from acton.tokenizer import Tokenizer

SCALES = 10
PRIOR_FRAMES = 5.0
"""Of background, added to each acton, so that one seen only briefly claims little."""
LEAST_LOG_SPREAD = 0.25


@dataclass(frozen=True, eq=False)
class Tokenized:
    take: Take
    actons: Mapping[int, np.ndarray]
    """K -> (people, frames)"""

    @classmethod
    def of(cls, take: Take, tokenizer: Tokenizer, sizes: Sequence[int]) -> Tokenized:
        transcripts = tokenizer.transcribe(take.recording, sizes, rated=False)
        return cls(take, {size: one.actons for size, one in transcripts.items()})

    @cached_property
    def counts(self) -> tuple[list[str], np.ndarray]:
        """Its labels, of which the empty one is the background, and the frames of each (acton of any K, label)."""
        flags = label_flags(self.take, classes := classes_of([self.take]))
        frames, columns = np.nonzero(np.c_[flags, ~flags.any(1)])
        rows, shape = self.rows(list(self.actons))[:, frames], (sum(self.actons) + 1, len(classes) + 1)
        return [*classes, ""], np.bincount((rows * shape[1] + columns).ravel(), minlength=prod(shape)).reshape(shape)[
            :-1
        ]

    def rows(self, sizes: Sequence[int]) -> np.ndarray:
        """(sizes x people, frames): actons numbered on through those lexicons. NO_ACTON comes after the last."""
        firsts = np.cumsum([0, *sizes])
        actons = np.stack([self.actons[size] for size in sizes])
        return np.where(actons == NO_ACTON, firsts[-1], actons + firsts[:-1, None, None]).reshape(-1, actons.shape[2])


@dataclass(frozen=True)
class DetectorSettings:
    soft: bool
    """Evidence is each class's probability given the acton; otherwise 1 for the class that it most agrees with."""
    sizes: tuple[int, ...]
    """The lexicons whose evidence is averaged."""
    shortest: float = 0.1
    """Windows range from this quantile of the labelled durations to the 98th percentile."""
    contrast: float = 0.0
    """How much evidence just outside a window counts against it."""
    duration_prior: float = 0.0
    """The power of a log-normal weight on each class's durations."""
    overlap: float = 0.0
    """The IoU above which the weaker of two windows is suppressed."""
    across_classes: bool = True
    """Whether a window suppresses those of other classes too."""
    least_score: float = 0.2


class Detector:
    """What labelled recordings say about each acton, and about how long each class lasts."""

    def __init__(self, labelled: Sequence[Tokenized], classes: Sequence[str]) -> None:
        self.classes = list(classes)
        columns = {label: column for column, label in enumerate(["", *classes])}
        sizes = list(labelled[0].actons)
        counts = np.zeros((len(columns), sum(sizes)))
        for labels, frames in (one.counts for one in labelled):
            counts[[columns[label] for label in labels]] += frames.T
        self._counts = dict(zip(sizes, np.split(counts.T, np.cumsum(sizes)[:-1]), strict=True))
        truth = true_spans(labelled, classes)
        rates = np.array([one.take.recording.fps for one in labelled])
        self._seconds = (truth.end - truth.start) / rates[truth.recording]
        logs, absent = np.log(self._seconds), np.zeros(1)
        of_class = [logs[truth.label == label] for label in range(len(classes))]
        self._typical = np.array([np.median(its if len(its) else absent) for its in of_class])
        # A median deviation, since slips of a frame or two are common in labels.
        self._spread = max(1.48 * float(np.median(abs(logs - self._typical[truth.label]))), LEAST_LOG_SPREAD)

    def evidence(self, recordings: Sequence[Tokenized], sizes: Sequence[int], soft: bool) -> Iterator[np.ndarray]:
        """For each recording, (frames, classes): the mean over those lexicons, and over the people who are tracked."""
        meanings = np.concatenate([self._meanings(size, soft) for size in sizes])
        meanings = np.pad(meanings, ((0, 1), (0, 0)))  # NO_ACTON is no evidence
        for one in recordings:
            tracked = (one.actons[sizes[0]] != NO_ACTON).sum(0)
            yield mean_evidence(one.rows(sizes), meanings, len(sizes) * np.maximum(tracked, 1))

    def detect(
        self,
        recordings: Sequence[Tokenized],
        settings: DetectorSettings,
        first: int = 0,
        evidence: Iterable[np.ndarray] | None = None,
    ) -> Spans:
        """The recordings are numbered from `first`. Their `evidence` is given where it is at hand."""
        shortest, longest = np.quantile(self._seconds, [settings.shortest, 0.98])
        seconds = np.geomspace(shortest, longest, SCALES)
        unusual = ((np.log(seconds)[:, None] - self._typical) / self._spread) ** 2 / 2
        weights, parts = np.exp(-settings.duration_prior * unusual), []
        evidence = evidence or self.evidence(recordings, settings.sizes, settings.soft)
        for number, (one, its) in enumerate(zip(recordings, evidence, strict=True), first):
            lengths = np.maximum(seconds * one.take.recording.fps, 1).round().astype(np.int64)
            found = sliding_windows(its, lengths, weights, settings.contrast, settings.least_score)
            starts, ends, labels, scores = found
            kept = suppress(starts, ends, scores, labels * (not settings.across_classes), settings.overlap)
            parts.append(Spans(np.full(len(starts), number), *found).at(kept))
        return Spans.joined(parts)

    def _meanings(self, size: int, soft: bool) -> np.ndarray:
        """(K, classes)"""
        counts = self._counts[size]
        if soft:
            meanings = counts / (counts.sum(1, keepdims=True) + PRIOR_FRAMES)
        else:
            meanings = np.eye(counts.shape[1])[counts.argmax(1)]
        return np.ascontiguousarray(meanings[:, 1:])


def true_spans(recordings: Sequence[Tokenized], classes: Sequence[str]) -> Spans:
    return Spans.joined([Spans.of(one.take.intervals, classes, at) for at, one in enumerate(recordings)])


def detection_table(found: Spans, recordings: Sequence[Tokenized], classes: Sequence[str]) -> pd.DataFrame:
    found = found.at(np.lexsort((found.start, found.recording)))
    names, labels = np.array([one.take.name for one in recordings], object), np.array(classes, object)
    columns = {"name": names[found.recording], "start": found.start, "end": found.end, "label": labels[found.label]}
    return pd.DataFrame(columns | {"score": found.score.round(6)})
