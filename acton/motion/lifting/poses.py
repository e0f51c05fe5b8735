"""Running a lifter over one person's poses, at any frame rate. A frame depends on a bounded reach around it."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from acton.motion.repair.completion import is_enough
from acton.motion.repair.pipeline import BEHIND_SECONDS, Repaired, repair, unhidden_ahead_frames
from acton.motion.skeleton import OTHER_SIDE

if TYPE_CHECKING:
    from acton.motion.lifting.network import LifterNetwork

CHUNK_STEPS = 2000


def lift_poses(network: LifterNetwork, points: np.ndarray, fps: float) -> Repaired:
    """(frames, core joints, 2) in metres -> 3D poses, with what was repaired on the way.

    The hips keep their place in the picture, at a depth of 0. Frames that show too little of a body are NaN.
    """
    result = repair(points, fps)
    points = np.where(result.hidden[..., None], np.nan, result.poses)
    shown = is_enough(~np.isnan(points[..., 0]))
    points[~shown] = np.nan
    stride = network.stride_frames(fps)
    poses, hips = np.empty((*points.shape[:2], 3)), np.zeros((len(points), 1, 3))
    # Each frame is lifted with those that lie whole steps away from it, so nothing has to be resampled.
    for phase in range(min(stride, len(points))):
        poses[phase::stride], hips[phase::stride, 0, :2] = _lifted_steps(network, points[phase::stride])
    return result._replace(poses=np.where(shown[:, None, None], _blended(poses, shown, stride // 2) + hips, np.nan))


def reach_frames(network: LifterNetwork, fps: float) -> tuple[int, int]:
    """How many earlier and later frames the result for a frame depends on."""
    stride = network.stride_frames(fps)
    behind, ahead = (steps * stride + stride // 2 for steps in network.reach)
    return behind + math.ceil(BEHIND_SECONDS * fps), ahead + unhidden_ahead_frames(fps)


def _lifted_steps(network: LifterNetwork, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of lifting the picture and its mirror image, a chunk at a time."""
    import torch

    (behind, ahead), poses, hips = network.reach, [], []
    for start in range(0, len(points), CHUNK_STEPS):
        first = max(start - behind, 0)
        chunk, kept = points[first : start + CHUNK_STEPS + ahead], np.s_[start - first : start - first + CHUNK_STEPS]
        place = np.nan_to_num(np.fmax.reduce(chunk, 1))  # taken out, since float32 is coarse far from the origin
        chunk = chunk - place[:, None]
        with torch.no_grad():
            both = torch.from_numpy(np.stack([chunk, _mirrored(chunk)])).to(network.head.weight)
            lifted, centres = (output.cpu().numpy() for output in network(both))
        poses.append((lifted[0] + _mirrored(lifted[1]))[kept] / 2)
        hips.append((place + (centres[0] + centres[1] * [-1, 1]) / 2)[kept])
    return np.concatenate(poses), np.concatenate(hips)


def _mirrored(poses: np.ndarray) -> np.ndarray:
    return np.asarray(poses[:, OTHER_SIDE] * [-1, 1, 1][: poses.shape[-1]])


def _blended(poses: np.ndarray, shown: np.ndarray, radius: int) -> np.ndarray:
    """Neighbouring frames were lifted apart from each other, and would jitter."""
    window, weights = np.hanning(2 * radius + 3)[1:-1], shown[:, None, None].astype(float)
    padded = (np.pad(x, [(radius, radius), (0, 0), (0, 0)]) for x in (poses * weights, weights))
    sums, totals = (sliding_window_view(x, len(window), 0) @ window for x in padded)
    return np.asarray(sums / np.maximum(totals, 1e-9))
