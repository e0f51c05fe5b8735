"""TAN that dawdles while a file exists, or stops if it says "hold", so that a test can disturb it part of the way."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import ray

from acton.methods.tan import Tan, TanConfig


@dataclass(kw_only=True)
class PacedConfig(TanConfig):
    brake: str = ""


class Paced(Tan):
    Config = PacedConfig
    steps_here = 0

    def after_step(self):
        if Path(self.config.brake).is_file():
            Path(self.config.brake).with_name("pid").write_text(str(os.getpid()))
            if not self.steps_here:
                Path(self.config.brake).with_name("cpus").write_text(str(ray.cluster_resources()["CPU"]))
            self.steps_here += 1
            if self.steps_here > 30:  # a test waits for that many anyway
                time.sleep(0.08)
            while self.steps_here > 30 and self.is_held():
                time.sleep(0.08)

    def is_held(self):
        with suppress(FileNotFoundError):
            return Path(self.config.brake).read_text() == "hold"
