"""The contract that every method meets, built in or a user's own."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from acton.methods.batches.bank import MotionBank
from acton.methods.encoder import Device, Encoder
from acton.motion.body import Body
from acton.parallel import in_threads


class Method(Encoder, nn.Module):
    """Turns motion into one vector per frame. Its parameters and buffers are saved with the tokenizer.

    `Config`, `presets` and the reach of its frames are declared in `Encoder`.
    """

    encoding_settings: ClassVar[frozenset[str]] = frozenset()
    """Fields of Config that training does not read. Variants that differ only in these share one training."""
    prepared_per_part: ClassVar[bool] = False
    """Each body part gets a copy that is prepared on that part's motion alone, with no upstream and no training.
    Otherwise the parts share the whole body's encoder."""

    def __init__(self, config: Any, body: Body) -> None:
        super().__init__()
        self.config, self.body = config, body

    @classmethod
    def needs(cls, config: Any) -> Mapping[str, str]:
        """By role, the fitted methods that `prepare` must be given. `Tokenizer.fit` fits these first."""
        return {}

    @property
    def training_body(self) -> Body:
        """The form of the motion in the bank. A 2D method may ask for 3D motion, to project it itself."""
        return self.body

    def prepare(self, bank: MotionBank, upstream: Mapping[str, Method]) -> None:
        """Called before any training, with the training motion and the fitted methods that this one `needs`."""

    def encode(self, motion: Tensor) -> Tensor:
        """(clips, frames, joints, dims) -> (clips, frames, features)"""
        raise NotImplementedError

    def backbone(self, motion: Tensor) -> Tensor:
        """The features that a segmenter is fine-tuned on, in the same shape."""
        return self.encode(motion)

    def encode_arrays(self, motion: np.ndarray, device: Device) -> np.ndarray:
        with torch.no_grad():
            return self.encode(torch.from_numpy(motion).to(device)).float().cpu().numpy()

    def each[Item, Result](
        self, work: Callable[[Item], Result], recordings: Iterable[Item], device: Device
    ) -> Iterator[Result]:
        if not self.is_threaded or str(device) != "cpu":
            return map(work, recordings)
        return in_threads(work, recordings, _torch_threads_shared)

    def as_method(self, device: torch.device) -> Method:
        return self


class Learner[Data](nn.Module):
    """What the training loop trains, on `Data`.

    Draw random numbers from torch's global generator: the loop seeds it at each step, which makes resuming exact.
    """

    def draw(self, bank: Data) -> Any:
        """One batch, in any form that `loss` takes."""
        raise NotImplementedError

    def loss(self, batch: Any) -> Tensor:
        raise NotImplementedError

    def optimiser(self, learning_rate: float, weight_decay: float) -> torch.optim.Optimizer:
        learned = [parameter for parameter in self.parameters() if parameter.requires_grad]
        return torch.optim.AdamW(learned, learning_rate, weight_decay=weight_decay, fused=True)

    def after_step(self) -> None:
        """Updates state that has no gradient, such as a queue or a codebook. Keep it in buffers."""


class LearnedMethod(Method, Learner[MotionBank]):
    """A method that is trained, on the corpus's motion, after `prepare`."""


@contextmanager
def _torch_threads_shared(among: int) -> Iterator[None]:
    found = torch.get_num_threads()
    torch.set_num_threads(max(found // among, 1))
    try:
        yield
    finally:
        torch.set_num_threads(found)
