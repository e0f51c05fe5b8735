"""TAN that raises CUDA's errors, as a stand-in for a card."""

from dataclasses import dataclass
from pathlib import Path

import ray
import torch

from acton.methods.tan import Tan, TanConfig

STICKY = "CUDA error: an illegal memory access was encountered"
NO_ROOM = "CUDA out of memory. Tried to allocate 2.00 GiB."


@dataclass(kw_only=True)
class FaultyConfig(TanConfig):
    fault: str = ""
    """A file. The process that finds it deletes it, and fails from then on."""


class Faulty(Tan):
    Config = FaultyConfig
    ruined = False

    def after_step(self):
        if 0 < ray.get_runtime_context().get_assigned_resources().get("GPU", 0) < 1:
            raise torch.OutOfMemoryError(NO_ROOM)
        if Faulty.ruined:
            raise torch.AcceleratorError(STICKY)
        if Path(self.config.fault).is_file():
            Path(self.config.fault).unlink()
            Faulty.ruined = True
