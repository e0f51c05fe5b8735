"""Rigs of many builds, turned, tilted, rescaled and renamed; alone, and in folders."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import acton
from acton.corpora import rigs
from acton.motion.axes import TO_Y_UP
from acton.motion.skeleton import CORE_JOINTS
from benchmarks.takes import BONES

STEMS = ["Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase"]
CORE_STEMS = {"shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand", "hip": "UpLeg", "knee": "Leg", "ankle": "Foot"}
NAMINGS = [
    "mixamorig:{s}{n}|Left|Right|Shoulder|Arm|ForeArm|Hand|UpLeg|Leg|Foot|ToeBase",
    "{n}_{s}|l|r|clavicle|upperarm|lowerarm|hand|thigh|calf|foot|ball",
    "{s}{n}|Left|Right|Shoulder|UpperArm|ForeArm|Hand|UpperLeg|LowerLeg|Foot|Toe",
    "{s}{n}|Left|Right|Collar|Shoulder|Elbow|Wrist|Hip|Knee|Ankle|Toe",
    "DEF-{n}.{s}|L|R|shoulder|upper_arm|forearm|hand|thigh|shin|foot|toe",
]
FLAT = Rotation.from_euler("x", -90, degrees=True)


def world(up):
    """Turns Y up into `up`."""
    axes, signs = TO_Y_UP[up]
    return Rotation.from_matrix((np.eye(3)[list(axes)] * np.array(signs)[:, None]).T)


def spelt(bone, naming):
    pattern, left, right, *stems = naming.split("|")
    side = re.fullmatch("(Left|Right)(.*)", bone)
    return pattern.format(s=left if side[1] == "Left" else right, n=stems[STEMS.index(side[2])]) if side else bone


def write_rig(path, build=(), naming=NAMINGS[0], scale=1.0, up="y", rest_up=None, heading=0.0, bed=None, seed=0):
    """In cm times `scale`. It stands on the floor, or with `bed` lies at that height, away from the origin."""
    factors = dict(zip(["Spine1", "Head", *STEMS], build, strict=False))
    offsets = {
        name: np.array(bone[1:]) * factors.get(re.sub("Left|Right", "", name), 1) for name, bone in BONES.items()
    }
    legs = -sum(offsets[f"Left{stem}"][1] for stem in STEMS[4:])
    rest, order = world(rest_up or up), []

    def joint(name):
        order.append(name)
        below = [line for child, bone in BONES.items() if bone[0] == name for line in joint(child)]
        channels = "3" if BONES[name][0] else "6 Xposition Yposition Zposition"
        return [
            f"{'JOINT' if BONES[name][0] else 'ROOT'} {spelt(name, naming)} {{",
            "OFFSET {} {} {}".format(*rest.apply(offsets[name]) * scale),
            f"CHANNELS {channels} Zrotation Xrotation Yrotation",
            *below,
            "}",
        ]

    header, rng = ["HIERARCHY", *joint("Hips"), "MOTION", "Frames: 30", "Frame Time: 0.1"], np.random.default_rng(seed)
    motion = 4 * np.sin(np.arange(30)[:, None] * rng.uniform(0.1, 0.6, 3 * len(order) + 3))
    turn = Rotation.from_euler("y", heading) * (Rotation.identity() if bed is None else FLAT)
    motion[:, :3] = world(up).apply([0, legs, 0] if bed is None else [400, bed + 10, 400]) * scale
    motion[:, 3:6] = (world(up) * turn * rest.inv()).as_euler("ZXY", degrees=True, suppress_warnings=True)
    np.savetxt(path, motion, "%.5f", header="\n".join(header), comments="")
    return path


def as_saved(recording, up):
    """Its positions in metres, with `up` up."""
    return world(up).apply(recording.positions[0].reshape(-1, 3).astype(float)).reshape(recording.frames, -1, 3)


def assert_named_joints(recording, naming):
    for name, point in zip(CORE_JOINTS[1:], recording.skeleton.core[1:], strict=True):
        side, part = name.split("_")
        assert [recording.skeleton.joints[at] for at in point] == [spelt(side.title() + CORE_STEMS[part], naming)]


@settings(max_examples=150)
@given(
    build=st.lists(st.floats(0.35, 2), min_size=10, max_size=10),
    naming=st.sampled_from(NAMINGS),
    scale=st.sampled_from([1, 0.01, 10, 0.3937, 0.45, 0.056]),
    up=st.sampled_from(["y", "z", "-y", "x"]),
    heading=st.one_of(st.sampled_from([0, np.pi / 2, np.pi, -np.pi / 2]), st.floats(0, 6.3)),
    bed=st.sampled_from([None, 0, 45, 300]),
    seed=st.integers(0, 99),
)
def test_any_rig_gets_the_right_axis_and_joints_or_a_warning(tmp_path_factory, **changes):
    rig = acton.load(write_rig(tmp_path_factory.getbasetemp() / "rig.bvh", **changes))
    assert rig.source.up == changes["up"] and not rig.source.mirrored
    assert_named_joints(rig, changes["naming"])
    # As an array it has no rest pose, so the poses alone must decide.
    array = acton.load(as_saved(rig, changes["up"]), fps=10, joints=rig.skeleton.joints)
    assert array.source.up == changes["up"] or any("say which with up=" in note for note in array.source.notes)
    assert_named_joints(array, changes["naming"])


def test_a_cartoon_keeps_its_shoulders_and_is_not_in_inches(tmp_path, caplog):
    cartoon = acton.load(write_rig(tmp_path / "a.bvh", [0.5, 1, 1, 0.65, 0.3, 0.75, 1, 0.3, 0.27, 1]))
    assert (cartoon.source.layout, cartoon.source.units, caplog.messages) == ("motionbuilder", "body", [])
    assert_named_joints(cartoon, NAMINGS[0])


@pytest.mark.parametrize("rest_up", ["z", "x"])
def test_a_rig_whose_root_is_turned_stands_on_its_floor(tmp_path, rest_up, caplog):
    assert acton.load(write_rig(tmp_path / "a.bvh", rest_up=rest_up)).source.up == "y"
    assert f"rest pose has {rest_up} up" in caplog.text
    write_rig(tmp_path / "b.bvh", rest_up=rest_up, seed=1)
    write_rig(tmp_path / "c.bvh", rest_up=rest_up, bed=0, heading=np.pi / 2)
    assert [take.recording.source.up for take in acton.load_corpus(tmp_path)] == ["y"] * 3


@pytest.fixture
def dances(corpus):
    return [take.recording.positions[0, :120] for take in corpus.takes[:6]]


def on_a_bed(dance):
    pose = FLAT.apply(dance[0] - dance[0].mean(0)) + np.array([3, 0.8, 3])
    return pose + np.random.default_rng(0).normal(0, 0.003, dance.shape)


@pytest.mark.parametrize("surveyed", [2, 24])
@pytest.mark.parametrize("suffix", [".npy", ".npz"])
def test_the_files_of_a_device_get_one_answer_unless_they_plainly_differ(
    dances, tmp_path, suffix, surveyed, caplog, monkeypatch
):
    monkeypatch.setattr(rigs, "SURVEYED", surveyed)
    odd = {"child": dances[0] * 0.45, "lying": on_a_bed(dances[0])}
    odd |= {"mirrored": dances[0] * [1, 1, -1], "mm": dances[0] * 10, "turned": dances[0][..., [2, 0, 1]]}
    usual = {f"{letter}{number}": dance for letter in "az" for number, dance in enumerate(dances[:3])}
    for name, motion in (usual | odd).items():
        (np.save if suffix == ".npy" else np.savez)(tmp_path / f"{name}{suffix}", motion * 100)
    alone = acton.load(tmp_path / f"lying{suffix}", fps=30).source
    assert alone.up != "y" and "say which with up=" in alone.notes[0]
    caplog.clear()
    sources = {take.name: take.recording.source for take in acton.load_corpus(tmp_path, fps=30)}
    expected = dict.fromkeys(sources, ("y", "cm", False))
    expected |= {"mirrored": ("y", "cm", True), "mm": ("y", "mm", False), "turned": ("z", "cm", False)}
    assert {name: (s.up, s.units, s.mirrored) for name, s in sources.items()} == expected
    assert [re.search(r"(\w+)\.np", line)[1] for line in caplog.messages] == ["lying", "mirrored", "turned"]


def test_takes_that_look_alike_are_read_as_each_would_be_alone(corpus, monkeypatch):
    monkeypatch.setattr(rigs, "SURVEYED", 2)
    human36m = [11, 12, 14, 16, 11, 13, 15, 5, 5, 0, 0, 5, 7, 9, 6, 8, 10]
    for scale, dims in [(1, 3), (17.3, 3), (400, 2)]:
        takes = [take.recording.positions[0, :90, :, :dims] * scale for take in corpus.takes[:8]]
        takes[3][40, 9], takes[5] = np.nan, takes[5][:, human36m]
        for array, take in zip(takes, acton.load_corpus(takes, fps=30), strict=True):
            assert take.recording.fingerprint == acton.load(array, fps=30).fingerprint


def test_mirroring_is_told_and_can_be_overruled(dances, caplog):
    flipped = dances[0] * np.float32([1, 1, -1])
    np.testing.assert_array_equal(acton.load(flipped, fps=30).positions[0], dances[0])
    assert len(caplog.messages) == 1 and "mirrored=false" in caplog.text
    np.testing.assert_array_equal(acton.load(flipped, fps=30, mirrored=False).positions[0], flipped)
    np.testing.assert_array_equal(acton.load(dances[0], fps=30, mirrored=True).positions[0], flipped)
    assert len(caplog.messages) == 1
