"""Two augmented views of each crop, with exact frame correspondence (TAN, sections 3.2 and 11)."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from acton.motion.geometry import placed, turned
from acton.motion.skeleton import Skeleton
from acton.networks.packing import Packing, positions_within, to_device
from acton.settings import require


@dataclass(kw_only=True)
class AugmentConfig:
    """The paper's Table 6."""

    speed: float = 2.0
    """A view plays up to this many times faster or slower; 1 turns it off."""
    rotation: float = 18.0
    """A view is turned about the vertical by up to this many degrees either way."""
    translation: float = 0.2
    """A view is shifted along each axis by up to this many metres either way."""

    def __post_init__(self) -> None:
        require(1 <= self.speed <= 8, "model.augment.speed must be from 1 to 8.")
        require(self.rotation >= 0 and self.translation >= 0, "model.augment: ranges can't be negative.")


@dataclass(frozen=True)
class Views:
    frames: Tensor
    """(rows, joints * dims): every crop's first view, then every crop's second, end to end."""
    lengths: Tensor
    """(2, crops), on the host."""
    packing: Packing
    pairs: Tensor
    """(2, pairs), on the host: rows of the first and second views that show the same instant."""
    crop_of_pair: Tensor
    """(pairs,), on the host, ascending."""

    @property
    def starts(self) -> Tensor:
        """(2, crops): the first row of each view."""
        return self.lengths.flatten().cumsum(0).view_as(self.lengths) - self.lengths


def two_views(crops: Tensor, skeleton: Skeleton, config: AugmentConfig) -> Views:
    """Only a few numbers per frame are worked out on the host; the poses never leave their device."""
    count, frames, _, dims = crops.shape
    device = crops.device
    reference = crops.flatten(0, 1)[to_device(torch.arange(count) * frames + torch.randint(frames, (count,)), device)]
    poses = placed(crops, reference, skeleton).flatten(0, 1)

    speed = 1 + torch.rand(2, count) * (config.speed - 1)
    lengths = (frames * torch.where(torch.rand(2, count) < 0.5, speed, 1 / speed)).round().long().clamp(min=2)
    view = torch.arange(2 * count).repeat_interleave(lengths.flatten())
    phase = positions_within(lengths.flatten()) / (lengths.flatten()[view] - 1)
    pairs, crop_of_pair = _nearest_frames(lengths, frames)
    # Two even samplings rarely share an instant, so paired frames meet halfway: a quarter of a frame at most.
    phase[pairs] = phase[pairs].mean(0)

    time = phase * (frames - 1)
    before = time.long().clamp(max=frames - 2)
    rows = to_device(view % count * frames + before, device)
    sampled = poses[rows].lerp(poses[rows + 1], to_device(time - before, device)[:, None, None])

    angle = (torch.rand(2 * count) * 2 - 1) * math.radians(config.rotation)
    shift = (torch.rand(2 * count, 1, dims) * 2 - 1) * config.translation
    augmented = turned(sampled, to_device(angle[view], device)) + to_device(shift[view], device)
    return Views(augmented.flatten(1), lengths, Packing.of(lengths.flatten(), device), pairs, crop_of_pair)


def _nearest_frames(lengths: Tensor, most: int) -> tuple[Tensor, Tensor]:
    """Up to `most` evenly spread frames of each crop's shorter view, each with the nearest frame of its longer one."""
    shorter = lengths.min(0).values
    counts = shorter.clamp(max=most)
    crop = torch.repeat_interleave(counts)
    last = shorter[crop] - 1
    phase = (positions_within(counts) * last / (counts[crop] - 1)).round() / last
    starts = lengths.flatten().cumsum(0).view_as(lengths) - lengths
    return starts[:, crop] + (phase * (lengths[:, crop] - 1)).round().long(), crop
