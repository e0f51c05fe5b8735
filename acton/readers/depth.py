"""A third coordinate that is no depth, in whichever format it was saved."""

from dataclasses import replace

import numpy as np

from acton.motion.gaps import CODES
from acton.readers.mediapipe import as_image_landmarks
from acton.readers.raw import RIG_READERS, RawMotion, check_size

FLAT = "every z is the same, so it is read as 2D"


def without_false_depth(raw: RawMotion) -> RawMotion:
    """2D, where the format forced a z on flat data, or z is only MediaPipe's guess."""
    people, frames, joints, dims = raw.positions.shape
    check_size(frames, joints, people)
    # A rig is 3D even while it stays in one plane. The first frame settles nearly every other file.
    if (
        dims == 3
        and raw.format not in RIG_READERS
        and raw.up not in ("z", "-z")
        and is_flat(raw.positions[:, :1, :, 2])
    ):
        z = raw.positions[..., 2]
        if is_flat(z) and np.isfinite(z).sum() > 1:
            raw = replace(raw, positions=raw.positions[..., :2], notes=(*raw.notes, FLAT))
    return as_image_landmarks(raw)


def is_flat(z: np.ndarray) -> bool:
    """Whether those that are not missing are all the same."""
    given = z[np.isfinite(z)]
    if given.size and max(-float(given.min()), float(given.max())) >= min(map(abs, CODES)):
        given = given[~np.isin(given, CODES)]
    return bool((given == given[:1]).all())
