"""The core body without its size or its place and, if asked, without its build and the camera's tilt.

Each is measured over the recent past only, so a frame does not depend on the rest of its recording.
"""

import math

import numpy as np
from numba import njit

from acton.motion.figure import BONE_LENGTHS, BONES, MIDPOINTS
from acton.motion.geometry import ADULT_SIZE, SIZE_BONES
from acton.motion.skeleton import CORE_JOINTS

SIZE_SECONDS, LEVEL_SECONDS = 2.0, 6.0
MOST_RESHAPING = 2.5
"""Of one bone, relative to the whole body. It keeps a bone of almost no length from becoming pure noise."""
UPRIGHT, LYING = math.cos(math.radians(40)), math.cos(math.radians(60))
"""A body that leans further than the first says less about the vertical, and beyond the second nothing."""

POINTS = (*CORE_JOINTS, *MIDPOINTS)
JOINTS = len(CORE_JOINTS)
PELVIS, NECK, LEFT_ANKLE, RIGHT_ANKLE = map(POINTS.index, ("pelvis", "neck", "left_ankle", "right_ankle"))
MIDDLES = np.array([[POINTS.index(name) for name in pair] for pair in MIDPOINTS.values()])
LINKS = np.array([(POINTS.index(start), POINTS.index(end)) for end, start in BONES.items()])
SIZE_LINKS = np.array([[POINTS.index(name) for name in bone] for bone in SIZE_BONES])


def at_standard_size(poses: np.ndarray, rate: float, on_figure: bool) -> np.ndarray:
    """(frames, core joints, dims) as float32. With `on_figure`, level and, in 3D, with the standard figure's bones."""
    memory, level = max(round(SIZE_SECONDS * rate), 1), max(round(LEVEL_SECONDS * rate), 1) * on_figure
    poses = np.ascontiguousarray(poses, np.float64)
    return _standardised(poses, memory, level, on_figure and poses.shape[-1] == 3)


def memory_frames(rate: float, on_figure: bool) -> int:
    return max(round(SIZE_SECONDS * rate), 1) + max(round(LEVEL_SECONDS * rate), 1) * on_figure


@njit(cache=True, nogil=True, error_model="numpy")
def _standardised(poses: np.ndarray, memory: int, level_memory: int, reshaped: bool) -> np.ndarray:
    frames, _, dims = poses.shape
    result, points, shaped = np.empty(poses.shape, np.float32), np.zeros((len(POINTS), 3)), np.zeros((len(POINTS), 3))
    # Each sum has a ring of what it holds. The last of the lengths is the whole body's size.
    lengths, length_sums = np.zeros((memory, len(LINKS) + 1)), np.zeros(len(LINKS) + 1)
    ups, up_sum = np.zeros((max(level_memory, 1), 3)), np.zeros(3)
    path, hips, turn = np.zeros(3), np.zeros(3), np.eye(3)
    for frame in range(frames):
        for axis in range(dims):
            for joint in range(JOINTS):
                points[joint, axis] = poses[frame, joint, axis]
            for middle in range(len(MIDDLES)):
                points[JOINTS + middle, axis] = (
                    points[MIDDLES[middle, 0], axis] + points[MIDDLES[middle, 1], axis]
                ) / 2
        count, size = min(frame + 1, memory), 0.0
        for link in range(len(SIZE_LINKS)):
            size += _distance(points, SIZE_LINKS[link, 0], SIZE_LINKS[link, 1])
        size = _summed(lengths, length_sums, frame, len(LINKS), size) / count / ADULT_SIZE
        for link in range(len(LINKS)):
            start, end, scale = LINKS[link, 0], LINKS[link, 1], 1.0
            if reshaped:
                own = _summed(lengths, length_sums, frame, link, _distance(points, start, end)) / count
                scale = min(max(BONE_LENGTHS[link] * size / max(own, 1e-9), 1 / MOST_RESHAPING), MOST_RESHAPING)
            for axis in range(3):
                shaped[end, axis] = shaped[start, axis] + (points[end, axis] - points[start, axis]) * (scale / size)
        if level_memory:
            _level(shaped, ups, up_sum, frame, turn)
        for axis in range(3):
            hips[axis] = (points[PELVIS, axis] - hips[axis]) / size * (frame > 0)
        # Scaling the steps rather than the positions keeps the path free of where the origin was.
        for axis in range(dims):
            x, y, z = turn[axis, 0], turn[axis, 1], turn[axis, 2]
            path[axis] += x * hips[0] + y * hips[1] + z * hips[2]
            for joint in range(JOINTS):
                result[frame, joint, axis] = (
                    path[axis] + x * shaped[joint, 0] + y * shaped[joint, 1] + z * shaped[joint, 2]
                )
        for axis in range(3):
            hips[axis] = points[PELVIS, axis]
    return result


@njit(inline="always")
def _distance(points: np.ndarray, a: int, b: int) -> float:
    return math.sqrt(
        (points[a, 0] - points[b, 0]) ** 2 + (points[a, 1] - points[b, 1]) ** 2 + (points[a, 2] - points[b, 2]) ** 2
    )


@njit(inline="always")
def _summed(ring: np.ndarray, sums: np.ndarray, frame: int, column: int, value: float) -> float:
    """A column's sum over the ring's frames, with `value` as the latest."""
    row = frame % len(ring)
    sums[column] += value - ring[row, column]
    ring[row, column] = value
    return float(sums[column])


@njit(inline="always")
def _level(points: np.ndarray, ring: np.ndarray, sums: np.ndarray, frame: int, turn: np.ndarray) -> None:
    """Sets `turn` to the least rotation that makes the recent mean of the line from feet to neck vertical.

    Somebody on their feet has to keep that line vertical on average, or fall over.
    """
    x = points[NECK, 0] - (points[LEFT_ANKLE, 0] + points[RIGHT_ANKLE, 0]) / 2
    y = points[NECK, 1] - (points[LEFT_ANKLE, 1] + points[RIGHT_ANKLE, 1]) / 2
    z = points[NECK, 2] - (points[LEFT_ANKLE, 2] + points[RIGHT_ANKLE, 2]) / 2
    weight = min(max((y / math.sqrt(x * x + y * y + z * z + 1e-12) - LYING) / (UPRIGHT - LYING), 0.0), 1.0)
    x = _summed(ring, sums, frame, 0, weight * x)
    y = _summed(ring, sums, frame, 1, weight * y + (1 - weight) * 0.1)
    z = _summed(ring, sums, frame, 2, weight * z)
    length = math.sqrt(x * x + y * y + z * z)
    x, y, z = x / length, y / length, z / length
    turn[0, 0], turn[0, 1], turn[0, 2] = 1 - x * x / (1 + y), -x, -x * z / (1 + y)
    turn[1, 0], turn[1, 1], turn[1, 2] = x, y, z
    turn[2, 0], turn[2, 1], turn[2, 2] = -x * z / (1 + y), -z, 1 - z * z / (1 + y)
