"""Small random changes of viewpoint and build, which do not change what a clip shows."""

import math

import torch
from torch import Tensor

from acton.motion.geometry import turned
from acton.networks.packing import to_device

SHIFT_METRES = 0.2


def jittered(clips: Tensor, shear: float, degrees: float) -> Tensor:
    """Each of (clips, frames, joints, dims) under its own linear map, and turned about the vertical."""
    count, dims = len(clips), clips.shape[-1]
    maps = torch.eye(dims) + (torch.rand(count, 1, dims, dims) * 2 - 1) * shear
    angles = (torch.rand(count, 1) * 2 - 1) * math.radians(degrees)
    return clips @ to_device(turned(maps, angles), clips.device)


def exaggerated(clips: Tensor, strength: float) -> Tensor:
    """Each clip moving more or less about its mean pose, as a whole and joint by joint, and that pose shifted."""
    count, _, joints, dims = clips.shape
    gain = (strength * (torch.randn(count, 1, 1, 1) + torch.randn(count, 1, joints, 1) / 2)).exp()
    shift = strength * SHIFT_METRES * torch.randn(count, 1, joints, dims)
    mean = clips.mean(1, keepdim=True)
    return mean + (clips - mean) * to_device(gain, clips.device) + to_device(shift, clips.device)
