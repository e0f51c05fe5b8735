"""The frames between two instances: bones swing from one pose to the next, no faster than the corpus moves."""

import math

import numpy as np

from acton.errors import ActonError
from acton.motion.geometry import norms, unit
from acton.tasks.composition.library import ClipLibrary, joint_speeds
from acton.tasks.rig import Motion, level

SHORTEST_SECONDS, LONGEST_SECONDS = 0.15, 30
GROWTH = 1.3
MOMENTA = (1.0, 0.85, 0.7, 0.5, 0.25)
"""The share of each side's velocity that runs on into a join, at each try. Later tries have none."""
COASTING_SECONDS = 0.1
MARGIN = 0.98
"""Of the speed limit, so that rounding in a file can't cross it."""


def join(before: Motion, after: Motion, library: ClipLibrary) -> tuple[Motion, Motion]:
    """The fewest frames that lead from `before` to `after`, and `after` moved to where they end."""
    leaving, coming = before.at(slice(-2, None)), after.at(slice(2))
    drift = level(np.diff(leaving.root, axis=0)[0] + np.diff(coming.root, axis=0)[0]) / 2
    steps, momenta = max(round(SHORTEST_SECONDS * library.fps), 2), iter(MOMENTA)
    while steps <= LONGEST_SECONDS * library.fps:
        momentum = next(momenta, 0.0)
        shift = level(leaving.root[1] - coming.root[0]) + momentum * steps * drift
        bridge = _bridge(leaving, coming._replace(root=coming.root + shift), steps, momentum, library.fps)
        if (joint_speeds(library.rig.poses(bridge), library.fps) <= MARGIN * library.speed_limits).all():
            return bridge.at(slice(1, -1)), after._replace(root=after.root + shift)
        steps = math.ceil(GROWTH * steps)
    raise ActonError(f"it moves too little: at its speeds, a join would take over {LONGEST_SECONDS} s.")


def _bridge(leaving: Motion, coming: Motion, steps: int, momentum: float, fps: float) -> Motion:
    """From the last frame of `leaving` to the first of `coming`, both included. A short one is a Hermite curve."""
    time = np.linspace(0, 1, steps + 1)
    eased, fading = time**2 * (3 - 2 * time), max(steps / (COASTING_SECONDS * fps), 2)
    carried = momentum * steps * np.c_[time * (1 - time) ** fading, (time - 1) * time**fading]

    def coasting(last: np.ndarray, first: np.ndarray) -> np.ndarray:
        return np.tensordot(carried, np.stack([last[1] - last[0], first[1] - first[0]]), 1)

    root = leaving.root[1] + eased[:, None] * (coming.root[0] - leaving.root[1]) + coasting(leaving.root, coming.root)
    directions = _swung(leaving.directions[1], coming.directions[0], eased)
    return Motion(root, unit(directions + coasting(leaving.directions, coming.directions)))


def _swung(start: np.ndarray, end: np.ndarray, progress: np.ndarray) -> np.ndarray:
    """Along great circles."""
    cosines = (start * end).sum(-1, keepdims=True)
    across = end - cosines * start
    angles = np.arctan2(norms(across)[:, None], cosines) * progress[:, None, None]
    # Between opposite directions, any way round will do.
    aside = np.eye(start.shape[1])[np.abs(start).argmin(1)]
    aside -= (aside * start).sum(-1, keepdims=True) * start
    across = np.where((norms(across)[:, None] < 1e-5) & (cosines < 0), aside, across)
    return np.cos(angles) * start + np.sin(angles) * unit(across)
