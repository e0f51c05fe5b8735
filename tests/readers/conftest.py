import numpy as np
import pytest

from acton.motion.layouts import ORDERS


@pytest.fixture(scope="session")
def body(corpus):
    """Gives (60, joints, 3) in metres with Y up, for a layout or for names. Lesser joints sit at the neck."""
    recording = corpus.takes[0].recording
    points = dict(zip(recording.skeleton.joints, recording.positions[0, :60].swapaxes(0, 1), strict=True))
    points["neck"] = (points["left_shoulder"] + points["right_shoulder"]) / 2
    points["pelvis"] = (points["left_hip"] + points["right_hip"]) / 2
    points["nose"] = points["head"]

    def point(name):
        side = "left" if "left" in name else "right"
        near = f"{side}_ankle" if "foot" in name or "heel" in name or "toe" in name else "neck"
        return points.get(name, points[near])

    def joints(names):
        return np.stack([point(name) for name in (ORDERS[names].joints if isinstance(names, str) else names)], 1)

    return joints
