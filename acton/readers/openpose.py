"""OpenPose: a folder with a JSON file per frame."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from acton.errors import ActonError, error_context
from acton.readers.detections import coordinates, expecting, id_of, read_json, stack_poses
from acton.readers.raw import RawMotion
from acton.readers.sniffing import json_format
from acton.readers.tracking import track_people, tracker_ids, without_doubtful

FRAME_NAME = re.compile(r"(?![.])(?P<video>.*?)(?P<number>\d+)(_keypoints)?\.json", re.IGNORECASE)
VALUES_PER_JOINT = {"pose_keypoints_3d": 4, "pose_keypoints_2d": 3, "pose_keypoints": 3}


def frame_files(folder: Path) -> dict[str, list[tuple[int, Path]]]:
    """Each video's frames in order, with their numbers. Empty if this is no folder of OpenPose frames."""
    videos = defaultdict(list)
    for path in folder.iterdir():
        if name := FRAME_NAME.fullmatch(path.name):
            videos[name["video"]].append((int(name["number"]), path))
    return {
        video: sorted(frames)
        for video, frames in sorted(videos.items())
        if any(json_format(path) == "openpose" for _, path in frames[:: len(frames) // 5 + 1] if path.is_file())
    }


def read_openpose(folder: Path) -> RawMotion:
    """The lowest-numbered file is frame 0, and a number with no file is a gap."""
    if not folder.is_dir():
        raise ActonError("this is one frame of OpenPose; give the folder that holds the numbered frames.")
    videos = frame_files(folder)
    if len(videos) != 1:
        examples = " and ".join(frames[0][1].name for frames in list(videos.values())[:2])
        raise ActonError(f"it holds frames of {len(videos)} videos ({examples}); give each video a folder.")
    (files,) = videos.values()
    poses, numbers, ids = [], [], []
    for at, (number, path) in enumerate(files):
        if at and number == files[at - 1][0]:
            raise ActonError(f"{files[at - 1][1].name} and {path.name} are the same frame.")
        with error_context(path.name):
            people = _people(path)
        poses += [pose for pose, _ in people]
        ids += [number for _, number in people]
        numbers += [number] * len(people)
    stacked, first = stack_poses(poses, numbers), files[0][0]
    positions = without_doubtful(stacked[..., :-1], stacked[..., -1])
    with expecting("frame numbers in the file names"):
        frames = np.array([number - first for number in numbers], np.int64)
    tracked = track_people("openpose", positions, frames, files[-1][0] - first + 1, tracker_ids(ids, numbers))
    return tracked if positions.shape[2] == 3 else replace(tracked, units="px", up="-y")


def _people(path: Path) -> list[tuple[np.ndarray, int | None]]:
    stored, people = read_json(path), []
    with expecting('"people", each with "pose_keypoints_2d": x, y and confidence for every joint'):
        for person in stored["people"]:
            if key := next((key for key in VALUES_PER_JOINT if person.get(key)), None):
                people.append((coordinates(person[key]).reshape(-1, VALUES_PER_JOINT[key]), id_of(person, "person_id")))
    return people
