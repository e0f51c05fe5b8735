"""What a reader finds in a file, and what a user says about it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class RawMotion:
    """None stands for what the file does not state."""

    positions: np.ndarray
    """(people, frames, joints, 2 or 3), in the file's own units and axes."""
    format: str
    joints: tuple[str, ...] | None = None
    parents: tuple[int, ...] | None = None
    fps: float | None = None
    units: str | None = None
    up: str | None = None


@dataclass(kw_only=True)
class Hints:
    """For files that don't carry these facts: the keys of corpus.yaml."""

    fps: float | None = None
    units: str | None = None
    up: str | None = None
    joints: list[str] | None = None
    parents: list[int] | None = None
