import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acton.methods.statistics import STILL_DEVIATION, STILL_SPEED, coordination, speeds_of, window_statistics, windowed


def weights(frames, frame, radius, ahead):
    offsets = np.arange(frames) - frame
    window = np.cos(np.pi * offsets / (2 * radius + 2)) ** 2 * (np.abs(offsets) <= radius) * (offsets <= ahead)
    return window / window.sum()


@given(frames=st.integers(1, 40), radius=st.integers(0, 12), ahead=st.integers(0, 15), stride=st.integers(1, 4))
def test_windowed_matches_a_loop(frames, radius, ahead, stride):
    x = np.random.default_rng(frames).normal(size=(frames, 11)).astype(np.float32)
    expected = [weights(frames, frame, radius, ahead) @ x for frame in range(0, frames, stride)]
    np.testing.assert_allclose(windowed(x, radius, ahead, stride), expected, atol=1e-5)


def test_statistics_and_coordination_match_their_definitions():
    x = np.random.default_rng(0).normal(size=(30, 4)).astype(np.float32) * np.float32([1, 1, 1, 0.01])
    v, w = speeds_of(x, 10.0), weights(30, 12, 8, 5)
    np.testing.assert_allclose(v, np.gradient(x, axis=0) * 10, atol=1e-5)
    centred = x - w @ x
    deviation = np.sqrt(w @ centred**2)
    expected = [0.5 * w @ x, np.sqrt(np.maximum(deviation, 0.05)), np.sqrt(np.maximum(w @ np.abs(v), 0.4))]
    np.testing.assert_allclose(window_statistics(x, v, [8], 0.5, 5, 0.05, 0.4)[0][12], np.ravel(expected), atol=1e-5)
    spread, pace = np.hypot(deviation, STILL_DEVIATION), np.sqrt(w @ v**2 + STILL_SPEED**2)
    for (a, b), value in np.ndenumerate(coordination(x, v, 8, 5)[12].reshape(4, 4)):
        swept = w @ (centred[:, a] * v[:, b] - centred[:, b] * v[:, a]) / (spread[a] * pace[b] + spread[b] * pace[a])
        assert value == pytest.approx(w @ (v[:, a] * v[:, b]) / pace[a] / pace[b] if b >= a else swept, abs=1e-5)
