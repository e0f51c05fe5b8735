"""What tokenizing needs of a method. It imports no torch, which takes longer to start than a short file to tokenize."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from acton.motion.body import Body
from acton.parallel import in_threads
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
    """Whether several recordings may be encoded at once on a CPU, which is quicker than sharing each among threads."""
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

    def each[Item, Result](
        self, work: Callable[[Item], Result], recordings: Iterable[Item], device: Device
    ) -> Iterator[Result]:
        """As `map`, for work that encodes a recording: on several threads, where that suits the encoder."""
        return in_threads(work, recordings) if self.is_threaded else map(work, recordings)

    def encode_arrays(self, motion: np.ndarray, device: Device) -> np.ndarray:
        """(clips, frames, joints, dims) -> (clips, frames, features), in float32."""
        raise NotImplementedError

    def as_method(self, device: torch.device) -> Method:
        """The same weights as a torch module."""
        raise NotImplementedError
