"""The contract that every method meets, built in or a user's own."""

from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from acton.methods.batches.bank import MotionBank
from acton.motion.body import Body
from acton.settings import Settings


class Method(nn.Module):
    """Turns motion into one vector per frame. Its parameters and buffers are saved with the tokenizer."""

    Config: ClassVar[type]
    """A dataclass with defaults: the settings under `model.`."""
    presets: ClassVar[Mapping[str, Settings]] = {}
    """Per size, the settings that differ from the defaults, such as {"tiny": {"train.steps": 10}}."""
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

    def prepare(self, bank: MotionBank, upstream: Mapping[str, Method]) -> None:
        """Called before any training, with the training motion and the fitted methods that this one `needs`."""

    def encode(self, motion: Tensor) -> Tensor:
        """(clips, frames, joints, dims) -> (clips, frames, features)"""
        raise NotImplementedError

    def backbone(self, motion: Tensor) -> Tensor:
        """The features that a segmenter is fine-tuned on, in the same shape."""
        return self.encode(motion)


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
