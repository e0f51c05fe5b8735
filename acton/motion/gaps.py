"""Finding what was not really tracked, and filling short gaps."""

import numpy as np

from acton.motion.runs import run_bounds
from acton.motion.skeleton import Skeleton

LONGEST_FILLED_GAP_SECONDS = 0.5
MOST_CALIBRATION_FRAMES = 3
JUMP_METRES, JUMP_RATIO = 0.2, 6


def blank_zeros(positions: np.ndarray, roots: list[int]) -> None:
    """Trackers write zeros for a joint that they lost. `roots`, and any joint that the body is centred on, stay."""
    zero = ~positions.any(-1)
    if not zero.any():
        return
    present = (np.isfinite(positions[..., 0]) & ~zero).any(-1)
    genuine = list(roots)
    if present.any() and len(fixed := np.flatnonzero(zero[present].all(0))) == 1:
        pose = positions[np.unravel_index(present.argmax(), present.shape)]
        tall = np.argmax(np.nanmax(pose, 0) - np.nanmin(pose, 0))
        if np.nanmin(pose[:, tall]) < -0.1 * np.nanmax(pose[:, tall]) < 0:
            genuine.append(fixed[0])
    zero[..., genuine] &= ~present[..., None]
    positions[zero] = np.nan


def drop_opening_jump(positions: np.ndarray, skeleton: Skeleton) -> int:
    """Replaces a calibration pose, which the motion leaves in one leap, by the first real frame. Gives its length."""
    joints = [joint for point in skeleton.core for joint in point]
    longest = 0
    for track in positions:
        opening = track[: MOST_CALIBRATION_FRAMES + 11, joints]
        if len(opening) < MOST_CALIBRATION_FRAMES + 3 or not joints:
            continue
        steps = np.fmax.reduce(np.linalg.norm(np.diff(opening, axis=0), axis=-1), 1)
        usual = np.median(steps[MOST_CALIBRATION_FRAMES:])
        leaps = np.flatnonzero(steps[:MOST_CALIBRATION_FRAMES] > np.maximum(JUMP_RATIO * usual, JUMP_METRES))
        # A tracker's glitch leaps there and back; a calibration pose is far from all that follows.
        if len(leaps) and np.fmax.reduce(np.linalg.norm(opening[leaps[-1] + 1] - opening[0], axis=-1)) > JUMP_METRES:
            frames = int(leaps[-1]) + 1
            track[:frames], longest = track[frames], max(longest, frames)
    return longest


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
