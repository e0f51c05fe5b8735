"""The core body's limbs and trunk as vectors, and its mirror image."""

import re

import numpy as np

from acton.errors import ActonError
from acton.motion.skeleton import CORE_JOINTS, OTHER_SIDE, Skeleton

_WORD = re.compile(r"(?i:left|right)|^[lr](?=[a-z])|[A-Z](?=[A-Z][a-z])|^[LR](?=[A-Z])|[A-Z]?[a-z]+|[A-Z]+")
_OTHER_WORDS = {"left": "right", "right": "left", "l": "r", "r": "l"}
_LIMBS = {
    "arm": ("shoulder", "elbow"),
    "forearm": ("elbow", "wrist"),
    "thigh": ("hip", "knee"),
    "shin": ("knee", "ankle"),
}
_SHOULDERS, _HIPS = ("left_shoulder", "right_shoulder"), ("left_hip", "right_hip")
CORE_BONES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    f"{side}_{bone}": ((f"{side}_{start}",), (f"{side}_{end}",))
    for side in ("left", "right")
    for bone, (start, end) in _LIMBS.items()
} | {
    "shoulders": (_SHOULDERS[1:], _SHOULDERS[:1]),
    "hips": (_HIPS[1:], _HIPS[:1]),
    "trunk": (_HIPS, _SHOULDERS),
    "neck": (_SHOULDERS, ("head",)),
}
"""Each runs from the middle of some joints to the middle of others."""
LIMBS = 2 * len(_LIMBS)
"""They come first."""
OTHER_BONE = [4, 5, 6, 7, 0, 1, 2, 3, 8, 9, 10, 11]
"""For each bone, its counterpart in a mirror."""
_WEIGHTS = np.array(
    [
        np.isin(CORE_JOINTS, end) / len(end) - np.isin(CORE_JOINTS, start) / len(start)
        for start, end in CORE_BONES.values()
    ],
    np.float32,
)


def core_bones(poses: np.ndarray) -> np.ndarray:
    """(..., core joints, dims) -> (..., CORE_BONES, dims)"""
    return np.asarray(_WEIGHTS @ poses)


def mirrored(poses: np.ndarray, other_side: list[int] = OTHER_SIDE) -> np.ndarray:
    """(frames, joints, dims) with left and right exchanged. `other_side` has each joint's counterpart."""
    return np.ascontiguousarray(poses[:, other_side] * np.array([-1, 1, 1][: poses.shape[-1]], poses.dtype))


def other_sides(skeleton: Skeleton) -> list[int]:
    """Each joint's counterpart in a mirror, by its name. A joint of neither side is its own."""

    def swapped(word: re.Match[str]) -> str:
        return _OTHER_WORDS.get(word[0].lower(), word[0])

    places = {name.lower(): joint for joint, name in enumerate(skeleton.joints)}
    others = [places.get(_WORD.sub(swapped, name).lower(), joint) for joint, name in enumerate(skeleton.joints)]
    limbs = zip(skeleton.core[1:], OTHER_SIDE[1:], strict=True)
    if any({others[joint] for joint in point} != set(skeleton.core[other]) for point, other in limbs):
        raise ActonError("the model's joints are not named by side, so it can't mirror; one with body=core can.")
    return others
