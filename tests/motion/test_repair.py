from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import acton
from acton.motion.body import Body
from acton.motion.figure import BONE_LENGTHS, REST_POSE, TO_BONES, TO_JOINTS
from acton.motion.geometry import turned
from acton.motion.proportions import core_body
from acton.motion.repair.pipeline import BEHIND_SECONDS, ahead_frames, repair
from acton.motion.skeleton import CORE_JOINTS
from acton.motion.standard import at_standard_size

AT = {name: joint for joint, name in enumerate(CORE_JOINTS)}


def joints(side, *parts):
    return [AT[f"{side}_{part}"] for part in parts]


@pytest.fixture(scope="module")
def dance(corpus):
    recording = corpus.takes[0].recording
    return core_body(recording.positions[0], recording.skeleton).astype(float)


def swung(angles, side, axis, limb=("hip", "knee", "ankle"), poses=None):
    """The figure, with a straight limb turned about its root."""
    poses = np.tile(REST_POSE, (len(angles), 1, 1)) if poses is None else poses
    root, *others = joints(side, *limb)
    turns = Rotation.from_euler(axis, angles[:, None]).as_matrix()
    poses[:, others] = poses[:, [root]] + (poses[:, others] - poses[:, [root]]) @ turns.mT
    return poses


def fast_but_real(fps):
    time = np.arange(4 * fps) / fps
    stride, across = 0.9 * np.sin(2 * np.pi * 1.8 * time), 0.35 * np.sin(np.pi * 2 * time) ** 2
    return {
        "a spin at 2.5 turns a second": turned(swung(0 * time + 0.5, "left", "z"), 5 * np.pi * time),
        "a sprint": swung(-stride, "right", "x", poses=swung(stride, "left", "x")),
        "legs that cross": swung(across, "right", "z", poses=swung(-across, "left", "z")),
        "a snap kick": swung(-1.8 * np.exp(-(((time - 2) / 0.12) ** 2)), "left", "x"),
        "a jab": swung(-1.5 * np.maximum(1 - np.abs(time - 2) / 0.2, 0), "left", "x", ("shoulder", "elbow", "wrist")),
    }


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("fps", [15, 30, 120])
def test_fast_clean_motion_is_left_alone(fps, dims):
    for name, poses in fast_but_real(fps).items():
        assert np.array_equal(repair(poses[..., :dims], fps).poses, poses[..., :dims]), name


@given(start=st.integers(15, 200), count=st.integers(1, 6), limb=st.integers(0, 4))
def test_exchanged_sides_are_put_back(dance, start, count, limb):
    legs, arms = ("ankle", "knee", "hip"), ("wrist", "elbow", "shoulder")
    parts = [legs[:2], legs, arms[:2], arms, legs + arms][limb]
    left, right, frames = joints("left", *parts), joints("right", *parts), slice(start, start + count)
    faulty = dance.copy()
    faulty[frames, left + right] = dance[frames, right + left]
    result = repair(faulty, 30)
    assert np.array_equal(result.poses, dance) and result.exchanged.sum() == count


@given(frame=st.integers(5, 200), count=st.integers(1, 3), joint=st.integers(0, 12), metres=st.sampled_from([0.4, 50]))
def test_a_joint_that_leaps_away_and_back_is_interpolated(dance, frame, count, joint, metres):
    faulty = dance.copy()
    faulty[frame : frame + count, joint, 2] += metres
    assert np.abs(repair(faulty, 30).poses - dance).max() < 0.1


def test_a_bone_of_impossible_length_is_not_believed():
    still = np.tile(REST_POSE, (90, 1, 1))
    faulty = still.copy()
    faulty[40:50, AT["left_wrist"], 1] -= 0.6
    result = repair(faulty, 30)
    assert np.argwhere(result.thrown).tolist() == [[frame, AT["left_wrist"]] for frame in range(40, 50)]
    np.testing.assert_allclose(result.poses, still, atol=0.01)


def test_a_hidden_limb_goes_with_the_body_and_towards_where_it_is_next_seen():
    time = np.arange(120) / 30
    truth = swung(0.3 * time, "left", "z", ("shoulder", "elbow", "wrist"))
    truth = turned(truth, 2 * time) + time[:, None, None] * [1, 0, 0]
    faulty = truth.copy()
    faulty[45:75, joints("left", "elbow", "wrist")] = np.nan
    result = repair(faulty, 30)
    assert result.hidden.sum() == 60 and np.abs(result.poses - truth).max() < 0.04


def test_an_elbow_that_is_never_seen_lies_between_its_shoulder_and_wrist():
    truth = swung(np.linspace(0, 3, 60), "left", "z", ("shoulder", "elbow", "wrist"))
    faulty = truth.copy()
    faulty[:, AT["left_elbow"]] = np.nan
    assert np.abs(repair(faulty, 30).poses - truth).max() < 0.1


@given(st.sets(st.integers(0, 12)), st.sampled_from([2, 3]))
def test_any_part_of_a_body_is_completed_or_left_untracked(dance, lost, dims):
    faulty = dance[:40, :, :dims].copy()
    faulty[:, list(lost)] = np.nan
    poses, kept = repair(faulty, 30).poses, [joint for joint in range(13) if joint not in lost]
    has_pair = any(not {AT[f"left_{part}"], AT[f"right_{part}"]} & lost for part in ("shoulder", "hip"))
    assert np.isfinite(poses).all() == (has_pair and len(kept) >= 5)
    assert np.array_equal(poses[:, kept], faulty[:, kept])


@given(st.integers(0, 1000))
def test_a_frame_depends_on_no_more_than_the_stated_reach(dance, seed):
    rng, faulty = np.random.default_rng(seed), dance + np.random.default_rng(seed).normal(0, 0.01, dance.shape)
    faulty[rng.random(faulty.shape[:2]) < 0.02] += 0.3
    faulty[(start := rng.integers(130, 200)) : start + rng.integers(60), rng.integers(13)] = np.nan
    behind, now = int(BEHIND_SECONDS * 30), 170
    window = repair(faulty[now - behind : now + sum(ahead_frames(30)) + 1], 30)
    np.testing.assert_allclose(window.poses[behind], repair(faulty, 30).poses[now], atol=1e-9)


def test_with_all_joints_a_foot_goes_with_its_ankle(dance):
    toes = dance[:, joints("left", "ankle") + joints("right", "ankle")] + [0, 0, 0.15]
    parents = [-1] * 13 + [AT["left_ankle"], AT["right_ankle"]]
    names, whole = [*CORE_JOINTS, "left_toe", "right_toe"], np.concatenate([dance, toes], 1)
    recording = acton.load(whole, fps=30, joints=names, parents=parents)
    faulty, left, right = recording.positions.copy(), [8, 9, 13], [11, 12, 14]
    faulty[0, 50:53, left + right] = faulty[0, 50:53, right + left]
    [stretch] = Body.fitting([recording], "all", 30, 3, repair=True).stretches(replace(recording, positions=faulty))
    np.testing.assert_allclose(stretch.motion, recording.positions[0], atol=1e-5)


@pytest.mark.parametrize("code", [(-9999,) * 3, (-1,) * 3, (0.1, 0.2, 9999), (0.3, 70.0, 0.2)])
@pytest.mark.parametrize("frames", [1, 200])
def test_codes_and_impossible_places_are_gaps(dance, code, frames):
    coded, lost = dance.copy(), dance.copy()
    coded[100 : 100 + frames, AT["left_wrist"]], lost[100 : 100 + frames, AT["left_wrist"]] = code, np.nan
    first, second = (acton.load(one, fps=30, joints=list(CORE_JOINTS), units="m") for one in (coded, lost))
    np.testing.assert_array_equal(first.positions, second.positions)
    assert [note[:18] for note in first.source.notes] == ["in 1 of its frames"] * (frames == 1)


@given(st.integers(0, 1000))
def test_the_standard_figure_forgets_build_and_tilt(dance, seed):
    rng = np.random.default_rng(seed)
    scales = np.exp(rng.uniform(-0.3, 0.3, 8))[[0, 1, 2, 3, 4, 5, 6, 7, 2, 3, 4, 5, 6, 7]]
    tilt = Rotation.from_rotvec(np.radians(rng.uniform(-12, 12, 3)) * [1, 0, 1]).as_matrix()
    plain, other = (
        TO_BONES @ at_standard_size(poses, 30, True) for poses in (dance, TO_JOINTS * scales @ TO_BONES @ dance @ tilt)
    )
    np.testing.assert_allclose(np.linalg.norm(other, axis=-1).mean(0), BONE_LENGTHS, rtol=0.05)
    assert np.abs(other - plain).max() < 0.02


def test_somebody_lying_down_is_not_stood_up():
    lying = np.tile(REST_POSE @ Rotation.from_euler("x", 85, degrees=True).as_matrix(), (300, 1, 1))
    np.testing.assert_allclose(at_standard_size(lying, 30, True), lying, atol=1e-5)
