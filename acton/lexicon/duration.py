"""Finding the switching penalty that gives actons the duration a user asks for."""

from collections.abc import Sequence

import numpy as np

from acton.lexicon.decoding import best_path
from acton.motion.runs import run_bounds

HALVINGS = 9
SPAN = 1e4
"""The search reaches this factor either side of a frame's usual squared distance."""


def penalty_for(distances: Sequence[np.ndarray], frames: float) -> float:
    """About the least penalty at which the median segment lasts `frames`; 0 if it does so with none.

    `distances` are (frames, K) for several runs of consecutive frames. They are decoded exactly, whatever lag will be
    used: a short lag leaves fragments, and outweighing those would take far too high a penalty.
    """

    def is_enough(penalty: float) -> bool:
        bounds = [run_bounds(best_path(one, penalty, None)) for one in distances]
        return bool(np.median(np.concatenate([ends - starts for starts, ends in bounds])) >= frames)

    if is_enough(0.0):
        return 0.0
    usual = float(np.mean([one.min(1).mean() + 1e-3 * one.mean() for one in distances]))
    low, high = usual / SPAN, usual * SPAN
    for _ in range(HALVINGS):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return float(high)
