"""The same motion on another body, seen from another side. Clips are (clips, frames, core joints, dims)."""

import math
from functools import cache

import torch
from torch import Tensor

from acton.methods.smoothing import hann_mean
from acton.motion.figure import BONES, TO_BONES, TO_JOINTS
from acton.motion.geometry import body_size, heading, hip_centre, turned
from acton.motion.skeleton import CORE

VIEW_DEGREES = (-90, -60, -30, 0, 30, 60, 90)
"""At 0 the body faces the camera, and at 90 the right of the picture."""
KINDS = list(dict.fromkeys(end.rpartition("_")[2] for end in BONES))
"""A left bone and its right one are of a kind."""
TINY = 1e-8


@cache
def _tables(device: torch.device) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Matrices from joints to bones and back, each bone's kind, and which bones are of the legs."""
    return (
        torch.tensor(TO_BONES, dtype=torch.float32, device=device),
        torch.tensor(TO_JOINTS, dtype=torch.float32, device=device),
        torch.tensor([KINDS.index(end.rpartition("_")[2]) for end in BONES], device=device),
        torch.tensor([float(end.endswith(("knee", "ankle"))) for end in BONES], device=device),
    )


def bones_of(clips: Tensor) -> tuple[Tensor, Tensor]:
    """Each bone's direction (clips, frames, bones, dims), and its mean length (clips, bones)."""
    bones = torch.einsum("bj,ctjd->ctbd", _tables(clips.device)[0], clips)
    lengths = bones.square().sum(-1).sqrt()
    return bones / lengths.clamp(min=TINY)[..., None], lengths.mean(1)


def from_bones(directions: Tensor, lengths: Tensor) -> Tensor:
    """The way back from `bones_of`, to poses about the hips."""
    return torch.einsum("jb,ctbd->ctjd", _tables(directions.device)[1], directions * lengths[:, None, :, None])


def varied(lengths: Tensor, variety: float) -> Tensor:
    """New bodies: each kind of bone up to 1 + `variety` times longer or shorter, on both sides alike."""
    exponents = 2 * torch.rand(len(lengths), len(KINDS), device=lengths.device) - 1
    return lengths * (1 + variety) ** exponents[:, _tables(lengths.device)[2]]


def on_bodies(clips: Tensor, lengths: Tensor) -> Tensor:
    """Bone directions are kept, and the hips' path is scaled with the legs."""
    (directions, own), legs = bones_of(clips), _tables(clips.device)[3]
    stride = (lengths @ legs) / (own @ legs).clamp(min=TINY)
    return from_bones(directions, lengths) + (hip_centre(clips, CORE) * stride[:, None, None])[:, :, None]


def seen_from(clips: Tensor, views: Tensor, dims: int) -> Tensor:
    """3D clips as `Body` would give a recording of them: from the origin, and at the standard size in `dims`.

    `views` index VIEW_DEGREES, and are measured from each clip's mean heading.
    """
    angles = torch.deg2rad(VIEW_DEGREES[0] + views * float(VIEW_DEGREES[1] - VIEW_DEGREES[0]))
    clips = clips - hip_centre(clips[:, :1], CORE)[:, :, None]
    clips = turned(clips, (angles - heading(clips.mean(1)))[:, None])[..., :dims]
    return clips / body_size(clips, CORE).mean(1).clamp(min=TINY)[:, None, None, None]


def within_views(clips: Tensor) -> Tensor:
    """A 3D clip that faces away from every view is turned to the nearest one."""
    if clips.shape[-1] == 2:
        return clips
    angle, widest = heading(clips.mean(1)), math.radians(VIEW_DEGREES[-1])
    return turned(clips, (angle.clamp(-widest, widest) - angle)[:, None])


def slow_heading(clips: Tensor, radius: int) -> Tensor:
    """(clips, frames): whole turns are counted, and the angle is averaged over `radius` frames either side. 0 in 2D."""
    if clips.shape[-1] == 2:
        return clips.new_zeros(clips.shape[:2])
    angle = heading(clips)
    laps = (angle.diff(dim=1, prepend=angle[:, :1]) / math.tau).round().cumsum(1)
    with torch.autocast(clips.device.type, enabled=False):
        return hann_mean(angle - math.tau * laps, radius)
