"""BlazePose (Bazarevsky et al., 2020): a detector that proposes people, and a network that places 33 landmarks."""

import math
from typing import NamedTuple

import numpy as np

from acton.video.networks import Network
from acton.video.pictures import Picture, Region
from acton.video.weights import DETECTOR, LANDMARKER

LANDMARKS = 33
DETECTOR_PIXELS, LANDMARKER_PIXELS = 224, 256
ANCHORS = np.array([
    ((column + 0.5) / cells, (row + 0.5) / cells)
    for cells, each in ((28, 2), (14, 2), (7, 6))
    for row in range(cells) for column in range(cells) for _ in range(each)
])  # fmt: skip
LEAST_SCORE = 0.25
"""Low, since the detector looks for a face, and the landmark network has the last word."""
REGION_PER_RADIUS = 2.5
HEAT_WINDOW, LEAST_HEAT = np.arange(-3, 4), 0.5


class Pose(NamedTuple):
    landmarks: np.ndarray
    """(33, 3): x and y in the picture's pixels, and the chance that the joint is visible."""
    presence: float
    """The chance that there is a person at all."""
    region: Region
    """Where to look for them in a neighbouring frame."""


class BlazePose:
    def __init__(self) -> None:
        self._detector = Network(DETECTOR, (0, 1))
        self._landmarker = Network(LANDMARKER, (0, 1, 3))  # neither the silhouette nor depth, which is weak

    def detect(self, picture: Picture, within: Region) -> list[Region]:
        """Where people may be, the likeliest first."""
        boxes, logits = self._detector(picture.crop(within, DETECTOR_PIXELS) / np.float32(127.5) - 1)
        scores = _sigmoid(logits[:, 0])
        left = np.flatnonzero(scores > LEAST_SCORE)
        left = left[np.argsort(-scores[left], kind="stable")]
        boxes = boxes.reshape(len(boxes), -1, 2) / DETECTOR_PIXELS
        faces, sizes, points = boxes[:, 0] + ANCHORS, np.abs(boxes[:, 1]), boxes[:, 2:4] + ANCHORS[:, None]
        regions = []
        while len(left):
            alike = (np.abs(faces[left] - faces[left[0]]) <= sizes[left[0]] / 2).all(1)
            regions.append(_upright(*within.to_picture(np.average(points[left[alike]], 0, scores[left[alike]]))))
            left = left[~alike]
        return regions

    def pose(self, picture: Picture, region: Region) -> Pose:
        values, presence, heat = self._landmarker(picture.crop(region, LANDMARKER_PIXELS) / np.float32(255))
        values = values.reshape(-1, 5)
        points = region.to_picture(_refined(values[:, :2] / LANDMARKER_PIXELS, heat))
        landmarks = np.column_stack([points, _sigmoid(values[:, 3])])[:LANDMARKS].astype(np.float32)
        return Pose(landmarks, float(presence[0]), _upright(points[LANDMARKS], points[LANDMARKS + 1]))


def _upright(hips: np.ndarray, top: np.ndarray) -> Region:
    """Around the hips, and turned so that the point above the head is at its top."""
    across, down = (top - hips).tolist()
    side = max(REGION_PER_RADIUS * math.hypot(across, down), 1)
    return Region(float(hips[0]), float(hips[1]), side, math.atan2(across, -down))


def _refined(points: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """Each point goes to the centre of the heat around it, where there is enough. `heat` is (rows, columns, points)."""
    cells = len(heat)
    columns, rows = (np.floor(points[:, axis, None] * cells).astype(int) + HEAT_WINDOW for axis in (0, 1))
    inside = ((rows >= 0) & (rows < cells))[:, :, None] & ((columns >= 0) & (columns < cells))[:, None]
    own = np.arange(len(points))[:, None, None]
    weights = _sigmoid(heat[rows[:, :, None] % cells, columns[:, None] % cells, own]) * inside
    centres = np.column_stack([(weights.sum(1) * columns).sum(1), (weights.sum(2) * rows).sum(1)])
    centres = centres / np.maximum(weights.sum((1, 2)), 1e-9)[:, None] / cells
    return np.where(weights.max((1, 2))[:, None] >= LEAST_HEAT, centres, points)


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)
