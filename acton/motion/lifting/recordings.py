"""Lifting all of a skeleton's joints, and all the people of a recording."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from acton.motion.lifting.poses import lift_poses
from acton.motion.proportions import core_body
from acton.motion.recording import Recording
from acton.motion.repair.completion import TRUNK
from acton.motion.repair.pipeline import GLITCHES, Repaired
from acton.motion.skeleton import Skeleton
from acton.notices import notify

if TYPE_CHECKING:
    from acton.motion.lifting.network import LifterNetwork


def lift_recording(network: LifterNetwork, recording: Recording) -> Recording:
    """The same frames and people in 3D, with the whole core body."""
    people = [lift_track(network, track, recording.skeleton, recording.fps) for track in recording.positions]
    notify(recording.origin, "it is 2D, so its depth was estimated")
    if any(person.exchanged.any() or person.thrown.any() for person in people):
        notify(recording.origin, GLITCHES)
    if any(person.hidden.any() for person in people):
        notify(recording.origin, "joints that are hidden or out of frame were estimated too")
    positions = np.array([person.poses for person in people], np.float32)
    return replace(recording, positions=positions, skeleton=recording.skeleton.with_whole_core())


def lift_track(network: LifterNetwork, track: np.ndarray, skeleton: Skeleton, fps: float) -> Repaired:
    """(frames, joints, 2) -> poses of `skeleton.with_whole_core()`.

    A joint outside the core body keeps its offset in the picture from the core joint that it hangs from, or else from
    the middle of the trunk, and has the same depth.
    """
    flat, whole = core_body(track, skeleton), skeleton.with_whole_core()
    result = lift_poses(network, flat, fps)
    flat, core = (np.concatenate([one, one[:, TRUNK].mean(1, keepdims=True)], 1) for one in (flat, result.poses))
    leaders = whole.core_leaders  # -1 picks the trunk
    offsets = np.pad(track, [(0, 0), (0, len(whole.joints) - len(skeleton.joints)), (0, 0)]) - flat[:, leaders]
    for point in whole.core:
        offsets[:, point] = np.nan_to_num(offsets[:, point])
    poses = core[:, leaders] + np.concatenate([offsets, 0 * offsets[..., :1]], -1)
    return result._replace(poses=poses)
