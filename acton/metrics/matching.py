"""The scores of unsupervised action segmentation, under a one-to-one match of actons and classes.

Each takes an array of non-negative ids per recording. Background is a class like any other.
"""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

from acton.metrics.information import contingency
from acton.metrics.overlap import overlapping_runs
from acton.motion.runs import run_bounds


def matched(truths: Sequence[np.ndarray], actons: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The actons as classes, by the one match over all recordings that gets the most frames right.

    An acton that is left over becomes a class that no frame has.
    """
    votes = contingency(np.concatenate(actons), np.concatenate(truths))
    classes = votes.shape[1] + np.arange(len(votes))
    rows, columns = linear_sum_assignment(votes, maximize=True)
    classes[rows] = columns
    return [classes[one] for one in actons]


def mean_over_frames(truths: Sequence[np.ndarray], guesses: Sequence[np.ndarray]) -> float:
    return float((np.concatenate(truths) == np.concatenate(guesses)).mean())


def edit_score(truths: Sequence[np.ndarray], guesses: Sequence[np.ndarray]) -> float:
    """1 - the Levenshtein distance between the runs / the longer run count, averaged over recordings."""
    sentences = ([one[run_bounds(one)[0]].tolist() for one in pair] for pair in zip(truths, guesses, strict=True))
    return float(np.mean([Levenshtein.normalized_similarity(truth, guess) for truth, guess in sentences]))


def overlap_f1(truths: Sequence[np.ndarray], guesses: Sequence[np.ndarray], overlap: float) -> float:
    """Each guessed run takes its best true run of the same class: a hit if it is the first with an IoU of `overlap`."""
    hits = sum(_runs_found(truth, guess, overlap) for truth, guess in zip(truths, guesses, strict=True))
    return 2 * hits / sum(len(run_bounds(one)[0]) for one in (*truths, *guesses))


def _runs_found(truth: np.ndarray, guess: np.ndarray, overlap: float) -> int:
    true_run, guess_run, iou = overlapping_runs(truth, guess)
    order = np.argsort(-iou, kind="stable")
    best = order[np.unique(guess_run[order], return_index=True)[1]]
    return len(np.unique(true_run[best[iou[best] >= overlap]]))
