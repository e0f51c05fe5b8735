"""How far some points are from being shaped like a person."""

from collections.abc import Collection

import numpy as np

from acton.motion.geometry import SIZE_BONES, core_point, squared_length
from acton.motion.skeleton import CORE_JOINTS, Skeleton

SAMPLE_FRAMES = 1000
LIMBS = dict(zip(SIZE_BONES, [0.28, 0.25, 0.50, 0.41, 0.41] * 2, strict=True))
"""Metres, in a typical adult."""
SPANS = {
    ("left_shoulder", "right_shoulder"): 0.35,
    ("left_hip", "right_hip"): 0.20,
    ("head", "left_shoulder"): 0.26,
    ("head", "right_shoulder"): 0.26,
}
"""These depend on the layout and, in 2D, on the view."""


def sampled(positions: np.ndarray, most: int = SAMPLE_FRAMES) -> np.ndarray:
    """(poses, joints, dims) in float64, spread evenly over the tracked frames of (people, frames, joints, dims)."""
    people, frames = np.nonzero(np.isfinite(positions[..., 0]).any(-1))
    chosen = np.linspace(0, len(frames) - 1, min(len(frames), most)).astype(int)
    return positions[people[chosen], frames[chosen]].astype(np.float64)


def length(first: np.ndarray, second: np.ndarray) -> float:
    """Of a bone, given its ends in each pose; NaN if never seen. In 2D most views shorten it."""
    lengths = np.sqrt(squared_length(first - second))
    lengths = np.sort(lengths[np.isfinite(lengths)])
    return float(lengths[int(len(lengths) * (0.5 if first.shape[-1] == 3 else 0.75))]) if len(lengths) else np.nan


def core_body(poses: np.ndarray, skeleton: Skeleton, ignored: Collection[str] = ()) -> np.ndarray:
    """(poses, core joints, dims); NaN for a joint that the skeleton lacks, or that is `ignored`."""
    core = np.take(poses, [point[0] if point else 0 for point in skeleton.core], 1)
    for joint, (name, point) in enumerate(zip(CORE_JOINTS, skeleton.core, strict=True)):
        if not point or name in ignored:
            core[:, joint] = np.nan
        elif len(point) > 1:
            core[:, joint] = core_point(poses, skeleton, name)
    return core


def core_poses(poses: np.ndarray, skeleton: Skeleton) -> dict[str, np.ndarray]:
    """Each core joint's (poses, dims)."""
    return dict(zip(CORE_JOINTS, core_body(poses, skeleton).swapaxes(0, 1), strict=True))


def _ratios(core: dict[str, np.ndarray], bones: dict[tuple[str, str], float]) -> np.ndarray:
    return np.array([length(core[a], core[b]) / metres for (a, b), metres in bones.items()])


def adult_scale(poses: np.ndarray, skeleton: Skeleton) -> float | None:
    """The poses' units per metre, were this a typical adult; None if no limb is ever seen."""
    ratios = _ratios(core_poses(poses, skeleton), LIMBS)
    seen = ratios > 0
    if seen.any():  # a joint that is mostly at some absurd place must not set the scale
        seen &= ratios < 5 * np.median(ratios[seen])
    return float(np.average(ratios[seen], weights=np.array(list(LIMBS.values()))[seen])) if seen.any() else None


def misfit(poses: np.ndarray, skeleton: Skeleton) -> float:
    """The root mean square of the bones' log errors: near 0.1 for a person, over 0.4 for joints out of order."""
    if not (scale := adult_scale(poses, skeleton)):
        return np.inf
    errors = np.log(np.maximum(_ratios(core_poses(poses, skeleton), LIMBS | SPANS) / scale, 0.05))
    spans = errors[len(LIMBS) :]
    spans[spans < 0] *= 0.5 if poses.shape[-1] == 3 else 0.1
    return float(np.sqrt(np.nanmean(errors**2)))
