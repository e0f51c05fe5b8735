"""Moving and turning poses about the vertical axis."""

import torch
from torch import Tensor

from acton.motion.geometry import core_point, hip_centre, leftward
from acton.motion.skeleton import CORE, CORE_JOINTS, Skeleton


def core_joints(poses: Tensor, skeleton: Skeleton) -> Tensor:
    if skeleton == CORE:
        return poses
    return torch.stack([core_point(poses, skeleton, name) for name in CORE_JOINTS], -2)


def turned(poses: Tensor, angle: Tensor) -> Tensor:
    """(..., joints, dims) turned about Y by `angle` (...). A 2D pose has no depth to turn into, and stays as it is."""
    if poses.shape[-1] == 2:
        return poses
    x, y, z = poses.unbind(-1)
    cos, sin = angle.cos()[..., None], angle.sin()[..., None]
    return torch.stack([cos * x + sin * z, y, cos * z - sin * x], -1)


def heading(poses: Tensor) -> Tensor:
    """Of 3D core poses: radians about Y, from facing +Z."""
    left = leftward(poses, CORE)
    return torch.atan2(-left[..., 2], left[..., 0])


def facing_forward(poses: Tensor, left: Tensor) -> Tensor:
    """Turned so that the direction `left` (..., dims) points along +X; the body then faces +Z."""
    return turned(poses, torch.atan2(left[..., -1], left[..., 0]))


def placed(clips: Tensor, reference: Tensor, skeleton: Skeleton) -> Tensor:
    """Each of (clips, frames, joints, dims) moved so that its `reference` pose is at the origin, facing +Z."""
    reference = reference[:, None]
    return facing_forward(clips - hip_centre(reference, skeleton)[..., None, :], leftward(reference, skeleton))
