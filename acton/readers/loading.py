"""From a file or an array to a Recording."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from acton.errors import blaming
from acton.motion.recording import Recording
from acton.readers.arrays import from_array
from acton.readers.conversion import convert
from acton.readers.formats import read_raw
from acton.readers.raw import Hints
from acton.settings import typed


def load(motion: str | PathLike[str] | np.ndarray, *, name: str | None = None, **hints: Any) -> Recording:
    """A file, a folder of OpenPose frames, or an array of shape ([people,] frames, joints, 2 or 3).

    `hints` are the keys of corpus.yaml: fps, units, up, layout, joints, parents, mapping and person.
    """
    given = typed(Hints, {"fps_overrides": True, "single_file": True} | hints)
    if isinstance(motion, str | PathLike):
        path = Path(motion)
        return read_recording(path, name or (path.resolve().name if path.is_dir() else path.stem), given)
    with blaming(name or "the array", ValueError):
        return convert(from_array(np.asarray(motion)), name or "array", "", given)


def read_recording(path: Path, name: str, hints: Hints) -> Recording:
    with blaming(path):
        return convert(read_raw(path), name, str(path), hints)
