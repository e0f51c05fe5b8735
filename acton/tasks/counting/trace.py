"""What counting sees of a stretch of motion: its bones' path, measured by distance covered instead of by time.

Progress along that path stands still during a rest or a hold, and does not depend on tempo.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from acton.motion.body import Body
from acton.motion.geometry import facing_forward, hip_centre, leftward, norms
from acton.motion.lifting.stored import LATEST_LIFTER
from acton.motion.limbs import CORE_BONES, core_bones
from acton.motion.runs import true_runs
from acton.motion.skeleton import CORE

RATE = 20
BODY = Body(CORE, RATE, 3, core=True, repair=True, lifter=LATEST_LIFTER)
SMOOTHING_SECONDS = 0.06
SLACK_METRES = 0.045
"""Of all bones together. Wavering within it is no progress."""
STILL_SPEED = 0.15
"""In metres a second."""
SLOWING = 0.85
"""A repetition may begin where the speed dips below this share of the peaks on both sides."""
RETURN_SECONDS, RETURN_METRES = 20, 0.1
"""How far from a rest its pose is looked for, and how far the body must have left it."""
MARGIN_SECONDS = 0.35
"""How much of a rest belongs to the repetition beside it."""
BONE_WEIGHTS = np.array([1.5 if bone.endswith(("thigh", "shin")) else 1 for bone in CORE_BONES], np.float32)
"""Arms stray more than legs from one repetition to the next."""
HEIGHT_WEIGHT = 1.5
"""Of the hips' height, which alone shows a hop or a heel raise."""


@dataclass(frozen=True, eq=False)
class Trace:
    poses: np.ndarray
    """(frames, core joints, 3), without heading or travel over the floor."""
    points: np.ndarray
    """(frames, numbers): the bones as vectors, and last the height of the hips."""
    progress: np.ndarray
    """(frames,): the distance that `points` have covered."""

    @classmethod
    def of(cls, motion: np.ndarray) -> Trace:
        """From a stretch of BODY's motion."""
        floor = hip_centre(motion, CORE)[:, None] * np.array([1, 0, 1], np.float32)
        poses = facing_forward(motion - floor, leftward(motion, CORE))
        poses = gaussian_filter1d(poses, SMOOTHING_SECONDS * RATE, axis=0, mode="nearest")
        # Bones rather than joints, since a leaning trunk moves every joint above it.
        bones = (core_bones(poses) * BONE_WEIGHTS[:, None]).reshape(len(poses), -1)
        points = np.concatenate([bones, HEIGHT_WEIGHT * hip_centre(poses, CORE)[:, 1:2]], 1, dtype=np.float32)
        return cls(poses, points, _progress(points, SLACK_METRES))

    @cached_property
    def speeds(self) -> np.ndarray:
        return np.asarray(np.gradient(self.progress) * RATE)

    @cached_property
    def busy_seconds(self) -> np.ndarray:
        """(frames,): a clock that stands still while the body does."""
        return np.cumsum(np.minimum(self.speeds / STILL_SPEED, 1)) / RATE

    @cached_property
    def heights(self) -> np.ndarray:
        """(frames,): of all joints above the hips. It is least for somebody who stands with their arms down."""
        return np.asarray((self.poses[..., 1] - hip_centre(self.poses, CORE)[:, 1:2]).sum(1))

    @cached_property
    def stops(self) -> np.ndarray:
        """The frames at which a repetition may begin or end."""
        last, margin = len(self.points) - 1, round(MARGIN_SECONDS * RATE)
        rests = [(start, end) for start, end in true_runs(self.speeds < STILL_SPEED) if end - start > 1]
        slow = find_peaks(-np.log(self.speeds + SLACK_METRES), prominence=-np.log(SLOWING))[0]
        edges = [frame for start, end in rests if end - start > 6 * margin for frame in (start + margin, end - margin)]
        taken = np.zeros(last + 1, bool)
        taken[[0, last, *slow, *edges]] = True
        # A quick movement passes through its resting pose without slowing, and a circle has only a lowest point.
        returns = [self._returns(frame) for frame in (0, last, *((start + end) // 2 for start, end in rests))]
        lowest = find_peaks(-self.heights, prominence=10 * SLACK_METRES)[0]
        _take_apart(taken, np.concatenate([*returns, lowest]), self.progress, SLACK_METRES)
        return np.flatnonzero(taken)

    def distances(self, start: int, end: int, frame: int) -> np.ndarray:
        """Of the frames from `start` to `end`, which is included, from another frame's pose."""
        return norms(self.points[start : end + 1] - self.points[frame])

    def without_rests(self, start: int, end: int) -> tuple[int, int]:
        """The first and last frame of a movement between these two, with a margin of the rests around it."""

        def idle(distances: np.ndarray) -> int:
            leaving = distances[: np.argmax(distances > distances.max() / 2) + 1]
            near = np.flatnonzero(leaving <= max(distances.max() / 10, min(2 * SLACK_METRES, distances.max() / 3)))
            return max(int(near[-1]) - round(MARGIN_SECONDS * RATE), 0)

        first, last = start + idle(self.distances(start, end, start)), end - idle(self.distances(start, end, end)[::-1])
        return (first, last) if first < last else (start, end)

    def _returns(self, frame: int) -> np.ndarray:
        first = max(frame - RETURN_SECONDS * RATE, 0)
        distances = self.distances(first, frame + RETURN_SECONDS * RATE, frame)
        dips, found = find_peaks(-distances, prominence=RETURN_METRES)
        return np.asarray(first + dips[distances[dips] < 1.2 * found["prominences"]])


@njit(cache=True, nogil=True)
def _progress(points: np.ndarray, slack: float) -> np.ndarray:
    """The distance covered by a point that is pulled along on a string of length `slack`."""
    progress, pulled = np.zeros(len(points)), points[0].copy()
    for frame in range(1, len(points)):
        square = 0.0
        for axis in range(len(pulled)):
            square += (points[frame, axis] - pulled[axis]) ** 2
        step = max(square**0.5 - slack, 0.0)
        for axis in range(len(pulled)):
            pulled[axis] += (points[frame, axis] - pulled[axis]) * step / (step + slack)
        progress[frame] = progress[frame - 1] + step
    return progress


@njit(cache=True, nogil=True)
def _take_apart(taken: np.ndarray, frames: np.ndarray, progress: np.ndarray, slack: float) -> None:
    """Takes each of `frames`, unless one that is taken lies next to it, or within `slack` of its progress."""
    for frame in frames:
        is_new = True
        for step in (-1, 1):
            other = frame
            while 0 <= other < len(taken) and (
                abs(other - frame) < 2 or abs(progress[other] - progress[frame]) <= slack
            ):
                if taken[other]:
                    is_new = False
                    break
                other += step
        taken[frame] |= is_new
