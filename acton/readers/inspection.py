"""What was understood of a file, even one whose frame rate is not known."""

from typing import Any

import numpy as np

from acton.motion.recording import Recording
from acton.motion.skeleton import CORE_JOINTS
from acton.readers.precedence import UNSTATED_FPS


def facts_of(recording: Recording) -> dict[str, Any]:
    fps = None if recording.fps == UNSTATED_FPS else recording.fps
    skeleton, source = recording.skeleton, recording.source
    used = [joint for point in skeleton.core for joint in point]
    tracked = np.all(recording.valid[..., used or slice(None)], -1).mean(1)
    return {
        "name": recording.name,
        "path": source.path,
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
