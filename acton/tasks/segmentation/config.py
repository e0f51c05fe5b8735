"""The settings under `segmentation.`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from acton.settings import Settings, require
from acton.training.config import TrainConfig


@dataclass(kw_only=True)
class SegmentationConfig:
    labelled: float = 1.0
    """The share of the labelled training recordings that is used. A smaller share is part of a larger one."""
    mode: Literal["finetune", "probe"] = "finetune"
    """finetune trains the encoder too. probe trains only the linear layer, as happens anyway with a method that has no
    network."""
    overlapping: bool | None = None
    """true gives each class a sigmoid, and false gives a softmax with a background class. null is true if more than 2%
    of the labelled frames have several labels."""
    smoothing_seconds: float | None = None
    """The deviation of the Gaussian that smooths probabilities before they become intervals. null is a quarter of the
    lower quartile of the labels' durations, and 1 at most."""
    window_frames: int | None = None
    """The length of a window at the model's rate. null is seven times the labels' median duration, from 64 to 1,024, so
    that it holds an action and its neighbours."""
    windows: int = 32
    """The number of windows in a batch."""
    speed: float = 1.5
    """A training window plays up to this many times faster or slower. 1 turns it off."""
    shear: float = 0.15
    """How far a training window is sheared. 0 turns it off."""
    amplitude: float = 0.2
    """The deviation of the logarithm of how much a training window's movement is enlarged. 0 turns it off."""
    optimiser: Literal["sgd", "adamw"] = "sgd"
    """sgd or adamw."""
    train: TrainConfig = field(default_factory=TrainConfig)

    def __post_init__(self) -> None:
        require(0 < self.labelled <= 1, "segmentation.labelled is a share: above 0, and 1 at most.")
        frames = self.window_frames
        require(frames is None or 16 <= frames <= 5000, "segmentation.window_frames must be from 16 to 5000.")
        require(0 <= (self.smoothing_seconds or 0) <= 10, "segmentation.smoothing_seconds must be from 0 to 10.")
        require(self.windows >= 2, "segmentation.windows must be 2 or more.")
        require(1 <= self.speed <= 4, "segmentation.speed must be from 1 to 4.")
        for name in ("shear", "amplitude"):
            require(0 <= getattr(self, name) <= 0.5, f"segmentation.{name} must be from 0 to 0.5.")


_ADAMW = {"learning_rate": 1e-2, "weight_decay": 0.05, "clip": 5.0}
PRESETS: Mapping[str, Settings] = {
    "paper": {
        "window_frames": 300,
        "train": {"steps": 10_000, "learning_rate": 0.1, "warmup": 0.01, "decay": "steps"}
        | {"weight_decay": 1e-4, "clip": 5.0},
    },
    "small": {"windows": 8, "optimiser": "adamw", "train": _ADAMW | {"steps": 400}},
    "tiny": {"window_frames": 32, "windows": 4, "optimiser": "adamw", "train": _ADAMW | {"steps": 10}},
}
