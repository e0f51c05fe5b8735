import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acton.errors import ActonError
from acton.readers import table_columns
from acton.readers.formats import read_raw

NAMES = ("nose", "left_hip", "right_hip", "thorax", "left_foot_index")
POSES = np.random.default_rng(0).uniform(1, 2, (120, 33, 3)).round(4).astype(np.float32)


def table(spelling="{j}_{a}", joints=NAMES, poses=POSES, axes="xyz", **before):
    columns = {
        spelling.format(j=joint, a=axis, A=axis.upper()): poses[:, at, "xyz".index(axis)]
        for at, joint in enumerate(joints)
        for axis in axes
    }
    return pd.DataFrame(before | columns)


def read(folder, written, **options):
    text = written if isinstance(written, str) else written.to_csv(index=False, **options)
    (folder / "take.csv").write_text(text, encoding="utf-8", newline="")
    return read_raw(folder / "take.csv")


@pytest.mark.parametrize(
    "spelling",
    [
        "{j}_{a}", "{j}.{A}", "{j} {A} (mm)", "{j}{A}", "{a}_{j}", "{A}{j}", "{j}[{a}]", "{j}_pos_{a}",
        "{j}.{A}position", "{j}_{a}_cm", "PoseLandmark.{j}_{a}", "{j}:{a}",
    ],
)  # fmt: skip
def test_spellings_of_named_joints(tmp_path, spelling):
    raw = read(tmp_path, table(spelling, index=range(120), nose_rot_x=0, nose_rot_y=0, nose_rot_z=0, note="max"))
    assert raw.joints == NAMES and raw.units == next((unit for unit in ("mm", "cm") if unit in spelling), None)
    np.testing.assert_array_equal(raw.positions[0], POSES[:, :5])


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("spelling", ["L{j}_{a}", "{a}{j}", "{a}_{j}", "landmark_{j}_{a}", "pose_{a}{j}", "{j}_{a}"])
def test_numbered_joints_go_by_their_numbers_and_doubtful_ones_are_missing(tmp_path, spelling, first):
    written = table(spelling, range(first, first + 33))
    written[spelling.format(j=first + 2, a="visibility")] = [0.01] + [0.9] * 119
    written[spelling.format(j=first + 3, a="visibility")] = 0
    raw, expected = read(tmp_path, written.sort_index(axis=1)), POSES.copy()
    expected[0, 2] = np.nan
    assert raw.joints is None
    np.testing.assert_array_equal(raw.positions[0], expected)


def test_mediapipe_with_hands_or_with_some_landmarks_only(tmp_path):
    holistic = pd.concat([table("left_hand_{j}_{a}", range(21)), table("pose_{j}_{a}", range(33))], axis=1)
    np.testing.assert_array_equal(read(tmp_path, holistic).positions[0], POSES)
    raw = read(tmp_path, table("L{j}_{a}", range(33)).drop(columns=[f"L{j}_{a}" for j in range(1, 11) for a in "xyz"]))
    assert raw.layout == "mediapipe" and np.isnan(raw.positions[0, :, 1:11]).all()
    np.testing.assert_array_equal(raw.positions[0, :, 11:], POSES[:, 11:])


def test_names_above_the_axes_and_units_below(tmp_path):
    text = "scorer,a,a,a,a,a,a\nFrame,hip,,knee,,toe,\n,x,y,x,y,x,y\n,cm,cm,cm,cm,cm,cm\n5,1,2,3,4,5,6\n7,1,2,3,4,5,9\n"
    raw = read(tmp_path, text)
    assert (raw.joints, raw.units, raw.positions.shape) == (("hip", "knee", "toe"), "cm", (1, 3, 3, 2))


@given(
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
    st.sets(st.integers(1, 18)),
    st.sampled_from(["xy", "xyz"]),
    st.booleans(),
    st.booleans(),
)
def test_round_trip_in_blocks_of_any_kind(tmp_path_factory, marks, lost, axes, numbered, blank_lines):
    poses = POSES[:20, :5].copy()
    poses[list(lost)] = np.nan
    written = table(poses=poses, axes=axes, **({"frame": range(7, 27)} if numbered else {}))
    text = "Take 1\n" + written.to_csv(index=False, sep=marks[0], decimal=marks[1])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table_columns, "BLOCK_CHARACTERS", 300)
        raw = read(tmp_path_factory.getbasetemp(), text.replace("\n", "\n\n", 9 * blank_lines))
    np.testing.assert_array_equal(raw.positions[0], poses[..., : len(axes)])


@pytest.mark.parametrize("fps", [24, 29.97, 60, 100, 120])
@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("time", lambda t: t.round(3)),
        ("Time (s)", lambda t: t.round(2)),
        ("timestamp", lambda t: 1.7e12 + (t * 1000).round()),
        ("timestamp_us", lambda t: (t * 1e6).round()),
        ("Time", lambda t: pd.Timestamp("2024-01-01 23:59:58.0001") + pd.to_timedelta(t.round(5), "s")),
    ],
)
def test_a_time_column_gives_the_rate(tmp_path, fps, name, written):
    raw = read(tmp_path, table(poses=np.tile(POSES, (5, 1, 1)), **{name: written(np.arange(600) / fps)}))
    assert raw.positions.shape[1] == 600 and raw.fps == pytest.approx(fps, abs=0.031 if "(s)" in name else 0.002)


def test_dropped_frames_are_gaps_and_a_count_is_no_time(tmp_path):
    raw = read(tmp_path, table(time=np.arange(120) / 30).drop(index=[10, 50, 51, 52]))
    assert raw.fps == 30 and np.flatnonzero(np.isnan(raw.positions[0, :, 0, 0])).tolist() == [10, 50, 51, 52]
    for step, fps in [(1, None), (2, None), (0.5, None), (5, None), (40, 25)]:
        assert read(tmp_path, table(time=np.arange(120) * step)).fps == fps
    assert read(tmp_path, table(time_ms=np.arange(120) * 2)).fps == 500


@pytest.mark.parametrize("left_out", [[], ["person"], ["frame"], ["frame", "time"]])
def test_rows_of_several_people(tmp_path, left_out):
    clock = {"frame": range(120), "time": np.arange(120) / 30}
    swaying = POSES[0] + POSES / 10
    both = pd.concat([table(poses=swaying + 9, person="b", **clock)[:80], table(poses=swaying, person="a", **clock)])
    both.iloc[0, both.columns.get_loc("person")] = "B "
    raw = read(tmp_path, both.sort_values("frame", kind="stable").drop(columns=left_out))
    assert len(raw.positions) == 2 and np.nanmax(raw.positions[0]) < 3 < np.nanmin(raw.positions[1])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,1,2,3,4,5,6\n1,1,2,3", "line 3 has 4 values, but the header names 7"),
        ("0,1,2,3,4,5,6,7", "line 2 has 8 values"),
        ("0,1,2,#DIV/0!,4,5,6", "line 2: b_x is '#DIV/0!'"),
        ("0,1,2,3,4,5,6\n1,1,2,3,4,5,6\n0,1,2,3,4,5,6", "line 4 repeats the frame of line 2"),
        ("0,1,2,3,4,5,6\n9000000,1,2,3,4,5,6", "one must be wrong"),
        ("0.5,1,2,3,4,5,6", "not a frame number"),
        ("", "no frames"),
    ],
)
def test_bad_rows_are_named(tmp_path, rows, message):
    with pytest.raises(ActonError, match=message):
        read(tmp_path, f"frame,a_x,a_y,b_x,b_y,c_x,c_y\n{rows}")
