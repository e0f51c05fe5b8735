"""What the Kinect v2 text formats share."""

from dataclasses import replace

import numpy as np

from acton.readers.detections import coordinates
from acton.readers.raw import RawMotion
from acton.readers.tracking import track_people

JOINTS = 25
FPS = 30.0


def kinect_motion(
    values: np.ndarray, frames: np.ndarray, length: int, format: str, ids: np.ndarray | None = None
) -> RawMotion:
    """From every body's xyz values and its frame. A joint that the sensor lost is all zeros."""
    poses = coordinates(values).reshape(-1, JOINTS, 3)
    poses[~poses.any(-1)] = np.nan
    return replace(track_people(format, poses, frames, length, ids), fps=FPS, units="m", up="y", layout="kinect_v2")
