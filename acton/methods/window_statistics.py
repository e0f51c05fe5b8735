"""A training-free baseline: the mean, spread and speed of each coordinate under a Hann window."""

from dataclasses import dataclass

import torch
from torch import Tensor

from acton.methods.base import Method
from acton.methods.smoothing import body_relative, hann_mean, velocity
from acton.settings import require

TORSO_METRES = 0.5
"""Of the core body at its standard size."""


@dataclass(kw_only=True)
class WindowStatisticsConfig:
    seconds: float = 2.0
    """The window reaches this far either side."""
    heading_seconds: float = 2.0
    pose_weight: float = 0.5

    def __post_init__(self) -> None:
        require(0 < self.seconds <= 10 and 0 <= self.heading_seconds <= 10, "model: windows reach from 0 to 10 s.")


class WindowStatistics(Method):
    Config = WindowStatisticsConfig
    config: WindowStatisticsConfig

    @property
    def context_frames(self) -> int:
        return self._frames(self.config.seconds) + self._frames(self.config.heading_seconds) + 1

    @property
    def chunk_frames(self) -> int:
        return super().chunk_frames + 2 * self.context_frames

    def encode(self, motion: Tensor) -> Tensor:
        relative = body_relative(motion, self.body.skeleton, self._frames(self.config.heading_seconds))
        pose = relative.flatten(2) / TORSO_METRES
        moments = torch.stack([pose, pose**2, velocity(pose, self.body.rate).abs()], 2)
        mean, square, speed = hann_mean(moments, self._frames(self.config.seconds)).unbind(2)
        deviation = (square - mean**2).clamp(min=1e-6).sqrt()
        return torch.cat([self.config.pose_weight * mean, deviation.sqrt(), speed.sqrt()], -1)

    def _frames(self, seconds: float) -> int:
        return round(seconds * self.body.rate)
