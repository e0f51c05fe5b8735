"""Counting, on generated exercises whose repetitions are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import acton
from acton.corpora.corpus import Interval, Take
from acton.evaluation.counting import CountingConfig, joined_recordings, score_counting, share_in_bouts, true_bouts
from acton.motion.limbs import mirrored
from acton.motion.skeleton import CORE_JOINTS
from support import run_acton

HINTS = {"fps": 30, "joints": list(CORE_JOINTS), "units": "m", "up": "y", "mirrored": False}
ARM = np.array([[0.18, 1.4, 0], [0.2, 1.12, 0], [0.2, 0.87, 0.03]])
LEG = np.array([[0.1, 0.9, 0], [0.1, 0.49, 0.02], [0.1, 0.08, 0]])
STANDING = np.concatenate([[[0, 1.6, 0.03]], ARM, ARM * [-1, 1, 1], LEG, LEG * [-1, 1, 1]])


def rest(frames):
    return np.tile(STANDING, (frames, 1, 1))


def raised(limb, frames=60, radians=1.4):
    """The left arm or leg swings forward and back."""
    poses, root = rest(frames), {"arm": 1, "leg": 7}[limb]
    angles = radians * np.sin(np.pi * np.arange(frames) / frames)[:, None] ** 2
    lengths = STANDING[root, 1] - STANDING[root + 1 : root + 3, 1]
    poses[:, root + 1 : root + 3, 1] += lengths * (1 - np.cos(angles))
    poses[:, root + 1 : root + 3, 2] += lengths * np.sin(angles)
    return poses


def recorded(*parts):
    poses = np.concatenate(parts)
    return acton.load(poses + np.random.default_rng(0).normal(0, 0.004, poses.shape), **HINTS)


def test_exercises_in_a_row_with_drifting_tempo_and_rests():
    arms = [raised("arm", 50), raised("arm", 60), rest(120), raised("arm", 70), raised("arm", 85)]
    found = acton.count_repetitions(recorded(rest(40), *arms, rest(30), *[mirrored(raised("leg"))] * 3, rest(40)))
    assert found.bouts[["repetitions", "side"]].values.tolist() == [[4, "left"], [3, "right"]]
    np.testing.assert_allclose(found.table["start"], [40, 90, 270, 340, 455, 515, 575], atol=9)
    np.testing.assert_allclose(found.table["turn_seconds"][:4] * 30, [65, 120, 305, 382], atol=4)


def test_alternating_sides_count_as_one_cycle():
    found = acton.count_repetitions(recorded(rest(30), *[raised("leg"), mirrored(raised("leg"))] * 4, rest(30)))
    assert found.bouts[["repetitions", "side"]].values.tolist() == [[4, "left"]]


def test_a_shallow_repetition_stands_out():
    table = acton.count_repetitions(recorded(*(raised("arm", radians=r) for r in (1.4, 1.4, 1, 1.4, 1.4)))).table
    np.testing.assert_allclose(table["amplitude"], [1, 1, np.sin(0.5) / np.sin(0.7), 1, 1], atol=0.05)
    assert table["departure"].idxmax() == 2 and table["joint"][2] == "left_wrist"


def test_a_tiring_set_stays_one_bout():
    found = acton.count_repetitions(recorded(*[raised("arm")] * 5, *[raised("arm", 80, 0.8)] * 2))
    assert found.bouts["repetitions"].tolist() == [7]


def test_heel_raises_are_counted_by_the_height_of_the_hips():
    rise = rest(45) + np.sin(np.arange(45) * np.pi / 45)[:, None, None] ** 2 * [0, 0.09, 0]
    assert acton.count_repetitions(recorded(rest(30), *[rise] * 6, rest(30))).bouts["repetitions"].tolist() == [6]


@pytest.mark.parametrize(("lost", "counts", "told"), [(25, [6], "interpolated"), (60, [3, 2], "may be missed")])
def test_only_a_long_gap_in_tracking_ends_a_bout(caplog, lost, counts, told):
    moves = [raised("arm") for _ in range(6)]
    moves[3][:lost] = np.nan
    assert acton.count_repetitions(recorded(*moves)).bouts["repetitions"].tolist() == counts and told in caplog.text


def test_repetitions_start_from_the_relaxed_pose_and_turn_in_the_middle_of_a_hold():
    up, down = np.split(raised("arm"), 2)
    held = np.concatenate([up, down[:1].repeat(60, 0), down])
    table = acton.count_repetitions(recorded(*[held] * 3, up)).table
    np.testing.assert_allclose(table["start"], [0, 120, 240], atol=6)
    np.testing.assert_allclose(table["turn_seconds"], [2, 6, 10], atol=0.1)


def test_another_movement_ends_a_bout():
    found = acton.count_repetitions(recorded(*[raised("arm")] * 3, raised("leg"), *[raised("arm")] * 4))
    assert found.bouts["repetitions"].tolist() == [3, 4]


def test_the_evaluation_cuts_joins_and_notices_wrong_counts():
    moves = {"arm": raised("arm"), "leg": raised("leg"), "other": mirrored(raised("arm"))}
    takes = [Take(replace(recorded(*[move] * 8), name=name), "p", label=name) for name, move in moves.items()]
    config = CountingConfig(draws=3, joined=2)

    def labelled(frames):
        spans = [Interval(start, start + frames, "") for start in range(0, 480, frames)]
        return true_bouts(takes, dict.fromkeys(moves, spans))

    assert [len(bouts) for _, bouts in joined_recordings(labelled(60), config, np.random.default_rng(0))] == [2, 1]
    scores, table = score_counting(labelled(60), config, 0)
    assert scores["exact"] == 1 and scores["start_error"] < 0.2 and len(table) == 9 and table["counted"].nunique() > 2
    assert score_counting(labelled(120), config, 0)[0]["within_one"] == 0
    medley = recorded(moves["leg"], moves["other"], *[moves["arm"]] * 3)
    assert share_in_bouts([Take(medley, intervals=tuple(Interval(at, at + 60, "") for at in range(0, 300, 60)))]) == 0.6


def test_a_long_rest_starts_another_bout_and_loses_no_repetition():
    found = acton.count_repetitions(recorded(*[raised("arm")] * 3, rest(3600), *[raised("arm")] * 2))
    assert found.bouts["repetitions"].tolist() == [3, 2]


@pytest.mark.parametrize("parts", [[rest(3)], [rest(900)], [raised("arm"), raised("leg"), mirrored(raised("arm"))]])
def test_what_does_not_repeat_gives_no_bout(parts):
    found = acton.count_repetitions(recorded(*parts))
    assert found.table.empty and found.bouts.empty


def test_an_example_is_counted_even_once_and_its_mirror_image_on_request():
    take = recorded(raised("leg"), raised("arm", 80), raised("leg"), mirrored(raised("arm")))
    example = recorded(raised("arm"))
    np.testing.assert_allclose(acton.count_repetitions(take, example).table["turn_seconds"], [100 / 30], atol=0.15)
    assert acton.count_repetitions(take, example, mirror=True).table["side"].tolist() == ["left", "right"]
    with pytest.raises(acton.ActonError, match="hardly moves"):
        acton.count_repetitions(take, recorded(rest(60)))


def test_the_command_writes_its_table_and_plot_and_leaves_out_a_bad_file(tmp_path):
    np.save(tmp_path / "take.npy", recorded(*[raised("arm")] * 3).positions[0])
    (tmp_path / "bad.npy").write_text("not an array")
    hints = ["fps=30", f"joints=[{','.join(CORE_JOINTS)}]"]
    done = run_acton("count", "take.npy", "bad.npy", *hints, "--out", "out.csv", "--plot", "out.svg", cwd=tmp_path)
    assert done.returncode == 1 and "bad.npy" in done.stderr and "take, bout 1: 3 repetitions" in done.stdout
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table)[:4] == ["name", "bout", "start", "end"] and len(table) == 3
    assert "wrist displacement" in (tmp_path / "out.svg").read_text()
