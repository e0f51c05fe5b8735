"""Every repair in turn. A frame's result depends on a bounded reach around it, so the same code runs live."""

from typing import NamedTuple

import numpy as np

from acton.motion.gaps import fill_gaps
from acton.motion.repair import completion, outliers, sides

BEHIND_SECONDS = completion.MEMORY_SECONDS + outliers.LENGTH_MEMORY_SECONDS + 3 * sides.LONGEST_SECONDS
GLITCHES = "glitches were repaired: joints that leapt away, or exchanged left and right"


class Repaired(NamedTuple):
    poses: np.ndarray
    exchanged: np.ndarray
    """(frames,): left and right were put back."""
    thrown: np.ndarray
    """(frames, joints): it was tracked, but could not have been there."""
    missing: np.ndarray
    """(frames, joints): that, or it was not tracked."""
    hidden: np.ndarray
    """(frames, joints): it was missing for longer than a moment, and was given a likely place."""


def repair(poses: np.ndarray, fps: float) -> Repaired:
    """`poses` are (frames, core joints, dims) in metres, with NaN for a missing joint. They are left as they are."""
    poses, longest = np.array(poses, np.float64, order="C"), outliers.longest_spike(fps)
    exchanged = sides.restore_sides(poses, fps)
    thrown = outliers.find_spikes(poses, longest)
    poses[thrown] = np.nan
    if poses.shape[-1] == 3:  # in 2D, a bone that points at the camera has no length
        stretched = outliers.find_stretched(poses, outliers.LIMB_BONES, int(outliers.LENGTH_MEMORY_SECONDS * fps))
        poses[stretched], thrown = np.nan, thrown | stretched
    missing, hidden = np.isnan(poses[..., 0]), np.zeros_like(thrown)
    if missing.any():
        poses = fill_gaps(poses[None], 2 * longest)[0]
        hidden = completion.complete(poses, fps)
    return Repaired(poses, exchanged, thrown, missing, hidden)


def ahead_frames(fps: float) -> tuple[int, int]:
    """How many later frames a frame's repair depends on: always, and how many more while a joint is missing."""
    longest = outliers.longest_spike(fps)
    always = int(sides.LONGEST_SECONDS * fps) + longest + outliers.ANCHORS - 1
    return always, int(completion.AHEAD_SECONDS * fps) + 2 * longest + 1


def unhidden_ahead_frames(fps: float) -> int:
    """The most of those for a joint that is not `hidden`, and for telling whether it is."""
    return sum(ahead_frames(fps)) - int(completion.AHEAD_SECONDS * fps)
