"""The default: window statistics at two time scales, projected so that the performer is lost and the movement kept.

The projection is a discriminant analysis without labels. Pairs of frames that ought to get the same acton stand in for
classes, and it keeps the directions in which the corpus varies most relative to such pairs. See docs/default-method.md.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from acton.methods.base import Method
from acton.methods.batches.bank import MotionBank
from acton.methods.batches.miscapture import filmed_and_lifted, with_noise, with_other_joints
from acton.methods.batches.restyling import restyled
from acton.methods.objectives.discriminant import difference_scatter, discriminant_axes, mutual_neighbours, persistence
from acton.methods.smoothing import TORSO_METRES
from acton.methods.statistics import coordination, facing_ahead, speeds_of, unit_rows, window_statistics, windowed
from acton.methods.timing import natural_seconds
from acton.motion.body import Body
from acton.motion.geometry import core_joints
from acton.motion.skeleton import CORE_JOINTS
from acton.settings import Settings, require

USUAL_SECONDS = 0.78
"""Of an acton. The windows below suit it, and grow with a slower corpus."""
SHORT_SECONDS, LONG_SECONDS, LASTING_SECONDS = 0.58, 1.4, 1.9
"""The long window has the second reach among brief actions, and the third where one movement goes on."""
BRIEF, LASTING = 0.15, 0.35
"""The persistence of those two kinds of corpus."""
PERSISTENCE_ACTONS = (1.5, 1.9, 2.45, 2.9)
"""The lags at which it is measured, in natural durations."""
LASTING_ACTONS = 4.5
"""In the second kind, actons come out this many times as long as the corpus's natural duration."""
COMPONENTS = 16
TEMPO = 0.15
"""The standard deviation of a restyled copy's log speed."""
CAPTURE_SHARE = 0.3
"""Pairs that differ in capture grow in weight with this share of the neighbouring ones, which would drown them."""
NEAR_SECONDS = 1.0
FITTING_FRAMES = 60_000
PIECE_SECONDS = 20
PAIRS = 16_000
MATCHED_FRAMES = 4000
MATCHING_ROUNDS = 2


@dataclass(kw_only=True)
class InvariantStatisticsConfig:
    adapts: bool = True
    """Whether to measure how quick and how lasting the corpus's movements are, and suit the windows to that."""
    scales: list[float] | None = None
    """The seconds that each window reaches on either side. null is two windows, chosen from the corpus."""
    acton_seconds: float | None = None
    """The windows shrink until actons can be this brief. It follows `lexicon.seconds` where that is a number."""
    ahead_seconds: float = 1.3
    """Windows are cut off this far ahead, which leaves the decoder the rest of the look-ahead."""
    heading_seconds: float = 2.0
    """The heading is the mean over this much of the past."""
    smoothing_seconds: float = 0.133
    """Poses are first smoothed over this long on either side, or longer where the corpus is slow."""
    stride_seconds: float = 0.1
    """Statistics are taken this often, and features are interpolated between."""
    still_deviation: float = 0.055
    """A smaller deviation, in torsos, counts as this much. A root is steepest at rest, where there is only noise."""
    still_speed: float = 0.44
    """The same floor for speed, in torsos a second."""
    pose_weight: float = 0.7
    """The weight of the mean pose, beside its deviation and speed."""
    coordination: float = 0.55
    """The weight of how joints move together, where movements last. It needs `adapts`."""
    width: int = 64
    """The number of directions that the projection keeps."""
    restyled: float = 3.0
    """The weight of pairs that are one frame in two styles."""
    noisy: float = 1.5
    """The weight of pairs that are one frame with and without a tracker's noise."""
    displaced: float = 1.5
    """The weight of pairs that are one frame with its joints placed as another device might."""
    lifted: float = 1.0
    """The weight of pairs that are one frame in 3D, and as it is lifted from a camera's picture. A 2D model has
    none."""
    matched: float = 2.0
    """The weight of pairs that are each other's nearest neighbours in two performers."""
    neighbouring: float = 30.0
    """The weight of pairs that are close in time. It is multiplied by the square of the corpus's persistence."""
    shrinkage: float = 0.25
    """How strongly the pairs' scatter is regularised before it is inverted."""

    def __post_init__(self) -> None:
        scales = [1] if self.scales is None else self.scales
        require(scales and all(0 < scale <= 10 for scale in scales), "model.scales reach from 0 to 10 s.")
        require(self.acton_seconds is None or self.acton_seconds > 0, "model.acton_seconds must be above 0.")
        require(0 <= self.heading_seconds <= 60, "model.heading_seconds must be from 0 to 60.")
        require(self.ahead_seconds >= 0, "model.ahead_seconds can't be negative.")
        require(0 <= self.smoothing_seconds <= 1, "model.smoothing_seconds must be from 0 to 1.")
        require(0 <= self.stride_seconds <= 0.5, "model.stride_seconds must be from 0 to 0.5.")
        require(self.still_deviation > 0 and self.still_speed >= 0, "model.still_deviation must be above 0.")
        require(self.width > 1 and self.shrinkage > 0, "model.width must be above 1, and model.shrinkage above 0.")
        weights = self.restyled, self.noisy, self.displaced, self.matched, self.neighbouring, self.coordination
        require(min(*weights, self.lifted, self.pose_weight) >= 0, "model: weights can't be negative.")


class StatisticsWindows(NamedTuple):
    """In seconds."""

    smoothing: float
    scales: list[float]
    coordination: float
    """Its weight."""


class InvariantStatistics(Method):
    Config = InvariantStatisticsConfig
    config: InvariantStatisticsConfig
    presets: ClassVar[Mapping[str, Settings]] = {
        size: {"body": "standard", "lexicon": {"seconds": "auto", "lag_seconds": "auto"}}
        for size in ("tiny", "small", "paper")
    }
    prepared_per_part = True
    centre: Tensor
    projection: Tensor
    habits: Tensor
    """The corpus's natural seconds, and how lasting its movements are, from 0 to 1."""
    components: Tensor

    def __init__(self, config: InvariantStatisticsConfig, body: Body) -> None:
        super().__init__(config, body)
        coordinates = len(CORE_JOINTS) * body.dims
        statistics = 3 * coordinates * (len(config.scales) if config.scales else 2) + config.adapts * COMPONENTS**2
        self.register_buffer("centre", torch.zeros(statistics))
        self.register_buffer("projection", torch.zeros(statistics, min(config.width, statistics)))
        self.register_buffer("habits", torch.tensor([USUAL_SECONDS, 0]), persistent=config.adapts)
        self.register_buffer("components", torch.zeros(coordinates, COMPONENTS), persistent=config.adapts)

    @property
    def windows(self) -> StatisticsWindows:
        config, (seconds, lasting) = self.config, self.habits.tolist()
        slowness, brevity = seconds / USUAL_SECONDS, min((config.acton_seconds or math.inf) / seconds, 1)
        shrunk = brevity**1.5
        long = LONG_SECONDS + lasting * (LASTING_SECONDS - LONG_SECONDS)
        return StatisticsWindows(
            config.smoothing_seconds * (max(slowness, 1) * brevity) ** 0.7,
            config.scales or [shrunk * SHORT_SECONDS * slowness**0.6, shrunk * long * max(slowness / 2, 1)],
            config.coordination * lasting,
        )

    @property
    def stride_frames(self) -> int:
        return max(self.frames_in(self.config.stride_seconds), 1)

    @property
    def context_frames(self) -> int:
        smoothing, scales, _ = self.windows
        steps = self._steps_in(max(scales)) + self._steps_in(self.config.heading_seconds) + 1
        return self.stride_frames * (steps + math.ceil(self.frames_in(smoothing) / self.stride_frames))

    @property
    def ahead_frames(self) -> int:
        smoothing, scales, _ = self.windows
        # Speeds are central differences, which take one step more, and interpolation takes most of another.
        steps = self._steps_in(min(self.config.ahead_seconds, max(scales))) + 2
        return self.stride_frames * steps - 1 + self.frames_in(smoothing)

    @property
    def chunk_frames(self) -> int:
        return super().chunk_frames + 2 * self.context_frames

    def encode(self, motion: Tensor) -> Tensor:
        windows, features = self.windows, []
        for core in core_joints(motion, self.body.skeleton).cpu().numpy():
            statistics = self._statistics(self._poses(core, windows), windows)
            used = statistics.shape[1]
            projected = (statistics - self.centre[:used].cpu()) @ self.projection[:used].cpu()
            features.append(unit_rows(projected.numpy(), self.stride_frames, len(core)))
        return torch.from_numpy(np.stack(features)).to(motion.device)

    def prepare(self, bank: MotionBank, upstream: Mapping[str, Method]) -> None:
        config = self.config
        motions, performers = bank.draw_pieces(FITTING_FRAMES, self.frames_in(PIECE_SECONDS))
        cores = [core_joints(motion, self.body.skeleton).cpu() for motion in motions]
        if config.adapts:
            self.habits[0] = natural_seconds(motions, self.body)
        pieces = [self._poses(core.numpy(), self.windows) for core in cores]
        lengths, lasting = torch.tensor([len(piece) for piece in pieces]), self._persistence(pieces)
        if config.adapts:
            self.habits[1] = min(max((lasting - BRIEF) / (LASTING - BRIEF), 0), 1)
            steps = torch.from_numpy(np.concatenate([np.diff(piece, axis=0) for piece in pieces])).double()
            self.components.copy_(torch.linalg.eigh(steps.T @ steps).eigenvectors.flip(1)[:, :COMPONENTS])
        windows = self.windows
        frames = torch.cat([self._statistics(piece, windows) for piece in pieces])

        def captured(fault: Callable[[Tensor], Tensor]) -> Tensor:
            copies = [self._statistics(self._poses(fault(core[None])[0].numpy(), windows), windows) for core in cores]
            return difference_scatter(frames, torch.cat(copies))

        styles = [torch.cat([self._in_another_style(piece, windows) for piece in pieces]) for _ in range(2)]
        within = config.restyled * difference_scatter(torch.cat([frames, *styles]), torch.cat([*styles, frames]))
        neighbouring = config.neighbouring * lasting**2
        within += neighbouring * self._neighbouring_scatter(frames, lengths)
        noisy, displaced = captured(partial(with_noise, rate=self.body.rate)), captured(with_other_joints)
        capture = config.noisy * noisy + config.displaced * displaced
        if config.lifted and self.body.lifter:
            lift = partial(filmed_and_lifted, lifter=self.body.lifter_network, rate=self.body.rate)
            capture += config.lifted * captured(lift)
        within += (1 + CAPTURE_SHARE * neighbouring) * capture
        self._project(frames, within, performers.repeat_interleave(lengths))

    def _project(self, frames: Tensor, within: Tensor, owners: Tensor) -> None:
        config, used = self.config, frames.shape[1]
        self.centre[:used] = centre = frames.mean(0)
        features = frames = frames - centre
        total, matched = frames.T @ frames / len(frames), torch.zeros_like(within)
        # Each round matches performers in the space that the last one found.
        for _ in range(MATCHING_ROUNDS):
            if config.matched:
                sample = torch.randperm(len(frames))[:MATCHED_FRAMES]
                first, second = sample[mutual_neighbours(normalize(features[sample], dim=1), owners[sample])]
                matched = config.matched * difference_scatter(frames[first], frames[second])
            axes = discriminant_axes(total, within + matched, self.projection.shape[1], config.shrinkage)
            features = frames @ axes
        self.projection[:used, : axes.shape[1]] = axes

    def _steps_in(self, seconds: float) -> int:
        return round(seconds * self.body.rate / self.stride_frames)

    def _poses(self, core: np.ndarray, windows: StatisticsWindows, heading_seconds: float | None = None) -> np.ndarray:
        """(steps, coordinates) in torsos, smoothed, centred on the hips and turned by the heading."""
        radius, flat = self.frames_in(windows.smoothing), np.ascontiguousarray(core).reshape(len(core), -1)
        smooth = windowed(flat, radius, radius, self.stride_frames).reshape(-1, *core.shape[1:])
        memory = self._steps_in(self.config.heading_seconds if heading_seconds is None else heading_seconds)
        return facing_ahead(smooth, memory, 1 / TORSO_METRES)

    def _statistics(self, poses: np.ndarray, windows: StatisticsWindows, tempo: float = 1.0) -> Tensor:
        """Of the poses as if played `tempo` times as fast. At unit length, which discounts how hard someone moves."""
        config, radii = self.config, [self._steps_in(seconds * tempo) for seconds in windows.scales]
        speeds = speeds_of(poses, self.body.rate / self.stride_frames * tempo)
        ahead, floors = self._steps_in(config.ahead_seconds * tempo), (config.still_deviation, config.still_speed)
        parts = window_statistics(poses, speeds, radii, config.pose_weight, ahead, *floors)
        if windows.coordination:
            along = (torch.from_numpy(np.stack([poses, speeds])) @ self.components.cpu()).numpy()
            parts.append(windows.coordination * coordination(along[0], along[1], max(radii), ahead))
        return torch.from_numpy(unit_rows(np.concatenate(parts, 1), 1, len(poses)))

    def _in_another_style(self, poses: np.ndarray, windows: StatisticsWindows) -> Tensor:
        clip = torch.from_numpy(poses).view(1, len(poses), -1, self.body.dims)
        other = restyled(clip, self._steps_in(max(windows.scales)))[0]
        tempo = math.exp(TEMPO * float(torch.randn(())))
        return self._statistics(other.flatten(1).contiguous().numpy(), windows, tempo)

    def _persistence(self, pieces: list[np.ndarray]) -> float:
        """High where a movement goes on for seconds, as in dance, and low among brief actions."""
        config, windows, seconds = self.config, self.windows, float(self.habits[0])
        shortest = windows.scales.index(min(windows.scales))
        statistics = [self._statistics(piece, windows).chunk(len(windows.scales), 1)[shortest] for piece in pieces]
        centre, lags = torch.cat(statistics).mean(0), [self._steps_in(seconds * n) for n in PERSISTENCE_ACTONS]
        measured = persistence([piece - centre for piece in statistics], [max(lag, 1) for lag in lags])
        # What lasts makes actons long, so it is given up by degrees when brief ones are asked for.
        return measured * min((config.acton_seconds or math.inf) / (LASTING_ACTONS * seconds), 1)

    def _neighbouring_scatter(self, frames: Tensor, lengths: Tensor) -> Tensor:
        rows = torch.randint(len(frames), (PAIRS,))
        last = (lengths.cumsum(0) - 1).repeat_interleave(lengths)[rows]
        later = torch.minimum(rows + torch.randint(1, max(self._steps_in(NEAR_SECONDS), 1) + 1, (PAIRS,)), last)
        return difference_scatter(frames[rows], frames[later])
