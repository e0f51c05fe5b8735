"""From each frame's evidence for each class to detections: sliding windows, then non-maximum suppression."""

import numpy as np
from numba import njit

STEPS_PER_WINDOW = 10
ROUNDING = 1e-9


@njit(cache=True, nogil=True)
def mean_evidence(rows: np.ndarray, meanings: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(frames, classes): for each frame, the sum of its `rows` (voices, frames) of `meanings`, over its count."""
    evidence = np.zeros((rows.shape[1], meanings.shape[1]))
    for frame in range(rows.shape[1]):
        total = evidence[frame]
        for voice in range(len(rows)):
            meaning = meanings[rows[voice, frame]]
            for label in range(len(total)):
                total[label] += meaning[label]
        for label in range(len(total)):
            total[label] /= counts[frame]
    return evidence


@njit(cache=True, nogil=True, error_model="numpy")
def sliding_windows(
    evidence: np.ndarray, lengths: np.ndarray, weights: np.ndarray, contrast: float, least: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The start, end, class and score of each window that scores `least` or more, the longest first.

    `evidence` is (frames, classes), `lengths` rise, and `weights` are (lengths, classes). A window scores its mean
    evidence, less `contrast` times that of a quarter of its length on either side, times its weight.
    """
    # A window never scores above the best of its frames, which rules out most classes in most recordings.
    frames, peaks = len(evidence), evidence[0].copy()
    for frame in range(frames):
        for label in range(len(peaks)):
            peak, value = peaks[label], evidence[frame, label]
            peaks[label] = value if value > peak else peak
    likely = np.flatnonzero(peaks * weights.max() >= least - ROUNDING)
    totals, row = np.zeros((frames + 1, len(likely))), np.empty(len(likely))
    for frame in range(frames):
        for at in range(len(likely)):
            totals[frame + 1, at] = totals[frame, at] + evidence[frame, likely[at]]
    starts, ends, labels, scores = [0][:0], [0][:0], [0][:0], [0.0][:0]
    for scale in range(len(lengths) - 1, -1, -1):
        length, own = min(lengths[scale], frames), weights[scale][likely]
        flank, stride = max(length // 4, 1), max(length // STEPS_PER_WINDOW, 1)
        for step in range(0, frames - length + stride, stride):
            start = min(step, frames - length)
            end = start + length
            before, after = max(start - flank, 0), min(end + flank, frames)
            for at in range(len(likely)):
                inside = totals[end, at] - totals[start, at]
                around = totals[after, at] - totals[before, at] - inside
                row[at] = (inside / length - contrast * around / (2 * flank)) * own[at]
            for at in range(len(likely)):
                if row[at] >= least:
                    starts.append(start)
                    ends.append(end)
                    labels.append(likely[at])
                    scores.append(row[at])
    return np.array(starts), np.array(ends), np.array(labels), np.array(scores)


@njit(cache=True, nogil=True, error_model="numpy")
def suppress(starts: np.ndarray, ends: np.ndarray, scores: np.ndarray, kinds: np.ndarray, overlap: float) -> np.ndarray:
    """The rows, best first, that no better row of their kind overlaps by an IoU above `overlap`."""
    kept = [0][:0]
    if len(starts) == 0:
        return np.array(kept)
    # Kept rows are chained by where they start, so that each row meets only its neighbours.
    reach = (ends - starts).max()
    latest, earlier = np.full((kinds.max() + 1, starts.max() // reach + 3), -1), np.full(len(starts), -1)
    for row in np.argsort(-scores, kind="mergesort"):
        place, free = starts[row] // reach + 1, True
        for near in range(place - 1, place + 2):
            other = latest[kinds[row], near]
            while free and other >= 0:
                shared = min(ends[row], ends[other]) - max(starts[row], starts[other])
                free = shared / (max(ends[row], ends[other]) - min(starts[row], starts[other])) <= overlap
                other = earlier[other]
        if free:
            earlier[row], latest[kinds[row], place] = latest[kinds[row], place], row
            kept.append(row)
    return np.array(kept)
