"""The length and the frame numbers of TRC, C3D and NPZ files, and TRC files that were saved again."""

import csv
import os
import struct

import ezc3d
import numpy as np
import pytest

import acton
from acton import ActonError
from acton.motion.layouts import ORDERS
from acton.readers.formats import read_raw

NAMES = ORDERS["coco17"].joints
KEPT = np.r_[:10, 40:60]


def trc_rows(motion, frames, numbers=None, promised=None):
    return [
        ["PathFileType", 4, "(X/Y/Z)", "take 1.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [30.0, 30.0, promised or len(frames), len(NAMES), "m"],
        ["Frame#", "Time", *(cell for name in NAMES for cell in (name, "", ""))],
        ["", "", *(f"{axis}{number + 1}" for number in range(len(NAMES)) for axis in "XYZ")],
        [],
        *(
            [number, f"{frame / 30:.3f}", *("" if np.isnan(x) else x for x in motion[frame].ravel())]
            for frame, number in zip(frames, frames + 1 if numbers is None else numbers, strict=True)
        ),
    ]


def save(path, rows, delimiter="\t", **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter, **dialect).writerows(rows)
    return path


def with_gap(motion):
    expected = np.full_like(motion, np.nan)
    expected[KEPT] = motion[KEPT]
    return [expected]


@pytest.mark.parametrize("promised", [30, 60])
@pytest.mark.parametrize("numbers", [KEPT + 700, np.arange(30)], ids=["numbers skip", "only times skip"])
def test_skipped_trc_frames_are_a_gap(tmp_path, body, promised, numbers):
    raw = read_raw(save(tmp_path / "a.trc", trc_rows(body("coco17"), KEPT, numbers, promised)))
    np.testing.assert_array_equal(raw.positions, with_gap(body("coco17")))


@pytest.mark.parametrize("beside", [{"frames": KEPT + 5, "fps": 30}, {"time_ms": KEPT * 1000 / 30}])
def test_skipped_npz_frames_are_a_gap(tmp_path, body, beside):
    np.savez(tmp_path / "a.npz", positions=body("coco17")[KEPT], **beside)
    raw = read_raw(tmp_path / "a.npz")
    np.testing.assert_array_equal(raw.positions, with_gap(body("coco17")))
    assert raw.fps == 30


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(("delimiter", "mark"), [("\t", "."), (",", "."), (";", ","), (",", ","), ("\t", ",")])
def test_a_trc_from_a_spreadsheet_reads_like_the_clean_one(tmp_path, body, quoting, delimiter, mark):
    motion = body("coco17")
    motion[3, 0] = motion[4, -1] = np.nan
    rows = [["Walk, second try"], *trc_rows(motion, np.arange(60)), [], []]
    padded = [[str(cell).replace(".", mark) for cell in row] + [""] * (54 - len(row)) for row in rows]
    raw = read_raw(save(tmp_path / "a.trc", padded, delimiter, quoting=quoting))
    assert (raw.joints, raw.fps, raw.units) == (NAMES, 30, "m")
    np.testing.assert_array_equal(raw.positions, [motion])


def test_a_bad_trc_gets_its_line(tmp_path, body):
    path = save(tmp_path / "a.trc", trc_rows(body("coco17"), np.array([0, 1, 2, 1])))
    with pytest.raises(ActonError, match="line 10 repeats the frame of line 8"):
        read_raw(path)
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"nose", b"nos\xe9"))
    with pytest.raises(ActonError, match="line 4 is not UTF-8 text; save it as UTF-8"):
        read_raw(path)
    path.write_bytes(whole)
    os.truncate(path, 2**31)
    with pytest.raises(ActonError, match="line 11 is longer than the limit"):
        read_raw(path)


def test_a_trc_of_pixels_is_2d(tmp_path, body):
    flat = body("coco17") * [300, -300, 0] + [900, 900, 0]
    recording = acton.load(save(tmp_path / "a.trc", trc_rows(flat, np.arange(60))))
    assert (recording.dims, recording.source.up) == (2, "-y")


def write_c3d(path, motion, parameters, processor="intel", scale=-1.0):
    """With NaN as a negative residual, an analog sample after each frame, and zeros to fill the last block."""
    order = ">" if processor == "mips" else "<"

    def packed(values, kind):
        if kind == "f4" and processor == "dec":
            return (np.array(values, "<f4").ravel() * 4).view("<u2").reshape(-1, 2)[:, ::-1].tobytes()
        return np.array(values).astype(order + kind).tobytes()

    def record(group, name, rest):
        return struct.pack("2b", len(name), group) + name.encode() + packed(len(rest) + 2, "u2") + rest

    frames, markers, _ = motion.shape
    section = bytes([1, 0x50, 1, {"intel": 84, "dec": 85, "mips": 86}[processor]])
    section += record(-1, "POINT", b"\0") + record(-2, "TRIAL", b"\0")
    section += record(1, "LABELS", struct.pack("b3B", -1, 2, 1, markers) + b"abc"[:markers] + b"\0")
    for name, values in parameters.items():
        kind = "f4" if isinstance(values[0], float) else "u2"
        described = bytes([int(kind[1]), 1, len(values)]) + packed(values, kind) + b"\0"
        section += record(2 if "FIELD" in name else 1, name, described)
    header = bytes([2, 0x50]) + packed([markers, 1, 1, min(frames, 65535), 0], "u2") + packed(scale, "f4")
    header += packed([3, 1], "u2") + packed(100, "f4")
    points = np.concatenate([np.nan_to_num(motion) / abs(scale), -1.0 * np.isnan(motion[..., :1])], -1)
    data = packed(np.c_[points.reshape(frames, -1), np.ones(frames)], "f4" if scale < 0 else "i2")
    path.write_bytes(header.ljust(512, b"\0") + section.ljust(512, b"\0") + data + bytes(-len(data) % 512))
    return path


def marker_paths(frames):
    motion = np.random.default_rng(0).integers(-999, 999, (frames, 2, 3)) / 2
    motion[3, 1] = np.nan
    return motion


TRIAL = {"ACTUAL_START_FIELD": [1, 0], "ACTUAL_END_FIELD": [70_000 - 65_536, 1]}


@pytest.mark.parametrize(
    "stated",
    [{"FRAMES": [65_535]} | TRIAL, {"FRAMES": [70_000 - 65_536]} | TRIAL, {"FRAMES": [70_000.0]},
     {"FRAMES": [65_535], "LONG_FRAMES": [70_000.0]}, {"FRAMES": [65_535]}],
)  # fmt: skip
def test_a_c3d_of_more_frames_than_its_header_can_count(tmp_path, stated):
    path = write_c3d(tmp_path / "a.c3d", marker_paths(70_000), stated)
    raw = read_raw(path)
    np.testing.assert_array_equal(raw.positions, [marker_paths(70_000)])
    assert bool(raw.notes) == (stated == {"FRAMES": [65_535]})
    if not raw.notes:
        os.truncate(path, path.stat().st_size - 5000)
        with pytest.raises(ActonError, match="cut short"):
            read_raw(path)


@pytest.mark.parametrize("scale", [-1.0, 0.5])
@pytest.mark.parametrize("processor", ["intel", "dec", "mips"])
def test_each_kind_of_c3d_number_in_a_cropped_take(tmp_path, processor, scale):
    stated = {"FRAMES": [20], "ACTUAL_START_FIELD": [1, 0], "ACTUAL_END_FIELD": [900, 0]}
    raw = read_raw(write_c3d(tmp_path / "a.c3d", marker_paths(20), stated, processor, scale))
    np.testing.assert_array_equal(raw.positions, [marker_paths(20)])
    assert (raw.joints, raw.fps) == (("a", "b"), 100)


def test_a_real_c3d_matches_ezc3d(shared):
    path = shared / "data/formats/c3d/Qualisys.c3d"
    np.testing.assert_allclose(read_raw(path).positions[0], ezc3d.c3d(str(path))["data"]["points"][:3].T, atol=1e-3)
