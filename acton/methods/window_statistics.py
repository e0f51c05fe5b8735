"""A training-free baseline: the mean, spread and speed of each coordinate under a Hann window."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from acton.methods.base import Method
from acton.methods.smoothing import body_relative
from acton.methods.statistics import speeds_of, window_statistics
from acton.motion.geometry import TORSO_METRES
from acton.settings import require


@dataclass(kw_only=True)
class WindowStatisticsConfig:
    seconds: float = 2.0
    """The window reaches this far either side."""
    heading_seconds: float = 2.0
    """The span over which the heading is smoothed."""
    pose_weight: float = 0.5
    """The weight of the mean pose, beside its deviation and speed."""

    def __post_init__(self) -> None:
        require(0 < self.seconds <= 10 and 0 <= self.heading_seconds <= 10, "model: windows reach from 0 to 10 s.")


class WindowStatistics(Method):
    Config = WindowStatisticsConfig
    config: WindowStatisticsConfig

    @property
    def context_frames(self) -> int:
        return self.frames_in(self.config.seconds) + self.frames_in(self.config.heading_seconds) + 1

    @property
    def chunk_frames(self) -> int:
        return super().chunk_frames + 2 * self.context_frames

    def encode(self, motion: Tensor) -> Tensor:
        relative = body_relative(motion, self.body.skeleton, self.frames_in(self.config.heading_seconds))
        clips, radii = (relative.flatten(2) / TORSO_METRES).cpu().numpy(), [self.frames_in(self.config.seconds)]
        rate, weight = self.body.rate, self.config.pose_weight
        statistics = [window_statistics(poses, speeds_of(poses, rate), radii, weight)[0] for poses in clips]
        return torch.from_numpy(np.stack(statistics)).to(motion.device)
