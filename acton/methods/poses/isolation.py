"""One part's motion on a figure that otherwise stands still, which any method can encode.

A joint moves when its bone turns against what the bone hangs from: a forearm against the upper arm, an upper arm
against the chest. Only those turns are carried over, so the performer's build and the other parts leave no trace.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from acton.motion.body import Body
from acton.motion.figure import ARM, HALF_HIPS, HALF_SHOULDERS, LEG, NECK, SIDES, SPINE
from acton.motion.geometry import unit
from acton.motion.skeleton import CORE_JOINTS

LEFT, UP = 0, 1
LEAST_METRES = 1e-4


def part_body(body: Body) -> Body:
    """What parts are isolated from. It is not levelled, since that goes by the legs and the trunk together."""
    return replace(body, on_figure=False)


def isolated(motion: np.ndarray, joints: Collection[str]) -> np.ndarray:
    """(frames, core joints, dims) -> the same, with only `joints` moving. Each frame depends on no other.

    Either shoulder stands for the chest, and either hip for the pelvis, whose turning turns the whole figure.
    """
    at = dict(zip(CORE_JOINTS, motion.swapaxes(0, 1), strict=True))
    axes = np.eye(motion.shape[-1], dtype=motion.dtype)
    neck = (at["left_shoulder"] + at["right_shoulder"]) / 2
    spine = unit(neck - (at["left_hip"] + at["right_hip"]) / 2, axes[UP])
    pelvis = _frame(np.broadcast_to(axes[UP], spine.shape), at["left_hip"] - at["right_hip"])
    chest = _frame(spine, at["left_shoulder"] - at["right_shoulder"])
    still = np.broadcast_to(axes, chest.shape)
    new_pelvis = pelvis if {"left_hip", "right_hip"} & set(joints) else still
    new_chest = (
        chest @ pelvis.swapaxes(1, 2) @ new_pelvis if {"left_shoulder", "right_shoulder"} & set(joints) else new_pelvis
    )

    def carried(bone: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("fa,fad->fd", unit(np.einsum("fad,fd->fa", old, bone), -axes[UP]), new))

    new_neck = SPINE * new_chest[:, UP]
    skull = carried(at["head"] - neck, chest, new_chest) if "head" in joints else new_chest[:, UP]
    figure = {"head": new_neck + NECK * skull}
    for side, sign in SIDES.items():
        shoulder = new_neck + sign * HALF_SHOULDERS * new_chest[:, LEFT]
        hip = sign * HALF_HIPS * new_pelvis[:, LEFT]
        for limb, base, old, new in [(ARM, shoulder, chest, new_chest), (LEG, hip, pelvis, new_pelvis)]:
            root, middle, end = (f"{side}_{joint}" for joint in limb)
            upper, lower = (carried(at[b] - at[a], old, new) for a, b in [(root, middle), (middle, end)])
            if middle not in joints:
                upper, lower = -new[:, UP], _bent(upper, lower, new)
            lengths = list(limb.values())
            figure[root], figure[middle] = base, base + lengths[1] * upper
            figure[end] = figure[middle] + lengths[2] * (lower if end in joints else upper)
    return np.stack([figure[name] for name in CORE_JOINTS], 1)


def ever_moves(motions: Iterable[np.ndarray], joints: Collection[str]) -> bool:
    return any(np.ptp(isolated(motion, joints), axis=0).max() > LEAST_METRES for motion in motions)


def _frame(up: np.ndarray, left: np.ndarray) -> np.ndarray:
    """(frames, axes, dims): left, up and, in 3D, forward. In 2D, left is the picture's whichever way the body faces."""
    if up.shape[1] == 2:
        return np.stack([np.stack([up[:, 1], -up[:, 0]], 1), up], 1)
    left = unit(left - up * np.einsum("fd,fd->f", left, up)[:, None], np.eye(3, dtype=up.dtype)[LEFT])
    return np.stack([left, up, np.cross(left, up)], 1)


def _bent(upper: np.ndarray, lower: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """The lower bone of a limb that hangs down, bent as far as `lower` is from `upper`."""
    cosine = np.einsum("fd,fd->f", upper, lower).clip(-1, 1)[:, None]
    return np.asarray(np.sqrt(1 - cosine**2) * frame[:, LEFT] - cosine * frame[:, UP])
