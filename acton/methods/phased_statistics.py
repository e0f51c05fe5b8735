"""The default's statistics, which say which movement this is, beside a second of poses, which say where in it.

The statistics hardly change within a repeated movement, so they can't line up two performances frame by frame. The
poses can, and they average out over a whole acton, which leaves the lexicon to the statistics. See docs/methods.md.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from acton.methods.invariant_statistics import InvariantStatistics
from acton.methods.statistics import unit_rows, windowed
from acton.methods.statistics_encoder import InvariantStatisticsConfig
from acton.motion.geometry import core_joints
from acton.settings import Settings, require

POSTURE_SECONDS = 2.0
"""The mean pose over this reach is taken away, and with it most of what tells one performer from another."""
SAMPLED_SECONDS = (-0.4, -0.2, 0.0, 0.2, 0.4)
STILL_TORSOS = 0.05
"""A component that moves less counts for less, rather than having its noise scaled up."""


@dataclass(kw_only=True)
class PhasedStatisticsConfig(InvariantStatisticsConfig):
    scales: list[float] | None = field(default_factory=lambda: [1.0, 2.5])
    ahead_seconds: float = 2.0
    width: int = 128
    lifted: float = 0.0
    persistence: float = 0.3
    """It stands in for the measured persistence, since a lexicon may be built on more repetitive motion than the
    encoder saw."""
    phase_weight: float = 0.6
    """The length of the poses' part of a unit vector, where the body moves. It trades alignment against transfer."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.adapts, "model.adapts can't be turned off for this method.")
        require(0 <= self.persistence <= 1, "model.persistence must be from 0 to 1.")
        require(0 <= self.phase_weight < 1, "model.phase_weight must be from 0 to below 1.")


class PhasedStatistics(InvariantStatistics):
    Config = PhasedStatisticsConfig
    config: PhasedStatisticsConfig
    encoding_settings = frozenset({"phase_weight"})
    presets: ClassVar[Mapping[str, Settings]] = {
        size: {"body": "standard", "lexicon": {"seconds": 0.85, "lag_seconds": "auto"}}
        for size in ("tiny", "small", "paper")
    }

    @property
    def context_frames(self) -> int:
        return max(super().context_frames, self.phase_frames[0] + self.stride_frames)

    @property
    def ahead_frames(self) -> int:
        return max(super().ahead_frames, self.phase_frames[1])

    @property
    def phase_frames(self) -> tuple[int, int]:
        """How far back and how far ahead `phase` looks."""
        sampled = self._steps_in(SAMPLED_SECONDS[-1]) + 1
        back, ahead = 2 * self._steps_in(POSTURE_SECONDS), self._posture_ahead
        return self._reach_frames(back + sampled), self._reach_frames(ahead + sampled)

    def encode(self, motion: Tensor) -> Tensor:
        weight = self.config.phase_weight
        parts = [math.sqrt(1 - weight**2) * super().encode(motion), weight * self.phase(motion)]
        return normalize(torch.cat(parts, -1), dim=-1)

    def phase(self, motion: Tensor) -> Tensor:
        """The part of the features that says where in the movement a frame is."""
        phases = np.stack([self._phase(core) for core in core_joints(motion, self.body.skeleton).cpu().numpy()])
        return torch.from_numpy(phases).to(motion.device)

    @property
    def _posture_ahead(self) -> int:
        return self._steps_in(max(self.config.ahead_seconds - SAMPLED_SECONDS[-1], 0))

    def _reach_frames(self, steps: int) -> int:
        return self.stride_frames * steps + self.frames_in(self.windows.smoothing)

    def _phase(self, core: np.ndarray) -> np.ndarray:
        """(frames, samples * components): of length 1 in lively motion, and 0 at rest."""
        radius, poses = self._steps_in(POSTURE_SECONDS), self._poses(core, self.windows, heading_seconds=0)
        along = (torch.from_numpy(poses) @ self.components.cpu()).numpy()
        moves = along - windowed(along, radius, self._posture_ahead, 1)
        moves /= (windowed(moves**2, radius, 0, 1) + STILL_TORSOS**2) ** 0.25
        steps = np.arange(len(moves))[:, None] + [self._steps_in(seconds) for seconds in SAMPLED_SECONDS]
        sampled = moves[steps.clip(0, len(moves) - 1)].reshape(len(moves), -1)
        at_rest = np.full((len(moves), 1), math.sqrt(STILL_TORSOS * sampled.shape[1]) / 2, np.float32)
        return np.asarray(unit_rows(np.concatenate([sampled, at_rest], 1), self.stride_frames, len(core))[:, :-1])

    def _persistence(self, pieces: list[np.ndarray]) -> float:
        return self.config.persistence
