"""Finding joints that a tracker threw off: by a leap there and back, or by the length of their bone."""

import numpy as np
from numba import njit

from acton.motion.skeleton import CORE_JOINTS

LONGEST_SPIKE_SECONDS = 0.1
SPIKE_METRES = 0.05
"""The least leap, where the motion around it is perfectly smooth. Noise and fast turns raise it."""
ANCHORS = 3
"""Frames on either side of a spike, which give the speed and acceleration there."""

LIMB_BONES = np.array(
    [
        (CORE_JOINTS.index(f"{side}_{start}"), CORE_JOINTS.index(f"{side}_{end}"))
        for side in ("left", "right")
        for start, end in [("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle")]
    ]
)
LENGTH_MEMORY_SECONDS = 1.0
STRETCH_RATIO = 1.7
"""A bone so many times longer or shorter than it has lately been is wrong. A Kinect's vary by less."""


def longest_spike(fps: float) -> int:
    return max(int(LONGEST_SPIKE_SECONDS * fps + 1e-6), 1)


@njit(cache=True, nogil=True)
def find_spikes(poses: np.ndarray, longest: int) -> np.ndarray:
    """(frames, joints): runs of up to `longest` frames that a joint leaps into, and leaps out of the way it came."""
    frames, joints, dims = poses.shape
    bends, sizes = np.zeros((frames, joints, dims)), np.zeros((frames, joints))
    for frame in range(1, frames - 1):
        for joint in range(joints):
            square = 0.0
            for axis in range(dims):
                bend = poses[frame - 1, joint, axis] - 2 * poses[frame, joint, axis] + poses[frame + 1, joint, axis]
                bends[frame, joint, axis] = bend
                square += bend * bend
            sizes[frame, joint] = np.sqrt(square)
    spikes = np.zeros((frames, joints), np.bool_)
    for start in range(ANCHORS, frames):
        for joint in range(joints):
            if not sizes[start - 1, joint] > SPIKE_METRES:
                continue
            for end in range(start + 1, min(start + longest, frames - ANCHORS) + 1):
                agreement, turn = 0.0, 0.0
                for axis in range(dims):
                    agreement += bends[start - 1, joint, axis] * bends[end, joint, axis]
                    before = poses[start - 1, joint, axis] - poses[start - 2, joint, axis]
                    turn += (poses[end + 1, joint, axis] - poses[end, joint, axis] - before) ** 2
                entering, leaving = sizes[start - 1, joint], sizes[end, joint]
                least = SPIKE_METRES + sizes[start - 2, joint] + sizes[end + 1, joint] + np.sqrt(turn) / 2
                if min(entering, leaving) > least and agreement > entering * leaving / 2:
                    spikes[start:end, joint] = True
                    break
    return spikes


@njit(cache=True, nogil=True)
def find_stretched(poses: np.ndarray, bones: np.ndarray, memory: int) -> np.ndarray:
    """(frames, joints): the far ends of 3D `bones` whose length is far from their last `memory` frames'."""
    frames = len(poses)
    stretched, logs, limit = np.zeros(poses.shape[:2], np.bool_), np.empty(frames), 2 * np.log(STRETCH_RATIO)
    for bone in range(len(bones)):
        start, end, total, count = bones[bone, 0], bones[bone, 1], 0.0, 0
        for frame in range(frames):
            square = 1e-6
            for axis in range(3):
                square += (poses[frame, end, axis] - poses[frame, start, axis]) ** 2
            logs[frame] = np.nan if stretched[frame, start] else np.log(square)
            if not np.isnan(logs[frame]):
                stretched[frame, end] = 4 * count > memory and abs(logs[frame] - total / count) > limit
                total, count = total + logs[frame], count + 1
            if frame >= memory and not np.isnan(logs[frame - memory]):
                total, count = total - logs[frame - memory], count - 1
    return stretched
