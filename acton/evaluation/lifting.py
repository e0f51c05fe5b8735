"""How far a lifter's poses are from the truth, for 3D takes that are filmed by made-up cameras."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from acton.corpora.corpus import Take
from acton.motion.body import Body
from acton.motion.geometry import body_size, heading, hip_centre, norms, turned
from acton.motion.lifting.network import LifterNetwork
from acton.motion.lifting.poses import lift_poses
from acton.motion.skeleton import CORE, CORE_JOINTS, Skeleton
from acton.notices import silenced
from acton.settings import require

RATE, DISTANCE_METRES, NOISE_METRES = 30.0, 4.0, 0.01


class Cameras(NamedTuple):
    """Ranges in degrees."""

    off_front: float
    above: tuple[float, float]
    roll: float


USUAL, ANY = Cameras(60, (0, 15), 0), Cameras(180, (-20, 40), 15)
ANKLES = [joint for joint, name in enumerate(CORE_JOINTS) if name.endswith("ankle")]


@dataclass(kw_only=True)
class LiftingConfig:
    most_takes: int = 100
    """Of more held-out takes than this, an even sample is scored."""

    def __post_init__(self) -> None:
        require(self.most_takes > 0, "lifting.most_takes must be above 0.")


def film(
    track: np.ndarray, skeleton: Skeleton, cameras: Cameras, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(frames, joints, 3) -> the noisy picture of a camera that follows it, and the poses with +Z to the camera."""
    hips, yaw = hip_centre(track, skeleton), np.radians(rng.uniform(-cameras.off_front, cameras.off_front))
    centred = track - hips[:, None] * [1, 0, 1] - np.nanmean(hips, 0) * [0, 1, 0]
    poses = turned(centred, np.asarray(yaw - heading(np.nanmean(centred, 0), skeleton)))
    angles = rng.uniform(*cameras.above), rng.uniform(-cameras.roll, cameras.roll)
    seen = poses @ Rotation.from_euler("xz", angles, degrees=True).as_matrix().T
    points = seen[..., :2] / (1 - seen[..., 2:] / DISTANCE_METRES)
    return points + rng.normal(0, NOISE_METRES, points.shape), poses


def score_lifting(network: LifterNetwork, takes: Sequence[Take], config: LiftingConfig) -> dict[str, float]:
    """Centimetres: the mean distance of the core joints from the truth, about the hips and at the standard size.

    Nothing is turned or scaled to fit. `flat_error` is of the picture itself, with no depth.
    """
    body, rng = Body(CORE, RATE, 3, core=True, repair=True), np.random.default_rng(0)
    errors: dict[str, list[np.ndarray]] = {}
    with silenced():
        sample = takes[:: -(-len(takes) // config.most_takes)]
        motions = [stretch.motion for take in sample for stretch in body.stretches(take.recording)]
    for motion in motions:
        motion = motion / body_size(motion, CORE).mean()
        (points, truth), (odd_points, odd_truth) = film(motion, CORE, USUAL, rng), film(motion, CORE, ANY, rng)
        cropped = points.copy()
        cropped[:, ANKLES] = np.nan
        found = {
            "lift_error": (lift_poses(network, points, RATE).poses, truth),
            "lift_error_any_camera": (lift_poses(network, odd_points, RATE).poses, odd_truth),
            "lift_error_no_feet": (lift_poses(network, cropped, RATE).poses, truth),
            "flat_error": (np.pad(points, [(0, 0), (0, 0), (0, 1)]), truth),
        }
        for metric, (poses, wanted) in found.items():
            misses = poses - wanted
            errors.setdefault(metric, []).append(norms(misses - hip_centre(misses, CORE)[:, None]))
    return {metric: 100 * float(np.nanmean(np.concatenate(distances))) for metric, distances in errors.items()}
