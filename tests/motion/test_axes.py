import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import acton
from acton import ActonError
from acton.motion.body import resampled
from acton.readers.conversion import convert
from acton.readers.precedence import ranked
from acton.readers.raw import RawMotion

SIGNED_AXES = [
    np.eye(3)[list(o)] * s for o in itertools.permutations(range(3)) for s in itertools.product([1, -1], repeat=3)
]


def saved_otherwise(recording, axes, scale, heading, offset, seed, doubled):
    """With neither units nor axes stated."""
    order = np.random.default_rng(seed).permutation(len(recording.skeleton.joints))
    motion = resampled(recording.positions[0], 0.5 if doubled else 1)[:, order]
    motion = (motion @ Rotation.from_euler("y", heading).as_matrix() + offset) @ axes * scale
    names = [recording.skeleton.joints[joint] for joint in order]
    return acton.load(motion, fps=recording.fps * (1 + doubled), joints=names)


def agreement(tokenizer, first, second):
    size = max(tokenizer.sizes)
    ours, theirs = (tokenizer.transcribe(recording, [size])[size].actons[0] for recording in (first, second))
    return (ours == theirs[:: round(second.fps / first.fps)]).mean()


@given(
    axes=st.sampled_from(SIGNED_AXES),
    scale=st.sampled_from([1, 100, 1000, 39.37, 17.3, 0.05]),
    heading=st.floats(0, 6.3),
    offset=st.tuples(*[st.floats(-5, 5)] * 3),
    seed=st.integers(0, 9),
    doubled=st.booleans(),
)
def test_the_same_motion_saved_otherwise_gets_the_same_actons(corpus, tokenizer, **changes):
    recording = corpus.takes[changes["seed"]].recording
    assert agreement(tokenizer, recording, saved_otherwise(recording, **changes)) >= 0.95


def test_real_floor_work_finds_its_floor_along_any_axis(shared):
    recording = acton.load(shared / "data/aistpp_sample/keypoints3d/gBR_sBM_cAll_d04_mBR2_ch08.pkl")
    for axes in SIGNED_AXES:
        again = acton.load(recording.positions @ axes, fps=60)
        np.testing.assert_allclose(again.positions[..., 1], recording.positions[..., 1], atol=1e-5)
        assert again.source.mirrored == (np.linalg.det(axes) < 0)


def test_a_body_lying_at_zero_is_not_stood_up(corpus):
    pose = corpus.takes[0].recording.positions[0, 0]
    lying = pose[:, [0, 2, 1]] * [1, 0.05, -1] * [0.5, 1, 1]
    lying[:, 1] += 0.1 - lying[:, 1].mean()
    assert acton.load(np.tile(lying, (30, 1, 1)), fps=30, layout="coco17").source.up == "y"


def test_the_body_overrules_a_file_but_not_the_user(corpus):
    z_up = corpus.takes[0].recording.positions[..., [2, 0, 1]] * 1000
    source = convert(RawMotion(z_up, "test", layout="coco17", fps=30, units="m", up="-z"), "a", "", ranked()).source
    assert (source.units, source.up, len(source.notes)) == ("mm", "z", 2)
    assert acton.load(z_up, fps=30, up="-Z").source.up == "-z"


def test_a_calibration_pose_does_not_become_motion(corpus):
    motion = corpus.takes[0].recording.positions[0]
    posed = motion.copy()
    posed[0] += [1, 0, 0]
    np.testing.assert_array_equal(acton.load(posed, fps=30).positions[0], motion[[1, *range(1, len(motion))]])
    np.testing.assert_array_equal(acton.load(motion, fps=30).positions[0], motion)


def test_people_rates_and_scores(corpus):
    motion = corpus.takes[0].recording.positions[0]
    np.testing.assert_array_equal(acton.load(np.stack([motion, motion + 1]), fps=30, person=1).positions[0], motion + 1)
    scored = np.concatenate([motion[..., :2] * [300, -300] + 900, np.full_like(motion[..., :1], 0.9)], -1)
    flat = acton.load(scored, fps=np.float32(30))
    assert (flat.dims, flat.source.up) == (2, "-y")
    for hints, cause in [({}, "no frame rate"), ({"fps": 0}, "outside"), ({"fps": 30, "person": 1}, "it has 1")]:
        with pytest.raises(ActonError, match=cause):
            acton.load(motion, **hints)


@pytest.mark.parametrize("name", ["dance190", "precog"])
def test_a_fully_described_corpus_is_left_as_it_is(shared, name):
    for take in acton.load_corpus(shared / "data" / name):
        stored = np.load(take.recording.source.path).astype(np.float32)
        kept = np.isfinite(stored).all(-1)
        np.testing.assert_array_equal(take.recording.positions[0][kept], stored[kept])
