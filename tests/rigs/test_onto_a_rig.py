import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import binary_dilation
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton.motion.rigs.contacts import RELEASE_SECONDS, find_contacts
from acton.motion.rigs.legs import Legs
from acton.motion.rigs.quaternions import inverse, product, rotated
from acton.motion.rigs.rig import Animation
from acton.motion.runs import true_runs
from acton_platform.cli.app import app
from benchmarks.takes import write_bvh
from support import limb_degrees

TAKES = {
    "walk": "bvh/AV_8Walk_Meredith_HVHA_Rep1.bvh",
    "hanging_arms": "bvh/bvh_test2.bvh",
    "z_up": "bvh/bvh_test3.bvh",
    "bones_along_x": "bvh/dataset-1_dance-short_normal_001.bvh",
    "martial": "bvh_martial_arts/04.bvh",
    "smpl": "smpl/gJS_sBM_cAll_d03_mJS2_ch07.pkl",
}


@pytest.fixture(scope="module")
def takes(shared):
    return {name: acton.load(shared / "data/formats" / file) for name, file in TAKES.items()}


def feet_of(recording):
    return Legs.of(recording.animation).feet(recording.animation.pose())


def test_a_take_on_its_own_rig_is_unchanged(takes):
    for take in takes.values():
        np.testing.assert_allclose(acton.retarget_to_rig(take, take.source.path).positions, take.positions, atol=1e-5)


@pytest.mark.parametrize("source", ["walk", "bones_along_x", "martial", "smpl"])
def test_limbs_point_alike_and_planted_feet_stay(takes, source):
    planted, on_heel = find_contacts(feet_of(take := takes[source]), take.fps)
    near = binary_dilation(planted, np.ones((2 * round(RELEASE_SECONDS * take.fps) + 5, 1), bool))
    assert 0.3 < planted.mean() < 0.9
    for target in takes.keys() - {source}:
        made = acton.retarget_to_rig(take, takes[target])
        assert made.rig.is_same(takes[target].rig) and made.frames == take.frames
        degrees, ankles = limb_degrees(made, take), feet_of(made)[:, :, 0, ::2]
        assert degrees[:, :4].max() < 0.1 and degrees[:, 4:][~planted[:, [0, 0, 1, 1]]].mean() < 1.5
        assert np.quantile(degrees[:, 4:][~near[:, [0, 0, 1, 1]]], 0.99) < 3
        slides = [
            np.linalg.norm(ankles[start:end, side] - ankles[start, side], axis=1).max()
            for side in range(2)
            for start, end in true_runs((planted & on_heel)[:, side])
        ]
        assert np.quantile(slides, 0.9) < 0.01


def test_twist_fingers_and_travel_cross_to_another_rest_pose_and_size(tmp_path):
    """The other rig is the same body, half the size, at rest with its arms lowered and every node's axes turned."""
    take = acton.load(write_bvh(tmp_path / "take.bvh", 120, fingers=True))
    rig, pose = take.rig, take.animation.pose()
    lowered = rig.at_rest()
    for side, degrees in (("Left", -20), ("Right", 20)):
        lowered.rotations[0, rig.names.index(f"{side}Arm")] = Rotation.from_euler("z", degrees, degrees=True).as_quat()
    axes, resting = Rotation.random(len(rig.names), rng=0).as_quat(), lowered.pose()
    both = [np.concatenate(pair) for pair in zip(resting, pose, strict=True)]
    other = Animation.from_world(rig.names, rig.parents, type(pose)(product(both[0], axes), both[1] / 2))
    other = replace(other, rig=replace(other.rig, skeleton=rig.skeleton, joints=rig.joints))
    made = acton.retarget_to_rig(take, other.as_recording("half", 60)).animation.pose()
    arms = [node for node in range(len(rig.names)) if any("Arm" in rig.names[above] for above in rig.path(node))]
    apart = product(made.rotations, inverse(axes), inverse(pose.rotations))[:, arms]
    assert np.abs(rotated(apart, np.ones(3)) - 1).max() < 0.02
    travel = [np.ptp(each.positions[:, 0, ::2], axis=0) for each in (made, pose)]
    np.testing.assert_allclose(travel[0], travel[1] / 2, atol=0.03)


def test_positions_alone_give_the_directions_and_the_hinges(takes):
    take = takes["smpl"]
    made = acton.retarget_to_rig(take.positions, takes["hanging_arms"], fps=60, joints=take.skeleton.joints)
    assert np.median(limb_degrees(made, take)[:, 4:]) < 3 and limb_degrees(made, take)[:, :4].max() < 0.1
    for joint, bending in [("LeftKnee", 1), ("RightKnee", 1), ("LeftElbow", -1), ("RightElbow", -1)]:
        turns = Rotation.from_quat(made.animation.rotations[:, made.rig.names.index(joint)]).as_rotvec()
        bent = turns[np.linalg.norm(turns, axis=1) > 0.6]
        axis = (bent / np.linalg.norm(bent, axis=1, keepdims=True)).mean(0)
        assert np.linalg.norm(axis) > 0.98 and bending * axis[0] > 0.8


def test_the_command_takes_ranges_2d_and_gaps_and_refuses_what_has_no_rig(corpus, tmp_path, monkeypatch):
    def run(command):
        return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False).output

    monkeypatch.chdir(tmp_path)
    hero, poses = acton.load(write_bvh(Path("hero.bvh"), 1)), corpus[0].recording.positions[0, :90, :, :2].copy()
    poses[..., 1] += np.linspace(0, 1, 90)[:, None]  # the camera tilts
    poses[30:40] = np.nan
    np.save("flat.npy", poses)
    assert "2.0 s at 30 fps, on the 21 joints" in run(
        "retarget flat.npy@0.5-2.5 hero.bvh fps=30 layout=coco17 --out new.bvh"
    )
    assert (new := acton.load("new.bvh")).rig.is_same(hero.rig) and new.valid.all()
    assert np.median(new.positions[0, ..., 1].min(1)) < 0.1
    for words, cause in [
        ("hero.bvh flat.npy --out x.bvh", "flat.npy: it has no rig"),
        ("hero.bvh --out x.bvh", "give a motion and a rig"),
        ("lost.bvh hero.bvh --out x.bvh", "lost.bvh: no such file"),
        ("new.bvh hero.bvh --view 9 --out x.bvh", "needs a generator"),
        ("new.bvh hero.bvh --out hero.bvh --overwrite", "this is an input"),
    ]:
        with pytest.raises(ActonError, match=cause):
            run(f"retarget {words}")
