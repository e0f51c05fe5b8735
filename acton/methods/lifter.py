"""Trains a network that lifts 2D poses to 3D, on 3D motion that it films itself. See docs/lifting.md."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import torch
from torch import Tensor

from acton.methods.base import LearnedMethod, Method
from acton.methods.batches.bank import MotionBank
from acton.methods.batches.filming import detected, filmed
from acton.methods.poses.bodies import bones_of, on_bodies, varied
from acton.methods.poses.everyday import lying, sitting, walking
from acton.motion.body import Body
from acton.motion.geometry import body_size, facing_forward, leftward
from acton.motion.lifting.network import LifterNetwork, LifterShape
from acton.motion.skeleton import CORE, OTHER_SIDE
from acton.networks.muon import Muon
from acton.settings import Settings, require

EVERYDAY = {walking: 0.45, sitting: 0.35, lying: 0.2}
TEMPO = 1.4
"""Clips are played up to so many times faster or slower, which also stands for other frame rates."""
TRAIN = {"learning_rate": 6e-3, "warmup": 0.03, "weight_decay": 0.03, "clip": 1.0}


@dataclass(kw_only=True)
class LifterConfig(LifterShape):
    crops: int = 64
    """The number of crops in a batch."""
    crop_steps: int = 32
    """The number of poses in a crop."""
    balance: float = 0.25
    """A performer is drawn in proportion to this power of their frames, so that a large corpus drowns no other."""
    everyday: float = 0.12
    """The share of crops that are made to walk, sit or lie."""
    variety: float = 0.2
    """Half of the crops get bones that are up to this much longer or shorter."""
    velocity: float = 1.0
    """The weight of errors in the change from step to step."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.crops > 0 and self.crop_steps > 1, "model.crops must be above 0, and model.crop_steps above 1.")
        require(0 <= self.balance <= 1 and 0 <= self.everyday <= 1, "model.balance and .everyday are from 0 to 1.")
        require(min(self.variety, self.velocity) >= 0, "model.variety and model.velocity can't be negative.")


class Lifter(LearnedMethod):
    Config = LifterConfig
    config: LifterConfig
    presets: ClassVar[Mapping[str, Settings]] = {
        "tiny": {"train": TRAIN | {"steps": 20}, "model": {"width": 32, "dilations": [1, 2], "crops": 16}},
        "small": {"train": TRAIN | {"steps": 6000}},
        "paper": {
            "train": TRAIN | {"steps": 20_000},
            "model": {"width": 256, "dilations": [1, 2, 4, 1] * 2, "crops": 512},
        },
    }

    def __init__(self, config: LifterConfig, body: Body) -> None:
        super().__init__(config, body)
        require(body.core and not body.ignored, "method=lifter learns from the whole core body; use body=core.")
        shape = LifterShape(width=config.width, dilations=config.dilations, step_seconds=config.step_seconds)
        self.network = LifterNetwork(shape)

    @property
    def training_body(self) -> Body:
        return replace(self.body, dims=3, lifter=None)

    def encode(self, motion: Tensor) -> Tensor:
        """The poses as they are lifted from a view along Z."""
        stride = self.network.stride_frames(self.body.rate)
        poses = self.network(motion[:, ::stride, :, :2])[0]
        return (
            facing_forward(poses, leftward(poses, CORE)).flatten(2).repeat_interleave(stride, 1)[:, : motion.shape[1]]
        )

    def prepare(self, bank: MotionBank, upstream: Mapping[str, Method]) -> None:
        frames = torch.zeros(int(bank.performers.max()) + 1).index_add(0, bank.performers, bank.lengths.float())
        self._chances = bank.lengths * frames[bank.performers] ** (self.config.balance - 1)

    def draw(self, bank: MotionBank) -> tuple[Tensor, Tensor]:
        config, clips = self.config, self._crops(bank)
        clips[::2] = clips[::2, :, OTHER_SIDE] * clips.new_tensor([-1, 1, 1])
        first = 0
        for change, share in EVERYDAY.items():
            if count := round(share * config.everyday * config.crops):
                clips[first : first + count] = change(clips[first : first + count], config.step_seconds)
                first += count
        others = clips[: config.crops // 2]
        others.copy_(on_bodies(others, varied(bones_of(others)[1], config.variety)))
        points, poses = filmed(clips / body_size(clips[:, ::4], CORE).mean(1)[:, None, None, None])
        return detected(points), poses

    def _crops(self, bank: MotionBank) -> Tensor:
        count, steps = self.config.crops, self.config.crop_steps
        chosen = torch.multinomial(self._chances, count, replacement=True)
        last, (tempo, place) = bank.lengths[chosen, None] - 1, torch.rand(2, count, 1)
        step = self.config.step_seconds * self.body.rate * TEMPO ** (2 * tempo - 1)
        times = torch.minimum(place * (last - step * (steps - 1)).clamp(min=0) + step * torch.arange(steps), last)
        before, after = (bank.crops_at(chosen, frames.long()) for frames in (times.floor(), times.ceil()))
        return before.lerp(after, times.frac().to(bank.device)[..., None, None])

    def loss(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        """Mean distances in metres, over the steps in which somebody is seen."""
        points, truth = batch
        shown = points[..., 0].isfinite().any(-1, keepdim=True)
        errors = self.network(points)[0] - truth
        changes = errors.diff(dim=1) * (shown[:, 1:] & shown[:, :-1])[..., None]
        return _mean_length(errors * shown[..., None]) + self.config.velocity * _mean_length(changes)

    def optimiser(self, learning_rate: float, weight_decay: float) -> torch.optim.Optimizer:
        """Muon, which learns this far sooner than AdamW. It trains matrices only, so biases stay as they start."""
        matrices = [one for one in self.parameters() if one.requires_grad_(one.ndim == 2).requires_grad]
        return Muon(matrices, learning_rate, weight_decay, momentum=0.9)


def _mean_length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1) + 1e-6).sqrt().mean()
