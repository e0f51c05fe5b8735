"""From each frame's evidence for each class to detections: sliding windows, then non-maximum suppression."""

import numpy as np
from numba import njit

STEPS_PER_WINDOW = 10


@njit(cache=True)
def sliding_windows(
    evidence: np.ndarray, lengths: np.ndarray, weights: np.ndarray, contrast: float, least: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The start, end, class and score of each window that scores `least` or more, the longest first.

    `evidence` is (frames, classes), `lengths` rise, and `weights` are (lengths, classes). A window scores its mean
    evidence, less `contrast` times that of a quarter of its length on either side, times its weight.
    """
    frames, classes = evidence.shape
    totals = np.zeros((frames + 1, classes))
    for frame in range(frames):
        for label in range(classes):
            totals[frame + 1, label] = totals[frame, label] + evidence[frame, label]
    starts, ends, labels, scores = [0][:0], [0][:0], [0][:0], [0.0][:0]
    for scale in range(len(lengths) - 1, -1, -1):
        length = min(lengths[scale], frames)
        flank, stride = max(length // 4, 1), max(length // STEPS_PER_WINDOW, 1)
        for step in range(0, frames - length + stride, stride):
            start = min(step, frames - length)
            end = start + length
            before, after = max(start - flank, 0), min(end + flank, frames)
            for label in range(classes):
                inside = totals[end, label] - totals[start, label]
                around = totals[after, label] - totals[before, label] - inside
                score = (inside / length - contrast * around / (2 * flank)) * weights[scale, label]
                if score >= least:
                    starts.append(start)
                    ends.append(end)
                    labels.append(label)
                    scores.append(score)
    return np.array(starts), np.array(ends), np.array(labels), np.array(scores)


@njit(cache=True)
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
