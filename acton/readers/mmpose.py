"""MMPose: one JSON file for a video."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from acton.readers.detections import coordinates, expecting, read_json, stack_poses
from acton.readers.raw import RawMotion
from acton.readers.tracking import track_people, tracker_ids, without_doubtful

SHAPE = '"instance_info": frames, each with a "frame_id" and "instances" that have "keypoints"'


def read_mmpose(path: Path) -> RawMotion:
    """The demos' form, with `meta_info`, or the inferencer's, which is the bare list of frames."""
    stored = read_json(path)
    poses, numbers, ids = [], [], []
    with expecting(SHAPE):
        meta, frames = ({}, stored) if isinstance(stored, list) else (stored.get("meta_info"), stored["instance_info"])
        listed = [int(frame["frame_id"]) for frame in frames]
        for number, frame in zip(listed, frames, strict=True):
            for instance in frame["instances"]:
                poses.append(_pose(instance))
                numbers.append(number)
                ids.append(int(instance.get("track_id", -1)))
        stacked, first = stack_poses(poses, numbers), min(listed)
        at, tracks = np.array(numbers, np.int64) - first, tracker_ids(ids, numbers)
        joints = _names(meta or {}, stacked.shape[1])
    tracked = track_people("mmpose", stacked, at, max(listed) - first + 1, tracks)
    flat, notes = stacked.shape[2] == 2, tracked.notes
    if len(tracked.positions) > 1 and not flat and tracks is None and _root_centred(stacked):
        notes += ("the people all stand at the origin, so they are told apart by pose alone and may be mixed up",)
    # Human3.6M calls its ankles feet, so its names would mislead.
    layout = "human36m" if joints and meta.get("dataset_name") == "h36m" and len(joints) == 17 else None
    units, up = ("px", "-y") if flat else (None, None)
    return replace(tracked, joints=None if layout else joints, units=units, up=up, layout=layout, notes=notes)


def _pose(instance: dict[str, Any]) -> np.ndarray:
    pose = coordinates(instance["keypoints"])
    if pose.ndim != 2 or pose.shape[1] not in (2, 3):
        raise ValueError(pose.shape)
    return without_doubtful(pose, coordinates(instance.get("keypoint_scores", [1] * len(pose))).reshape(len(pose)))


def _names(meta: dict[str, Any], count: int) -> tuple[str, ...] | None:
    names = meta.get("keypoint_id2name", {})
    return tuple(str(names[str(joint)]) for joint in range(count)) if len(names) == count else None


def _root_centred(poses: np.ndarray) -> bool:
    """Whether the first joint of every pose has the same x and y, give or take a hundredth of a body."""
    spread = np.fmax.reduce(poses[:, 0, :2]) - np.fmin.reduce(poses[:, 0, :2])
    return bool(spread.max() < 0.01 * (np.nanmax(poses) - np.nanmin(poses)))
