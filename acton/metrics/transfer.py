"""Whether actons keep their meaning on other recordings. Labels are ids, and 0 is no label."""

import numpy as np

from acton.metrics.information import contingency
from acton.metrics.overlap import overlapping_runs
from acton.motion.runs import run_bounds


def acton_meanings(actons: np.ndarray, labels: np.ndarray, size: int) -> np.ndarray:
    """(size,) each acton's commonest label: of equals, the one seen first; 0 for an acton never seen."""
    votes = contingency(actons, labels)
    winning = np.flatnonzero(votes[actons, labels] == votes.max(1)[actons])
    seen, first = np.unique(actons[winning], return_index=True)
    meanings = np.zeros(size, int)
    meanings[seen] = labels[winning[first]]
    return meanings


def transfer_accuracy(truth: np.ndarray, guess: np.ndarray, known_labels: np.ndarray) -> float:
    """Frame accuracy over the frames whose label could have been learned; NaN if there are none."""
    scored = np.isin(truth, known_labels)
    return float((truth == guess)[scored].mean()) if scored.any() else float("nan")


def segment_f1(truth: np.ndarray, guess: np.ndarray, overlap: float = 0.5) -> float:
    """F1 of labelled runs: a true run is found if a guessed one of its label reaches `overlap` (from 0.5) in IoU.

    To score several recordings, join them with a 0 between.
    """
    true_labels, guessed_labels = (labels[run_bounds(labels)[0]] for labels in (truth, guess))
    true_run, _, iou = overlapping_runs(truth, guess)
    hits = np.count_nonzero(true_labels[np.unique(true_run[iou >= overlap])])
    runs = np.count_nonzero(true_labels) + np.count_nonzero(guessed_labels)
    return float(2 * hits / runs) if runs else float("nan")
