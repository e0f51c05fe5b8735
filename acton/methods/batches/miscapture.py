"""The same movement as another device might have captured it. Clips are (clips, frames, core joints, dims)."""

import torch
from torch import Tensor

from acton.methods.batches.filming import filmed
from acton.methods.smoothing import hann_mean
from acton.motion.geometry import hip_centre
from acton.motion.lifting.network import LifterNetwork
from acton.motion.skeleton import CORE

NOISE_METRES, DRIFT_SECONDS, DRIFT_GAIN = 0.012, 0.13, 2.4
OFFSET_METRES, BLEND = 0.03, 0.08
PICTURE_NOISE_METRES = 0.007


def with_noise(clips: Tensor, rate: float) -> Tensor:
    """White noise and a slow drift, from a half to twice as strong along each axis."""
    white, slow = torch.randn(2, *clips.shape, device=clips.device)
    noise = white + DRIFT_GAIN * hann_mean(slow, round(DRIFT_SECONDS * rate))
    strengths = 0.5 + 1.5 * torch.rand(len(clips), 1, 1, clips.shape[-1], device=clips.device)
    return clips + NOISE_METRES * strengths * noise


@torch.no_grad()
def filmed_and_lifted(clips: Tensor, lifter: LifterNetwork, rate: float) -> Tensor:
    """3D clips with a lifter's errors. Those are found once in each of its steps, and interpolated."""
    (points, poses), stride = filmed(clips), lifter.stride_frames(rate)
    points = points[:, ::stride]
    errors = lifter(points + PICTURE_NOISE_METRES * torch.randn_like(points))[0] - poses[:, ::stride]
    frames, last = torch.arange(clips.shape[1]), errors.shape[1] - 1
    before, after = errors[:, frames // stride], errors[:, (frames // stride + 1).clamp(max=last)]
    return poses + before.lerp(after, (frames % stride / stride)[:, None, None])


def with_other_joints(clips: Tensor) -> Tensor:
    """Each joint a little way off and blended with the others, as when two devices disagree on where a hip is."""
    (count, _, joints, dims), device = clips.shape, clips.device
    offsets = OFFSET_METRES * torch.randn(count, 1, joints, dims, device=device)
    blend = torch.eye(joints, device=device) + BLEND * torch.randn(count, joints, joints, device=device)
    return torch.einsum("cab,ctbd->ctad", blend, clips - hip_centre(clips, CORE)[..., None, :]) + offsets
