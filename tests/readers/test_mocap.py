"""BVH, C3D, TRC and NumPy files, and `acton inspect`."""

import json
import subprocess
import sys
from contextlib import suppress

import ezc3d
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton.motion.proportions import misfit, sampled
from acton.readers.formats import read_raw
from acton_platform.cli.app import app

REAL = {
    "bvh/AV_8Walk_Meredith_HVHA_Rep1.bvh": (1064, 120, "y"),
    "bvh/bvh_test1.bvh": (75, 30, "z"),
    "bvh/bvh_test2.bvh": (61, 120, "y"),
    "bvh/bvh_test3.bvh": (100, 120, "z"),
    "bvh/dataset-1_dance-short_normal_001.bvh": (1901, 30, "y"),
    "bvh_martial_arts/04.bvh": (1317, 120, "y"),
    "c3d/Qualisys.c3d": (340, 200, "z"),
    "trc/S00_P00_T01_BalancingTrial_0-100.trc": (100, 60, "y"),
}


def bvh_chain(orders, sliding, rng, frames=5):
    """Its text, and its positions worked out with scipy."""
    lines, columns, places, turn = ["HIERARCHY"], [], [np.zeros((frames, 3))], Rotation.identity(frames)
    for joint, order in enumerate(orders):
        offset, angles = rng.normal(size=3), rng.uniform(-180, 180, (frames, 3))
        shift, channels = np.tile(offset, (frames, 1)), [f"{axis}rotation" for axis in order]
        if sliding or not joint:
            shift, channels = rng.normal(size=(frames, 3)), ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(shift)
        columns.append(angles)
        lines += [f"{'JOINT' if joint else 'ROOT'} bone {joint}", "{", "\tOFFSET " + " ".join(map(str, offset))]
        lines += [f"\tCHANNELS {len(channels)} {' '.join(channels)}"]
        places.append(places[-1] + turn.apply(shift))
        turn = turn * Rotation.from_euler("".join(order), angles, degrees=True)
    lines += ["End Site {", "OFFSET 0 1 0 }", *"}" * len(orders), "MOTION", f"Frames: {frames}", "Frame Time: 0.0083"]
    lines += [" ".join(map(str, row)) for row in np.hstack(columns)]
    return "\n".join(lines) + "\n", np.stack([*places[1:], places[-1] + turn.apply([0, 1, 0])], 1)


def trc_text(motion, names):
    lines = ["PathFileType\t4", "DataRate\tNumFrames\tNumMarkers\tUnits", f"30\t{len(motion)}\t{len(names)}\tm"]
    lines += ["Frame#\tTime\t" + "\t\t\t".join(names), "\t\tX1\tY1\tZ1", ""]
    rows = ("\t".join(map(str, [i + 1, i / 30, *pose.ravel()])).replace("nan", "") for i, pose in enumerate(motion))
    return "\n".join([*lines, *rows]) + "\n"


def write_c3d(path, motion, names):
    stored = ezc3d.c3d()
    for key, value in {"RATE": [30], "LABELS": names, "UNITS": ["m"]}.items():
        stored["parameters"]["POINT"][key]["value"] = value
    stored["data"]["points"] = np.concatenate([motion.T, np.ones_like(motion.T[:1])]).astype(float)
    stored.write(str(path))


@pytest.fixture(scope="module")
def takes(corpus, tmp_path_factory):
    folder, recording = tmp_path_factory.mktemp("takes"), corpus.takes[0].recording
    motion, names = recording.positions[0, :40], list(recording.skeleton.joints)
    (folder / "a.bvh").write_text(bvh_chain(["ZXY"] * 3, False, np.random.default_rng(0), 40)[0])
    (folder / "b.trc").write_text(trc_text(motion, names))
    write_c3d(folder / "c.c3d", motion, names)
    np.save(folder / "d.npy", motion)
    np.savez_compressed(folder / "e.npz", positions=motion, fps=30, joint_names=names, units="metres")
    return folder


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


@given(
    orders=st.lists(st.permutations("XYZ"), min_size=1, max_size=5),
    sliding=st.booleans(),
    newline=st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
)
def test_bvh_positions_match_scipy(scratch, orders, sliding, newline):
    text, expected = bvh_chain(orders, sliding, np.random.default_rng(len(orders)))
    (scratch / "a.bvh").write_text(text.replace("\n", newline), "utf-8-sig", newline="")
    raw = read_raw(scratch / "a.bvh")
    assert (raw.fps, raw.parents) == (120, tuple(range(-1, len(orders))))
    np.testing.assert_allclose(raw.positions[0], expected, atol=1e-4)


@given(lost=st.lists(st.booleans(), min_size=12, max_size=12), comma=st.booleans())
def test_a_blank_trc_marker_shifts_nothing(scratch, lost, comma):
    motion = np.random.default_rng(0).normal(size=(4, 3, 3)).astype(np.float32)
    motion[np.reshape(lost, (4, 3))] = np.nan
    (scratch / "a.trc").write_text(trc_text(motion, ["a", "b b", "c"]).replace(".", "," if comma else "."))
    np.testing.assert_array_equal(read_raw(scratch / "a.trc").positions[0], motion)


@pytest.mark.parametrize("name", ["b.trc", "c.c3d", "e.npz"])
def test_each_format_gives_back_the_motion(corpus, takes, name):
    np.testing.assert_allclose(
        acton.load(takes / name).positions, corpus.takes[0].recording.positions[:, :40], atol=1e-5
    )
    assert acton.load(takes / name, fps=50).fps == 50


def test_subjects_of_one_capture_are_people(corpus, scratch):
    recording = corpus.takes[0].recording
    motion, names = recording.positions[0, :20], recording.skeleton.joints
    labels = [*(f"Ann:{name}" for name in names), *(f"Ben:{name}" for name in names[::-1]), "Ball:top"]
    write_c3d(scratch / "two.c3d", np.concatenate([motion, motion[:, ::-1] + 1, motion[:, :1]], 1), labels)
    np.testing.assert_allclose(acton.load(scratch / "two.c3d").positions, [motion, motion + 1], atol=1e-5)


@pytest.mark.parametrize("name", ["a.bvh", "b.trc", "c.c3d", "d.npy", "e.npz"])
@given(share=st.floats(0, 0.9), foreign=st.sampled_from([b"", b"", b"<html>", b"\xff\xd8\xff"]))
def test_a_truncated_empty_or_foreign_file_gets_one_line(takes, scratch, name, share, foreign):
    whole = (takes / name).read_bytes()
    (scratch / name).write_bytes(foreign * 200 or whole[: int(share * len(whole))])
    with pytest.raises(ActonError, match=rf"\A[^\n]*{name}: [^\n]+\Z"):
        acton.load(scratch / name, fps=30)


@pytest.mark.parametrize("name", ["a.bvh", "b.trc", "c.c3d", "d.npy", "e.npz"])
@given(place=st.integers(0, 700), junk=st.sampled_from([b"", b"}", b"\n", b"\t", b"9e99", b"x", b"\0"]))
def test_a_damaged_header_never_crashes(takes, scratch, name, place, junk):
    whole = (takes / name).read_bytes()
    (scratch / name).write_bytes(whole[:place] + junk + whole[place + 1 :])
    with suppress(ActonError):
        acton.load(scratch / name, fps=30)


def test_ragged_pickled_and_oversized_files_name_the_cause(takes, scratch):
    text = (takes / "a.bvh").read_text()
    (scratch / "ragged.bvh").write_text(text.replace("0.0083\n", "0.0083\n1 "))
    (scratch / "huge.bvh").write_text(text.replace("Frames: 40", "Frames: 4000000000"))
    np.save(scratch / "objects.npy", np.array([[1], [1, 2]], object))
    np.savez(scratch / "objects.npz", positions=np.array([{}], object))
    causes = {
        "ragged.bvh": "line 22 has 13 values",
        "huge.bvh": "limit",
        "objects.npy": "pickled",
        "objects.npz": "pickled",
    }
    for name, cause in causes.items():
        with pytest.raises(ActonError, match=cause):
            acton.load(scratch / name, fps=30)


@pytest.mark.parametrize("name", REAL)
def test_real_files_are_people_and_tokenize(shared, tokenizer, name):
    recording = acton.load(shared / "data/formats" / name)
    assert (recording.frames, recording.fps, recording.source.up) == REAL[name]
    assert misfit(sampled(recording.positions), recording.skeleton) < 0.2 and not recording.source.mirrored
    assert np.linalg.norm(np.diff(recording.positions[0, :12], axis=0), axis=-1).mean(1).max() * recording.fps < 5
    assert tokenizer.tokenize(recording)["end"].max() == recording.frames


def test_inspect_shows_an_unknown_rate_without_importing_torch(takes):
    code = "import sys, acton_platform.cli.app as c; c.app(standalone_mode=False); assert 'torch' not in sys.modules"
    printed = subprocess.check_output([sys.executable, "-c", code, "inspect", takes / "d.npy", "--json"])
    expected = {"frames": 40, "fps": None, "joints": 17, "people": 1, "dims": 3, "units": "m", "up": "y"}
    assert json.loads(printed).items() >= (expected | {"layout": "coco17", "format": "npy"}).items()


def test_inspect_draws_a_folder_and_starts_its_index_once(takes, tmp_path):
    for name in ("b.trc", "d.npy"):
        (tmp_path / name).write_bytes((takes / name).read_bytes())
    words = ["inspect", str(tmp_path), "fps=25", "--write-index", "--draw", str(tmp_path / "poses.png")]
    assert CliRunner().invoke(app, words).exit_code == 0
    assert (tmp_path / "poses.png").read_bytes().startswith(b"\x89PNG")
    assert [(take.name, take.recording.fps) for take in acton.load_corpus(tmp_path)] == [("b", 30), ("d", 25)]
    assert "exists already" in str(CliRunner().invoke(app, words).exception)
    (tmp_path / "b.trc").write_text("junk")
    result = CliRunner().invoke(app, ["inspect", str(tmp_path)])
    assert (result.exit_code, "coco17" in result.stdout, "b.trc: not a whole TRC" in result.stderr) == (1, True, True)
