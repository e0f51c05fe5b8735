"""The default's statistics, which say which movement this is, beside a network that has learned to say where in it.

The network finds each moment of a clip in a replay of it at another speed, in another style and from another device.
See docs/methods.md.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from acton.methods.base import LearnedMethod
from acton.methods.batches.bank import MotionBank
from acton.methods.batches.miscapture import with_noise, with_other_joints
from acton.methods.batches.replays import Replays, draw_replays
from acton.methods.batches.restyling import restyled
from acton.methods.objectives.moment_contrast import moment_contrast
from acton.methods.phased_statistics import PhasedStatistics, PhasedStatisticsConfig
from acton.methods.smoothing import body_relative, hann_mean, velocity
from acton.motion.body import Body
from acton.motion.geometry import TORSO_METRES, core_joints, hip_centre
from acton.motion.skeleton import CORE, CORE_JOINTS
from acton.networks.dilated import DilatedConvolutions
from acton.settings import Settings, require

HEADING_SECONDS, SMOOTHING_SECONDS, POSTURE_SECONDS = 0.5, 0.07, 1.5
STROKE_SECONDS = 0.25
"""Velocities are given as the way covered in this time, which makes them about as large as the poses' changes."""
SAME_MOMENT_SECONDS = 0.06
"""The deviation of the loss's target."""


@dataclass(kw_only=True)
class AlignedStatisticsConfig(PhasedStatisticsConfig):
    scales: list[float] | None = field(default_factory=lambda: [1.5, 3.0])
    ahead_seconds: float = 3.0
    phase_weight: float = 0.75
    """The length of the network's part of a unit vector."""
    network_width: int = 256
    """The width of the network."""
    dilations: list[int] = field(default_factory=lambda: [1, 2, 4, 8, 1, 2, 4])
    """Its layers' dilations, in steps of `stride_seconds`. The network sees their sum on either side."""
    projection: int = 64
    """The width of the head's output."""
    crops: int = 64
    """The number of crops in a batch."""
    crop_seconds: float = 6.0
    """The length of a crop."""
    speed: float = 1.4
    """A replay is up to this many times faster or slower."""
    looped: float = 0.5
    """The share of crops that repeat a short piece of motion, as exercises and dance steps do."""
    restyling: float = 1.5
    """How far a replay's build, posture and amplitude differ."""
    miscapture: float = 0.5
    """How strong a replay's noise is, and how far its joints are displaced."""
    temperature: float = 0.1
    """The temperature of the contrastive loss."""

    def __post_init__(self) -> None:
        super().__post_init__()
        counts = self.network_width, self.projection, self.crops, *self.dilations
        require(min(counts) > 0, "model: counts must be above 0.")
        require(1 <= self.crop_seconds <= 60, "model.crop_seconds must be from 1 to 60.")
        require(1 <= self.speed <= 4, "model.speed must be from 1 to 4.")
        require(0 <= self.looped <= 1, "model.looped is a share, from 0 to 1.")
        require(min(self.restyling, self.miscapture) >= 0, "model.restyling and model.miscapture can't be negative.")
        require(self.temperature >= 0.02, "model.temperature must be 0.02 or more.")


_SHARED: Settings = {"body": "standard", "lexicon": {"seconds": 0.85, "lag_seconds": "auto"}}
_TRAIN: Settings = {"learning_rate": 2e-3, "weight_decay": 0.05, "clip": 1.0}


class AlignedStatistics(PhasedStatistics, LearnedMethod):
    Config = AlignedStatisticsConfig
    config: AlignedStatisticsConfig
    prepared_per_part = False
    presets: ClassVar[Mapping[str, Settings]] = {
        "paper": _SHARED | {"train": _TRAIN | {"steps": 2000}},
        "small": _SHARED | {"model": {"network_width": 128, "crops": 24}, "train": _TRAIN | {"steps": 1000}},
        "tiny": _SHARED
        | {"model": {"network_width": 32, "dilations": [1, 2, 4], "crops": 8}, "train": _TRAIN | {"steps": 10}},
    }

    def __init__(self, config: AlignedStatisticsConfig, body: Body) -> None:
        super().__init__(config, body)
        self.network = DilatedConvolutions(2 * len(CORE_JOINTS) * body.dims, config.network_width, config.dilations)
        self.head = nn.Linear(config.network_width, config.projection)

    @property
    def phase_frames(self) -> tuple[int, int]:
        inputs = self.frames_in(HEADING_SECONDS) + self.frames_in(SMOOTHING_SECONDS) + 1
        reach = self.stride_frames * (sum(self.config.dilations) + 1) + inputs
        return reach, reach

    def phase(self, motion: Tensor) -> Tensor:
        steps = self.head(self._steps(core_joints(motion, self.body.skeleton)))
        return normalize(self._at_every_frame(steps, motion.shape[1]), dim=-1)

    def backbone(self, motion: Tensor) -> Tensor:
        return self._at_every_frame(self._steps(core_joints(motion, self.body.skeleton)), motion.shape[1])

    def draw(self, bank: MotionBank) -> Replays:
        config, rate = self.config, self.body.rate
        frames = max(self.frames_in(config.crop_seconds), 2)
        replays = draw_replays(bank, config.crops, frames, rate, config.speed, config.looped)
        clips = core_joints(replays.clips.flatten(0, 1), self.body.skeleton)
        clips = restyled(
            clips - hip_centre(clips, CORE)[..., None, :], self.frames_in(POSTURE_SECONDS), config.restyling
        )
        clips = clips.lerp(with_noise(with_other_joints(clips), rate), config.miscapture)
        return replays._replace(clips=clips.unflatten(0, (2, -1)))

    def loss(self, batch: Replays) -> Tensor:
        first, second = normalize(self.head(self._steps(batch.clips.flatten(0, 1))).float(), dim=-1).chunk(2)
        gaps = batch.gaps(self.stride_frames) / (SAME_MOMENT_SECONDS * self.body.rate)
        return moment_contrast(first, second, gaps, self.config.temperature)

    def _steps(self, core: Tensor) -> Tensor:
        """The network's features at every `stride_frames`-th frame."""
        with torch.autocast(core.device.type, enabled=False):  # bfloat16 would round velocities away
            poses = body_relative(core, CORE, self.frames_in(HEADING_SECONDS)).flatten(2) / TORSO_METRES
            poses = hann_mean(poses, self.frames_in(SMOOTHING_SECONDS))
            inputs = torch.cat([poses, STROKE_SECONDS * velocity(poses, self.body.rate)], -1)
        return self.network(inputs[:, :: self.stride_frames])

    def _at_every_frame(self, steps: Tensor, frames: int) -> Tensor:
        shares = torch.arange(self.stride_frames, device=steps.device)[:, None] / self.stride_frames
        following = torch.cat([steps[:, 1:], steps[:, -1:]], 1)
        return steps.float()[:, :, None].lerp(following.float()[:, :, None], shares).flatten(1, 2)[:, :frames]
