import json
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acton.errors import ActonError
from acton.readers.formats import find_motion, read_raw
from official_layouts import write_lcrnet, write_mmpose, write_ntu, write_openpose, write_pku


def write_table(path, people):
    columns = [f"j{joint}_{axis}" for joint in range(people.shape[2]) for axis in "xyz"]
    rows = [
        pd.DataFrame(person.reshape(len(person), -1), columns=columns).assign(
            person=at, time=np.arange(len(person)) / 25
        )
        for at, person in enumerate(people)
    ]
    pd.concat(rows).to_csv(path, index_label="frame")
    return path


FORMATS = {
    "pku": (write_pku, "0002-L.TXT", 25, 3),
    "ntu": (write_ntu, "S001C001P001R001A001.skeleton", 25, 3),
    "lcrnet": (write_lcrnet, "poses.json", 13, 2),
    "mmpose": (write_mmpose, "results.JSON", 17, 2),
    "openpose": (write_openpose, "frames", 25, 2),
    "table": (write_table, "take.csv", 4, 3),
}


def write(format, folder, people=1, seed=0, lost=()):
    writer, name, joints, dims = FORMATS[format]
    rng = np.random.default_rng(seed)
    poses = rng.uniform(1, 2, (people, 1, joints, dims)) + rng.normal(0, 0.04, (people, 8, joints, dims))
    poses[1:] += 5
    poses[1:, 4:] = poses[:, list(lost)] = np.nan
    return writer(Path(folder) / name, poses.round(4)), poses


@pytest.mark.parametrize("format", FORMATS)
@given(st.integers(1, 2), st.integers(0, 99), st.sets(st.integers(4, 7), max_size=2))
def test_round_trip(format, people, seed, lost):
    with tempfile.TemporaryDirectory() as folder:
        path, poses = write(format, folder, people, seed, lost)
        raw = read_raw(path)
        assert find_motion(Path(folder)) == [path] and raw.format == format
    np.testing.assert_allclose(raw.positions, poses, atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", FORMATS)
@given(
    st.integers(0, 10**6),
    st.sampled_from([0, 1, 7, 10**6]),
    st.sampled_from([b"", b"\n", b",", b'"', b"\xff", b"\0", b"-", b"e99", b"9" * 25, b"[", b"{}", b" nan "]),
)
def test_damage_gives_motion_or_one_line(format, where, cut, put):
    with tempfile.TemporaryDirectory() as folder:
        path, _ = write(format, folder, 2)
        file = sorted(path.iterdir())[where % 8] if path.is_dir() else path
        whole = file.read_bytes()
        at = where % len(whole)
        file.write_bytes(whole[:at] + put + whole[at + cut :])
        find_motion(Path(folder))
        try:
            assert read_raw(path).positions.ndim == 4
        except ActonError as error:
            assert "\n" not in str(error)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", ["lcrnet", "mmpose", "openpose"])
@given(st.data(), st.sampled_from([None, "text", [], {}, [[]], -1, 10**30, 1e300, float("inf"), [1, 2]]))
def test_json_of_another_shape_gives_motion_or_a_message(format, data, odd):
    with tempfile.TemporaryDirectory() as folder:
        path, _ = write(format, folder, 2)
        file = min(path.iterdir()) if path.is_dir() else path
        node = stored = json.loads(file.read_text())
        while True:
            key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
            if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 5))):
                break
            node = node[key]
        node[key] = odd
        file.write_text(json.dumps(stored))
        try:
            assert not np.isinf(read_raw(path).positions).any()
        except ActonError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize("format", FORMATS)
def test_a_truncated_file_is_found_and_refused(tmp_path, format):
    path, _ = write(format, tmp_path)
    file = max(path.iterdir()) if path.is_dir() else path
    file.write_bytes(file.read_bytes()[:-150] if format != "table" else file.read_bytes()[:-30])
    assert find_motion(tmp_path) == [path]
    with pytest.raises(ActonError, match=r"not whole JSON|line \d+|ends before"):
        read_raw(path)


def test_missing_openpose_frames_are_gaps_and_two_videos_are_refused(tmp_path):
    path, poses = write("openpose", tmp_path)
    (path / f"video_{3:012}_keypoints.json").unlink()
    (path / "camera2.json").write_text('{"focal_length": 3}')
    poses[:, 3] = np.nan
    np.testing.assert_allclose(read_raw(path).positions, poses, atol=1e-4)
    (path / "other_0_keypoints.json").write_text('{"people": []}')
    with pytest.raises(ActonError, match="2 videos"):
        read_raw(path)


def test_stray_files_are_passed_over_and_damaged_ones_are_not(tmp_path):
    strays = {
        ".DS_Store": "", "._take.bvh": "", "__MACOSX/take.bvh": "", "README.txt": "x", "notes.txt": "", "index.csv": "",
        "corpus.yaml": "", "model/tokenizer.json": "{}", "tokens.csv": "name,start,end,acton\na,0,5,1\n",
        "camera.json": '{"people": ["Anna"], "frames": 5}', "costs.csv": "caf\xe9;1\n",
        "emg.csv": ",".join(f"m{n}" for n in range(40)) + "\n" + "0.5," * 40,
    }  # fmt: skip
    motion = {"a/EMPTY.BVH": "", "empty.csv": "", "empty.json": "", "headless.csv": "0.5," * 51}
    for name, text in (strays | motion).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="latin-1")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert find_motion(tmp_path) == [tmp_path / name for name in motion]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("take.DAE", "<COLLADA/>", "Collada is not read; convert it to BVH"),
        ("take.fbx", "; FBX 7.3.0 project file", "only binary FBX"),
        ("take.mvnx", "<mvnx/>", "export it from MVN"),
        ("take.c3d.xz", "x", "unpack it"),
        ("take.mot", "endheader\ntime\tpelvis_tilt\n0\t1\n", "OpenSim's MOT is not read"),
        ("take.json", '[{"pose_landmarks": [{"x": 0.5, "y": 0.5}]}]', "save its poses as a CSV"),
        ("0.json", '{"version": 0.1, "bodies": [{"joints": [1, 2, 0.9]}]}', "save its poses as a CSV"),
        ("take.csv", "Segments\n100\n,,Ann:Pelvis\nFrame,Sub Frame,RX,RY,RZ\n", "no Trajectories section"),
    ],
)
def test_motion_that_is_not_read_is_found_and_gets_its_cause(tmp_path, name, text, cause):
    strays = {"forces.mot": "time\tground_force_vx\n", "budget.xlsx": "PK", "emg.csv": "Devices\n1000\nFrame,a\n1,2\n"}
    for file, content in (strays | {name: text, "take.bvh": "HIERARCHY"}).items():
        (tmp_path / file).write_text(content)
    assert {path.name for path in find_motion(tmp_path)} == {name, "take.bvh"}
    with pytest.raises(ActonError, match=cause):
        read_raw(tmp_path / name)


@pytest.mark.parametrize("format", ["pku", "ntu", "table"])
def test_an_endless_line_and_a_stray_byte_are_named(tmp_path, format):
    path, _ = write(format, tmp_path)
    start = b"".join(path.read_bytes().splitlines(keepends=True)[:3])
    path.write_bytes(start + b"\xe9\n")
    with pytest.raises(ActonError, match="line 4 is not UTF-8 text; save it as UTF-8"):
        read_raw(path)
    path.write_bytes(start)
    os.truncate(path, 2**31)  # sparse, so it takes no room
    assert find_motion(tmp_path) == [path]
    with pytest.raises(ActonError, match="line 4 is longer than the limit"):
        read_raw(path)


def test_real_files(shared):
    folder = shared / "data" / "formats"
    assert read_raw(folder / "openpose_one_person").positions.shape == (1, 121, 25, 2)
    raw = read_raw(folder / "openpose_two_people")
    two = raw.positions[:2]
    assert (raw.positions.shape, raw.bystanders) == ((4, 100, 25, 2), 2)
    assert np.nanmax(two[1, ..., 0].mean(0)) < 200 < np.nanmin(np.nanmedian(two[0, 8:, :, 0], axis=1))
    crowd = read_raw(folder / "mmpose" / "results_demo.json")
    assert crowd.positions.shape[1:] == (5, 17, 3) and crowd.layout == "human36m"
    assert "by pose alone" in crowd.notes[0]
