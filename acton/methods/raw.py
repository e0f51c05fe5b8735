"""The TAN paper's "N/A" baseline: coordinates with the body's centre moved to the origin."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor

from acton.methods.base import Method
from acton.motion.geometry import hip_centre
from acton.settings import Settings


@dataclass(kw_only=True)
class RawConfig:
    """There is nothing to set."""


class Raw(Method):
    Config = RawConfig
    presets: ClassVar[Mapping[str, Settings]] = {"paper": {"body": "all", "rate": None}}

    @property
    def context_frames(self) -> int:
        return 0

    def encode(self, motion: Tensor) -> Tensor:
        return (motion - hip_centre(motion, self.body.skeleton)[..., None, :]).flatten(2)
