"""Filling short tracking gaps."""

import numpy as np

from acton.motion.runs import run_bounds

LONGEST_FILLED_GAP_SECONDS = 0.5


def fill_short_gaps(positions: np.ndarray, fps: float) -> np.ndarray:
    """Interpolates each joint of (people, frames, joints, dims) over its short gaps. Longer ones stay NaN."""
    missing = ~np.isfinite(positions).all(-1)
    if not missing.any():
        return positions
    filled = np.where(missing[..., None], np.nan, positions)
    for person, joint in np.argwhere(missing.any(1) & ~missing.all(1)):
        lost, track = missing[person, :, joint], filled[person, :, joint]
        starts, ends = run_bounds(lost)
        short = np.repeat(ends - starts <= LONGEST_FILLED_GAP_SECONDS * fps, ends - starts)
        wanted, known = np.flatnonzero(lost & short), np.flatnonzero(~lost)
        for axis in range(track.shape[1]):
            track[wanted, axis] = np.interp(wanted, known, track[known, axis])
    return filled
