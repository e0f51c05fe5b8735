"""The settings under `train.`."""

import math
from dataclasses import dataclass
from typing import Literal

from acton.settings import require


@dataclass(kw_only=True)
class TrainConfig:
    steps: int = 1000
    """The number of training steps."""
    learning_rate: float = 2e-4
    """The peak rate. It is reached linearly over `warmup`, and then decays."""
    decay: Literal["cosine", "steps", "none"] = "cosine"
    """How the rate decays. With steps, it falls to a tenth after 60% of the steps and to a hundredth after 80%."""
    warmup: float = 0.1
    """The share of the steps over which the rate rises."""
    weight_decay: float = 1e-6
    """The optimiser's weight decay."""
    clip: float = 0.5
    """The largest gradient norm."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """The arithmetic of matrix products. auto is bfloat16 where the hardware has instructions for it."""

    def __post_init__(self) -> None:
        require(self.steps >= 0, "train.steps can't be negative.")
        require(self.learning_rate > 0 and self.clip > 0, "train.learning_rate and train.clip must be above 0.")
        require(0 <= self.warmup <= 1, "train.warmup is a share of the steps, from 0 to 1.")
        require(self.weight_decay >= 0, "train.weight_decay can't be negative.")

    def rate_at(self, step: int) -> float:
        warm = round(self.warmup * self.steps)
        if step < warm:
            return self.learning_rate * (step + 1) / warm
        if self.decay == "none":
            return self.learning_rate
        if self.decay == "steps":
            return self.learning_rate / 10 ** sum(step >= share * self.steps for share in (0.6, 0.8))
        return self.learning_rate * (1 + math.cos(math.pi * (step - warm) / (self.steps - warm))) / 2
