"""Which labelled recordings a segmenter is given, and the settings that their labels decide."""

import math
from collections.abc import Sequence

import numpy as np

from acton.corpora.corpus import Take
from acton.tasks.labels import classes_of, label_flags

OVERLAPPING_SHARE = 0.02
WINDOW_ACTIONS, SHORTEST_WINDOW, LONGEST_WINDOW = 7, 64, 1024


def labels_overlap(takes: Sequence[Take]) -> bool:
    """By design, that is, rather than by a slip of a few frames where one action ends and the next begins."""
    at_once = np.concatenate([label_flags(take, classes_of([take])).sum(1) for take in takes])
    return bool((at_once > 1).sum() > OVERLAPPING_SHARE * (at_once > 0).sum())


def smoothing_for(takes: Sequence[Take]) -> float:
    """Seconds: enough to mend a flicker, and too little to lose the briefer actions."""
    return min(float(np.quantile(_durations(takes), 0.25)) / 4, 1.0)


def window_for(takes: Sequence[Take], rate: float) -> int:
    """Frames at `rate`: an action with its neighbours, in whole steps of any encoder."""
    frames = WINDOW_ACTIONS * float(np.median(_durations(takes))) * rate
    return min(max(32 * round(frames / 32), SHORTEST_WINDOW), LONGEST_WINDOW)


def _durations(takes: Sequence[Take]) -> list[float]:
    return [(end - start) / take.recording.fps for take in takes for start, end, _ in take.intervals]


def labelled_share(takes: Sequence[Take], share: float, seed: int) -> list[Take]:
    """`share` of the takes that have labels, rounded up. The draw is the same for every encoder at one seed."""
    labelled = [take for take in takes if take.intervals]
    order = np.random.default_rng(seed).permutation(len(labelled))
    return [labelled[index] for index in np.sort(order[: math.ceil(round(share * len(labelled), 6))])]
