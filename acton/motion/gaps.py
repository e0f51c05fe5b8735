"""Finding what was not really tracked, and filling short gaps."""

import numpy as np

from acton.motion.runs import run_bounds
from acton.motion.skeleton import Skeleton

LONGEST_FILLED_GAP_SECONDS = 0.5
LONGEST_JUMP_SECONDS = 0.1
JUMP_METRES_PER_SECOND, JUMP_RATIO = 6, 5
LARGEST_COORDINATE = 1e12
CODES = (-9999, 9999, -99999, 99999, -999999, 999999)
"""What exporters write for a missing number."""
POINT_CODES = (-1, -99, -999, 999)
"""These are ordinary coordinates too, so they count only in all of a joint's coordinates at once."""
FURTHEST_METRES = 4.0
"""From the middle of the body. The largest person that is believed reaches half as far."""


def blank_codes(positions: np.ndarray) -> None:
    """Makes NaN of every coordinate of a joint that has a NaN, an absurd number or a code for a missing one."""
    lowest, highest = positions.min(initial=0), positions.max(initial=0)
    if not max(-lowest, highest) < CODES[1]:
        unsound = ~(np.abs(positions) < LARGEST_COORDINATE) | np.isin(positions, np.array(CODES, positions.dtype))
        positions[unsound.any(-1)] = np.nan
    if (level := positions[..., 0] == positions[..., 1]).any():
        positions[
            level
            & (positions[..., 0] == positions[..., -1])
            & np.isin(positions[..., 0], np.array(POINT_CODES, positions.dtype))
        ] = np.nan


def blank_strays(positions: np.ndarray, skeleton: Skeleton) -> None:
    """Makes NaN of core joints that are impossibly far from the others. `positions` are in metres."""
    joints = [joint for point in skeleton.core for joint in point]
    if (
        len(joints) < 3
        or not positions.size
        or not np.fmax.reduce(positions, None) - np.fmin.reduce(positions, None) > FURTHEST_METRES
    ):
        return
    core = np.moveaxis(positions, -2, 0)[joints]
    if (suspects := (np.fmax.reduce(core) - np.fmin.reduce(core) > FURTHEST_METRES).any(-1)).any():
        poses, core = positions[suspects], core[:, suspects]
        far = (np.abs(core - np.nanmedian(core, 0)) > FURTHEST_METRES).any(-1, keepdims=True)
        poses[:, joints] = np.where(far, np.nan, core).swapaxes(0, 1)
        positions[suspects] = poses


def blank_zeros(positions: np.ndarray, roots: list[int]) -> None:
    """Trackers write zeros for a joint that they lost. `roots`, and any joint that the body is centred on, stay."""
    if not positions.all() and not np.asarray(positions.any(-1)).all():
        blank_zeros_except(positions, [*roots, *centre_joint(positions)])


def blank_zeros_except(positions: np.ndarray, genuine: list[int]) -> None:
    zero, present = _zero_and_present(positions)
    zero[..., genuine] &= ~present[..., None]
    positions[zero] = np.nan


def centre_joint(positions: np.ndarray) -> list[int]:
    """The joint that the body is centred on, if there is one."""
    zero, present = _zero_and_present(positions)
    if present.any() and len(fixed := np.flatnonzero(zero[present].all(0))) == 1:
        pose = positions[np.unravel_index(present.argmax(), present.shape)]
        tall = np.argmax(np.nanmax(pose, 0) - np.nanmin(pose, 0))
        if np.nanmin(pose[:, tall]) < -0.1 * np.nanmax(pose[:, tall]) < 0:
            return [int(fixed[0])]
    return []


def _zero_and_present(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The joints at the origin, and the poses that have a joint elsewhere."""
    zero = ~np.asarray(positions.any(-1))
    return zero, np.asarray((np.isfinite(positions[..., 0]) & ~zero).any(-1))


def drop_opening_jump(positions: np.ndarray, skeleton: Skeleton, fps: float) -> int:
    """Replaces a calibration pose, and the leap out of it, by the first real frame, whose number it returns."""
    joints, window = [point[0] for point in skeleton.core if point], max(round(LONGEST_JUMP_SECONDS * fps), 2)
    if not joints or positions.shape[1] < window + 3:
        return 0
    longest = 0
    for track in positions:
        opening = track[: 4 * window, joints]
        speeds = np.fmax.reduce(np.linalg.norm(np.diff(opening, axis=0), axis=-1), 1) * fps
        if not (leap := speeds[:window].max()) > JUMP_METRES_PER_SECOND:
            continue
        if not leap > JUMP_RATIO * (usual := np.median(speeds[window:])):
            continue
        # An exporter's smoothing spreads the leap over several frames.
        settled = int(np.flatnonzero(speeds[:window] > max(2 * usual, 1))[-1]) + 1
        # A tracker's glitch moves one limb, or leaps there and back.
        if (np.linalg.norm(opening[settled] - opening[0], axis=-1) > 0.2).sum() >= 4:
            track[:settled], longest = track[settled], max(longest, settled)
    return longest


def longest_filled_gap(fps: float) -> int:
    return int(LONGEST_FILLED_GAP_SECONDS * fps)


def fill_short_gaps(positions: np.ndarray, fps: float) -> np.ndarray:
    return fill_gaps(positions, longest_filled_gap(fps))


def fill_gaps(positions: np.ndarray, longest: int) -> np.ndarray:
    """Interpolates each joint of (people, frames, joints, dims) over gaps of up to `longest` frames."""
    if (finite := np.isfinite(positions)).all():
        return positions
    missing = ~finite.all(-1)
    filled = np.where(missing[..., None], np.nan, positions)
    for person, joint in np.argwhere(missing.any(1) & ~missing.all(1)):
        lost, track = missing[person, :, joint], filled[person, :, joint]
        starts, ends = run_bounds(lost)
        short = np.repeat(ends - starts <= longest, ends - starts)
        wanted, known = np.flatnonzero(lost & short), np.flatnonzero(~lost)
        for axis in range(track.shape[1]):
            track[wanted, axis] = np.interp(wanted, known, track[known, axis])
    return filled


class GapFiller:
    """`fill_short_gaps` for one person's frames as they arrive. A gap is held back until it closes or is too long."""

    def __init__(self, fps: float, before: np.ndarray) -> None:
        """`before` is (frames, joints, dims): what came before the first push, if anything."""
        self.fps, self.longest = fps, longest_filled_gap(fps)
        self._frames, self._given = before, len(before)

    def push(self, positions: np.ndarray, last: bool) -> np.ndarray:
        """The next frames that nothing later can change."""
        frames = np.concatenate([self._frames, positions])
        lost_for = np.logical_and.accumulate(np.isnan(frames[::-1, :, 0])).sum(0)
        end = max(len(frames) - (0 if last else lost_for[lost_for <= self.longest].max(initial=0)), self._given)
        filled = fill_short_gaps(frames[None], self.fps)[0, self._given : end]
        # With this much of the past, a long gap whose start is forgotten still looks long.
        self._given = min(end, self.longest + 1)
        self._frames = frames[end - self._given :].copy()
        return filled
