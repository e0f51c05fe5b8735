"""Measuring, moving and turning poses of shape (..., joints, 2 or 3), for numpy arrays and torch tensors alike."""

import sys
from typing import Any

import numpy as np

from acton.motion.skeleton import CORE, CORE_JOINTS, Skeleton

Poses = Any  # naming torch's type here would make every reader import torch


def core_point(poses: Poses, skeleton: Skeleton, name: str) -> Poses:
    """It may be a view of `poses`."""
    first, *others = skeleton.core[CORE_JOINTS.index(name)]
    if not others:
        return poses[..., first, :]
    return sum((poses[..., joint, :] for joint in others), poses[..., first, :]) / (1 + len(others))


def core_joints(poses: Poses, skeleton: Skeleton) -> Poses:
    if skeleton == CORE:
        return poses
    return _library(poses).stack([core_point(poses, skeleton, name) for name in CORE_JOINTS], -2)


def hip_centre(poses: Poses, skeleton: Skeleton) -> Poses:
    return (core_point(poses, skeleton, "left_hip") + core_point(poses, skeleton, "right_hip")) / 2


def leftward(poses: Poses, skeleton: Skeleton) -> Poses:
    """From the body's right side to its left, through hips and shoulders. Not of unit length."""
    hips = core_point(poses, skeleton, "left_hip") - core_point(poses, skeleton, "right_hip")
    return hips + core_point(poses, skeleton, "left_shoulder") - core_point(poses, skeleton, "right_shoulder")


def heading(poses: Poses, skeleton: Skeleton = CORE) -> Poses:
    """Radians about Y, from facing +Z. Always 0 in 2D."""
    left, library = leftward(poses, skeleton), _library(poses)
    return library.atan2(-left[..., 2], left[..., 0]) if poses.shape[-1] == 3 else library.zeros_like(left[..., 0])


def turned(poses: Poses, angle: Poses) -> Poses:
    """Turned about Y by `angle` (...), one for each pose. A 2D pose has no depth to turn into, and stays as it is."""
    if poses.shape[-1] == 2:
        return poses
    library, x, z = _library(poses), poses[..., 0], poses[..., 2]
    cos, sin = library.cos(angle)[..., None], library.sin(angle)[..., None]
    return library.stack([cos * x + sin * z, poses[..., 1], cos * z - sin * x], -1)


def facing_forward(poses: Poses, left: Poses) -> Poses:
    """Turned so that the direction `left` (..., dims) points along +X; the body then faces +Z."""
    return turned(poses, _library(left).atan2(left[..., -1], left[..., 0]))


def placed(clips: Poses, reference: Poses, skeleton: Skeleton) -> Poses:
    """Each of (clips, frames, joints, dims) moved so that its `reference` pose is at the origin, facing +Z."""
    reference = reference[:, None]
    return facing_forward(clips - hip_centre(reference, skeleton)[..., None, :], leftward(reference, skeleton))


SIZE_BONES = [
    (f"{side}_{a}", f"{side}_{b}")
    for side in ("left", "right")
    for a, b in [("shoulder", "elbow"), ("elbow", "wrist"), ("shoulder", "hip"), ("hip", "knee"), ("knee", "ankle")]
]
TORSO_METRES = 0.5
"""Of the core body at its standard size."""
ADULT_SIZE = 3.7
"""The summed length of SIZE_BONES, in metres, of a person about 1.7 m tall."""


def body_size(poses: Poses, skeleton: Skeleton) -> Poses:
    """Of each pose, where a typical adult measured in metres is 1."""
    bones = (core_point(poses, skeleton, a) - core_point(poses, skeleton, b) for a, b in SIZE_BONES)
    return sum(squared_length(bone) ** 0.5 for bone in bones) / ADULT_SIZE


def squared_length(vectors: Poses) -> Poses:
    """Axis by axis, since numpy is slow to sum over two or three numbers."""
    first, *others = (vectors[..., axis] ** 2 for axis in range(vectors.shape[-1]))
    return sum(others, first)


def norms(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...d,...d->...", vectors, vectors))


def unit(vectors: np.ndarray, otherwise: np.ndarray | float = 0.0) -> np.ndarray:
    """A vector too short to have a direction becomes `otherwise`. One that is not known stays NaN."""
    lengths = norms(vectors)[..., None]
    return np.where(lengths <= 1e-6, otherwise, vectors / np.maximum(lengths, 1e-6))


def _library(poses: Poses) -> Any:
    return np if isinstance(poses, np.ndarray | np.generic) else sys.modules["torch"]
