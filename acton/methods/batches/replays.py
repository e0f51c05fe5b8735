"""Two replays of each crop, at other speeds and from other starts. Some crops go round in a loop."""

from typing import NamedTuple

import torch
from torch import Tensor

from acton.methods.batches.bank import MotionBank
from acton.networks.packing import to_device

LOOP_SECONDS = (1.0, 4.0)
SHIFT = 0.25
"""A replay's middle lies up to this share of its length from the crop's, so that the place in it tells nothing."""


class Replays(NamedTuple):
    clips: Tensor
    """(2, crops, frames, joints, dims)"""
    times: Tensor
    """(2, crops, frames): the frame of its stretch that each frame shows, counted on through a loop's rounds."""
    periods: Tensor
    """(crops,): the frames in a round of each loop; infinite for a crop that is none."""

    def gaps(self, stride: int) -> Tensor:
        """(crops, steps, steps): how many source frames lie between every `stride`-th frame of the two replays."""
        first, second = self.times[..., ::stride]
        periods = self.periods[:, None, None]
        apart = (first[:, :, None] - second[:, None]).abs() % periods
        return apart.minimum(periods - apart)


def draw_replays(bank: MotionBank, crops: int, frames: int, rate: float, speed: float, looped: float) -> Replays:
    """Each replay is up to `speed` times faster or slower, and the share `looped` of the crops are loops."""
    stretches, places = bank.draw_places(crops, frames)
    last = (bank.lengths[stretches, None] - 1).float()
    middle, (shortest, longest) = places[:, frames // 2, None].float(), LOOP_SECONDS
    speeds, shifts = speed ** (torch.rand(2, crops, 1) * 2 - 1), (torch.rand(2, crops, 1) * 2 - 1) * SHIFT * frames
    times = middle + shifts + speeds * (torch.arange(frames) - frames // 2)
    period = (rate * (shortest + torch.rand(crops, 1) * (longest - shortest))).round().minimum(last).clamp(min=1)
    start, loops = (middle - period // 2).minimum(last - period).clamp(min=0), torch.rand(crops, 1) < looped
    times = times.where(loops, times.clamp(min=0).minimum(last))
    round_share = (times - start) % period / period * loops

    def poses_at(frame: Tensor) -> Tensor:
        before = frame.floor().minimum(last)
        early, late = bank.crops_at(stretches, torch.stack([before, (before + 1).minimum(last)]).long())
        return early.lerp(late, to_device(frame - before, bank.device)[..., None, None])

    # A loop's ends are drawn together all along it, so that it has no seam.
    first_pose, last_pose = poses_at(torch.stack([start, start + period]))
    drift = to_device(round_share, bank.device)[..., None, None] * (last_pose - first_pose)
    clips = poses_at((start + round_share * period).where(loops, times)) - drift
    return Replays(clips, to_device(times, bank.device), to_device(period.where(loops, torch.inf)[:, 0], bank.device))
