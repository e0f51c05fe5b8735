from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acton import ActonError
from acton.motion.body import Body
from acton.motion.gaps import fill_short_gaps
from acton.motion.geometry import body_size
from acton.motion.skeleton import CORE, Skeleton

BODY = Body(CORE, 30, 3, core=True)


@given(scale=st.floats(0.3, 3), offset=st.floats(-20, 20))
def test_the_core_body_has_one_size_and_forgets_the_origin(corpus, scale, offset):
    recording = corpus.takes[0].recording
    [moved] = BODY.stretches(replace(recording, positions=recording.positions * scale + offset))
    np.testing.assert_allclose(moved.motion, BODY.stretches(recording)[0].motion, atol=1e-3)
    assert body_size(moved.motion, CORE).mean() == pytest.approx(1, abs=0.01)


@given(fps=st.sampled_from([10, 25, 29.97, 30, 60, 120, 240]), frames=st.integers(1, 200))
def test_every_source_frame_finds_the_model_frame_nearest_in_time(corpus, fps, frames):
    recording = corpus.takes[0].recording
    [stretch] = BODY.stretches(replace(recording, positions=recording.positions[:, :frames], fps=fps))
    model_times, source_times = np.arange(len(stretch.motion)) / 30, np.arange(frames) / fps
    nearest = np.abs(model_times[:, None] - source_times).min(0)
    np.testing.assert_allclose(np.abs(stretch.at_source_rate(model_times) - source_times), nearest, atol=1e-6)
    assert source_times[-1] - model_times[-1] < 1 / 30 + 1e-6


def test_short_gaps_are_filled_and_long_ones_split_the_recording(corpus):
    recording = corpus.takes[0].recording
    positions = recording.positions.copy()
    positions[0, 10:13, 9], positions[0, 50:90, 9], positions[0, 100:200, 1] = np.inf, np.nan, np.nan
    filled = fill_short_gaps(positions, 30)
    np.testing.assert_allclose(filled[0, 11, 9], positions[0, [9, 13], 9].mean(0), atol=1e-6)
    stretches = BODY.stretches(replace(recording, positions=filled))
    assert [(s.start, s.end) for s in stretches] == [(0, 50), (90, recording.frames)]  # joint 1, an eye, is not used


def test_a_partial_body_and_2d_without_a_lifter_are_refused(corpus):
    recording = corpus.takes[0].recording
    with pytest.raises(ActonError, match="lacks left_ankle, right_ankle"):
        BODY.check(replace(recording, skeleton=Skeleton.named(recording.skeleton.joints[:15])))
    with pytest.raises(ActonError, match="is 2D, and 3D motion is needed"):
        BODY.check(replace(recording, positions=recording.positions[..., :2]))
