"""What was understood of a file, even one whose frame rate is not known."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from acton.errors import blaming
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE_JOINTS
from acton.readers.conversion import convert, known_rate
from acton.readers.formats import read_raw
from acton.readers.raw import Hints

STAND_IN_RATE = 30.0
"""Decides only which gaps are short; it is never shown."""


def inspected(path: Path, name: str, hints: Hints) -> tuple[dict[str, Any], Recording]:
    with blaming(path):
        raw = read_raw(path)
        fps = known_rate(raw, hints)
        recording = convert(raw, name, str(path), hints if fps else replace(hints, fps=STAND_IN_RATE))
    skeleton, source = recording.skeleton, recording.source
    used = [joint for point in skeleton.core for joint in point]
    tracked = np.all(recording.valid[..., used or slice(None)], -1).mean(1)
    facts = {
        "name": name,
        "path": str(path),
        "format": source.format,
        "frames": recording.frames,
        "fps": fps,
        "seconds": round(recording.frames / fps, 3) if fps else None,
        "people": recording.people,
        "tracked": tracked.round(3).tolist(),
        "joints": len(skeleton.joints),
        "dims": recording.dims,
        "units": source.units,
        "up": source.up,
        "mirrored": source.mirrored,
        "layout": source.layout,
        "lacking": skeleton.lacking,
        "core": {
            core: [skeleton.joints[joint] for joint in point]
            for core, point in zip(CORE_JOINTS, skeleton.core, strict=True)
        },
        "joint_names": list(skeleton.joints),
        "notes": list(source.notes),
    }
    return facts, recording
