"""A BVH file's hierarchy and rotations. Tokenizing needs only the positions, which `bvh` finds faster."""

from pathlib import Path

import numpy as np

from acton.motion.rigs.quaternions import IDENTITY, from_angles
from acton.motion.rigs.rig import Animation, Rig
from acton.readers.bvh import opened_bvh


def read_bvh_rig(path: Path) -> Animation:
    with opened_bvh(path) as (joints, _, blocks):
        columns = np.concatenate(list(blocks)).T.copy()
    rig = Rig(
        tuple(joint.name for joint in joints),
        tuple(joint.parent for joint in joints),
        np.array([joint.offset for joint in joints]),
        np.tile(IDENTITY, (len(joints), 1)),
        frozenset(node for node, joint in enumerate(joints) if joint.is_end),
        tuple(tuple(joint.channels) for joint in joints),
    )
    rotations, places = np.empty((columns.shape[1], len(joints), 4), np.float32), {}
    for node, joint in enumerate(joints):
        turning = {channel[0]: column for channel, column in joint.channels.items() if channel.endswith("rotation")}
        radians = np.radians(columns[list(turning.values())]).astype(np.float32)
        rotations[:, node] = from_angles("".join(turning), radians.T)
        if any(channel.endswith("position") for channel in joint.channels):
            places[node] = joint.translations(columns).T
    translations = np.stack(list(places.values()), 1) if places else np.zeros((len(rotations), 0, 3))
    values = columns[[column for joint in joints for column in joint.channels.values()]].T
    return Animation(rig, rotations, tuple(places), translations, values)
