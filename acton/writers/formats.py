"""Motion, in the format that a file's suffix names."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from acton.errors import error_context
from acton.files import atomic_write, check_suffix
from acton.motion.recording import Recording
from acton.writers.animation import find_ffmpeg, write_gif, write_mp4
from acton.writers.bvh import write_bvh


def write_motion(recording: Recording, path: str | Path, beside: Sequence[Recording] = ()) -> None:
    """The first person, as .npy of shape (frames, joints, dims) in metres, .bvh, .gif or .mp4.

    An animation shows the recordings `beside` to its left, each under its name.
    """
    check_format(path := Path(path))
    with atomic_write(path) as draft, error_context(path):
        if (suffix := path.suffix.lower()) in ANIMATIONS:
            ANIMATIONS[suffix]([*beside, recording], draft)
        else:
            WRITERS[suffix](recording, draft)


def check_format(path: Path) -> None:
    check_suffix(path, [*WRITERS, *ANIMATIONS])
    if path.suffix.lower() == ".mp4":
        with error_context(path):
            find_ffmpeg()


def _write_array(recording: Recording, path: Path) -> None:
    with path.open("wb") as file:
        np.save(file, recording.positions[0])


WRITERS: dict[str, Callable[[Recording, Path], None]] = {".npy": _write_array, ".bvh": write_bvh}
ANIMATIONS: dict[str, Callable[[Sequence[Recording], Path], None]] = {".gif": write_gif, ".mp4": write_mp4}
