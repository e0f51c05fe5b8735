"""The form in which a model sees motion: its own joints, at its own rate, with no gaps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from acton.errors import ActonError
from acton.motion.geometry import core_point, hip_centre, squared_length
from acton.motion.lifting.recordings import lift_recording
from acton.motion.lifting.stored import LATEST_LIFTER, shipped_lifter
from acton.motion.proportions import core_body
from acton.motion.recording import Recording
from acton.motion.repair.completion import LEAST_JOINTS, is_enough
from acton.motion.repair.pipeline import GLITCHES, Repaired, repair
from acton.motion.runs import true_runs
from acton.motion.skeleton import CORE, CORE_JOINTS, Skeleton
from acton.motion.standard import at_standard_size, memory_frames
from acton.notices import notify

if TYPE_CHECKING:
    from acton.motion.lifting.network import LifterNetwork

BodyKind = Literal["standard", "core", "all"]
STILL_METRES = 0.003


@dataclass(frozen=True, eq=False)
class Stretch:
    """One person, tracked without a break from frame `start` to `end` of the source file."""

    person: int
    start: int
    end: int
    motion: np.ndarray
    """(frames at the model's rate, joints, dims)"""
    step: float
    """Source frames per frame of `motion`."""

    def at_source_rate(self, per_frame: np.ndarray) -> np.ndarray:
        """For each source frame, the nearest row of `per_frame`."""
        if self.step == 1:
            return per_frame
        nearest = nearest_frames(np.arange(self.end - self.start), self.step)
        return per_frame[np.minimum(nearest, len(per_frame) - 1)]


@dataclass(frozen=True)
class Body:
    skeleton: Skeleton
    rate: float
    dims: int
    core: bool
    """The core body at a standard size, which any skeleton can give; otherwise `skeleton` itself, in metres."""
    on_figure: bool = False
    """The core body is also levelled, and given the standard figure's bones."""
    repair: bool = False
    """Faults of capture are mended, and missing joints are given a likely place."""
    ignored: tuple[str, ...] = ()
    """Core joints that no training recording had. They count as missing in any other recording too."""
    lifter: int | None = None
    """The number of the shipped lifter that gives 2D recordings their depth. A 2D body has none."""

    @classmethod
    def fitting(
        cls, recordings: Sequence[Recording], kind: BodyKind, rate: float | None, dims: int | None, repair: bool = False
    ) -> Body:
        """`rate` defaults to the recordings' own. So does `dims` for the kind "all"; otherwise it is 3."""
        first, core = recordings[0], kind != "all"
        dims = dims or (3 if core else max(recording.dims for recording in recordings))
        rate = float(rate or Counter(recording.fps for recording in recordings).most_common(1)[0][0])
        lacking = first.skeleton.lacking if repair and core else []
        ignored = tuple(name for name in lacking if all(name in r.skeleton.lacking for r in recordings))
        skeleton, lifter = CORE if core else first.skeleton.with_whole_core(), LATEST_LIFTER if dims == 3 else None
        body = cls(skeleton, rate, dims, core, kind == "standard", repair, ignored, lifter)
        for recording in recordings:
            body.check(recording)
        return body

    @property
    def channels(self) -> int:
        return len(self.skeleton.joints) * self.dims

    @property
    def memory_frames(self) -> int:
        """Over how many frames, up to the present, the core body's size and tilt are measured."""
        return memory_frames(self.rate, self.on_figure)

    @property
    def lifter_network(self) -> LifterNetwork:
        assert self.lifter
        return shipped_lifter(self.lifter)

    def has_depth_for(self, recording: Recording) -> bool:
        """Whether the recording has as many dimensions as this body, or can be lifted."""
        return recording.dims >= self.dims or self.lifter is not None

    def lifts(self, recording: Recording) -> bool:
        return recording.dims < self.dims and self.lifter is not None

    def lifted(self, recording: Recording) -> Recording:
        """In 3D, if it is 2D and this body is not."""
        return lift_recording(self.lifter_network, recording) if self.lifts(recording) else recording

    def check(self, recording: Recording) -> None:
        origin, lacking = recording.origin, recording.skeleton.lacking
        if not self.has_depth_for(recording):
            raise ActonError(f"{origin} is 2D, and 3D motion is needed here.")
        if lacking and not (self.lifts(recording) or (self.repair and self.core)):
            raise ActonError(
                f"{origin}: this model needs a full body, and it lacks {', '.join(lacking)};"
                " one fitted with the default settings takes part of a body."
            )
        if lacking and not is_enough(~np.isin(CORE_JOINTS, [*lacking, *self.ignored])):
            raise ActonError(
                f"{origin}: it lacks {', '.join(lacking)}. Of the joints that the model uses, both shoulders or both"
                f" hips and {LEAST_JOINTS - 2} more are needed; if it has them under other names, give a mapping."
            )
        joints = recording.skeleton.with_whole_core().joints
        lacking = [joint for joint in self.skeleton.joints if joint not in joints]
        if lacking and not self.core:
            raise ActonError(
                f"{origin} lacks {', '.join(lacking)}, which a model with body=all needs;"
                " one fitted with body=core takes any skeleton."
            )

    def stretches(self, recording: Recording) -> list[Stretch]:
        """By person, then by time. None spans a cut."""
        found = [
            replace(stretch, start=start + stretch.start, end=start + stretch.end)
            for start, end in recording.shots
            for stretch in self._shot_stretches(recording.between(start, end) if recording.cuts else recording)
        ]
        return sorted(found, key=lambda stretch: stretch.person)

    def _shot_stretches(self, recording: Recording) -> list[Stretch]:
        self.check(recording)
        recording, step, stretches = self.lifted(recording), recording.fps / self.rate, []
        for person, track in enumerate(recording.positions):
            poses = self.own_joints(track, recording.skeleton)
            if self.repair:
                poses = self._told(self.repaired(poses, recording.fps), recording)
            for start, end in true_runs(self.tracked(poses)):
                stretches.append(Stretch(person, start, end, self.sized(resampled(poses[start:end], step)), step))
        return stretches

    def own_joints(self, track: np.ndarray, skeleton: Skeleton) -> np.ndarray:
        track = track[..., : self.dims]
        if self.core:
            return core_body(track, skeleton, self.ignored)
        return track[:, [skeleton.joints.index(joint) for joint in self.skeleton.joints]]

    def repaired(self, poses: np.ndarray, fps: float) -> Repaired:
        """Of `own_joints`. A joint outside the core body goes with the core joint that it hangs from."""
        if self.core:
            return repair(poses, fps)
        before = core_body(poses, self.skeleton)
        result, poses = repair(before, fps), poses.copy()
        for joint, leader in enumerate(self.skeleton.core_leaders):
            if leader >= 0:
                moved = poses[:, joint] + (result.poses[:, leader] - before[:, leader])
                is_own = joint in self.skeleton.core[leader]
                poses[:, joint] = np.where(np.isnan(moved) & is_own, result.poses[:, leader], moved)
        return result._replace(poses=poses)

    def tracked(self, poses: np.ndarray) -> np.ndarray:
        # A body of no size is how some sensors say that they lost it.
        shoulders, hips = (core_point(poses, self.skeleton, f"left_{part}") for part in ("shoulder", "hip"))
        return np.isfinite(np.einsum("fjd->f", poses)) & (squared_length(shoulders - hips) > 0)

    def is_still(self, motion: np.ndarray) -> bool:
        """Whether no joint of a stretch ever moves against the hips."""

        def wanders(poses: np.ndarray, metres: float) -> bool:
            return bool((poses - hip_centre(poses, self.skeleton)[:, None]).std(0).max() > metres)

        # A few frames are enough to tell for almost any recording.
        return not (wanders(motion[:: len(motion) // 8 + 1], 10 * STILL_METRES) or wanders(motion, STILL_METRES))

    def sized(self, poses: np.ndarray) -> np.ndarray:
        """Consecutive poses at the model's rate, as the model is given them."""
        if self.core:
            return at_standard_size(poses, self.rate, self.on_figure)
        return np.ascontiguousarray(poses, np.float32)

    def _told(self, result: Repaired, recording: Recording) -> np.ndarray:
        if result.exchanged.any() or result.thrown.any():
            notify(recording.origin, GLITCHES)
        if result.hidden.any():
            hidden = [CORE_JOINTS[joint] for joint in np.flatnonzero(result.hidden.any(0))]
            if lacking := [name for name in recording.skeleton.lacking if name not in self.ignored]:
                notify(recording.origin, f"with no {', '.join(lacking)}, the other joints alone decide")
            if set(hidden) - {*lacking, *self.ignored}:
                notify(recording.origin, "joints that are hidden at times were given a likely place")
        return result.poses


def resampled(poses: np.ndarray, step: float) -> np.ndarray:
    """The poses at frames 0, step, 2 step, ..., interpolated linearly."""
    if step == 1:
        return poses
    return poses_at(poses, np.arange(resampled_length(len(poses), step)) * step)


def resampled_length(frames: int, step: float) -> int:
    return int((frames - 1) / step + 1e-6) + 1


def nearest_frames(source_frames: np.ndarray, step: float) -> np.ndarray:
    """Of the resampled motion."""
    return np.floor(source_frames / step + 0.5).astype(int)


def poses_at(poses: np.ndarray, times: np.ndarray) -> np.ndarray:
    before = times.astype(int)
    weight = (times - before).astype(poses.dtype)[:, None, None]
    return poses[before] * (1 - weight) + poses[np.minimum(before + 1, len(poses) - 1)] * weight
