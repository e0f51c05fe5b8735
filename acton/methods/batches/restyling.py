"""The same movement as somebody else might do it: another build, posture and amplitude."""

import torch
from torch import Tensor

from acton.methods.smoothing import hann_mean
from acton.motion.geometry import turned
from acton.motion.skeleton import CORE_JOINTS
from acton.networks.packing import to_device

LIMB_LINKS = [
    (CORE_JOINTS.index(f"{side}_{child}"), CORE_JOINTS.index(f"{side}_{parent}"))
    for side in ("left", "right")
    for parent, child in [("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle")]
]
# Standard deviations: of logarithms for the first two, in radians for the rest.
AMPLITUDE, LENGTH, BONE_TILT, BODY_TILT, HEADING = 0.1, 0.05, 0.07, 0.035, 0.14


def restyled(poses: Tensor, posture_radius: int, strength: float = 1.0) -> Tensor:
    """Each of (clips, frames, core joints, dims), centred on the hips, in a style of its own.

    Posture is a mean over `posture_radius` frames either side.
    """
    clips, _, joints, dims = poses.shape

    def noise(*shape: int) -> Tensor:
        return strength * torch.randn(clips, 1, *shape)

    gains = (AMPLITUDE * (noise(1, 1) + noise(joints, 1))).exp()
    tilts = (BONE_TILT * noise(joints, dims, dims) + BODY_TILT * noise(1, dims, dims)).triu(1)
    maps = torch.matrix_exp(tilts - tilts.mT) * (LENGTH * noise(joints, 1, 1)).exp()
    bones = poses.clone()
    for child, parent in LIMB_LINKS:
        bones[:, :, child] -= poses[:, :, parent]
    posture = hann_mean(bones, posture_radius)
    bones = posture + (bones - posture) * to_device(gains, poses.device)
    bones = torch.einsum("cjab,ctjb->ctja", to_device(maps[:, 0], poses.device), bones)
    for child, parent in LIMB_LINKS:
        bones[:, :, child] += bones[:, :, parent]
    return turned(bones, to_device(HEADING * noise(), poses.device))
