"""The same movement as another device might have captured it. Motion is (frames, core joints, dims), on the CPU."""

import torch
from torch import Tensor

from acton.methods.smoothing import hann_mean
from acton.motion.geometry import hip_centre
from acton.motion.skeleton import CORE

NOISE_METRES, DRIFT_SECONDS, DRIFT_GAIN = 0.012, 0.13, 2.4
OFFSET_METRES, BLEND = 0.03, 0.08


def with_noise(motion: Tensor, rate: float) -> Tensor:
    """White noise and a slow drift, from a half to twice as strong along each axis."""
    white, slow = torch.randn(2, 1, *motion.shape)
    noise = (white + DRIFT_GAIN * hann_mean(slow, round(DRIFT_SECONDS * rate)))[0]
    return motion + NOISE_METRES * (0.5 + 1.5 * torch.rand(motion.shape[-1])) * noise


def with_other_joints(motion: Tensor) -> Tensor:
    """Each joint a little way off and blended with the others, as when two devices disagree on where a hip is."""
    joints, dims = motion.shape[1:]
    offsets, blend = OFFSET_METRES * torch.randn(joints, dims), torch.eye(joints) + BLEND * torch.randn(joints, joints)
    return blend @ (motion - hip_centre(motion, CORE)[:, None]) + offsets
