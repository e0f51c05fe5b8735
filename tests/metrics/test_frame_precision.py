import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from acton import ActonError
from acton.metrics.frame_precision import charades_frames, frame_average_precision


@given(
    st.integers(0, 999), st.integers(1, 60), st.sampled_from([1, 3, 2000]), st.sampled_from(["f2", "f4", "f8", "i8"])
)
def test_it_equals_scikit_learns_with_ties(seed, frames, levels, dtype):
    rng = np.random.default_rng(seed)
    scores, truth = rng.integers(levels, size=(frames, 4)).astype(dtype), rng.random((frames, 4)) < [0, 0.1, 0.5, 1]
    before, exact = scores.copy(), scores.astype(float)
    expected = [average_precision_score(t, s) if t.any() else np.nan for s, t in zip(exact.T, truth.T, strict=True)]
    np.testing.assert_allclose(frame_average_precision(scores, truth), expected, rtol=1e-12)
    np.testing.assert_array_equal(scores, before)


@pytest.mark.parametrize("scores", [np.array([[0.5], [np.nan]]), np.zeros((3, 1))])
def test_scores_that_cannot_be_ranked_are_refused(scores):
    with pytest.raises(ActonError, match="scores"):
        frame_average_precision(scores, np.array([[True], [False]]))


def test_charades_takes_25_points_from_the_start():
    assert charades_frames(100).tolist() == list(range(0, 100, 4))
    assert charades_frames(2).tolist() == [0] * 13 + [1] * 12
