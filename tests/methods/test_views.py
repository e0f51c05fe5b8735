import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from acton.methods.batches.bank import MotionBank
from acton.methods.batches.views import AugmentConfig, two_views
from acton.methods.tcn import TcnConfig, draw_triplets
from acton.motion.geometry import hip_centre, leftward, placed, turned
from acton.motion.skeleton import CORE

seeds = st.integers(0, 10_000)


def views_of_noise(seed, crops=6, frames=64, **augment):
    torch.manual_seed(seed)
    return two_views(torch.randn(crops, frames, 13, 3), CORE, AugmentConfig(**augment))


@given(seeds, st.floats(1, 4), st.integers(8, 70))
def test_paired_frames_show_the_same_instant(seed, speed, frames):
    views = views_of_noise(seed, frames=frames, speed=speed, rotation=0, translation=0)
    assert torch.equal(views.frames[views.pairs[0]], views.frames[views.pairs[1]])
    assert (views.pairs.flatten().diff() > 0).all()
    within = views.pairs - views.starts[:, views.crop_of_pair]
    assert ((within >= 0) & (within < views.lengths[:, views.crop_of_pair])).all()


@given(seeds)
def test_each_view_plays_its_whole_crop_at_a_steady_speed(seed):
    torch.manual_seed(seed)
    crops = torch.randn(4, 1, 13, 3).repeat(1, 64, 1, 1)
    crops[:, :, 0, 1] = torch.arange(64.0)  # the head's height tells the time
    views = two_views(crops, CORE, AugmentConfig(translation=0))
    assert views.lengths.min() >= 32 and views.lengths.max() <= 128
    frame_of_denser_view = (63 / (views.lengths.max(0).values - 1)).repeat(2)
    for clock, frame in zip(
        views.frames[:, 1].split(views.lengths.flatten().tolist()), frame_of_denser_view, strict=True
    ):
        assert (clock - clock[0] - torch.linspace(0, 63, len(clock))).abs().max() <= frame / 4 + 1e-3


def test_rotation_is_about_the_vertical_and_within_its_range():
    views = views_of_noise(0, crops=200, frames=8, speed=1, translation=0)
    first, second = views.frames[views.pairs].unflatten(-1, (13, 3))
    torch.testing.assert_close(first[..., 1], second[..., 1])
    turn = (torch.complex(first[..., 0], first[..., 2]) / torch.complex(second[..., 0], second[..., 2])).angle()
    assert math.radians(28) < turn.abs().max() <= math.radians(36.01)


def test_translation_is_in_metres_and_steady_through_a_view():
    views = views_of_noise(0, crops=200, frames=8, speed=1, rotation=0)
    shift = (views.frames[views.pairs[0]] - views.frames[views.pairs[1]]).view(200, 8 * 13, 3)
    assert shift.std(1).max() < 1e-5
    assert 0.33 < shift.abs().max() <= 0.4001


@given(st.floats(-math.pi, math.pi))
def test_placing_removes_any_heading_with_its_sign(angle):
    clip = torch.randn(1, 5, 13, 3, generator=torch.Generator().manual_seed(0))
    moved = turned(clip, torch.tensor(angle)) + torch.tensor([3.0, 1, -2])
    result = placed(moved, moved[:, 0], CORE)
    torch.testing.assert_close(result, placed(clip, clip[:, 0], CORE), atol=1e-4, rtol=0)
    assert hip_centre(result[0, 0], CORE).norm() < 1e-5
    assert leftward(result[0, 0], CORE)[0] > 0 and leftward(result[0, 0], CORE)[2] == pytest.approx(0, abs=1e-4)


@given(seeds)
def test_tcn_draws_near_positives_in_one_view_and_far_negatives_in_the_other(seed):
    views = views_of_noise(seed)
    anchor, positive, negative = draw_triplets(views, TcnConfig())
    counterpart = views.pairs[1][torch.searchsorted(views.pairs[0], anchor.contiguous())]
    assert set((positive - anchor).abs().unique().tolist()) == {1, 2}
    assert (negative - counterpart).abs().min() > 8
    for view, rows in ((0, anchor), (0, positive), (1, negative)):
        within = rows - views.starts[view, :, None]
        assert ((within >= 0) & (within < views.lengths[view, :, None])).all()


@given(seeds, st.lists(st.integers(1, 40), min_size=1, max_size=12))
def test_a_crop_is_consecutive_frames_of_one_stretch(seed, lengths):
    torch.manual_seed(seed)
    motions = [np.float32([[[index, frame]] for frame in range(length)]) for index, length in enumerate(lengths)]
    for crop in MotionBank(motions, torch.device("cpu")).draw_crops(4, 16)[:, :, 0].long():
        stretch, first = crop[0].tolist()
        assert crop.tolist() == [[stretch, min(first + i, lengths[stretch] - 1)] for i in range(16)]
        assert first + 16 <= max(lengths[stretch], 16)
