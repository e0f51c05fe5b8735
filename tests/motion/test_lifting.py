import json
from dataclasses import replace

import numpy as np
import pytest
import torch

import acton
from acton.evaluation.lifting import USUAL, LiftingConfig, film, score_lifting
from acton.motion.body import resampled
from acton.motion.geometry import body_size, hip_centre, norms
from acton.motion.lifting import poses as lifting
from acton.motion.lifting.poses import lift_poses, reach_frames
from acton.motion.lifting.stored import LATEST_LIFTER, shipped_lifter, shipped_path
from acton.motion.proportions import core_body
from acton.motion.skeleton import CORE, CORE_JOINTS, OTHER_SIDE, Skeleton
from support import small_corpus

ANKLES = [CORE_JOINTS.index("left_ankle"), CORE_JOINTS.index("right_ankle")]


@pytest.fixture(scope="module")
def dances():
    """Other moves and builds than those of the generated corpus that the lifter was trained on."""
    return small_corpus(seed=5)


@pytest.fixture(scope="module")
def view(dances):
    """The core joints in a picture, and the true poses."""
    recording = dances.takes[0].recording
    core = core_body(recording.positions[0], recording.skeleton).astype(float)
    return film(core / body_size(core, CORE).mean(), CORE, USUAL, np.random.default_rng(0))


@pytest.fixture(scope="module")
def model(dances):
    return acton.Tokenizer.fit(dances, "lexicon.sizes=[10]", device="cpu")


def filmed(recording, seed=0):
    points = film(recording.positions[0], recording.skeleton, USUAL, np.random.default_rng(seed))[0]
    return replace(recording, positions=points[None].astype(np.float32))


def lifted(points, fps=30):
    return lift_poses(shipped_lifter(), points, fps).poses


def errors(poses, truth):
    return norms(poses - truth - hip_centre(poses - truth, CORE)[:, None])


def actons(tokenizer, recording):
    size = tokenizer.choose_size(None)
    return tokenizer.transcribe(recording, [size])[size].actons[0]


def test_every_lifter_ships_and_is_small():
    assert all(shipped_path(number).stat().st_size <= 5e6 for number in range(1, LATEST_LIFTER + 1))
    assert [CORE_JOINTS[joint].replace("left", "right") for joint in OTHER_SIDE] == [
        name.replace("left", "right") for name in CORE_JOINTS
    ]


def test_unseen_moves_are_lifted_within_centimetres(dances):
    scores = score_lifting(shipped_lifter(), dances.takes, LiftingConfig(most_takes=6))
    assert scores["lift_error"] < 6 and scores["flat_error"] > 12
    assert scores["lift_error_any_camera"] < 9 and scores["lift_error_no_feet"] < 9


@pytest.mark.parametrize("fps", [10, 15, 24, 60, 120])
def test_any_frame_rate_is_lifted_about_as_well(view, fps):
    points, truth = (resampled(poses, 30 / fps) for poses in view)
    assert errors(lifted(points, fps), truth).mean() < 1.3 * errors(lifted(view[0]), view[1]).mean()


def test_neither_the_place_nor_the_size_in_the_picture_matters_and_a_mirror_gives_the_mirror_image(view):
    points, poses = view[0], lifted(view[0])
    panned = points * 0.8 + np.linspace(1e4, 1e4 + 3, len(points))[:, None, None]
    assert errors(lifted(panned), poses).max() < 1e-3
    np.testing.assert_allclose(hip_centre(poses, CORE)[:, :2], hip_centre(points, CORE), atol=1e-4)
    np.testing.assert_allclose(lifted(points[:, OTHER_SIDE] * [-1, 1])[:, OTHER_SIDE] * [-1, 1, 1], poses, atol=1e-4)


def test_hidden_joints_are_filled_and_frames_with_too_little_stay_empty(view):
    points, truth = view[0].copy(), view[1]
    points[:, ANKLES], points[40:60, 1:11], points[100:130, 2:4] = np.nan, np.nan, np.nan
    poses = lifted(points)
    assert np.flatnonzero(np.isnan(poses).any((1, 2))).tolist() == list(range(40, 60))
    assert np.nanmean(errors(poses, truth)[:, ANKLES]) < 0.2
    assert np.isnan(lifted(np.full((5, 13, 2), np.nan))).all()
    assert np.isfinite(lifted(view[0][:1])).all()


def test_a_frame_depends_only_on_its_reach_and_not_on_the_chunks(view, monkeypatch):
    points, (behind, ahead) = np.concatenate([view[0], view[0][::-1]] * 2), reach_frames(shipped_lifter(), 30)
    whole, now = lifted(points), behind + 31
    np.testing.assert_allclose(lifted(points[now - behind : now + ahead + 1])[behind], whole[now], atol=1e-4)
    monkeypatch.setattr(lifting, "CHUNK_STEPS", 50)
    np.testing.assert_allclose(lifted(points), whole, atol=1e-4)


def test_a_recording_keeps_its_own_joints_and_gains_those_it_lacks(dances, caplog):
    flat = filmed(dances.takes[0].recording)
    joints = flat.skeleton.joints
    state = torch.get_rng_state()
    shipped_lifter.cache_clear()
    deep = acton.lift(replace(flat, positions=flat.positions[:, :, :15], skeleton=Skeleton.named(joints[:15])))
    assert deep.skeleton.joints == joints and deep.positions.shape == (*flat.positions.shape[:3], 3)
    assert np.isfinite(deep.positions).all() and torch.equal(state, torch.get_rng_state())
    assert "its depth was estimated" in caplog.text and "out of frame" in caplog.text
    assert acton.lift(deep) is deep
    with pytest.raises(acton.ActonError, match="both shoulders or both hips"):
        acton.lift(replace(flat, positions=flat.positions[:, :, :6], skeleton=Skeleton.named(joints[:6])))


def test_two_cameras_give_a_3d_model_the_tokens_of_the_3d_takes(model, dances):
    takes = [take.recording for take in dances if take.split == "test"]
    truth = np.concatenate([actons(model, take) for take in takes])
    for camera in range(2):
        seen = np.concatenate([actons(model, filmed(take, [camera, n])) for n, take in enumerate(takes)])
        assert (seen == truth).mean() > 0.75 and len(set(truth)) > 5


def test_a_2d_query_is_found_in_3d_takes(model, dances):
    takes = [take.recording for take in dances][:4]
    query = replace(filmed(takes[2]), name="query")
    hit = acton.SearchIndex.build(model, takes).search(acton.Excerpt(query, 60, 120), 1).iloc[0]
    assert hit["name"] == takes[2].name and abs(hit["start"] - 60) <= 4


@pytest.mark.parametrize("settings", [{"body": "all"}, {"repair": False}])
def test_other_3d_bodies_take_2d_without_feet(dances, settings):
    tokenizer = acton.Tokenizer.fit(dances, "lexicon.sizes=[5]", method="raw", device="cpu", **settings)
    flat = filmed(dances.takes[0].recording)
    flat = replace(flat, positions=flat.positions[:, :, :15], skeleton=Skeleton.named(flat.skeleton.joints[:15]))
    assert (actons(tokenizer, flat) >= 0).all()


@pytest.mark.parametrize(
    ("settings", "dims", "lifter"), [({}, 3, LATEST_LIFTER), ({"dims": 2}, 2, None), ({"body": "all"}, 2, None)]
)
def test_a_fit_on_2d_input_is_3d_unless_asked_otherwise(dances, tmp_path, settings, dims, lifter):
    flat = [filmed(take.recording) for take in dances.takes[:3]]
    fitted = acton.Tokenizer.fit(flat, "lexicon.sizes=[5]", method="raw", device="cpu", **settings)
    fitted.save(tmp_path)
    body = acton.Tokenizer.load(tmp_path, "cpu").method.body
    assert (body.dims, body.lifter) == (dims, lifter) and body == fitted.method.body
    assert (actons(fitted, dances.takes[0].recording) >= 0).all()


def test_a_tokenizer_with_a_later_lifter_is_refused(model, tmp_path):
    model.save(tmp_path)
    described = json.loads((tmp_path / "tokenizer.json").read_text())
    described["body"]["lifter"] = LATEST_LIFTER + 1
    (tmp_path / "tokenizer.json").write_text(json.dumps(described))
    with pytest.raises(acton.ActonError, match=r"tokenizer\.json: lifter \d needs a newer release"):
        acton.Tokenizer.load(tmp_path)
