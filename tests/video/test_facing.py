import numpy as np
import pytest

from acton.video.facing import COUNTERPARTS, restore_facing

SECONDS, ONE_SHOT = np.arange(180) / 30, np.zeros(180)


def turning(turns_per_second):
    track = np.zeros((180, 33, 2))
    track[:, [11, 12], 1] = -50
    for left, half_width in ((11, 18), (23, 10), (15, 70)):
        track[:, left, 0] = half_width * np.cos(2 * np.pi * turns_per_second * SECONDS)
        track[:, left + 1, 0] = -track[:, left, 0]
    return track


@pytest.mark.parametrize("confused", [np.r_[60:100], np.r_[0:20], np.r_[170:180], np.r_[50, 53:70, 72:75]])
def test_a_confusion_of_front_and_back_is_undone(confused):
    seen = turning(0)
    seen[confused] = seen[confused][:, COUNTERPARTS]
    assert np.array_equal(restore_facing(seen, SECONDS, ONE_SHOT), turning(0))


@pytest.mark.parametrize("turns_per_second", [0.3, 1, 2.2, 4])
def test_a_real_spin_stays(turns_per_second):
    track = turning(turns_per_second)
    assert np.array_equal(restore_facing(track, SECONDS, ONE_SHOT), track)


def test_a_shot_from_behind_stays():
    track, shots = turning(0), np.repeat([0, 1, 2], [60, 20, 100])
    track[60:80] = track[60:80, COUNTERPARTS]
    assert np.array_equal(restore_facing(track, SECONDS, shots), track)
