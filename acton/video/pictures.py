"""A decoded frame as a player shows it, and square crops of it."""

import math
from collections import defaultdict
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from PIL import Image

LONGEST_SIDE = 1920
"""Larger frames are shrunk at once, since a second of them is held in memory."""
THUMBNAIL = 24
TURNS = {
    (-1, 0, 0, 1): Image.Transpose.FLIP_LEFT_RIGHT,
    (1, 0, 0, -1): Image.Transpose.FLIP_TOP_BOTTOM,
    (0, -1, 1, 0): Image.Transpose.ROTATE_90,
    (-1, 0, 0, -1): Image.Transpose.ROTATE_180,
    (0, 1, -1, 0): Image.Transpose.ROTATE_270,
    (0, 1, 1, 0): Image.Transpose.TRANSPOSE,
    (0, -1, -1, 0): Image.Transpose.TRANSVERSE,
}
"""By the first two rows and columns of a frame's display matrix."""
SIDEWAYS = {turn for matrix, turn in TURNS.items() if not matrix[0]}


class Region(NamedTuple):
    """A square, in the pixels of the picture as it is shown."""

    x: float
    y: float
    side: float
    angle: float = 0.0
    """Clockwise, in radians."""

    def matrix(self) -> np.ndarray:
        """(2, 3): from a place in the square, which runs from 0 to 1, to the picture."""
        cos, sin = self.side * math.cos(self.angle), self.side * math.sin(self.angle)
        return np.array([[cos, -sin, self.x - (cos - sin) / 2], [sin, cos, self.y - (sin + cos) / 2]])

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        matrix = self.matrix()
        return points @ matrix[:, :2].T + matrix[:, 2]


class Screen:
    """Shows the frames of one stream, for one thread: upright, and with square pixels."""

    def __init__(self, stream: VideoStream) -> None:
        codec = stream.codec_context
        self.stored_size = codec.width * float(stream.sample_aspect_ratio or 1), float(codec.height)
        # Setting a converter up takes longer than using it.
        self._converters: dict[tuple[int, int, str], VideoReformatter] = defaultdict(VideoReformatter)

    def picture(self, frame: av.VideoFrame) -> Picture:
        matrix = frame.side_data.get("DISPLAYMATRIX")
        corner = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]] if matrix else np.array([1, 0, 0, 1])
        turn = TURNS.get(tuple(np.round(corner / max(np.abs(corner).max(), 1)).astype(int).tolist()))
        if max(frame.width, frame.height) > LONGEST_SIDE:
            frame = self.converted(frame, LONGEST_SIDE, "yuv420p")
        return Picture(self, frame, turn)

    def converted(self, frame: av.VideoFrame, longest_side: float, format: str) -> av.VideoFrame:
        scale = min(longest_side / max(self.stored_size), 1)
        width, height = (max(round(side * scale / 2) * 2, 2) for side in self.stored_size)
        converter = self._converters[width, height, format]
        return converter.reformat(frame, width, height, format, interpolation="AREA", threads=1)


class Picture:
    def __init__(self, screen: Screen, frame: av.VideoFrame, turn: Image.Transpose | None) -> None:
        self._screen, self._frame, self._turn = screen, frame, turn
        self.width, self.height = screen.stored_size[:: -1 if turn in SIDEWAYS else 1]
        self._images: dict[float, Image.Image] = {}

    def image(self, longest_side: float) -> Image.Image:
        """RGBX, and never enlarged."""
        longest_side = min(longest_side, LONGEST_SIDE, max(self.width, self.height))
        if longest_side not in self._images:
            plane = self._screen.converted(self._frame, longest_side, "rgb0").planes[0]
            image = Image.frombuffer("RGBX", (plane.width, plane.height), plane, "raw", "RGBX", plane.line_size, 1)  # type: ignore[arg-type]
            self._images[longest_side] = image if self._turn is None else image.transpose(self._turn)
        return self._images[longest_side]

    def crop(self, region: Region, pixels: int) -> np.ndarray:
        """(pixels, pixels, 3) bytes, black outside the picture."""
        # From a copy that is shrunk to suit the region, a crop is free of aliasing, and alike at every resolution.
        needed = max(self.width, self.height) * pixels / region.side
        image = self.image(LONGEST_SIDE / 2 ** min(math.floor(math.log2(LONGEST_SIDE / needed)), 3))
        matrix = region.matrix() / [pixels, pixels, 1] * [[image.width / self.width], [image.height / self.height]]
        square = image.transform(
            (pixels, pixels), Image.Transform.AFFINE, matrix.ravel().tolist(), Image.Resampling.BILINEAR
        )
        return np.asarray(square)[..., :3]

    def thumbnail(self) -> np.ndarray:
        """From whichever copy is at hand."""
        image = self._images[min(self._images)] if self._images else self.image(LONGEST_SIDE / 8)
        coarse = image.resize((4 * THUMBNAIL, 4 * THUMBNAIL), Image.Resampling.NEAREST)
        return np.asarray(coarse.reduce(4))[..., :3].astype(np.float32)

    def forget_copies(self) -> None:
        self._images.clear()
