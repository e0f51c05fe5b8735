"""How the default method encodes, in NumPy and compiled loops. How it is fitted is in invariant_statistics.py."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from acton.methods.encoder import Device, Encoder
from acton.methods.statistics import coordination, facing_ahead, speeds_of, unit_rows, window_statistics, windowed
from acton.motion.body import Body
from acton.motion.geometry import TORSO_METRES, core_joints
from acton.motion.skeleton import CORE_JOINTS
from acton.parallel import product
from acton.settings import Settings, require

if TYPE_CHECKING:
    import torch

    from acton.methods.base import Method

USUAL_SECONDS = 0.78
"""Of an acton. The windows below suit it, and grow with a slower corpus."""
SHORT_SECONDS, LONG_SECONDS, LASTING_SECONDS = 0.58, 1.4, 1.9
"""The long window has the second reach among brief actions, and the third where one movement goes on."""
COMPONENTS = 16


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


class StatisticsEncoder(Encoder):
    Config = InvariantStatisticsConfig
    config: InvariantStatisticsConfig
    presets: ClassVar[Mapping[str, Settings]] = {
        size: {"body": "standard", "lexicon": {"seconds": "auto", "lag_seconds": "auto"}}
        for size in ("tiny", "small", "paper")
    }
    is_threaded = True

    def array(self, name: str) -> np.ndarray:
        """One of those that `blank_arrays` names, as it was fitted."""
        raise NotImplementedError

    def blank_arrays(self) -> dict[str, np.ndarray]:
        """`habits` are the corpus's natural seconds, and how lasting its movements are, from 0 to 1."""
        config, coordinates = self.config, len(CORE_JOINTS) * self.body.dims
        statistics = 3 * coordinates * (len(config.scales) if config.scales else 2) + config.adapts * COMPONENTS**2
        return {
            "centre": np.zeros(statistics, np.float32),
            "projection": np.zeros((statistics, min(config.width, statistics)), np.float32),
            "habits": np.array([USUAL_SECONDS, 0], np.float32),
            "components": np.zeros((coordinates, COMPONENTS), np.float32),
        }

    def is_saved(self, name: str) -> bool:
        return self.config.adapts or name in ("centre", "projection")

    @property
    def windows(self) -> StatisticsWindows:
        config, (seconds, lasting) = self.config, self.array("habits").tolist()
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

    def projected_statistics(self, motion: np.ndarray) -> np.ndarray:
        """(clips, frames, joints, dims) -> (clips, frames, width), at unit length."""
        windows, centre, projection, features = self.windows, self.array("centre"), self.array("projection"), []
        for core in core_joints(motion, self.body.skeleton):
            statistics = self._statistics(self._poses(core, windows), windows)
            used = statistics.shape[1]
            statistics -= centre[:used]
            features.append(unit_rows(product(statistics, projection[:used]), self.stride_frames, len(core)))
        return np.stack(features)

    def _steps_in(self, seconds: float) -> int:
        return round(seconds * self.body.rate / self.stride_frames)

    def _poses(self, core: np.ndarray, windows: StatisticsWindows, heading_seconds: float | None = None) -> np.ndarray:
        """(steps, coordinates) in torsos, smoothed, centred on the hips and turned by the heading."""
        radius, flat = self.frames_in(windows.smoothing), np.ascontiguousarray(core).reshape(len(core), -1)
        smooth = windowed(flat, radius, radius, self.stride_frames).reshape(-1, *core.shape[1:])
        memory = self._steps_in(self.config.heading_seconds if heading_seconds is None else heading_seconds)
        return facing_ahead(smooth, memory, 1 / TORSO_METRES)

    def _statistics(self, poses: np.ndarray, windows: StatisticsWindows, tempo: float = 1.0) -> np.ndarray:
        """Of the poses as if played `tempo` times as fast. At unit length, which discounts how hard someone moves."""
        config, radii = self.config, [self._steps_in(seconds * tempo) for seconds in windows.scales]
        speeds = speeds_of(poses, self.body.rate / self.stride_frames * tempo)
        ahead, floors = self._steps_in(config.ahead_seconds * tempo), (config.still_deviation, config.still_speed)
        parts = window_statistics(poses, speeds, radii, config.pose_weight, ahead, *floors)
        if windows.coordination:
            along = product(np.stack([poses, speeds]), self.array("components"))
            parts.append(windows.coordination * coordination(along[0], along[1], max(radii), ahead))
        return np.asarray(unit_rows(np.concatenate(parts, 1), 1, len(poses)))


class StoredStatistics(StatisticsEncoder):
    """A saved model of the default method, opened without torch."""

    def __init__(self, config: InvariantStatisticsConfig, body: Body, saved: Mapping[str, np.ndarray]) -> None:
        self.config, self.body = config, body
        blank = self.blank_arrays()
        wanted = {name: array.shape for name, array in blank.items() if self.is_saved(name)}
        found = {name: array.shape for name, array in saved.items()}
        require(found == wanted, f"these weights do not fit the model that is described, which has {wanted}.")
        self._arrays = blank | {name: np.array(array, np.float32) for name, array in saved.items()}

    def array(self, name: str) -> np.ndarray:
        return self._arrays[name]

    def encode_arrays(self, motion: np.ndarray, device: Device) -> np.ndarray:
        return self.projected_statistics(motion)

    def as_method(self, device: torch.device) -> Method:
        from acton.methods.invariant_statistics import InvariantStatistics

        method = InvariantStatistics(self.config, self.body)
        for name, array in self._arrays.items():
            method.get_buffer(name).numpy()[:] = array
        return method.to(device).eval()
