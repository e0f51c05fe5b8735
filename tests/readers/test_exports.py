"""Other programs' exports, written as those programs write them."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

import acton
from acton import ActonError
from acton.motion.layouts import ORDERS
from acton.motion.proportions import core_body
from acton.motion.skeleton import CORE_JOINTS
from acton.readers.formats import find_motion, read_raw

FRAMES = 60
SAVED = pytest.mark.parametrize("saved", ["as exported", "by a spreadsheet"])


def limbs(pattern, sides, stems):
    """A name for each of CORE_JOINTS but the head."""
    parts = dict(zip(["shoulder", "elbow", "wrist", "hip", "knee", "ankle"], stems.split(), strict=True))
    return [pattern.format(s=sides["right" in name], n=parts[name.split("_")[1]]) for name in CORE_JOINTS[1:]]


BONES = ["Head", *limbs("{s}{n}", "LR", "UArm FArm Hand Thigh Shin Foot")]
MARKERS = ["HEAD", *limbs("{s}{n}", "LR", "SHO ELB WRA ASI KNE ANK")]


def save(path, rows, saved="as exported"):
    """A spreadsheet pads the rows, and here also writes semicolons, decimal commas and a byte order mark."""
    cells = [["" if cell != cell else str(cell) for cell in row] for row in rows]
    if saved != "as exported":
        width = max(map(len, cells))
        cells = [[cell.replace(".", ",") for cell in row] + [""] * (width - len(row)) for row in [*cells, []]]
    with path.open("w", newline="", encoding="utf-8" if saved == "as exported" else "utf-8-sig") as file:
        csv.writer(file, delimiter="," if saved == "as exported" else ";").writerows(cells)
    return path


def assert_body(recording, body, person=0, frames=slice(None)):
    found = core_body(recording.positions[person], recording.skeleton)
    np.testing.assert_allclose(found[frames, 1:], body(CORE_JOINTS[1:])[frames], atol=1e-3)


def pixels(motion):
    return (motion[..., :2].astype(float) * [300, -300] + [900, 900]).round(2)


def with_confidence(motion, confidence=0.9):
    return np.concatenate([motion, np.full_like(motion[..., :1], confidence)], -1)


def motive_rows(motion, people=("Ann",), space="Global", separator=":"):
    columns = []
    for shift, person in enumerate(people):
        for joint, bone in enumerate(BONES):
            name = f"{person}{separator}{bone}"
            columns += [("Bone", name, "Rotation", axis, np.full(FRAMES, 0.5)) for axis in "XYZW"]
            columns += [("Bone", name, "Position", a, motion[:, joint, at] + shift) for at, a in enumerate("XYZ")]
    markers = {f"Ann:{name}": motion[:, joint] for joint, name in enumerate(MARKERS)} | {"Unlabeled 7": motion[:, 0]}
    for kind, named in {"Bone Marker": markers, "Marker": markers, "Rigid Body": {"Ball": motion[:, 0]}}.items():
        columns += [(kind, name, "Position", a, p[:, at]) for name, p in named.items() for at, a in enumerate("XYZ")]
    columns.append(("Rigid Body", "Ball", "Mean Marker Error", "", np.full(FRAMES, 0.002)))
    kinds, names, quantities, axes, values = zip(*columns, strict=True)
    return [
        ["Format Version", 1.23, "Take Notes", "", "Capture Frame Rate", 240.0, "Export Frame Rate", 120.0,
         "Length Units", "Meters", "Coordinate Space", space],
        [], ["", "Type", *kinds], ["", "Name", *names], ["", "ID", *range(len(names))], ["", "", *quantities],
        ["Frame", "Time (Seconds)", *axes],
        *([frame, f"{frame / 120:.6f}", *row] for frame, row in enumerate(np.array(values).T.round(5))),
    ]  # fmt: skip


@SAVED
def test_motive_gives_its_bones(tmp_path, body, saved):
    recording = acton.load(save(tmp_path / "a.csv", motive_rows(body(CORE_JOINTS)), saved))
    assert (recording.positions.shape, recording.fps, recording.source.units) == ((1, FRAMES, 13, 3), 120, "m")
    assert recording.skeleton.joints[0] == "Ann:Head" and recording.source.up == "y"
    assert_body(recording, body)


@pytest.mark.parametrize("separator", [":", "_"])
def test_motive_with_two_skeletons(tmp_path, body, separator):
    motion = body(CORE_JOINTS)
    raw = read_raw(save(tmp_path / "a.csv", motive_rows(motion, ("Ann", "Ben_2"), separator=separator)))
    np.testing.assert_allclose(raw.positions, [motion, motion + 1], atol=1e-4)


def test_motive_with_local_bones_gives_its_labelled_markers(tmp_path, body):
    raw = read_raw(save(tmp_path / "a.csv", motive_rows(body(CORE_JOINTS), space="Local")))
    assert raw.joints == tuple(f"Ann:{name}" for name in MARKERS)


def nexus_rows(motion):
    z_up = (motion[..., [2, 0, 1]].astype(float) * 1000).round(2).reshape(FRAMES, -1)
    return [
        ["Trajectories"], [100], ["", "", *(cell for name in MARKERS for cell in (f"Ann:{name}", "", ""))],
        ["Frame", "Sub Frame", *"XYZ" * len(MARKERS)], ["", "", *["mm"] * z_up.shape[1]],
        *([frame, 0, *row] for frame, row in enumerate(z_up, 201)), [],
    ]  # fmt: skip


@SAVED
@pytest.mark.parametrize("sections", ["T", "DT", "DTM"])
def test_nexus_gives_its_trajectories(tmp_path, body, saved, sections):
    def other(title, rate):
        return [[title], [rate], ["", "", "a"], ["Frame", "Sub Frame", *"XYZ"], *[[1, 0, 1.5, 2, 3]] * 150, []]

    parts = {"D": other("Devices", 1000), "T": nexus_rows(body(CORE_JOINTS)), "M": other("Model Outputs", 50)}
    path = save(tmp_path / "a.csv", [row for section in sections for row in parts[section]], saved)
    recording = acton.load(path)
    assert (recording.frames, recording.fps, recording.source.units, recording.source.up) == (FRAMES, 100, "mm", "z")
    assert_body(recording, body)
    assert find_motion(tmp_path) == [path]


def test_names_that_stand_over_the_middle_column_are_refused(tmp_path, body):
    rows = nexus_rows(body(CORE_JOINTS))
    rows[2].insert(0, "")
    with pytest.raises(ActonError, match="no row above it names each joint over its first column"):
        read_raw(save(tmp_path / "a.csv", rows))


@SAVED
@pytest.mark.parametrize("names", [ORDERS["coco17"].joints, ("snout", "neck", "tail")])
def test_deeplabcut_with_individuals(tmp_path, body, saved, names):
    one = pixels(body("coco17")[:, : len(names)])
    people = {"first": one, "never seen": one * np.nan, "second": one + 400}
    columns = [("net", who, name, part) for who in people for name in names for part in ("x", "y", "likelihood")]
    columns += [("net", "single", "corner", part) for part in ("x", "y", "likelihood")]
    values = with_confidence(np.concatenate([*people.values(), one[:, :1]], 1))
    values[5, 0, 2] = 0.01
    levels = pd.MultiIndex.from_tuples(columns, names=["scorer", "individuals", "bodyparts", "coords"])
    text = pd.DataFrame(values.reshape(FRAMES, -1), columns=levels).drop(index=9).to_csv()
    raw = read_raw(save(tmp_path / "a.csv", csv.reader(text.splitlines()), saved))
    expected = np.stack([one, one + 400])
    expected[0, 5, 0] = expected[:, 9] = np.nan
    assert (raw.joints, raw.units, raw.up) == (tuple(names), "px", "-y") and "props" in raw.notes[0]
    np.testing.assert_allclose(raw.positions, expected, atol=1e-3)


@pytest.mark.parametrize("layout", ["coco17", "halpe26", "coco_wholebody", "halpe136"])
@pytest.mark.parametrize("ids", [(1, 2), ([0.0], [0.0]), None])
def test_alphapose(tmp_path, body, layout, ids):
    people = np.stack([pixels(body(layout)), pixels(body(layout)) * 0.8 + [900, 0]])
    entries = [
        {"image_id": f"{frame}.jpg", "category_id": 1, "keypoints": with_confidence(pose).ravel().tolist()}
        | ({"idx": ids[person]} if ids else {})
        for frame in sorted({*range(FRAMES)} - {20}, key=str)
        for person, pose in enumerate(people[:, frame])
    ]
    (path := tmp_path / "alphapose-results.json").write_text(json.dumps(entries))
    people[:, 20] = np.nan
    np.testing.assert_allclose(read_raw(path).positions, people, atol=1e-3)
    recording = acton.load(path, fps=30)
    assert (recording.source.layout, recording.dims, find_motion(tmp_path)) == (layout, 2, [path])


def test_azure_kinect(tmp_path, body):
    camera = body("azure_kinect").astype(float) * [1000, -1000, -1000]
    frames = [
        {"bodies": [{"body_id": 1, "joint_positions": camera[at].tolist()}], "frame_id": row, "num_bodies": 1,
         "timestamp_usec": 200_000 + round(at * 1e6 / 30)}
        for row, at in enumerate(np.r_[:10, 30:FRAMES].tolist())
    ]  # fmt: skip
    (tmp_path / "a.json").write_text(json.dumps({"frames": frames, "k4abt_sdk_version": "1.1.2"}, indent=4))
    recording = acton.load(tmp_path / "a.json")
    assert (recording.frames, recording.fps, recording.source.units) == (FRAMES, 30, "mm")
    assert not recording.valid[0, 10:30].any()
    assert_body(recording, body, frames=slice(30, None))


@pytest.mark.parametrize(("angles", "notes"), [(("rotx", "roty", "rotz"), 0), (("Ox", "Oy", "Oz"), 1)])
def test_opensim_bodies(tmp_path, body, angles, notes):
    names = ["pelvis", *limbs("{n}_{s}", "lr", "humerus radius hand femur tibia talus"), "calcn_l", "calcn_r"]
    motion = body(["pelvis", *CORE_JOINTS[1:], "left_ankle", "right_ankle"])
    motion[:, -2:] -= 0.04
    header = ["time", *(f"{name}_{part}" for name in names for part in (*"xyz", *angles))]
    values = np.c_[np.arange(FRAMES) / 30, np.concatenate([motion, motion * 0 + 9], -1).reshape(FRAMES, -1)]
    path = save(tmp_path / "a.csv", [header, *values])
    assert_body(acton.load(path, fps=30), body)
    assert sum("centres of mass" in note for note in read_raw(path).notes) == notes


LEADING = {"frame": lambda at: at + 7, "stamp": lambda at: 1_700_000_000_000 + 33 * at, "id": lambda at: 72 + 0 * at}


@pytest.mark.parametrize("leading", ["", "frame", "stamp", "frame stamp", "stamp id"])
@pytest.mark.parametrize("state", [False, True])
@pytest.mark.parametrize(("layout", "separator"), [("kinect_v1", " "), ("kinect_v2", ",")])
def test_kinect_text_without_a_header(tmp_path, body, leading, state, layout, separator):
    motion = body(layout) + np.linspace(0, 1, FRAMES)[:, None, None] ** 0.5 * [3, 0, 0]
    kept = np.r_[:20, 23:FRAMES] if leading else np.arange(FRAMES)
    values = (with_confidence(motion, 2) if state else motion).reshape(FRAMES, -1).round(5)
    rows = [[*(LEADING[name](at) for name in leading.split()), *values[at], "\n"] for at in kept]
    (path := tmp_path / "a.txt").write_text("".join(separator.join(map(str, row)) for row in rows))
    expected = np.full_like(motion, np.nan)
    expected[kept] = motion[kept]
    np.testing.assert_allclose(read_raw(path).positions, [expected], atol=1e-4)
    assert (acton.load(path, fps=30).source.layout, find_motion(tmp_path)) == (layout, [path])


@pytest.mark.parametrize("word", ["about 3", "#DIV/0!"])
def test_a_word_in_the_first_row_is_no_title(tmp_path, body, word):
    rows = body("kinect_v1").reshape(FRAMES, -1).tolist()
    rows[0][2] = word
    with pytest.raises(ActonError, match="line 1: column 3 is"):
        read_raw(save(tmp_path / "a.csv", rows))


@SAVED
def test_pku_rows_and_numbered_joints_above_their_axes(tmp_path, body, saved):
    motion = body("kinect_v2").round(4)
    flat = motion.reshape(FRAMES, -1)
    for rows in (np.c_[flat, 0 * flat], [range(75), *flat], [np.arange(25).repeat(3), "xyz" * 25, *flat]):
        np.testing.assert_allclose(read_raw(save(tmp_path / "a.csv", rows, saved)).positions, [motion], atol=1e-5)


@SAVED
@pytest.mark.parametrize("by", ["frame", "joint"])
@pytest.mark.parametrize("clock", ["frame", "time_ms"])
def test_a_row_per_joint(tmp_path, body, saved, by, clock):
    people = np.stack([body(CORE_JOINTS), body(CORE_JOINTS) + 2]).astype(float).round(4)
    people[1, 7, 3] = people[:, 30:33] = np.nan
    rows = [
        [frame * (1 if clock == "frame" else 40), person, joint, CORE_JOINTS[joint], *people[person, frame, joint]]
        for frame, person, joint in np.argwhere(~np.isnan(people[..., 0]).swapaxes(0, 1))
    ]
    rows.sort(key=lambda row: row[2] if by == "joint" else 0)
    header = [clock, "Person", "joint_id", "Joint Name", "X (m)", "Y (m)", "Z (m)"]
    raw = read_raw(save(tmp_path / "a.csv", [header, *rows], saved))
    assert (raw.joints, raw.units, raw.fps) == (tuple(CORE_JOINTS), "m", None if clock == "frame" else 25)
    np.testing.assert_allclose(raw.positions, people, atol=1e-5)


def test_a_joint_twice_in_a_frame_is_refused(tmp_path):
    rows = [["frame", "joint", "x", "y"], *([0, joint, 1, 2] for joint in "abca")]
    with pytest.raises(ActonError, match="line 5 gives a again in the same frame; several people need a person"):
        read_raw(save(tmp_path / "a.csv", rows))


@pytest.mark.parametrize(
    ("first", "count", "layout"),
    [("smpl", 45, "smpl45"), ("smpl22", 52, "smplh"), ("smpl22", 55, "smplx"), ("smpl22", 73, "smplh73"),
     ("smpl22", 127, "smplx127"), ("smpl22", 144, "smplx144"), ("coco17", 133, "coco_wholebody"),
     ("mediapipe", 75, "mediapipe_hands"), ("mediapipe", 543, "holistic"), ("mediapipe", 553, "holistic_irises")],
)  # fmt: skip
def test_a_body_before_its_hands_and_face(body, first, count, layout):
    motion = body([*ORDERS[first].joints, *["neck"] * count][:count])
    recording = acton.load(motion * 1000, fps=30)
    assert (recording.source.layout, recording.source.units) == (layout, "mm")
    assert_body(recording, body)


def test_a_person_column_keeps_someone_who_is_there_briefly_or_barely_moves(tmp_path, body):
    motion = pixels(body("coco17"))
    people = [motion, np.tile(motion[0] + 500, (FRAMES, 1, 1)), motion[:5] - 500]
    header = ["frame", "person_id", *(f"{name}_{axis}" for name in ORDERS["coco17"].joints for axis in "xy")]
    rows = [[frame, who, *pose.ravel()] for who, poses in enumerate(people) for frame, pose in enumerate(poses)]
    path = save(tmp_path / "a.csv", [header, *rows])
    assert acton.load(path, fps=30).people == 3
    assert acton.load(path, fps=30, person=2).valid[0, :5].all()
