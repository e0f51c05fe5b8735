"""A part of a file, as in take.bvh@2.5-4 or take.bvh@75f-120f."""

import math
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.motion.recording import Recording
from acton.settings import require

TIME = r"(\d{1,9}f|\d{1,9}(?:\.\d*)?s?|\.\d+s?)?"


@dataclass(frozen=True)
class Range:
    text: str

    def frames(self, fps: float) -> tuple[int, int | None]:
        """Its start, and its end unless that is the recording's."""
        start, end = (_frame(time, fps) if time else None for time in self.text.split("-"))
        return start or 0, end

    def of(self, recording: Recording) -> Recording:
        """Frames keep their numbers: those before the range count as not tracked."""
        start, end = frames_within(recording, *self.frames(recording.fps))
        positions = recording.positions[:, :end].copy()
        positions[:, :start] = np.nan
        return replace(recording, positions=positions)


def split_range(word: str) -> tuple[Path, Range | None]:
    """A path that exists is never taken apart, so a file's name may hold an @."""
    file, at, times = word.rpartition("@")
    if not (at and file) or expanded(word).exists() or not expanded(file).exists():
        return expanded(word), None
    if not re.fullmatch(f"{TIME}-{TIME}", times.lower()):
        raise ActonError(f"{word}: expected a range of seconds such as @2.5-4, or of frames such as @75f-120f.")
    return expanded(file), Range(times.lower())


def expanded(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. Path.expanduser would raise for a name such as ~take.csv."""
    return Path(os.path.expanduser(os.fsdecode(path)))  # noqa: PTH111


def frames_within(recording: Recording, start: int, end: int | None) -> tuple[int, int]:
    """Refuses a range that is empty or lies outside the recording."""
    origin, frames, fps = recording.origin, recording.frames, recording.fps
    start, end = int(start), frames if end is None else int(end)
    require(frames, f"{origin}: it is empty.")
    require(
        0 <= start < frames and end <= frames + math.ceil(fps / 10),  # a duration as people round it
        f"{origin}: the range lies outside its {frames} frames ({frames / fps:.2f} s).",
    )
    require(start < end, f"{origin}: the range from frame {start} to {end} is empty.")
    return start, min(end, frames)


def _frame(time: str, fps: float) -> int:
    return int(time[:-1]) if time.endswith("f") else round(float(time.removesuffix("s")) * fps)
