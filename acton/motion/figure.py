"""The standard figure: the core body of a typical adult at rest, and its bones."""

import numpy as np

from acton.motion.skeleton import CORE_JOINTS

MIDPOINTS = {"pelvis": ("left_hip", "right_hip"), "neck": ("left_shoulder", "right_shoulder")}
BONES = {"neck": "pelvis", "head": "neck"} | {
    f"{side}_{end}": start if start in MIDPOINTS else f"{side}_{start}"
    for side in ("left", "right")
    for start, end in [
        *[("neck", "shoulder"), ("shoulder", "elbow"), ("elbow", "wrist")],
        *[("pelvis", "hip"), ("hip", "knee"), ("knee", "ankle")],
    ]
}
"""By the point at which each bone ends, where it starts. Parents come first."""

HALF_HIPS, HALF_SHOULDERS, SPINE, NECK = 0.1, 0.18, 0.5, 0.2
ARM, LEG = {"shoulder": 0, "elbow": 0.28, "wrist": 0.25}, {"hip": 0, "knee": 0.41, "ankle": 0.41}
"""Metres, at about the core body's standard size: of the bone that ends at each joint."""
SIDES = {"left": 1, "right": -1}


def _rest_pose() -> np.ndarray:
    places = {"head": (0.0, SPINE + NECK, 0.0)}
    for side, sign in SIDES.items():
        for limb, across, top in [(ARM, HALF_SHOULDERS, SPINE), (LEG, HALF_HIPS, 0.0)]:
            drops = np.cumsum(list(limb.values()))
            places |= {
                f"{side}_{name}": (sign * across, top - drop, 0.0) for name, drop in zip(limb, drops, strict=True)
            }
    return np.array([places[name] for name in CORE_JOINTS])


def _bone_matrices() -> tuple[np.ndarray, np.ndarray]:
    points = dict(zip(CORE_JOINTS, np.eye(len(CORE_JOINTS)), strict=True))
    points |= {name: (points[left] + points[right]) / 2 for name, (left, right) in MIDPOINTS.items()}
    paths = {"pelvis": np.zeros(len(BONES))}
    for bone, (end, start) in zip(np.eye(len(BONES)), BONES.items(), strict=True):
        paths[end] = paths[start] + bone
    to_bones = np.stack([points[end] - points[start] for end, start in BONES.items()])
    return to_bones, np.stack([paths[name] for name in CORE_JOINTS])


REST_POSE = _rest_pose()
"""(core joints, 3): standing with hanging arms, hips at the origin, facing +Z."""
TO_BONES, TO_JOINTS = _bone_matrices()
"""(bones, core joints), and the way back to a pose that is centred on its hips."""
BONE_LENGTHS = np.linalg.norm(TO_BONES @ REST_POSE, axis=1)
