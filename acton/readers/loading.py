"""From a file to a Recording."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from acton.errors import ActonError, blaming
from acton.motion.gaps import fill_short_gaps
from acton.motion.recording import Recording, Source
from acton.motion.skeleton import Skeleton
from acton.readers.aistpp import read_aistpp
from acton.readers.arrays import read_npy
from acton.readers.raw import Hints, RawMotion
from acton.settings import typed

READERS = {".npy": read_npy, ".pkl": read_aistpp}
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}


def load(path: str | PathLike[str], **hints: Any) -> Recording:
    """`hints` are the keys of corpus.yaml."""
    return read_recording(Path(path), Path(path).stem, typed(Hints, hints))


def read_recording(path: Path, name: str, hints: Hints) -> Recording:
    with blaming(path):
        if path.suffix.lower() not in READERS:
            raise ActonError(f"expected one of {', '.join(READERS)}.")
        return _converted(READERS[path.suffix.lower()](path), path, name, hints)


def _converted(raw: RawMotion, path: Path, name: str, hints: Hints) -> Recording:
    fps, units, up = raw.fps or hints.fps, raw.units or hints.units, raw.up or hints.up
    joints = raw.joints or hints.joints
    if not (fps and fps > 0 and joints and units in METRES and up in ("y", "z")):
        raise ActonError("give fps, units (m, cm or mm), up (y or z) and joints in corpus.yaml.")
    if len(joints) != raw.positions.shape[2]:
        raise ActonError(f"it has {raw.positions.shape[2]} joints, but {len(joints)} are named.")
    positions = raw.positions.astype(np.float32) * np.float32(METRES[units])
    if up == "z":
        positions = positions[..., [1, 2, 0]]
    positions = fill_short_gaps(positions, fps)
    if not np.isfinite(positions).any():
        raise ActonError("it holds no tracked frame.")
    skeleton = Skeleton.named(joints, raw.parents or hints.parents)
    return Recording(name, positions, skeleton, float(fps), Source(str(path), raw.format, units, up))
