"""Local averages over time, and the pose seen from the body's own slowly turning frame."""

import torch
from torch import Tensor, nn

from acton.motion.geometry import facing_forward, hip_centre, leftward
from acton.motion.skeleton import Skeleton

BLOCK = 64


def hann_mean(x: Tensor, radius: int) -> Tensor:
    """(clips, frames, ...) averaged over `radius` frames either side; at the ends, over the frames that exist."""
    clips, frames = x.shape[:2]
    window = torch.hann_window(2 * radius + 3, periodic=False, device=x.device)[1:-1]
    # As a banded matrix on blocks of frames, several times faster than a depthwise convolution.
    band = nn.functional.pad(window, (BLOCK - 1, BLOCK - 1)).unfold(0, BLOCK + 2 * radius, 1).flip(0)
    with_weight = torch.cat([x.reshape(clips, frames, -1), x.new_ones(clips, frames, 1)], -1)
    padded = nn.functional.pad(with_weight, (0, 0, radius, radius + -frames % BLOCK))
    sums = (band @ padded.unfold(1, BLOCK + 2 * radius, BLOCK).mT).flatten(1, 2)[:, :frames]
    return (sums[..., :-1] / sums[..., -1:]).view(x.shape)


def body_relative(motion: Tensor, skeleton: Skeleton, heading_radius: int) -> Tensor:
    """Centred on the hips, and turned by the heading averaged over `heading_radius` frames either side."""
    centred = motion - hip_centre(motion, skeleton)[..., None, :]
    return facing_forward(centred, hann_mean(leftward(motion, skeleton), heading_radius))


def velocity(poses: Tensor, rate: float) -> Tensor:
    """Per second, along the second axis."""
    return torch.gradient(poses, dim=1)[0] * rate if poses.shape[1] > 1 else torch.zeros_like(poses)
