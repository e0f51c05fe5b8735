"""Average precision of detected intervals: the usual one, and PKU-MMD's official one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

MISS = -1


class Spans(NamedTuple):
    """Labelled intervals of several recordings, as parallel arrays. Recordings and labels are numbers from 0."""

    recording: np.ndarray
    start: np.ndarray
    end: np.ndarray
    """Excluded."""
    label: np.ndarray
    score: np.ndarray

    def at(self, rows: np.ndarray) -> Spans:
        return Spans(*(column[rows] for column in self))

    @classmethod
    def of(cls, intervals: Sequence[tuple[int, int, str]], classes: Sequence[str], recording: int) -> Spans:
        """One recording's true intervals."""
        numbers = {label: number for number, label in enumerate(classes)}
        rows = np.array([(start, end, numbers[label]) for start, end, label in intervals], np.int64).reshape(-1, 3)
        return cls(np.full(len(rows), recording), rows[:, 0], rows[:, 1], rows[:, 2], np.ones(len(rows)))

    @classmethod
    def joined(cls, parts: Sequence[Spans]) -> Spans:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def mean_average_precision(found: Spans, truth: Spans, iou: float, official: bool, over: str = "label") -> float:
    """The mean over each `label` (mAP_a) or `recording` (mAP_v) that has a true interval. Ties keep their order."""
    if not len(found.start):
        return 0.0
    found = found.at(np.argsort(-found.score, kind="stable"))
    matches, groups = _matches(found, truth, iou, official), getattr(found, over)
    names, counts = np.unique(getattr(truth, over), return_counts=True)
    order = np.argsort(groups, kind="stable")
    bounds = zip(*(np.searchsorted(groups[order], names, side) for side in ("left", "right")), strict=True)
    precision = _official_ap if official else _usual_ap
    return float(np.mean([precision(matches[order[a:b]], count) for (a, b), count in zip(bounds, counts, strict=True)]))


def _usual_ap(matches: np.ndarray, truths: int) -> float:
    """The area under the precision's envelope, as in PASCAL VOC and ActivityNet."""
    ranks = np.flatnonzero(matches != MISS) + 1
    precision = np.arange(1, len(ranks) + 1) / ranks
    return float(np.maximum.accumulate(precision[::-1]).sum() / truths)


def _official_ap(matches: np.ndarray, truths: int) -> float:
    """Proposals are removed from the worst up, and precision is taken again only after a matched one has gone."""
    ranks = np.flatnonzero(matches != MISS)
    if not len(ranks):
        return 0.0
    first_of_its_truth = np.zeros(len(ranks), bool)
    first_of_its_truth[np.unique(matches[ranks], return_index=True)[1]] = True
    recalled = first_of_its_truth.cumsum()
    after_removing = (recalled - first_of_its_truth) / np.maximum(ranks, 1)
    best_so_far = np.maximum(np.maximum.accumulate(after_removing[::-1])[::-1], recalled[-1] / len(matches))
    return float(best_so_far[first_of_its_truth].sum() / truths)


def _matches(found: Spans, truth: Spans, iou: float, official: bool) -> np.ndarray:
    """Each recording and label gets its own stretch of one timeline, on which only like intervals can meet."""
    labels, frames = (
        int(max(one.max(), other.max())) + 1 for one, other in [(found.label, truth.label), (found.end, truth.end)]
    )

    def on_one_timeline(spans: Spans) -> np.ndarray:
        offset = (spans.recording.astype(np.int64) * labels + spans.label) * frames
        return np.stack([spans.start + offset, spans.end + offset])

    true = on_one_timeline(truth)
    (starts, ends), (true_starts, true_ends) = on_one_timeline(found), true[:, true[0].argsort(kind="stable")].copy()
    return _greedy_matches(starts, ends, true_starts, true_ends, np.maximum.accumulate(true_ends), iou, official)


@njit(cache=True, nogil=True)
def _greedy_matches(
    starts: np.ndarray,
    ends: np.ndarray,
    true_starts: np.ndarray,
    true_ends: np.ndarray,
    reach: np.ndarray,
    least_iou: float,
    reusing: bool,
) -> np.ndarray:
    matches, taken = np.full(len(starts), MISS), np.zeros(len(true_starts), np.bool_)
    for one in range(len(starts)):
        start, end, best = starts[one], ends[one], 0.0
        for other in range(np.searchsorted(reach, start), np.searchsorted(true_starts, end)):
            shared = min(end, true_ends[other]) - max(start, true_starts[other])
            iou = shared / (max(end, true_ends[other]) - min(start, true_starts[other]))
            if iou >= least_iou and iou > best and (reusing or not taken[other]):
                matches[one], best = other, iou
        if matches[one] != MISS:
            taken[matches[one]] = True
    return matches
