"""Between files that have a rig and recordings: the positions at first, and the rig itself when it is asked for."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from acton.errors import error_context
from acton.motion.axes import standing
from acton.motion.recording import Recording
from acton.motion.rigs.rig import Animation
from acton.notices import notify
from acton.readers.raw import RIG_READERS, RawMotion

AGREEING_METRES = 2e-3


def as_raw(animation: Animation, format: str, /, **facts: Any) -> RawMotion:
    rig, order = animation.rig, animation.rig.ends_last
    parents = tuple(order.index(rig.parents[node]) if rig.parents[node] >= 0 else -1 for node in order)
    known: dict[str, Any] = {"rest": rig.at_rest().pose().positions[0, order], "end_sites": len(rig.ends)}
    names = tuple(rig.names[node] for node in order)
    return RawMotion(animation.pose().positions[None, :, order], format, names, parents, **known | facts)


def animation_of(recording: Recording) -> Animation | None:
    """In metres with Y up; None unless it has one that still gives its positions."""
    source, animation = recording.source, recording.known_animation
    if recording.dims != 3 or not (animation or (source.path and source.format in RIG_READERS)):
        return None
    animation = animation or _read_again(recording)
    if animation and recording.people == 1 and len(animation) == recording.frames:
        positions = animation.joint_positions()
        is_sound = positions.shape == recording.positions[0].shape and np.isfinite(positions.sum())
        # NaN, as before the start of a range, is no disagreement.
        if is_sound and not (np.abs(positions - recording.positions[0]) > AGREEING_METRES).any():
            return animation
    why = "it holds several people" if recording.people > 1 else "its positions are not those that the rig gives"
    notify(recording.origin, f"its rig was not used, since {why}")
    return None


def _read_again(recording: Recording) -> Animation | None:
    source, skeleton = recording.source, recording.skeleton
    module, function = RIG_READERS[source.format].split(".")
    named = [source.animation] if source.animation else []
    with error_context(source.path):
        stated: Animation = getattr(import_module(f"acton.readers.{module}"), function)(Path(source.path), *named)
    rig = stated.rig
    order, bones = rig.ends_last, len(rig.names) - len(rig.ends)
    ends = {rig.names[node]: node for node in order[bones:]}
    if len(skeleton.joints) < bones or not ends.keys() >= set(skeleton.joints[bones:]):
        return None
    frames = np.arange(source.first_frame, source.first_frame + recording.frames)
    if not len(frames) or max(int(frames[-1]), source.opening) >= len(stated):
        return None
    values = None if stated.values is None else stated.values[frames[0] : frames[0] + len(frames)]
    animation, up = replace(stated, values=None).at(np.maximum(frames, source.opening)), source.up
    if source.format == "smpl":  # its body rests with Y up, whichever way the world is
        turn = Rotation.from_matrix(standing(np.eye(3), up, 1, False).T).as_quat()
        animation, up = animation.moved(0, np.zeros(3), turn), "y"
    matrix = standing(np.eye(3), up, 1, source.mirrored).T * source.metres
    animation, joints = animation.transformed(matrix), (*order[:bones], *map(ends.__getitem__, skeleton.joints[bones:]))
    rig = replace(animation.rig, skeleton=skeleton, joints=joints, stated=(rig, matrix) if rig.channels else None)
    return replace(animation, rig=rig, values=values)
