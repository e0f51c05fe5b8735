"""Whether actons keep their meaning on other recordings. Labels are ids, and 0 is no label."""

import numpy as np

from acton.metrics.information import contingency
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
    (true_starts, true_ends), (guess_starts, guess_ends) = run_bounds(truth), run_bounds(guess)
    starts, ends = run_bounds(truth * (guess.max() + 1) + guess)
    agreed = (truth[starts] == guess[starts]) & (truth[starts] != 0)
    starts, ends = starts[agreed], ends[agreed]
    true_run = np.searchsorted(true_starts, starts, "right") - 1
    guess_run = np.searchsorted(guess_starts, starts, "right") - 1
    union = (true_ends - true_starts)[true_run] + (guess_ends - guess_starts)[guess_run] - (ends - starts)
    hits = len(np.unique(true_run[ends - starts >= overlap * union]))
    runs = np.count_nonzero(truth[true_starts]) + np.count_nonzero(guess[guess_starts])
    return 2 * hits / runs if runs else float("nan")
