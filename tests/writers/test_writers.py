import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

import acton
from acton import ActonError
from acton.motion.geometry import turned
from acton.motion.recording import Recording, Source
from acton.motion.skeleton import CORE_JOINTS, Skeleton
from acton.readers.bvh import read_bvh
from acton.writers import bvh
from acton.writers.animation import GIF_PIXELS, GIF_RATE, MP4_PIXELS, MP4_RATE, pictures
from acton.writers.formats import write_motion
from benchmarks.takes import write_bvh as write_take
from support import limb_degrees, require_program


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    path = tmp_path_factory.mktemp("take") / "take.bvh"
    return replace(acton.load(write_take(path, 60)), source=Source())  # without its rig


@given(st.integers(2, 12), st.integers(0, 1000), st.booleans())
def test_any_tree_reads_back_from_bvh(tmp_path_factory, joints, seed, along_axes):
    """Bones along the axes meet gimbal lock, and point straight back."""
    rng, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "tree.bvh"
    parents = [-1, *(int(rng.integers(joint)) for joint in range(1, joints))]
    poses = rng.normal(size=(5, joints, 3))
    if along_axes:
        poses = np.r_[np.eye(3), -np.eye(3)][rng.integers(6, size=(5, joints))]
    poses *= np.r_[[[0.5], [0.5]], rng.choice([0, 0.1, 0.5], (joints - 2, 1))] / np.linalg.norm(
        poses, axis=-1, keepdims=True
    )
    for joint in range(1, joints):
        poses[:, joint] += poses[:, parents[joint]]
    core = tuple((index % joints,) for index in range(len(CORE_JOINTS)))
    names = tuple(f"j{joint}" for joint in range(joints))
    write_motion(Recording("", poses[None].astype(np.float32), Skeleton(names, tuple(parents), core), 25), path)
    back = read_bvh(path)
    assert back.fps == 25
    np.testing.assert_allclose(
        back.positions[0][:, [back.joints.index(name) for name in names]], 100 * poses, atol=0.01
    )


def test_bvh_is_plain_whatever_the_joints_are_called(take, tmp_path):
    names = ("a b", "a{b", "", "End Site\n}", *take.skeleton.joints[4:])
    write_motion(replace(take, skeleton=replace(take.skeleton, joints=names)), path := tmp_path / "odd.bvh")
    lines = [line.split() for line in path.read_text().partition("MOTION")[0].splitlines()]
    titles = [line for line in lines if line[0] in ("ROOT", "JOINT")]
    assert {len(title) for title in titles} == {2} and len({title[1] for title in titles}) == len(titles)
    assert [line[1] for line in lines if line[0] == "CHANNELS"] == ["6"] + ["3"] * (len(titles) - 1)
    assert read_bvh(path).positions.shape[1] == 60


def test_angles_do_not_wrap_as_the_body_spins(take, tmp_path, monkeypatch):
    monkeypatch.setattr(bvh, "BLOCK_FRAMES", 16)
    poses = turned(take.positions, np.linspace(0, 4 * np.pi, 60)).astype(np.float32)
    write_motion(replace(take, positions=poses), path := tmp_path / "spin.bvh")
    angles = np.loadtxt(path.read_text().splitlines()[-60:])[:, 3:]
    assert np.abs(np.diff(angles, axis=0)).max() < 30 and np.ptp(angles[:, 2]) > 680


def test_bones_that_stretch_get_their_median_lengths(corpus, tmp_path, caplog):
    write_motion(noisy := corpus.takes[0].recording, tmp_path / "noisy.bvh")
    assert limb_degrees(acton.load(tmp_path / "noisy.bvh"), noisy).max() < 0.01 and "median lengths" in caplog.text


def test_a_gif_plays_the_pictures_in_real_time(take, tmp_path):
    write_motion(take, tmp_path / "take.gif")
    with Image.open(tmp_path / "take.gif") as gif:
        assert gif.info["loop"] == 0
        shown = [(np.array(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)]
    drawn = [np.array(picture.convert("RGB")) for picture in pictures(take, GIF_PIXELS, GIF_RATE)]
    np.testing.assert_array_equal([frame for frame, _ in shown], drawn)
    assert sum(duration for _, duration in shown) == 1000 and (drawn[0] != drawn[-1]).any()
    # The figure faces the camera, so its left is on the right.
    blue, orange = (np.nonzero((drawn[0] == colour).all(-1))[1].mean() for colour in ([0, 114, 178], [213, 94, 0]))
    assert blue > orange


def test_an_mp4_plays_the_pictures(take, tmp_path):
    ffmpeg, path = require_program("ffmpeg"), tmp_path / "-a take:1.mp4"
    write_motion(take, path)
    decoded = subprocess.check_output([ffmpeg, "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"])
    shown = np.frombuffer(decoded, np.uint8).reshape(MP4_RATE, MP4_PIXELS, MP4_PIXELS, 3)[-1].astype(int)
    drawn = np.array([*pictures(take, MP4_PIXELS, MP4_RATE)][-1].convert("RGB"))
    assert np.abs(shown - drawn)[drawn.min(-1) == 0].mean() < 30


def test_a_missing_or_failing_ffmpeg_is_explained(take, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ActonError, match=r"take\.mp4: MP4 needs the ffmpeg program"):
        write_motion(take, tmp_path / "take.mp4")
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\necho no encoder >&2\nexit 1\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    with pytest.raises(ActonError, match=r"take\.mp4: ffmpeg failed: no encoder"):
        write_motion(take, tmp_path / "take.mp4")
    assert [path.name for path in tmp_path.iterdir()] == ["ffmpeg"]
