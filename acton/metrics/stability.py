"""How far two lexicons agree on the same frames, whatever they call their actons."""

import math

import numpy as np
from numba import njit
from scipy.optimize import linear_sum_assignment

from acton.metrics.information import contingency, entropy

TAIL_DEVIATIONS = 10
"""A count that is further from its mean has no chance worth adding up."""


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
    joint = contingency(actons, others)
    rows, columns = joint.sum(1), joint.sum(0)
    mean, chance = (entropy(rows) + entropy(columns)) / 2, _expected_information(rows, columns)
    return (2 * mean - entropy(joint) - chance) / (mean - chance) if mean - chance > 1e-9 else 1.0


@njit(cache=True)
def _expected_information(rows: np.ndarray, columns: np.ndarray) -> float:
    """In bits, of random tables with these totals (Vinh et al. 2010). scikit-learn's takes seconds."""
    total, expected = rows.sum(), 0.0
    logs = np.array([math.lgamma(count + 1) for count in range(total + 1)])
    for a in rows:
        for b in columns:
            usual, ways = a * b / total, logs[a] + logs[b] + logs[total - a] + logs[total - b] - logs[total]
            reach = TAIL_DEVIATIONS * (math.sqrt(usual) + 1)
            for n in range(max(a + b - total, 1, int(usual - reach)), min(a, b, int(usual + reach)) + 1):
                chance = math.exp(ways - logs[n] - logs[a - n] - logs[b - n] - logs[total - a - b + n])
                expected += chance * n / total * math.log2(n / usual)
    return expected


def cohens_kappa(actons: np.ndarray, others: np.ndarray) -> float:
    """Agreement beyond chance, over the frames that have an acton in the first. It is 0 where one acton is all.

    A frame that has none in the second agrees with nothing.
    """
    actons, others = actons[actons >= 0], others[actons >= 0]
    size = max(actons.max(initial=0), others.max(initial=0)) + 1
    counts = (np.bincount(each[each >= 0], minlength=size) for each in (actons, others))
    chance = np.dot(*counts) / max(len(actons), 1) ** 2
    return float(((actons == others).mean() - chance) / (1 - chance)) if len(actons) and chance < 1 else 0.0
