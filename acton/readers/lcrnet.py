"""LCR-Net JSON, as Toyota Smarthome ships it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from acton.readers.detections import coordinates, expecting, read_json, stack_poses
from acton.readers.raw import RawMotion
from acton.readers.tracking import track_people

JOINTS = 13


def read_lcrnet(path: Path) -> RawMotion:
    stored = read_json(path)
    poses, frames = [], []
    with expecting(f'"frames": lists of people, each with a "pose2d" of {JOINTS} x values then {JOINTS} y values'):
        for frame, people in enumerate(stored["frames"]):
            poses += [coordinates(person["pose2d"]).reshape(2, JOINTS).T for person in people]
            frames += [frame] * len(people)
    tracked = track_people("lcrnet", stack_poses(poses, frames), np.array(frames), len(stored["frames"]))
    return replace(tracked, units="px", up="-y", layout="lcrnet13")
