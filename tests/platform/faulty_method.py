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
    faults: str = ""
    """A file with a line for each fault to come."""


class Faulty(Tan):
    Config = FaultyConfig
    ruined = False

    def after_step(self):
        if 0 < ray.get_runtime_context().get_assigned_resources().get("GPU", 0) < 1:
            raise torch.OutOfMemoryError(NO_ROOM)
        if Faulty.ruined:
            raise torch.AcceleratorError(STICKY)
        if self.config.faults:
            file = Path(self.config.faults)
            file.with_name("cpus").write_text(str(ray.cluster_resources()["CPU"]))
            fault, _, rest = file.read_text().partition("\n")
            file.write_text(rest)
            Faulty.ruined = fault == "sticky"
            if fault == "full":
                raise torch.OutOfMemoryError(NO_ROOM)
