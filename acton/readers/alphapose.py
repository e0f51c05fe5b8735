"""AlphaPose, and whatever else writes COCO's results format: a list with an entry for each person in each image."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.readers.detections import coordinates, expecting, id_of, read_json, stack_poses
from acton.readers.raw import RawMotion
from acton.readers.tracking import scored, track_people, tracker_ids

SHAPE = 'a list of people, each with a numbered "image_id" and "keypoints": x, y and confidence for every joint'
IMAGE = re.compile(r"(?P<video>.*?)(?P<number>\d+)\D*")


def read_alphapose(path: Path) -> RawMotion:
    people = read_json(path)
    with expecting(SHAPE):
        images = [_video_and_frame(str(person["image_id"])) for person in people]
        poses = [coordinates(person["keypoints"]).reshape(-1, 3) for person in people]
        ids = [id_of(person, "idx" if "idx" in person else "track_id") for person in people]
        numbers = [number for _, number in images]
        frames = np.array(numbers, np.int64) - min(numbers, default=0)
    if len(videos := sorted({video for video, _ in images})) > 1:
        raise ActonError(f"it holds images of several videos ({videos[0]!r} and {videos[1]!r}); give each a file.")
    positions = scored(stack_poses(poses, numbers))
    tracked = track_people("alphapose", positions, frames, int(frames.max()) + 1, tracker_ids(ids, numbers))
    return replace(tracked, units="px", up="-y")


def _video_and_frame(image: str) -> tuple[str, int]:
    if not (match := IMAGE.fullmatch(image[-300:])):
        raise ValueError(image)
    return match["video"], int(match["number"])
