"""The poses in one part of a video. Parts begin at keyframes, so each can be decoded by itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import numpy as np

from acton.video.blazepose import LANDMARKS, BlazePose, Pose
from acton.video.container import Timeline, decoded_frames, open_video
from acton.video.following import Follower, is_taken
from acton.video.pictures import Picture, Region, Screen

CUT_CHANGE, CUT_RATIO = 0.35, 3
"""A cut changes the picture this much, and so many times more than the frame before did, as a fast pan does not."""
PLAIN_VARIANCE = 25


class Stopped(Exception):
    pass


@dataclass(frozen=True, eq=False)
class PartPoses:
    frames: np.ndarray
    """Those that were looked at."""
    cuts: np.ndarray
    """The frames among them that begin a new shot."""
    pose_frames: np.ndarray
    landmarks: np.ndarray
    """(poses, 33, 3), as in `Pose`."""
    regions: np.ndarray
    """(poses, 4)"""
    thumbnails: np.ndarray
    """Of the first frame and the last two, to find a cut between parts."""
    size: np.ndarray
    """Width and height, as shown."""

    def people(self, frame: int) -> list[Pose]:
        own = np.flatnonzero(self.pose_frames == frame)
        return [Pose(self.landmarks[at], 1.0, Region(*self.regions[at].tolist())) for at in own]

    def cuts_from(self, before: PartPoses) -> bool:
        if not (len(self.frames) and len(before.frames)):
            return False
        return _is_cut(before.thumbnails[1], before.thumbnails[2], self.thumbnails[0])

    def missed(self, before: PartPoses) -> list[Region]:
        """Of those who were followed to the end of the part before, and whom the detector did not find in this."""
        if not (len(self.frames) and len(before.frames)) or self.cuts_from(before):
            return []
        found = self.people(self.frames[0])
        return [pose.region for pose in before.people(before.frames[-1]) if not is_taken(pose.region, found)]


@dataclass(frozen=True, eq=False)
class Part:
    path: Path
    timeline: Timeline
    start: int
    end: int
    wanted: np.ndarray
    """For each frame of the video, whether to look at it."""
    decoder_threads: int
    stop: Event

    def find_poses(self, model: BlazePose, on_frame: Callable[[int], None]) -> PartPoses:
        follower, scenes, cuts = Follower(model), dict[int, list[Pose]](), []
        first, last, size = list[np.ndarray](), list[np.ndarray](), (0.0, 0.0)
        for frame, picture in self._pictures():
            scenes[frame] = follower.follow(picture)
            thumbnail, size = picture.thumbnail(), (picture.width, picture.height)
            first, last = first or [thumbnail], last or [thumbnail, thumbnail]
            cuts += [frame] * (is_cut := _is_cut(last[0], last[1], thumbnail))
            last = [thumbnail if is_cut else last[1], thumbnail]
            follower.search(picture, scenes[frame], is_cut)
            on_frame(frame)
        return _packed(scenes, np.array(cuts, int), np.array(first + last), np.array(size))

    def with_people(self, model: BlazePose, found: PartPoses, regions: list[Region]) -> PartPoses:
        """With those who are in `regions` as the part begins, as far as its first cut."""
        scenes = {frame: found.people(frame) for frame in found.frames.tolist()}
        end = min(found.cuts, default=self.end)
        for region in regions:
            pictures = self._pictures(end)
            Follower(model).trace(region, ((picture, scenes[frame]) for frame, picture in pictures if frame in scenes))
        return _packed(scenes, found.cuts, found.thumbnails, found.size)

    def _pictures(self, end: int | None = None) -> Iterator[tuple[int, Picture]]:
        with open_video(self.path) as (container, stream):
            stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", self.decoder_threads
            screen = Screen(stream)
            for number, frame in decoded_frames(container, stream, self.timeline, self.start, end or self.end):
                if self.stop.is_set():
                    raise Stopped
                if self.wanted[number]:
                    yield number, screen.picture(frame)


def _packed(scenes: dict[int, list[Pose]], cuts: np.ndarray, thumbnails: np.ndarray, size: np.ndarray) -> PartPoses:
    poses = [pose for people in scenes.values() for pose in people]
    frames = np.array(list(scenes), int)
    landmarks = np.array([pose.landmarks for pose in poses], np.float32).reshape(-1, LANDMARKS, 3)
    regions = np.array([pose.region for pose in poses]).reshape(-1, 4)
    pose_frames = np.repeat(frames, np.array([len(people) for people in scenes.values()], int))
    return PartPoses(frames, cuts, pose_frames, landmarks, regions, thumbnails, size)


def _is_cut(earlier: np.ndarray, last: np.ndarray, now: np.ndarray) -> bool:
    return _change(last, now) > max(CUT_CHANGE, CUT_RATIO * _change(earlier, last))


def _change(one: np.ndarray, other: np.ndarray) -> float:
    """One minus the thumbnails' correlation, so that a change of exposure is no cut."""
    one, other = (
        (each - each.mean((0, 1))) / np.sqrt(each.var((0, 1)).mean() + PLAIN_VARIANCE) for each in (one, other)
    )
    return float(np.square(one - other).mean() / 2)
