"""When a foot is on the ground, and keeping it in place there.

`feet` are (frames, side, ankle and toe, 3), in metres.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from acton.motion.bones import FLOOR_QUANTILE
from acton.motion.gaps import fill_gaps
from acton.motion.geometry import norms
from acton.motion.rigs.legs import Legs
from acton.motion.rigs.quaternions import UP
from acton.motion.rigs.rig import Animation
from acton.motion.runs import true_runs

LEVEL = np.array([1.0, 0.0, 1.0])
STILL_SPEEDS, NOISE_RATIO = (0.2, 0.5), 2.5
"""In metres a second. Within these, a point is still below so many times the usual speed of the stillest one."""
WINDOW_SECONDS, SHORTEST_SECONDS, RELEASE_SECONDS = 0.1, 0.1, 0.12
RAISED_METRES, RAISED_HEEL_METRES = 0.04, 0.025
LEASH_METRES = 0.12
"""A foot that creeps further than this from its place was meant to slide."""
STEP_METRES = 0.1
"""A foot that is planted higher than this above the floor stands on something."""


class Contacts(NamedTuple):
    """Each is (frames, side)."""

    planted: np.ndarray
    on_heel: np.ndarray
    """It is the ankle that stays in place, rather than the toe."""


def arch_of(feet: np.ndarray) -> float:
    """How far the ankle is above the toe while the foot is flat."""
    ankles, toes = feet[..., 0, 1], feet[..., 1, 1]
    return float(np.median((ankles - toes)[ankles <= np.quantile(ankles, 0.3)]))


def soles(feet: np.ndarray, arch: float) -> np.ndarray:
    """(frames, side): the height of the toe or of the heel, whichever is lower."""
    return np.minimum(feet[..., 0, 1] - arch, feet[..., 1, 1])


def floor_level(feet: np.ndarray) -> float:
    return float(np.quantile(soles(feet, arch_of(feet)).min(1), FLOOR_QUANTILE))


def shared_floor(levels: Iterable[float]) -> float:
    """A toe's joint is some way above the sole, so takes that stand a little above zero are believed."""
    return max((level for level in levels if 0 < level < STEP_METRES), default=0.0)


def find_contacts(feet: np.ndarray, fps: float) -> Contacts:
    """A foot is planted while its ankle or toe is still, and it is no higher than the other."""
    frames, reach, arch = np.arange(len(feet)), max(round(WINDOW_SECONDS * fps / 2), 1), arch_of(feet)
    before, after = np.maximum(frames - reach, 0), np.minimum(frames + reach, len(feet) - 1)
    speeds = norms(feet[after] - feet[before]) * fps / np.maximum(after - before, 1)[:, None, None]
    still = speeds < np.clip(NOISE_RATIO * np.median(speeds.min((1, 2))), *STILL_SPEEDS)
    heights = soles(feet, arch)
    on_heel = still[..., 0] & (feet[..., 0, 1] - arch - heights < RAISED_HEEL_METRES)
    planted = still.any(-1) & (heights - heights.min(1, keepdims=True) < RAISED_METRES)
    for flags in planted.T:
        for wanted in (False, True):  # first a flicker in a contact is closed, then a flicker of one is dropped
            for start, end in true_runs(flags == wanted):
                if end - start < SHORTEST_SECONDS * fps * (1 if wanted else 0.5):
                    flags[start:end] = not wanted
    return Contacts(planted, on_heel | ~still[..., 1])


def grounded(animation: Animation, legs: Legs, floor: float) -> Animation:
    return animation.moved(legs.carrier, (floor - floor_level(legs.feet(animation.pose()))) * UP)


def pinned(animation: Animation, legs: Legs, contacts: Contacts, floor: float, fps: float) -> Animation:
    """On the `floor`, with each planted foot held in one place. The hips give way first, and the legs do the rest."""
    pose = (animation := grounded(animation, legs, floor)).pose()
    feet, (planted, on_heel) = legs.feet(pose), contacts
    if not planted.any():
        return animation
    steps, heights = np.diff(feet, axis=0, prepend=feet[:1]), soles(feet, arch_of(feet))
    paths = np.cumsum(np.where(on_heel[..., None], steps[:, :, 0], steps[:, :, 1]) * LEVEL, 0)
    shifts = np.zeros(paths.shape)
    for side in range(2):
        for start, end in true_runs(planted[:, side]):
            path, height = paths[start:end, side], heights[start:end, side]
            level = floor if height.mean() - floor < STEP_METRES else height.mean()
            shifts[start:end, side] = path.mean(0) - path + (level - height)[:, None] * UP
    shifts *= LEASH_METRES / np.maximum(norms(shifts), LEASH_METRES)[..., None]
    with np.errstate(invalid="ignore"):
        common = shifts.sum(1, keepdims=True) / planted.sum(1)[:, None, None]
    common = gaussian_filter1d(fill_gaps(common[None], len(feet))[0], WINDOW_SECONDS * fps / 2, 0, mode="nearest")
    goals = feet[:, :, 0] + common + _released(shifts - common, planted, RELEASE_SECONDS * fps)
    pose.positions[:] += common.astype(np.float32)
    firmness = _released(np.ones((*planted.shape, 1)), planted, RELEASE_SECONDS * fps)
    animation = animation.moved(legs.carrier, common[:, 0])
    return legs.reaching(animation, pose, goals, smoothing=round(WINDOW_SECONDS * fps), firmness=firmness)


def eased(progress: np.ndarray) -> np.ndarray:
    """From 0 to 1, starting and ending at rest."""
    progress = np.clip(progress, 0, 1)
    return progress**2 * (3 - 2 * progress)


def _released(shifts: np.ndarray, planted: np.ndarray, frames: float) -> np.ndarray:
    """Between contacts, the last shift fades out and the next one fades in."""
    now, count = np.arange(len(planted))[:, None], len(planted)
    last = np.maximum.accumulate(np.where(planted, now, -2 * count - int(frames)))
    coming = np.minimum.accumulate(np.where(planted, now, 3 * count + int(frames))[::-1])[::-1]
    span = np.clip(coming - last, 1, max(frames, 1))
    faded = sum(
        shifts[edge.clip(0, count - 1), [0, 1]] * eased(1 - np.abs(edge - now) / span)[..., None]
        for edge in (last, coming)
    )
    return np.where(planted[..., None], shifts, faded)
