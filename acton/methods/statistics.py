"""Statistics of one clip's poses under a Hann window, for the methods that have no network.

They are compiled loops on the CPU: as tensor operations, a short clip's time goes mostly on calling them.
Arrays are float32, with frames first.
"""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit

from acton.motion.skeleton import CORE_JOINTS

LEFT, RIGHT = (tuple(CORE_JOINTS.index(f"{side}_{part}") for part in ("hip", "shoulder")) for side in ("left", "right"))
STILL_DEVIATION, STILL_SPEED = np.float32(0.25), np.float32(1.3)
"""In torsos, and torsos a second. A component that moves less has a coordination near 0, rather than that of noise."""
kernel = njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "arcp"}, error_model="numpy")


def window_statistics(
    poses: np.ndarray,
    speeds: np.ndarray,
    radii: Sequence[int],
    pose_weight: float,
    ahead: int | None = None,
    least_deviation: float = 1e-3,
    least_speed: float = 0.0,
) -> list[np.ndarray]:
    """For each radius, (frames, 3 * coordinates): their means, and the roots of their deviations and mean speeds."""
    moments = np.concatenate([poses, poses * poses, np.abs(speeds)], 1)
    settings = np.array([pose_weight, least_deviation**2, least_speed], np.float32)
    return [_roots(windowed(moments, radius, radius if ahead is None else ahead, 1), settings) for radius in radii]


def coordination(places: np.ndarray, speeds: np.ndarray, radius: int, ahead: int) -> np.ndarray:
    """Twice (frames, components) -> (frames, components squared): which move at once, and which leads.

    On and above the diagonal is the correlation of two components' velocities. Below it is the area that their joint
    path sweeps, which is 1 where one leads by a quarter of a cycle and -1 where the other does. Tempo changes neither.
    """
    return _correlations(windowed(_products(places, speeds), radius, ahead, 1), places.shape[1])


@kernel
def windowed(x: np.ndarray, radius: int, ahead: int, stride: int) -> np.ndarray:
    """At every `stride`-th frame, the mean over the frames that exist from `radius` before it to `ahead` after."""
    frames, width = x.shape
    means, window = np.zeros((-(-frames // stride), width), np.float32), np.zeros(2 * radius + 4, np.float32)
    for tap in range(radius + min(radius, ahead) + 1):
        window[tap] = math.sin(math.pi * (tap + 1) / (2 * radius + 2)) ** 2
    for step in range(len(means)):
        start, total, mean = step * stride - radius, np.float32(0), means[step]
        end = min(start + radius + min(radius, ahead) + 1, frames)
        for frame in range(max(start, 0), end, 4):  # four at a time, which spares three loads and stores of the sum
            a, b, c, d = x[frame], x[min(frame + 1, end - 1)], x[min(frame + 2, end - 1)], x[min(frame + 3, end - 1)]
            tap = frame - start
            p, q = window[tap], window[tap + 1] * (frame + 1 < end)
            r, s = window[tap + 2] * (frame + 2 < end), window[tap + 3] * (frame + 3 < end)
            total += p + q + r + s
            for column in range(width):
                mean[column] += p * a[column] + q * b[column] + r * c[column] + s * d[column]
        for column in range(width):
            mean[column] /= total
    return means


@kernel
def facing_ahead(poses: np.ndarray, memory: int, scale: float) -> np.ndarray:
    """Core poses -> (frames, coordinates), scaled, about the hips, and turned by the heading of `memory` + 1 frames."""
    frames, joints, dims = poses.shape
    result, lefts = np.empty((frames, joints * dims), np.float32), np.zeros((frames + 1, 2))
    for frame in range(frames):
        pose, row = poses[frame], result[frame]
        for axis in range(dims):
            hips = (pose[LEFT[0], axis] + pose[RIGHT[0], axis]) / 2
            for joint in range(joints):
                row[joint * dims + axis] = scale * (pose[joint, axis] - hips)
        if dims == 3:
            for column in range(2):
                left = pose[LEFT[0], 2 * column] + pose[LEFT[1], 2 * column]
                right = pose[RIGHT[0], 2 * column] + pose[RIGHT[1], 2 * column]
                lefts[frame + 1, column] = lefts[frame, column] + left - right
            first = max(frame - memory, 0)
            angle = math.atan2(lefts[frame + 1, 1] - lefts[first, 1], lefts[frame + 1, 0] - lefts[first, 0])
            cos, sin = math.cos(angle), math.sin(angle)
            for at in range(0, 3 * joints, 3):
                row[at], row[at + 2] = cos * row[at] + sin * row[at + 2], cos * row[at + 2] - sin * row[at]
    return result


@kernel
def speeds_of(poses: np.ndarray, rate: float) -> np.ndarray:
    """Central differences per second, and one-sided ones at the ends."""
    speeds = np.empty_like(poses)
    for frame in range(len(poses)):
        before, after = max(frame - 1, 0), min(frame + 1, len(poses) - 1)
        scale = np.float32(rate / max(after - before, 1))
        for column in range(poses.shape[1]):
            speeds[frame, column] = (poses[after, column] - poses[before, column]) * scale
    return speeds


@kernel
def unit_rows(rows: np.ndarray, stride: int, frames: int) -> np.ndarray:
    """Rows that were taken at every `stride`-th frame -> every frame's, interpolated and at unit length."""
    result = np.empty((frames, rows.shape[1]), np.float32)
    for frame in range(frames):
        before, after, row = rows[frame // stride], rows[min(frame // stride + 1, len(rows) - 1)], result[frame]
        share, square = np.float32(frame % stride / stride), np.float32(1e-24)
        for column in range(len(row)):
            row[column] = before[column] + share * (after[column] - before[column])
            square += row[column] * row[column]
        scale = np.float32(1) / np.sqrt(square)
        for column in range(len(row)):
            row[column] *= scale
    return result


@kernel
def _roots(moments: np.ndarray, settings: np.ndarray) -> np.ndarray:
    pose_weight, least_variance, least_speed = settings[0], settings[1], settings[2]
    count, result = moments.shape[1] // 3, np.empty_like(moments)
    for frame in range(len(moments)):
        mean, square, speed = moments[frame, :count], moments[frame, count:], moments[frame, 2 * count :]
        pose, deviation, pace = result[frame, :count], result[frame, count:], result[frame, 2 * count :]
        for column in range(count):
            pose[column] = pose_weight * mean[column]
            deviation[column] = np.sqrt(np.sqrt(max(square[column] - mean[column] * mean[column], least_variance)))
            pace[column] = np.sqrt(max(speed[column], least_speed))
    return result


@kernel
def _products(places: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    """Per frame, rows of `count`: the square matrix's, then places, their squares and speeds."""
    frames, count = places.shape
    result = np.empty((frames, count + 3, count), np.float32)
    for frame in range(frames):
        place, speed, rows = places[frame], speeds[frame], result[frame]
        for a in range(count):
            for b in range(count):
                rows[a, b] = speed[a] * speed[b] if b >= a else place[a] * speed[b] - place[b] * speed[a]
            rows[count, a], rows[count + 1, a], rows[count + 2, a] = place[a], place[a] * place[a], speed[a]
    return result.reshape(frames, -1)


@kernel
def _correlations(means: np.ndarray, count: int) -> np.ndarray:
    result = np.empty((len(means), count, count), np.float32)
    deviation, pace = np.empty(count, np.float32), np.empty(count, np.float32)
    for frame in range(len(means)):
        rows, out = means[frame].reshape(count + 3, count), result[frame]
        place, speed = rows[count], rows[count + 2]
        for a in range(count):
            deviation[a] = np.sqrt(max(rows[count + 1, a] - place[a] ** 2, 0) + STILL_DEVIATION**2)
            pace[a] = np.sqrt(rows[a, a] + STILL_SPEED**2)
        for a in range(count):
            for b in range(count):
                swept = rows[a, b] - place[a] * speed[b] + place[b] * speed[a]
                usual = pace[a] * pace[b] if b >= a else deviation[a] * pace[b] + deviation[b] * pace[a]
                out[a, b] = (rows[a, b] if b >= a else swept) / usual
    return result.reshape(len(means), -1)
