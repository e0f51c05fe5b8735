"""What tokenizing needs of a method. It imports no torch, which takes longer to start than a short file to tokenize."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from acton.motion.body import Body
from acton.settings import Settings

if TYPE_CHECKING:
    import torch

    from acton.methods.base import Method

type Device = Any
"""A torch.device, or its name."""


class Encoder:
    Config: ClassVar[type]
    """A dataclass with defaults: the settings under `model.`."""
    presets: ClassVar[Mapping[str, Settings]] = {}
    """Per size, the settings that differ from the defaults, such as {"tiny": {"train.steps": 10}}."""
    is_threaded: ClassVar[bool] = False
    """Several recordings are encoded at once, each on one thread. Otherwise torch shares each among its own threads."""
    config: Any
    body: Body

    @property
    def chunk_frames(self) -> int:
        """The most frames that `encode` is given at once."""
        return 5000

    @property
    def context_frames(self) -> int:
        """Where a recording is cut into chunks, how many frames each output keeps on either side."""
        return 250

    @property
    def ahead_frames(self) -> int:
        """How many later frames an output depends on, which live tokenization waits for."""
        return self.context_frames

    @property
    def stride_frames(self) -> int:
        """For a method that works on every so many frames: each chunk then starts at a multiple of it."""
        return 1

    def frames_in(self, seconds: float) -> int:
        return round(seconds * self.body.rate)

    def encode_arrays(self, motion: np.ndarray, device: Device) -> np.ndarray:
        """(clips, frames, joints, dims) -> (clips, frames, features), in float32."""
        raise NotImplementedError

    def as_method(self, device: torch.device) -> Method:
        """The same weights as a torch module."""
        raise NotImplementedError
