"""Plain BVH: centimetres, Y up, six channels at the root and three rotations at every other joint."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from acton.motion.bones import bone_vectors, children_of, tree_order
from acton.motion.geometry import heading, norms, turned, unit
from acton.motion.recording import Recording
from acton.settings import require

PIVOT = "_pivot"
"""Ends the name of a joint of no length, which lets one of several bones from the same point turn on its own."""
CENTIMETRES = 100
STRETCH_METRES = 1e-3
END_SITE_SHARE = 0.3
BLOCK_FRAMES = 4096
IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])


def write_bvh(recording: Recording, path: Path) -> None:
    """Of the first person, whose bones must keep their lengths."""
    poses, parents = recording.positions[0], recording.skeleton.parents
    require(recording.dims == 3, "BVH holds 3D motion, and this is 2D; write .npy, .gif or .mp4.")
    require(len(order := tree_order(parents)) == len(parents), "BVH needs joints that form one tree.")
    bones = bone_vectors(poses, parents)
    lengths = norms(bones)
    require(np.ptp(lengths, axis=0).max() < STRETCH_METRES, "BVH needs tracked bones that keep their lengths.")
    # Positions do not say how a bone is twisted. Resting in the mean pose keeps rotations, and so false twist, small.
    usual = unit(turned(bones, -heading(poses, recording.skeleton)).mean(0, dtype=np.float64))
    rest = np.where(norms(usual)[:, None] > 0.5, usual, [0, 1, 0]) * lengths.mean(0, dtype=np.float64)[:, None]

    header = ["HIERARCHY", *_hierarchy(_names(recording), parents, rest * CENTIMETRES, order[0], 0), "MOTION"]
    header += [f"Frames: {len(poses)}", f"Frame Time: {1 / recording.fps:.9f}"]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\n".join(header) + "\n")
        last = None
        for start in range(0, len(poses), BLOCK_FRAMES):
            block = slice(start, start + BLOCK_FRAMES)
            turns = _rotations(bones[block].astype(np.float64), parents, rest, order[0], IDENTITY)
            angles = np.hstack([_euler(turn, len(bones[block])) for turn in turns])
            # Tools interpolate between frames, so an angle must not wrap.
            angles = np.unwrap(np.r_[angles[:1] if last is None else last, angles], axis=0, period=360)[1:]
            rows, last = np.c_[poses[block, order[0]] * np.float64(CENTIMETRES), angles], angles[-1:]
            line = " ".join(["%.3f"] * rows.shape[1]) + "\n"
            file.write(line * len(rows) % tuple(rows.ravel().tolist()))


def _names(recording: Recording) -> list[str]:
    names = [re.sub(r"[^\w:.|-]", "_", name) or "joint" for name in recording.skeleton.joints]
    uses = Counter(names + [name + PIVOT for name in names])
    return [name if uses[name] == 1 else f"{name}_{joint}" for joint, name in enumerate(names)]


def _hierarchy(names: list[str], parents: tuple[int, ...], offsets: np.ndarray, joint: int, depth: int) -> list[str]:
    children, below = children_of(parents, joint), []
    for child in children:
        if len(children) > 1:
            inner = _hierarchy(names, parents, offsets, child, depth + 2)
            below += _node(f"JOINT {names[child]}{PIVOT}", np.zeros(3), inner, depth + 1)
        else:
            below += _hierarchy(names, parents, offsets, child, depth + 1)
    below = below or _node("End Site", END_SITE_SHARE * offsets[joint], [], depth + 1)
    return _node(f"{'JOINT' if depth else 'ROOT'} {names[joint]}", offsets[joint], below, depth)


def _node(title: str, offset: np.ndarray, below: list[str], depth: int) -> list[str]:
    lines = [title, "{", "\tOFFSET {:.5f} {:.5f} {:.5f}".format(*offset)]
    if below:
        lines.append(f"\tCHANNELS {'3' if depth else '6 Xposition Yposition Zposition'} Zrotation Xrotation Yrotation")
    return ["\t" * depth + line for line in lines] + below + ["\t" * depth + "}"]


def _rotations(
    bones: np.ndarray, parents: tuple[int, ...], rest: np.ndarray, joint: int, above: np.ndarray
) -> Iterator[Rotation]:
    """Each node's rotation within its parent, in the hierarchy's order. `above` is the parent's, as quaternions."""
    children, outer = children_of(parents, joint), Rotation.from_quat(above)
    if not children:
        yield Rotation.identity()
    if len(children) > 1:
        fitted = _best_fit(rest[children], bones[:, children])
        yield outer.inv() * fitted
        outer = fitted
    for child in children:
        yield (swing := _shortest_arc(rest[child], outer.apply(bones[:, child], inverse=True)))
        yield from _rotations(bones, parents, rest, child, (outer * swing).as_quat())


def _best_fit(rest: np.ndarray, bones: np.ndarray) -> Rotation:
    """For each frame, the rotation that takes the resting bones closest to these (Kabsch)."""
    left, _, right = np.linalg.svd(bones.transpose(0, 2, 1) @ rest)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    return Rotation.from_matrix(left @ right)


def _shortest_arc(rest: np.ndarray, bones: np.ndarray) -> Rotation:
    start, ends = unit(rest), unit(bones)
    quaternions = np.c_[np.cross(start, ends), 1 + ends @ start]
    # A bone that points straight back may turn about any axis across it.
    quaternions[norms(quaternions) < 1e-6] = [*np.cross(start, np.eye(3)[np.abs(start).argmin()]), 0]
    return Rotation.from_quat(quaternions)


def _euler(turn: Rotation, frames: int) -> np.ndarray:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Gimbal lock")  # the angles still give the right rotation
        return np.broadcast_to(turn.as_euler("ZXY", degrees=True), (frames, 3))
