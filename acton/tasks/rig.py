"""The one body that dances: every recording lends it the directions of its bones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acton.motion.bones import FLOOR_QUANTILE, bone_vectors, children_of, tree_order
from acton.motion.geometry import core_point, norms, turned, unit
from acton.motion.proportions import length, sampled
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE_JOINTS, Skeleton
from acton.settings import require

COMMON_BODY = Skeleton.named(("pelvis", "neck", *CORE_JOINTS), (-1, 0, 1, 1, 3, 4, 1, 6, 7, 0, 9, 10, 0, 12, 13))
"""The core body, on a spine."""
SHORTEST_BONE_METRES = 1e-4
LEAST_WHOLE_SHARE = 0.8
"""Of the poses with a core body, those that must have every joint for the corpus's own skeleton to be used."""
TETHER_METRES = 0.1


class Motion(NamedTuple):
    root: np.ndarray
    """(frames, dims)"""
    directions: np.ndarray
    """(frames, joints, dims), of unit length; zero for the root and for a bone of no length."""

    def at(self, frames: slice | np.ndarray) -> Motion:
        return Motion(self.root[frames], self.directions[frames])

    def placed(self, angle: float, start: np.ndarray) -> Motion:
        """Turned about the vertical, and moved over the floor so as to begin at `start`."""
        root = turned(self.root, angle)
        return Motion(root + level(start - root[0]), turned(self.directions, angle))

    @classmethod
    def of(cls, parts: Sequence[Motion]) -> Motion:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def level(vectors: np.ndarray) -> np.ndarray:
    """Without their height."""
    return vectors * (1, 0, 1)[: vectors.shape[-1]]


@dataclass(frozen=True, eq=False)
class Rig:
    skeleton: Skeleton
    dims: int
    lengths: np.ndarray
    """Of the bone that ends at each joint: the corpus's median, in metres."""

    @classmethod
    def fitting(cls, recordings: Sequence[Recording], core: bool) -> Rig:
        """The recordings' own skeleton where they share a sound one, and otherwise the common body."""
        for recording in recordings:
            lacking = ", ".join(recording.skeleton.lacking)
            require(not lacking, f"{recording.origin}: new motion is made from whole bodies, and it lacks {lacking}.")
        dims, own = min(recording.dims for recording in recordings), recordings[0].skeleton
        samples = [(sampled(recording.positions)[..., :dims], recording.skeleton) for recording in recordings]
        skeleton, poses = COMMON_BODY, np.concatenate([_common_body(*sample) for sample in samples])
        if not core and all((other.joints, other.parents) == (own.joints, own.parents) for _, other in samples):
            own_poses = np.concatenate([sample for sample, _ in samples])
            if _is_sound(own, own_poses, int(np.isfinite(poses).all((1, 2)).sum())):
                skeleton, poses = own, own_poses
        bones = bone_vectors(poses, skeleton.parents).swapaxes(0, 1)
        lengths = np.array([length(bone, np.zeros(dims)) for bone in bones])
        require(np.isfinite(lengths).all() and lengths.any(), "no frame has a whole body.")
        return cls(skeleton, dims, np.where(lengths < SHORTEST_BONE_METRES, 0, lengths))

    def joints_of(self, recording: Recording, person: int) -> np.ndarray:
        track = recording.positions[person, ..., : self.dims]
        return _common_body(track, recording.skeleton) if self.skeleton is COMMON_BODY else track

    def retargeted(self, poses: np.ndarray) -> Motion:
        """With its travel scaled to this body, and its floor at zero. The root is NaN where any bone was lost."""
        bones = bone_vectors(poses, self.skeleton.parents)
        lengths = norms(bones)
        whole = np.isfinite(poses).all((1, 2)) & (lengths[:, self.lengths > 0] > 0).all(1)
        root = np.where(whole[:, None], poses[:, self.skeleton.parents.index(-1)], np.nan)
        motion = Motion(root, unit(bones) * (self.lengths > 0)[:, None])
        if whole.any():
            root *= self.lengths.sum() / np.median(lengths[whole].sum(1))
            root[:, 1] -= np.quantile(self.poses(motion)[whole, :, 1].min(1), FLOOR_QUANTILE)
        return motion

    def poses(self, motion: Motion) -> np.ndarray:
        return motion.root[:, None] + self._reach @ motion.directions

    @cached_property
    def _reach(self) -> np.ndarray:
        """(joints, bones): each bone's length, if it lies between the root and the joint."""
        reach = np.diag(self.lengths)
        for joint in tree_order(self.skeleton.parents)[1:]:
            reach[joint] += reach[self.skeleton.parents[joint]]
        return reach


def _common_body(poses: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    core = {name: core_point(poses, skeleton, name) for name in CORE_JOINTS}
    spine = [(core[f"left_{part}"] + core[f"right_{part}"]) / 2 for part in ("hip", "shoulder")]
    return np.stack([*spine, *core.values()], 1)


def _is_sound(skeleton: Skeleton, poses: np.ndarray, with_core: int) -> bool:
    order, whole = tree_order(skeleton.parents), poses[np.isfinite(poses).all((1, 2))]
    if len(order) < len(skeleton.joints) or len(whole) < max(LEAST_WHOLE_SHARE * with_core, 1):
        return False
    # Some rigs leave their root at the origin, and the "bone" from it to the hips is the whole of their travel.
    below = children_of(skeleton.parents, order[0])
    return len(below) > 1 or np.ptp(norms(whole[:, below[0]] - whole[:, order[0]])) < TETHER_METRES
