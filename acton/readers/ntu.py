"""NTU RGB+D .skeleton files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.readers.delimited import text_lines
from acton.readers.kinect import JOINTS, kinect_motion
from acton.readers.raw import RawMotion, check_size
from acton.readers.tracking import tracker_ids

Lines = Iterator[tuple[int, list[str]]]


def read_ntu(path: Path) -> RawMotion:
    bodies, frames, ids = [], [], []
    with text_lines(path) as file:
        lines = ((number, words) for number, line in enumerate(file, 1) if (words := line.split()))
        length = _count(lines, "the number of frames")
        check_size(length, JOINTS)
        for frame in range(length):
            where = f"frame {frame + 1} of {length}"
            for _ in range(_count(lines, f"the number of bodies in {where}")):
                ids.append(_next(lines, f"a body in {where}")[1][0])
                if (joints := _count(lines, f"the number of joints in {where}")) != JOINTS:
                    raise ActonError(f"a body in {where} has {joints} joints, not {JOINTS}.")
                bodies.append(np.array([_joint(lines, f"a joint in {where}") for _ in range(JOINTS)]))
                frames.append(frame)
        if extra := next(lines, None):
            raise ActonError(f"line {extra[0]} comes after the last of its {length} frames.")
    return kinect_motion(np.array(bodies), np.array(frames, int), length, "ntu", tracker_ids(ids, frames))


def _next(lines: Lines, what: str) -> tuple[int, list[str]]:
    if not (line := next(lines, None)):
        raise ActonError(f"it ends before {what}.")
    return line


def _count(lines: Lines, what: str) -> int:
    number, words = _next(lines, what)
    if len(words) != 1 or not words[0].isdecimal() or len(words[0]) > 12:
        raise ActonError(f"line {number} should be {what}.")
    return int(words[0])


def _joint(lines: Lines, what: str) -> tuple[float, float, float]:
    number, words = _next(lines, what)
    try:
        return float(words[0]), float(words[1]), float(words[2])
    except (ValueError, IndexError) as error:
        raise ActonError(f"line {number} should be {what}, starting with x, y and z.") from error
