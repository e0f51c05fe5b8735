"""Giving hidden joints a likely place, so that the rest of the body keeps its tokens.

A hidden joint hangs from its parent as it last did, seen from the trunk, and moves to where it is next seen. One that
stays hidden settles into the rest pose.
"""

import numpy as np

from acton.motion.figure import ARM, LEG, REST_POSE, SIDES
from acton.motion.geometry import SIZE_BONES, norms, unit
from acton.motion.skeleton import CORE_JOINTS

MEMORY_SECONDS, AHEAD_SECONDS = 3.0, 1.0
LEAST_JOINTS = 5
"""Among them both shoulders or both hips, which say which way the body faces."""

AT = {name: joint for joint, name in enumerate(CORE_JOINTS)}
PAIRS = [(AT[f"left_{part}"], AT[f"right_{part}"]) for part in ("shoulder", "hip")]
FLANKS = [(AT[f"{side}_shoulder"], AT[f"{side}_hip"]) for side in ("left", "right")]
LINKS = [*PAIRS, (AT["head"], AT["left_shoulder"]), *((AT[a], AT[b]) for a, b in SIZE_BONES)]
LIMBS = [[AT[f"{side}_{part}"] for part in limb] for side in SIDES for limb in (ARM, LEG)]
TRUNK = [joint for pair in PAIRS for joint in pair]


def is_enough(seen: np.ndarray) -> np.ndarray:
    """(..., core joints) -> (...): whether a body can be completed from those joints."""
    has_pair = np.any([seen[..., left] & seen[..., right] for left, right in PAIRS], 0)
    return np.asarray(has_pair & (seen.sum(-1) >= LEAST_JOINTS))


def complete(poses: np.ndarray, fps: float) -> np.ndarray:
    """Fills (frames, core joints, dims) in place, in the frames that show enough. Returns (frames, joints) filled."""
    seen = ~np.isnan(poses[..., 0])
    hidden = ~seen & is_enough(seen)[:, None]
    if not hidden.any():
        return hidden
    rest, axes = REST_POSE[:, : poses.shape[-1]], _trunk_axes(poses)
    lengths = np.stack([norms(poses[:, a] - poses[:, b]) for a, b in LINKS], 1)
    usual = np.array([norms(rest[a] - rest[b]) for a, b in LINKS])
    with np.errstate(invalid="ignore"):
        axes *= (np.nansum(lengths, 1) / (np.isfinite(lengths) @ usual))[:, None, None]
    squares = norms(axes[:, 0])[:, None] ** 2
    # Trunk joints come first, each from any other that is seen; then the limbs from the trunk outwards.
    steps = [(joint, other) for joint in TRUNK for other in TRUNK if other != joint]
    for joint, parent in [*steps, *((b, a) for a, b in LINKS[3:] if b not in TRUNK), LINKS[2]]:
        if (wanted := hidden[:, joint] & np.isnan(poses[:, joint, 0])).any():
            with np.errstate(invalid="ignore", divide="ignore"):
                bone = np.einsum("fad,fd->fa", axes, poses[:, joint] - poses[:, parent]) / squares
                at_rest = _likeliest_bone(poses, joint, parent, axes / squares[..., None])
            bone = _bridged(np.where(seen[:, joint, None], bone, np.nan), at_rest, fps)
            poses[wanted, joint] = poses[wanted, parent] + np.einsum("fa,fad->fd", bone[wanted], axes[wanted])
    return hidden


def _likeliest_bone(poses: np.ndarray, joint: int, parent: int, to_trunk: np.ndarray) -> np.ndarray:
    """(frames, dims), in the trunk's axes: as at rest, unless the limb's other joints say more."""
    rest = REST_POSE[:, : poses.shape[-1]]
    bone, length = rest[joint] - rest[parent], norms(rest[joint] - rest[parent])
    for root, middle, tip in LIMBS:
        if joint == tip:
            return length * unit(np.nan_to_num(np.einsum("fad,fd->fa", to_trunk, poses[:, middle] - poses[:, root])))
        if joint == middle:
            reach = np.einsum("fad,fd->fa", to_trunk, poses[:, tip] - poses[:, root])
            # A knee bends forwards and an elbow backwards, both a little outwards and down.
            bend = np.array([np.sign(rest[root, 0]) / 2, -0.1, 1 if rest[tip, 1] < rest[AT["left_wrist"], 1] else -1])
            bend = bend[: len(bone)] - unit(reach) * (unit(reach) @ bend[: len(bone)])[:, None]
            bent = reach / 2 + unit(bend) * np.sqrt(np.maximum(length**2 - norms(reach / 2) ** 2, 0))[:, None]
            return np.where(np.isnan(bent), bone, bent)
    return np.broadcast_to(bone, (len(poses), len(bone)))


def _trunk_axes(poses: np.ndarray) -> np.ndarray:
    """(frames, axes, dims): left, up and, in 3D, forward. A trunk whose length is not seen is taken to be upright."""
    left, up = (np.nansum([poses[:, a] - poses[:, b] for a, b in links], 0) for links in (PAIRS, FLANKS))
    up = unit(up + 1e-6 * np.eye(poses.shape[-1])[1])
    if poses.shape[-1] == 2:
        across = up[:, ::-1] * [1, -1]
        return np.stack([across * np.where(np.vecdot(across, left) < 0, -1, 1)[:, None], up], 1)
    left = unit(left - up * np.vecdot(left, up)[:, None])
    return np.stack([left, up, np.cross(left, up)], 1)


def _bridged(bone: np.ndarray, at_rest: np.ndarray, fps: float) -> np.ndarray:
    """(frames, dims) with its NaN rows weighed together from the last known row, the next one and `at_rest`."""
    known, frames = np.isfinite(bone[:, 0]), np.arange(len(bone))
    last = np.maximum.accumulate(np.where(known, frames, -1))
    following = np.minimum.accumulate(np.where(known, frames, len(bone))[::-1])[::-1]
    weights = np.full(len(bone), 0.1)
    total = weights[:, None] * at_rest
    for rows, reach in [(last, MEMORY_SECONDS), (following, AHEAD_SECONDS)]:
        away, exists = np.maximum(np.abs(rows - frames), 0.1) / fps, (rows >= 0) & (rows < len(bone))
        weight = exists * np.maximum(1 - (away / reach) ** 4, 0) / away
        total += weight[:, None] * np.nan_to_num(bone[rows.clip(0, len(bone) - 1)])
        weights += weight
    return total / weights[:, None]
