"""A figure with rigid bones, posed by joint angles. It faces +Z, with Y up and its left towards +X."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from acton.motion.skeleton import Skeleton

JOINTS = (
    "head", "left_eye", "right_eye", "left_ear", "right_ear",
    "left_shoulder", "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist",
    "left_hip", "right_hip", "left_knee", "right_knee", "left_ankle", "right_ankle",
)  # fmt: skip
SKELETON = Skeleton.named(JOINTS, (5, 0, 0, 1, 2, 11, 12, 5, 6, 7, 8, -1, 11, 11, 12, 13, 14))
SIDES = {"left": np.array([1.0, 1.0, 1.0]), "right": np.array([-1.0, 1.0, 1.0])}
"""Each limb is posed as a left one, then multiplied by this."""
X, Y, Z = range(3)
ANKLE_HEIGHT = 0.08
CONTACT_HEIGHT = 0.015
"""The weight passes from one foot to the other as their heights come within about this of each other."""

Angles = dict[str, np.ndarray]
"""Radians for each frame, by the names in the vocabulary's ranges."""


@dataclass(frozen=True)
class Build:
    """Metres."""

    head: float = 0.10
    neck: float = 0.19
    torso: float = 0.50
    half_shoulders: float = 0.18
    half_hips: float = 0.10
    upper_arm: float = 0.28
    forearm: float = 0.25
    thigh: float = 0.41
    shin: float = 0.41


def posed(build: Build, angles: Angles, heading: np.ndarray) -> np.ndarray:
    """(frames, joints, 3), starting above the origin and travelling wherever its steps take it."""
    pelvis = _rotation(Y, heading + angles["swivel"])
    chest = pelvis @ _rotation(X, angles["lean"]) @ _rotation(Z, angles["bend"]) @ _rotation(Y, angles["twist"])
    skull = chest @ _rotation(Y, angles["look"]) @ _rotation(X, angles["nod"])
    neck = build.torso * chest[..., Y]
    skull_centre = neck + build.neck * skull[..., Y]
    joints = {"head": skull_centre + build.head * skull[..., Z]}
    for side, mirror in SIDES.items():
        joints[f"{side}_eye"] = skull_centre + skull @ (build.head * mirror * [0.33, 0.35, 0.8])
        joints[f"{side}_ear"] = skull_centre + skull @ (build.head * mirror * [0.75, 0.15, -0.1])
        for frame, base, limb in [(chest, neck, _arm(build, angles, side)), (pelvis, 0, _leg(build, angles, side))]:
            for name, offset in limb.items():
                joints[f"{side}_{name}"] = base + np.einsum("fij,fj->fi", frame, offset * mirror)
    pelvis_path = _pelvis_path(joints["left_ankle"], joints["right_ankle"])
    return np.stack([joints[name] for name in JOINTS], 1) + pelvis_path[:, None]


def _arm(build: Build, angles: Angles, side: str) -> dict[str, np.ndarray]:
    sweep, lift, roll, bend = (angles[f"{side}_{name}"] for name in ("sweep", "raise", "roll", "elbow"))
    upper = _rotation(Y, -sweep) @ _rotation(Z, lift) @ _rotation(Y, sweep + roll)
    shoulder = np.tile([build.half_shoulders, 0, 0], (len(upper), 1))
    elbow = shoulder - build.upper_arm * upper[..., Y]
    wrist = elbow - build.forearm * (upper @ _rotation(X, -bend))[..., Y]
    return {"shoulder": shoulder, "elbow": elbow, "wrist": wrist}


def _leg(build: Build, angles: Angles, side: str) -> dict[str, np.ndarray]:
    # Hip and knee fold together and the legs stride in opposition, which keeps the feet under the body.
    fold = angles["crouch"] + angles[f"{side}_lift"]
    stride = SIDES[side][X] * angles["stride"]
    upper = _rotation(Z, angles[f"{side}_spread"]) @ _rotation(Y, angles["turnout"]) @ _rotation(X, -fold - stride)
    hip = np.tile([build.half_hips, 0, 0], (len(upper), 1))
    knee = hip - build.thigh * upper[..., Y]
    ankle = knee - build.shin * (upper @ _rotation(X, 2 * angles["crouch"] + 1.3 * angles[f"{side}_lift"]))[..., Y]
    return {"hip": hip, "knee": knee, "ankle": ankle}


def _pelvis_path(left_ankle: np.ndarray, right_ankle: np.ndarray) -> np.ndarray:
    """The path on which the lower foot stays planted on the floor."""
    on_left = expit((right_ankle[:, Y] - left_ankle[:, Y]) / CONTACT_HEIGHT)[:, None]
    left_step, right_step = (np.diff(ankle, axis=0, prepend=ankle[:1]) for ankle in (left_ankle, right_ankle))
    path = -np.cumsum(on_left * left_step + (1 - on_left) * right_step, axis=0)
    path[:, Y] = ANKLE_HEIGHT - (on_left * left_ankle + (1 - on_left) * right_ankle)[:, Y]
    return path


def _rotation(axis: int, radians: np.ndarray) -> np.ndarray:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((len(radians), 3, 3))
    matrices[:, axis, axis] = 1
    matrices[:, first, first] = matrices[:, second, second] = np.cos(radians)
    matrices[:, second, first] = np.sin(radians)
    matrices[:, first, second] = -matrices[:, second, first]
    return matrices
