"""PKU-MMD skeletons: a line per frame, with two bodies."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.readers.delimited import open_text
from acton.readers.kinect import JOINTS, kinect_motion
from acton.readers.raw import RawMotion, check_size

BODIES = 2
VALUES = BODIES * JOINTS * 3


def read_pku(path: Path) -> RawMotion:
    """The file's two places are not identities, so people are followed by position."""
    with open_text(path) as file:
        values = np.fromiter(_frames(file), np.dtype((np.float64, VALUES)))
    return kinect_motion(values, np.arange(len(values)).repeat(BODIES), len(values), "pku")


def _frames(lines: Iterable[str]) -> Iterator[np.ndarray]:
    for number, line in enumerate(lines, 1):
        if not (words := line.split()):
            continue
        check_size(number, JOINTS, BODIES)
        if len(words) != VALUES:
            raise ActonError(
                f"line {number} has {len(words)} values, but PKU-MMD has {VALUES} ({BODIES} people x {JOINTS} joints "
                "x 3), and any other table needs a header."
            )
        try:
            yield np.array(words, float)
        except ValueError as error:
            raise ActonError(f"line {number} has a value that is not a number.") from error
