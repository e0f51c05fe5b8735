"""Pieces of motion, made ready to draw: the core body, at one size, standing on the floor."""

import math
from dataclasses import dataclass

import numpy as np

from acton.motion.geometry import body_size, hip_centre, leftward
from acton.motion.proportions import core_poses
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE, CORE_JOINTS

LIMBS = [
    [CORE_JOINTS.index(f"{side}_{part}") for part in parts]
    for side in ("right", "left")
    for parts in (("hip", "knee", "ankle"), ("shoulder", "elbow", "wrist"))
]
"""Chains of joints: the right leg and arm, then the left."""
TORSO = [CORE_JOINTS.index(name) for name in ("left_shoulder", "right_shoulder", "right_hip", "left_hip")]
HEAD = CORE_JOINTS.index("head")
ANKLE_HEIGHT = 0.07
MISSING_JOINT = -128
VIEW_ANGLE = 0.4
"""Radians from the front: enough to show steps and reaches that go forwards."""


@dataclass(frozen=True, eq=False)
class GalleryClip:
    poses: np.ndarray
    """(poses, core joints, 3), NaN where a joint is missing, or the torso is. 2D motion has a depth of zero."""
    stride: int
    """Source frames from one pose to the next."""
    size: float
    """Of the body, where a typical adult is 1."""
    floor: float
    heading: float
    """The turn about the vertical that shows the body, on average, from `VIEW_ANGLE`."""

    @classmethod
    def of(cls, recording: Recording, body: int, start: int, end: int, stride: int) -> GalleryClip:
        core = core_poses(recording.positions[body, start:end:stride], recording.skeleton)
        poses = np.pad(np.stack(list(core.values()), 1), [(0, 0), (0, 0), (0, 3 - recording.dims)])
        sizes, seen = body_size(poses, CORE), np.isfinite(poses[:, TORSO]).all((1, 2))
        poses[~(seen := seen & (sizes != 0))] = np.nan
        if not seen.any():
            return cls(poses, stride, 1.0, 0.0, 0.0)
        size = float(np.median(known)) if len(known := sizes[seen & (sizes > 0)]) else 1.0
        left, lowest = leftward(poses[seen], CORE).mean(0), np.sort(np.nanmin(poses[seen, :, 1], 1))
        floor = float(lowest[len(lowest) // 20]) - ANKLE_HEIGHT * size
        return cls(poses, stride, size, floor, math.atan2(left[2], left[0]) + VIEW_ANGLE if recording.dims == 3 else 0)

    def flat(self) -> np.ndarray:
        """(poses, core joints, 2) as the gallery shows it: at a standard size, about the middle of its path."""
        x, y, z = (self.poses - np.nan_to_num(hip_centre(self.poses, CORE)[len(self.poses) // 2]) * [1, 0, 1]).T
        across = math.cos(self.heading) * x + math.sin(self.heading) * z
        return np.stack([across, y - self.floor]).T / self.size

    def quantised(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The hips' path as float32, the joints about it as int8, and the metres in one of their steps."""
        hips = hip_centre(self.poses, CORE)
        offsets = np.nan_to_num(self.poses - hips[:, None])
        # One wild frame must not coarsen all the others.
        step = min(float(np.abs(offsets).max(initial=0)), 2 * self.size) / 127 or 1.0
        steps = np.where(np.isnan(self.poses), MISSING_JOINT, np.clip(np.round(offsets / step), -127, 127))
        return hips.astype("<f4"), steps.astype(np.int8), step


def stride_for(fps: float, rate: float) -> int:
    """The smallest that keeps at most about `rate` poses a second."""
    return max(math.ceil(fps / rate - 0.01), 1)
