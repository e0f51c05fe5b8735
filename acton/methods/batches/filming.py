"""What a pose detector might find in a phone's video of 3D clips (clips, steps, core joints, 3)."""

import math

import torch
from torch import Tensor

from acton.methods.smoothing import hann_mean
from acton.motion.figure import SIDES
from acton.motion.geometry import heading, hip_centre, turned
from acton.motion.skeleton import CORE, CORE_JOINTS, OTHER_SIDE

FRONTAL_SHARE, FRONTAL_DEGREES = 0.5, 70
"""People mostly face the camera. The other clips are seen from any side."""
ODD_SHARE = 0.25
"""Of the cameras: held high or low, rolled, and stretching the picture as at the edge of a wide lens."""
NEAREST_METRES, FURTHEST_METRES = 2.0, 8.0
NOISE_METRES, THROWN_METRES = 0.015, 0.15
THROWN_SHARE, EXCHANGED_SHARE = 0.002, 0.004
CROPPED_SHARE, OCCLUDED_SHARE = 0.15, 0.15


def _joints(*endings: str) -> list[bool]:
    return [name.endswith(endings) for name in CORE_JOINTS]


LEGS = _joints("knee", "ankle")
OUT_OF_FRAME = [*[_joints("ankle")] * 3, LEGS, LEGS, _joints("hip", "knee", "ankle"), _joints("head")]
OCCLUDED = [
    *(_joints(f"{side}_{tip}") for side in SIDES for tip in ("wrist", "ankle")),
    *(_joints(f"{side}_{a}", f"{side}_{b}") for side in SIDES for a, b in [("elbow", "wrist"), ("knee", "ankle")]),
    *OUT_OF_FRAME[2:],
    _joints(*CORE_JOINTS),
]


def filmed(clips: Tensor) -> tuple[Tensor, Tensor]:
    """The joints in the picture (clips, steps, core joints, 2), and the poses about the hips with +Z to the camera."""
    count, steps, device = *clips.shape[:2], clips.device
    draws, normal = torch.rand(7, count, 1, device=device), torch.randn(5, count, 1, device=device)
    widest = torch.where(draws[0] < FRONTAL_SHARE, math.radians(FRONTAL_DEGREES), math.pi)
    hips = hip_centre(clips, CORE)
    poses = turned(clips - hips[:, :, None], widest * (2 * draws[1] - 1) - heading(clips.mean(1))[:, None])
    is_odd = draws[2] < ODD_SHARE
    pitch = torch.deg2rad(torch.where(is_odd, -25 + 70 * draws[3], 6 + 6 * normal[0]))[..., None]
    roll = torch.deg2rad(torch.where(is_odd, 10, 1) * normal[1])[..., None]
    x, y, z = poses.unbind(-1)
    y = y + (hips[..., 1] - hips[..., 1].mean(1, keepdim=True))[..., None]
    y, z = y * pitch.cos() - z * pitch.sin(), y * pitch.sin() + z * pitch.cos()
    approach = (draws[4] < ODD_SHARE) * 0.15 * normal[2] * torch.linspace(-1, 1, steps, device=device)
    distance = NEAREST_METRES * (FURTHEST_METRES / NEAREST_METRES) ** draws[5]
    scale = distance[..., None] / ((distance * approach.exp())[..., None] - z).clamp(min=0.5)
    x, y = x * scale * (is_odd * 0.04 * normal[3]).exp()[..., None], y * scale
    return torch.stack([x * roll.cos() - y * roll.sin(), x * roll.sin() + y * roll.cos()], -1), poses


def detected(points: Tensor) -> Tensor:
    """With noise, glitches, and NaN for joints that are hidden or out of frame."""
    (count, steps, joints, _), device = points.shape, points.device
    # One draw serves three faults, each of which takes another clip's numbers.
    (white, drifting), noise = torch.rand(2, count, 1, 1, 1, device=device), torch.randn_like(points)
    points = points + NOISE_METRES * (white * noise + 3 * drifting**3 * hann_mean(noise.roll(1, 0), 4))
    thrown = torch.rand(count, steps, joints, 1, device=device) < THROWN_SHARE
    points = points + thrown * THROWN_METRES * noise.roll(2, 0)
    exchanged = (torch.rand(count, steps, 1, device=device) < EXCHANGED_SHARE) & torch.tensor(LEGS, device=device)
    points = torch.where(exchanged[..., None], points[:, :, OTHER_SIDE], points)
    hidden = _some_of(OUT_OF_FRAME, CROPPED_SHARE, count, device).expand(-1, steps, -1)
    for _ in range(2):
        middle, reach = torch.rand(2, count, 1, 1, device=device)
        during = (torch.linspace(0, 1, steps, device=device)[:, None] - middle).abs() < 0.05 + reach**3
        hidden = hidden | (during & _some_of(OCCLUDED, OCCLUDED_SHARE, count, device))
    return points.masked_fill(hidden[..., None], math.nan)


def _some_of(groups: list[list[bool]], share: float, count: int, device: torch.device) -> Tensor:
    """(clips, 1, joints): one of the groups in that share of the clips, and no joints in the others."""
    chosen = torch.tensor(groups, device=device)[torch.randint(len(groups), (count, 1), device=device)]
    return chosen & (torch.rand(count, 1, 1, device=device) < share)
