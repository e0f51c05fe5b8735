"""The JSON of Azure Kinect's offline body tracker."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.readers import timeline
from acton.readers.detections import coordinates, expecting, id_of, read_json, stack_poses
from acton.readers.raw import RawMotion
from acton.readers.tracking import track_people, tracker_ids

SHAPE = '"frames", each with a "timestamp_usec" and "bodies" that have "joint_positions"'


def read_azure_kinect(path: Path) -> RawMotion:
    """Its `frame_id` counts the captures in the recording, so only the times show a frame that the sensor dropped."""
    stored = read_json(path)
    with expecting(SHAPE):
        times = np.array([int(frame["timestamp_usec"]) for frame in stored["frames"]], np.int64).astype(float)
        bodies = [(row, body) for row, frame in enumerate(stored["frames"]) for body in frame["bodies"]]
        poses = [coordinates(body["joint_positions"]).reshape(-1, 3) for _, body in bodies]
        rows, ids = [row for row, _ in bodies], [id_of(body, "body_id") for _, body in bodies]
    stacked = stack_poses(poses, rows)
    for row in np.flatnonzero(np.diff(times) < 0)[:1]:
        raise ActonError(f"the time goes backwards at frame {row + 1}; save each take in a file of its own.")
    frames = timeline.frames_at(times)
    tracked = track_people("azure_kinect", stacked, frames[rows], int(frames[-1]) + 1, tracker_ids(ids, rows))
    return replace(tracked, fps=timeline.frame_rate(frames, times, 1e-6), units="mm", up="-y", layout="azure_kinect")
