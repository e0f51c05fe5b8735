"""Finding the people in consecutive pictures, and keeping a crop on each. Who is who is left to the tracker."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np

from acton.video.blazepose import BlazePose, Pose
from acton.video.pictures import Picture, Region

MOST_PEOPLE = 6
SEARCH_EVERY, SEARCH_EVERY_WHEN_EMPTY = 15, 5
PICTURES_KEPT = 30
"""Whoever a search finds is followed back through these, so that rare searches lose no frames."""
MOST_TRIED = 4
PRESENCE_TO_BEGIN, PRESENCE_TO_GO_ON = 0.9, 0.5
SAME_PLACE = 0.06
"""Of a region's side, which is about one and a half body lengths."""
TRUNK = [0, 11, 12, 23, 24]

Scene = tuple[Picture, list[Pose]]


class Follower:
    def __init__(self, model: BlazePose) -> None:
        self._model, self._searches = model, count()
        self._recent: deque[Scene] = deque(maxlen=PICTURES_KEPT)
        self._since_search = 0

    def follow(self, picture: Picture) -> list[Pose]:
        """Where the last picture's people are now."""
        people: list[Pose] = []
        for before in self._recent[-1][1] if self._recent else ():
            self._add(self._model.pose(picture, before.region), people)
        return people

    def search(self, picture: Picture, people: list[Pose], is_cut: bool) -> None:
        """Adds newcomers to `people`, and to the lists of earlier pictures."""
        if is_cut:
            self._recent.clear()
            people.clear()
        self._since_search += 1
        is_first = not self._recent
        has_lost = not is_first and len(people) < len(self._recent[-1][1])
        if is_first or has_lost or self._since_search >= (SEARCH_EVERY if people else SEARCH_EVERY_WHEN_EMPTY):
            self._since_search = 0
            whole, near, far = _views(picture)
            parts, turn = near if people else near + far, next(self._searches)
            for view in [whole, *(near if is_first else [parts[turn % len(parts)]])]:
                for newcomer in self._newcomers(picture, view, people):
                    self.trace(newcomer.region, reversed(self._recent))
        picture.forget_copies()
        self._recent.append((picture, people))

    def trace(self, region: Region, scenes: Iterable[Scene]) -> None:
        """Adds one person to each scene in turn, until they are lost or are in it already."""
        for picture, people in scenes:
            pose = self._model.pose(picture, region)
            picture.forget_copies()
            if not self._add(pose, people):
                return
            region = pose.region

    def _newcomers(self, picture: Picture, view: Region, people: list[Pose]) -> Iterator[Pose]:
        for region in self._model.detect(picture, view)[: len(people) + MOST_TRIED]:
            if len(people) < MOST_PEOPLE and not is_taken(region, people):
                # The detector's region is rough; a true person stays as the crop settles on them.
                pose = self._model.pose(picture, region)
                for _ in range(2):
                    if pose.presence >= PRESENCE_TO_GO_ON:
                        pose = self._model.pose(picture, pose.region)
                if pose.presence >= PRESENCE_TO_BEGIN and self._add(pose, people):
                    yield pose

    @staticmethod
    def _add(pose: Pose, people: list[Pose]) -> bool:
        if pose.presence < PRESENCE_TO_GO_ON or any(_is_same(pose, other) for other in people):
            return False
        people.append(pose)
        return True


def is_taken(region: Region, people: Sequence[Pose]) -> bool:
    return any(
        math.dist(region[:2], other.region[:2]) < SAME_PLACE * other.region.side
        and 0.6 < region.side / other.region.side < 1.6
        for other in people
    )


def _is_same(one: Pose, other: Pose) -> bool:
    apart = np.linalg.norm(one.landmarks[TRUNK, :2] - other.landmarks[TRUNK, :2], axis=1)
    return bool(np.median(apart) < SAME_PLACE * max(one.region.side, other.region.side))


def _views(picture: Picture) -> tuple[Region, list[Region], list[Region]]:
    """The whole picture, and overlapping squares of two sizes, in which the detector sees smaller people."""
    width, height = picture.width, picture.height

    def squares(side: float) -> list[Region]:
        across, down = (
            np.linspace(side / 2, length - side / 2, math.ceil((length - side) / (0.6 * side)) + 1).tolist()
            if length > side
            else [length / 2]
            for length in (width, height)
        )
        return [Region(x, y, side) for y in down for x in across]

    longest = max(width, height)
    return Region(width / 2, height / 2, longest), squares(0.57 * longest), squares(0.33 * longest)
