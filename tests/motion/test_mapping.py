import numpy as np
import pytest

import acton
from acton import ActonError
from acton.motion.geometry import core_point
from acton.motion.layouts import ORDERS
from acton.motion.skeleton import CORE_JOINTS

PARTS = ["collar", "shoulder", "elbow", "wrist", "finger", "hip", "knee", "ankle"]
RIGS = {  # a pattern, the two sides, the head, then the names of PARTS
    "mixamo": "mixamorig:{s}{n}|Left|Right|mixamorig:Head|Shoulder|Arm|ForeArm|Hand|HandIndex1|UpLeg|Leg|Foot",
    "glued": "mixamorig{s}{n}_04|Left|Right|mixamorigHead_06|Shoulder|Arm|ForeArm|Hand|HandIndex|UpLeg|Leg|Foot",
    "cmu_asf": "{s}{n}|l|r|head|clavicle|humerus|radius|wrist|hand|femur|tibia|foot",
    "xsens": "{s}{n}|Left|Right|Head|Shoulder|UpperArm|ForeArm|Hand|Tip|UpperLeg|LowerLeg|Foot",
    "rokoko": "{s}{n}|Left|Right|Head|Shoulder|Arm|ForeArm|Hand|Finger2Distal|Thigh|Shin|Foot",
    "optitrack": "Skeleton_001_{s}{n}|L|R|Skeleton_001_Head|Shoulder|UArm|FArm|Hand|Index1|Thigh|Shin|Foot",
    "unreal": "{n}_{s}|l|r|head|clavicle|upperarm|lowerarm|hand|ik_hand|thigh|calf|foot",
    "rigify": "DEF-{n}.{s}|L|R|DEF-head|shoulder|upper_arm|forearm|hand|palm.01|thigh|shin|foot",
    "biped": "Bip01 {s} {n}|L|R|Bip01 Head|Clavicle|UpperArm|Forearm|Hand|Finger0|Thigh|Calf|Foot",
    "daz": "{s}{n}|l|r|head|Collar|ShldrBend|ForearmBend|Hand|Mid1|ThighBend|Shin|Foot",
    "mocopi": "{s}_{n}|l|r|head|shoulder|up_arm|low_arm|hand|tip|up_leg|low_leg|foot",
    "smpl": "m_avg_{s}_{n}|L|R|m_avg_Head|Collar|Shoulder|Elbow|Wrist|Hand|Hip|Knee|Ankle",
    "kinect": "{n}{s}|LEFT|RIGHT|HEAD|CLAVICLE|SHOULDER|ELBOW|WRIST|HAND|HIP|KNEE|ANKLE",
    "plug_in_gait": "Ann:{s}{n}|L|R|Ann:Head|BAK|SHO|ELB|WRA|FIN|ASI|KNE|ANK",
    "opensim": "{s}.{n}|L|R|Top.Head|Back|Acromium|Elbow|Wrist.Lat|Finger|ASIS|Knee.Lat|Ankle.Lat",
    "qualisys": "{s}{n}|L|R|HeadFront|Back|ShoulderTop|ElbowOut|WristOut|HandOut|ASIS|KneeOut|AnkleOut",
}


@pytest.fixture(scope="module")
def points(corpus):
    recording = corpus.takes[0].recording
    points = dict(zip(recording.skeleton.joints, recording.positions[0].transpose(1, 0, 2), strict=True))
    neck = (points["left_shoulder"] + points["right_shoulder"]) / 2
    pelvis = (points["left_hip"] + points["right_hip"]) / 2
    for side in ("left", "right"):
        points[f"{side}_collar"] = 0.8 * neck + 0.2 * points[f"{side}_shoulder"]
        points[f"{side}_finger"] = 1.3 * points[f"{side}_wrist"] - 0.3 * points[f"{side}_elbow"]
    return points | {"neck": neck, "pelvis": pelvis, "nose": points["head"], "spine": (neck + pelvis) / 2}


def in_order(points, layout):
    def stand_in(name):
        side = "left" if "left" in name else "right"
        if any(word in name for word in ("toe", "heel", "foot")):
            return points[f"{side}_ankle"]
        return points[f"{side}_finger"] if any(word in name for word in ("hand", "thumb")) else points["neck"]

    return np.stack([points[name] if name in points else stand_in(name) for name in ORDERS[layout].joints], 1)


def assert_limbs(recording, points):
    for name in CORE_JOINTS[1:]:
        np.testing.assert_allclose(
            core_point(recording.positions[0], recording.skeleton, name), points[name], atol=1e-5
        )


@pytest.mark.parametrize("rig", RIGS)
def test_the_usual_rigs_and_marker_sets_give_the_same_limbs_in_any_order(points, rig):
    pattern, left, right, head, *stems = RIGS[rig].split("|")
    named = {head: points["head"]} | {
        pattern.format(s=mark, n=stem): points[f"{side}_{part}"]
        for side, mark in [("left", left), ("right", right)]
        for part, stem in zip(PARTS, stems, strict=True)
    }
    names = list(np.random.default_rng(0).permutation(list(named)))
    recording = acton.load(np.stack([named[name] for name in names], 1), fps=30, joints=names)
    assert not recording.skeleton.lacking
    assert_limbs(recording, points)


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("layout", ORDERS)
def test_a_fixed_order_is_found_from_the_geometry(points, layout, dims):
    recording = acton.load(in_order(points, layout)[..., :dims], fps=30)
    assert (recording.source.layout, recording.source.up, recording.skeleton.lacking) == (layout, "y", [])


def test_guessed_names_or_a_layout_that_the_geometry_contradicts_are_refused(points):
    coco = in_order(points, "coco17")
    with pytest.raises(ActonError, match="placed like those of coco17"):
        acton.load(coco, fps=30, layout="Human3.6M")
    with pytest.raises(ActonError, match="17 unnamed joints fit no known layout"):
        acton.load(coco[:, np.random.default_rng(0).permutation(17)], fps=30)
    coco[:, 7] = coco[:, 5] + 0.01
    names = [name.upper() for name in ORDERS["coco17"].joints]
    assert "not shaped like a left shoulder" in acton.load(coco, fps=30, joints=names).source.notes[0]
    with pytest.raises(ActonError, match="not shaped like a left shoulder"):
        acton.load(coco, fps=30, joints=[name.replace("LEFT_KNEE", "LKNE") for name in names])


def test_a_mapping_covers_any_other_skeleton(points):
    motion, names = np.stack([points[name] for name in CORE_JOINTS], 1), [f"punkt{i}" for i in range(13)]
    assert len(acton.load(motion, fps=30, joints=names).skeleton.lacking) == 13
    mapping = dict(zip(CORE_JOINTS, names, strict=True)) | {"head": ["PUNKT0", "punkt1"]}
    recording = acton.load(motion * 100, fps=30, joints=names, mapping=mapping)
    assert recording.skeleton.core[0] == (0, 1)
    assert_limbs(recording, points)
    assert_limbs(acton.load(motion, fps=30, mapping={name: i for i, name in enumerate(CORE_JOINTS)}), points)
    with pytest.raises(ActonError, match="head is kopf, but it has no one joint"):
        acton.load(motion, fps=30, joints=names, mapping={"head": "kopf"})


def test_joints_that_were_never_tracked_are_lacking_and_a_lost_ear_gives_way_to_the_nose(points):
    coco = in_order(points, "coco17")
    coco[:, 15:], coco[20:, 3] = 0, np.nan
    recording = acton.load(coco, fps=30, layout="coco17")
    assert recording.skeleton.core[0] == (0,)
    assert recording.skeleton.lacking == ["left_ankle", "right_ankle"]


def test_zeros_are_gaps_but_a_centred_pelvis_is_not(points):
    motion = in_order(points, "human36m") - points["pelvis"][:, None]
    motion[30:33, 13], motion[60:90] = 0, 0
    valid = acton.load(motion, fps=30).valid[0]
    assert valid[:60].all() and valid[90:].all() and not valid[60:90].any()
