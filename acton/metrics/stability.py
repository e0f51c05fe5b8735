"""How far two lexicons agree on the same frames, whatever they call their actons."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score

from acton.metrics.information import contingency

MOST_FRAMES = 100_000
"""More are sampled down, since the adjustment for chance takes O(K x frames)."""


def matched_overlaps(actons: np.ndarray, others: np.ndarray, size: int) -> np.ndarray:
    """(size,) each acton's IoU in frames with its partner, under the one-to-one match with the greatest sum."""
    shared = contingency(actons, others)
    iou = shared / np.maximum(shared.sum(0) + shared.sum(1)[:, None] - shared, 1)
    rows, columns = linear_sum_assignment(iou, maximize=True)
    overlaps = np.zeros(size)
    overlaps[rows] = iou[rows, columns]
    return overlaps


def adjusted_mutual_information(actons: np.ndarray, others: np.ndarray) -> float:
    """1 for the same division of the frames, and about 0 for an unrelated one."""
    frames = np.random.default_rng(0).choice(len(actons), min(len(actons), MOST_FRAMES), replace=False)
    return float(adjusted_mutual_info_score(actons[frames], others[frames]))


def cohens_kappa(actons: np.ndarray, others: np.ndarray) -> float:
    """Agreement beyond chance, over the frames that have an acton in the first. It is 0 where one acton is all.

    A frame that has none in the second agrees with nothing.
    """
    actons, others = actons[actons >= 0], others[actons >= 0]
    size = max(actons.max(initial=0), others.max(initial=0)) + 1
    counts = (np.bincount(each[each >= 0], minlength=size) for each in (actons, others))
    chance = np.dot(*counts) / max(len(actons), 1) ** 2
    return float(((actons == others).mean() - chance) / (1 - chance)) if len(actons) and chance < 1 else 0.0
