"""Third and fourth numbers that are no depth: flat data, visibility, and MediaPipe's image landmarks."""

import numpy as np
import pandas as pd
import pytest

import acton
from acton.motion.layouts import ORDERS
from acton.readers.arrays import from_array
from acton.readers.depth import FLAT
from acton.readers.formats import read_raw

NAMES = ORDERS["mediapipe"].joints


def landmarks(body, shape=None):
    """With their visibility: world landmarks, or fractions of an image of this shape."""
    world = (body("mediapipe") - body(["pelvis"])) * [1, -1, -1]
    points = world / 2.4 / [shape, 1, shape] * [1, 1, 3] + [0.5, 0.55, 0] if shape else world
    return np.concatenate([points, np.full_like(points[..., :1], 0.9)], -1)


def saved(folder, values, form):
    flat, parts = values.reshape(len(values), -1), ("x", "y", "z", "visibility")
    if form in ("named", "numbered"):
        joints = NAMES if form == "named" else [f"L{joint}" for joint in range(33)]
        pd.DataFrame(flat, columns=[f"{j}_{part}" for j in joints for part in parts]).to_csv(folder / "a.csv")
    elif form == "a row per joint":
        index = pd.MultiIndex.from_product(
            [range(len(values)), ["pose"], range(33)], names=["frame", "type", "landmark"]
        )
        pose = pd.DataFrame(values.reshape(-1, 4), index, parts)
        hand = pose.query("landmark < 21").rename({"pose": "left_hand"}) / 2
        pd.concat([hand, pose]).to_csv(folder / "a.csv")
    else:
        np.save(folder / "a.npy", {"array": values, "flat": flat, "flat holistic": np.c_[flat, flat[:, :126]]}[form])
    return next(folder.iterdir())


FORMS = pytest.mark.parametrize("form", ["named", "numbered", "a row per joint", "array", "flat", "flat holistic"])


@FORMS
@pytest.mark.parametrize(("name", "shape"), [("9:16", 9 / 16), ("16:9", 16 / 9)])
def test_image_landmarks_are_2d_and_lose_their_stretch(tmp_path, body, form, name, shape):
    values = landmarks(body, shape)
    path = saved(tmp_path, values, form)
    raw, recording = read_raw(path), acton.load(path, fps=30)
    np.testing.assert_allclose(raw.positions[0], values[..., :2] * [shape, 1], atol=1e-5)
    assert "not to be trusted" in raw.notes[0] and name in raw.notes[1]
    assert (recording.dims, recording.source.up, recording.source.layout) == (2, "-y", "mediapipe")


@FORMS
def test_world_landmarks_stay_3d_and_a_hidden_one_is_missing(tmp_path, body, form):
    values = landmarks(body)
    values[4, 15, 3] = 0.02
    raw = read_raw(saved(tmp_path, values, form))
    values[4, 15] = np.nan
    np.testing.assert_allclose(raw.positions[0], values[..., :3], atol=1e-5)
    assert not raw.notes


def test_landmarks_in_pixels_keep_their_shape_and_a_room_keeps_its_depth(body):
    in_pixels = landmarks(body, 16 / 9)[..., :3] * [1920, 1080, 1920]
    np.testing.assert_allclose(from_array(in_pixels).positions[0], in_pixels[..., :2], atol=1e-3)
    assert from_array(landmarks(body)[..., :3] * [1, -1, -1] + [0.5, 0.3, 0]).positions.shape[-1] == 3


@pytest.mark.parametrize("z", [0, 3])
def test_a_z_that_never_changes_is_no_depth(body, z):
    motion = body("coco17") * [1, 1, 0] + [0, 0, z]
    motion[5, 2], motion[6, 2] = np.nan, -9999
    recording = acton.load(motion, fps=30)
    assert recording.dims == 2 and FLAT in from_array(motion).notes
    motion[-1, 9, 2] += 0.1
    assert from_array(motion).positions.shape[-1] == 3


def test_quaternions_are_not_positions_with_a_visibility():
    turns = np.abs(np.random.default_rng(0).normal(size=(20, 33, 4)))
    with pytest.raises(acton.ActonError, match="expected numbers of shape"):
        from_array(turns / np.linalg.norm(turns, axis=-1, keepdims=True))


def test_image_landmarks_of_an_upper_body_are_2d(tmp_path, body):
    columns = [f"{name}_{axis}" for name in NAMES[:17] for axis in "xyz"]
    pd.DataFrame(landmarks(body, 1)[:, :17, :3].reshape(60, -1), columns=columns).to_csv(tmp_path / "a.csv")
    raw = read_raw(tmp_path / "a.csv")
    assert (raw.positions.shape, raw.up) == ((1, 60, 17, 2), "-y")
