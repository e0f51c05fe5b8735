"""A rig for motion that has only positions: every recording lends it the directions of its bones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from acton.motion.bones import bone_vectors, children_of, tree_order, without_gaps
from acton.motion.geometry import core_point, heading, hip_centre, leftward, norms, turned, unit
from acton.motion.proportions import SAMPLE_FRAMES, length, sampled
from acton.motion.recording import Recording
from acton.motion.rigs.quaternions import IDENTITY, UP, arc, oriented, product, rotated
from acton.motion.rigs.rig import Animation, Rig
from acton.motion.skeleton import CORE_JOINTS, Skeleton
from acton.settings import require

COMMON_BODY = Skeleton.named(("pelvis", "neck", *CORE_JOINTS), (-1, 0, 1, 1, 3, 4, 1, 6, 7, 0, 9, 10, 0, 12, 13))
"""The core body, on a spine."""
PIVOT = "_pivot"
"""Ends the name of a joint of no length, which lets one of several bones from the same point turn on its own."""
SHORTEST_BONE_METRES = 1e-4
LEAST_WHOLE_SHARE = 0.8
"""Of the poses with a core body, those that must have every joint for the recordings' own skeleton to be used."""
TETHER_METRES = 0.1
SAMPLED_POSES = 30_000
"""Of all the recordings together, to measure the body on."""


def why_not_own_skeleton(recordings: Sequence[Recording]) -> str | None:
    """None if they share one that bones of fixed lengths can follow."""
    own, order = recordings[0].skeleton, tree_order(recordings[0].skeleton.parents)
    for other in recordings:
        if (other.skeleton.joints, other.skeleton.parents) != (own.joints, own.parents):
            return f"{recordings[0].name} and {other.name} have different skeletons"
    if len(order) < len(own.joints):
        return "the joints are not all linked by bones"
    dims = min(each.dims for each in recordings)
    poses = np.concatenate([poses[..., :dims] for poses in _samples(recordings)])
    whole, with_core = poses[is_whole(poses)], is_whole(common_body(poses, own)).sum()
    if len(whole) < max(LEAST_WHOLE_SHARE * with_core, 1):
        return "some joints are often lost"
    # Some files leave their root at the origin, and the "bone" from it to the hips is the whole of their travel.
    below = children_of(own.parents, order[0])
    if len(below) == 1 and np.ptp(norms(whole[:, below[0]] - whole[:, order[0]])) >= TETHER_METRES:
        return "the root stays behind as the body travels"
    return None


def require_whole_bodies(recordings: Sequence[Recording]) -> None:
    for recording in recordings:
        lacking = ", ".join(recording.skeleton.lacking)
        require(not lacking, f"{recording.origin}: new motion is made from whole bodies, and it lacks {lacking}.")


def derive_rig(recordings: Sequence[Recording], common: bool) -> Rig:
    """With their median bone lengths. It rests in their mean pose, which keeps rotations, and so false twist, small."""
    skeleton, dims = COMMON_BODY if common else recordings[0].skeleton, min(each.dims for each in recordings)
    samples = [(poses[..., :dims], each.skeleton) for poses, each in zip(_samples(recordings), recordings, strict=True)]
    poses = np.concatenate([common_body(*sample) if common else sample[0] for sample in samples])
    require(len(poses := poses[is_whole(poses)]), "no frame has a whole body.")
    bones, lengths = bone_vectors(poses, skeleton.parents), _lengths(poses, skeleton)
    require(lengths.any(), "no frame has a whole body.")
    rest = unit(_in_3d(unit(turned(bones, -heading(poses, skeleton))).mean(0)), UP) * lengths[:, None]
    names, parents, offsets, nodes = list[str](), list[int](), list[np.ndarray](), {-1: -1}
    for joint in tree_order(skeleton.parents):
        above, name = nodes[parent := skeleton.parents[joint]], skeleton.joints[joint]
        if parent >= 0 and skeleton.parents.count(parent) > 1:
            names, parents, offsets, above = [*names, name + PIVOT], [*parents, above], [*offsets, 0 * UP], len(names)
        nodes[joint] = len(names)
        names, parents, offsets = [*names, name], [*parents, above], [*offsets, rest[joint]]
    rig = Rig(tuple(names), tuple(parents), np.array(offsets, float), np.tile(IDENTITY, (len(names), 1)))
    joints = tuple(nodes[joint] for joint in range(len(skeleton.joints)))
    return replace(rig, skeleton=skeleton, joints=joints, is_derived=True, dims=dims)


def joints_for(rig: Rig, recording: Recording, person: int = 0) -> np.ndarray:
    track = recording.positions[person, ..., : rig.dims]
    return common_body(track, recording.skeleton) if rig.skeleton is COMMON_BODY else track


def animate(rig: Rig, poses: np.ndarray) -> Animation:
    """A derived rig whose bones point as in `poses`, with the travel scaled to its size. Gaps are interpolated."""
    skeleton, root = rig.skeleton, rig.joints.index(0)
    whole = is_whole(poses) & (norms(np.ptp(poses, axis=1)) > 0)
    require(whole.any(), "no frame has a whole body.")
    scale = norms(rig.offsets).sum() / _lengths(sampled(poses[None, whole]), skeleton).sum()
    poses = _in_3d(without_gaps(np.where(whole[:, None, None], poses, np.nan)))
    bones, trunk = bone_vectors(poses, skeleton.parents), IDENTITY
    if rig.dims == 3:
        shoulders = core_point(poses, skeleton, "left_shoulder") + core_point(poses, skeleton, "right_shoulder")
        trunk = oriented(shoulders / 2 - hip_centre(poses, skeleton), leftward(poses, skeleton))
    in_trunk = {
        node
        for part in ("shoulder", "hip")
        for side in ("left", "right")
        for node in rig.path(rig.node(f"{side}_{part}"))
    }
    world = np.empty((len(rig.names), len(poses), 4), np.float32)
    for node, parent in enumerate(rig.parents):
        children = children_of(rig.parents, node)
        world[node] = trunk if parent < 0 or (len(children) > 1 and node in in_trunk) else world[parent]
        if len(children) == 1:
            swing = arc(rotated(world[node], rig.offsets[children[0]]), bones[:, rig.joints.index(children[0])])
            world[node] = product(swing, world[node])
    return Animation(rig, rig.to_local(world.swapaxes(0, 1)), (0,), poses[:, [root]].astype(float) * scale)


def common_body(poses: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    core = {name: core_point(poses, skeleton, name) for name in CORE_JOINTS}
    spine = [(core[f"left_{part}"] + core[f"right_{part}"]) / 2 for part in ("hip", "shoulder")]
    return np.stack([*spine, *core.values()], 1)


def is_whole(poses: np.ndarray) -> np.ndarray:
    return np.isfinite(np.einsum("fjd->f", poses))


def _samples(recordings: Sequence[Recording]) -> list[np.ndarray]:
    return [sampled(each.positions, min(SAMPLED_POSES // len(recordings) + 1, SAMPLE_FRAMES)) for each in recordings]


def _lengths(poses: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    bones = bone_vectors(poses, skeleton.parents).swapaxes(0, 1)
    lengths = np.array([length(bone, np.zeros(poses.shape[-1])) for bone in bones])
    return np.where(lengths < SHORTEST_BONE_METRES, 0, lengths)


def _in_3d(points: np.ndarray) -> np.ndarray:
    return points if points.shape[-1] == 3 else np.concatenate([points, 0 * points[..., :1]], -1)
