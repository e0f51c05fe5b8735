"""A video with each person's skeleton and token drawn over it, in the report's colours."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFont

from acton.annotations import token_ids, token_labels
from acton.colours import colour
from acton.errors import error_context
from acton.files import atomic_write
from acton.motion.proportions import core_body
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE_JOINTS, CORE_PARENTS
from acton.settings import require
from acton.video.extra import require_extra

LABELLED_VIDEO = ".mp4"
HEAD, SHOULDERS = CORE_JOINTS.index("head"), [CORE_JOINTS.index(f"{side}_shoulder") for side in ("left", "right")]
BONES = [(joint, parent) for joint, parent in enumerate(CORE_PARENTS) if parent >= 0 and joint != HEAD]
LINE, TEXT = 1 / 160, 1 / 22
"""As shares of the picture's shorter side."""


def write_labelled_video(recording: Recording, segments: pd.DataFrame, path: Path) -> None:
    """`recording` was read from a video, and `segments` are its tokens."""
    source = recording.source
    require(source.video, f"{recording.origin}: it is no video, so there is nothing to draw on.")
    require_extra()
    from acton.video.redrawing import redraw

    poses = [core_body(track, recording.skeleton) for track in recording.pixels()]
    rows = np.full((recording.people, recording.frames), -1)
    for row, (person, start, end) in enumerate(segments[["person", "start", "end"]].itertuples(index=False)):
        rows[person - source.first_person, start:end] = row
    labels, colours = token_labels(segments), [colour(token) for token in token_ids(segments)]

    def draw(image: Image.Image, frame: int, scale: float) -> None:
        shown = [(poses[person][frame] * scale, rows[person, frame]) for person in _people_at(rows, frame)]
        for pose, row in shown:
            _draw_skeleton(image, pose, colours[row])
        for pose, row in shown:
            _draw_label(image, pose, labels[row], colours[row])

    with atomic_write(path) as draft, error_context(path):
        redraw(Path(source.path), draft, draw)


def _people_at(rows: np.ndarray, frame: int) -> np.ndarray:
    """Those who have a token, the main person last and so on top. A range may end before the video does."""
    return np.flatnonzero(rows[:, frame : frame + 1] >= 0)[::-1]


def _draw_skeleton(image: Image.Image, pose: np.ndarray, fill: str) -> None:
    pen, width = ImageDraw.Draw(image), max(round(LINE * min(image.size)), 2)
    lines = [pose[SHOULDERS], np.stack([pose[HEAD], pose[SHOULDERS].mean(0)]), *(pose[list(bone)] for bone in BONES)]
    for ink, thickness in (("black", width + max(width // 2, 2)), (fill, width)):
        for line in lines:
            if np.isfinite(line).all():
                pen.line(line.ravel().tolist(), ink, thickness)
    for joint in pose[np.isfinite(pose).all(1)].tolist():
        pen.circle(joint, width, "white", "black")


def _draw_label(image: Image.Image, pose: np.ndarray, label: str, fill: str) -> None:
    """Above the head, but within the picture."""
    if not len(seen := pose[np.isfinite(pose).all(1)]):
        return
    pen, size = ImageDraw.Draw(image), max(round(TEXT * min(image.size)), 10)
    size = max(min(size, int(0.85 * size * image.width / _font(size).getlength(label))), 8)
    half = np.array([_font(size).getlength(label) / 2 + 0.4 * size, 0.7 * size])
    head = pose[HEAD] if np.isfinite(pose[HEAD]).all() else seen[seen[:, 1].argmin()]
    centre = np.clip(head - [0, 0.14 * np.ptp(seen, axis=0).max() + half[1]], half, image.size - half)
    pen.rounded_rectangle([*(centre - half), *(centre + half)], 0.3 * size, fill, "black")
    pen.text(centre.tolist(), label, "black", _font(size), "mm")


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Pillow's own has little beyond ASCII."""
    from matplotlib import get_data_path

    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf"), size)
