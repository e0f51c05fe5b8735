"""Video as phones and editors save it."""

import os
import shutil
from contextlib import nullcontext
from itertools import chain, pairwise

import numpy as np
import pytest

import acton
from acton.caches import POSES
from acton.motion.body import Body
from acton.motion.proportions import core_body
from acton.progress import showing_progress
from acton.readers.formats import find_motion
from acton.writers.formats import write_motion
from benchmarks.takes import write_bvh
from benchmarks.videos import COPIES, PORTRAIT, make_video, tag_turn


def joints(recording, person=0):
    return core_body(recording.pixels()[person], recording.skeleton)


def pixels_apart(one, other):
    return np.nanmedian(np.linalg.norm(one - other, axis=-1))


def test_poses_are_in_the_pictures_pixels(squatter):
    assert (squatter.positions.shape, squatter.fps, squatter.source.format) == ((1, 30, 33, 2), 30, "video")
    head, hips = joints(squatter)[:, 0], joints(squatter)[:, [7, 10]].mean(1)
    assert abs(head[0, 0] - 280) < 25 and head[0, 1] < 100  # he starts upright, left of the middle
    assert hips[-1, 1] - hips[0, 1] > 70


def test_two_performers_come_before_an_onlooker(clips):
    recording = acton.load(clips / "two_people.mp4")
    assert recording.positions.shape[:2] == (2, 100) and recording.fps == 60
    front, behind = (joints(recording, person)[:, [7, 10]].mean(1) for person in (0, 1))
    # The onlooker stands at x = 80.
    assert (np.abs(front - [770, 1330]) < 120).all() and (np.abs(behind - [500, 770]) < 150).all()


@pytest.mark.parametrize(
    ("stored", "tag"),
    [
        ("transpose=clock", (0, -1, 1, 0)),
        ("transpose=cclock", (0, 1, -1, 0)),
        ("hflip,vflip", (-1, 0, 0, -1)),
        ("hflip", (-1, 0, 0, 1)),
    ],
)
def test_a_frame_is_turned_as_a_player_turns_it(squat, squatter, tmp_path, stored, tag):
    turned = make_video(tmp_path / "turned.mp4", "-i", squat, f"-frames:v 6 -vf {stored} -crf 15")
    tagged = tag_turn(turned, tag).rename(tmp_path / "IMG_1.MOV")
    assert pixels_apart(joints(acton.load(tagged)), joints(squatter)[:6]) < 3


@pytest.mark.parametrize(
    ("name", "options", "scale"),
    [
        ("a.webm", "-c:v libvpx -deadline realtime -b:v 2M", 1),
        ("a.avi", "-c:v mpeg4 -q:v 2 -bf 2", 1),
        ("b.avi", "-c:v libx264 -preset veryfast -bf 2", 1),
        ("c.avi", "-c:v mjpeg -q:v 2", 1),
        ("narrow.mkv", "-vf scale=480:360", 1),
        ("hdr.mov", "-pix_fmt yuv420p10le -color_trc arib-std-b67 -color_primaries bt2020 -colorspace bt2020nc", 1),
        ("4k.mp4", "-vf scale=3840:2160:flags=fast_bilinear", 6),
    ],
)
def test_other_containers_and_pictures_give_the_same_poses(squat, squatter, tmp_path, name, options, scale):
    recording = acton.load(make_video(tmp_path / name, "-i", squat, "-frames:v 8", options))
    assert (recording.frames, recording.fps) == (8, 30) and not np.isnan(joints(recording)[:, 0]).any()
    assert pixels_apart(joints(recording) / scale, joints(squatter)[:8]) < 4


def test_a_variable_rate_keeps_the_videos_own_times(squat, squatter, tmp_path, caplog):
    halved = r"-vf select=lt(n\,12)+mod(n\,2) -fps_mode passthrough -crf 15"
    recording = acton.load(make_video(tmp_path / "dark.mp4", "-i", squat, halved))
    assert (recording.frames, recording.fps) == (30, 30) and "frame rate varies" in caplog.text
    assert pixels_apart(joints(recording)[12:], joints(squatter)[12:]) < 4


def test_changed_copies_keep_nine_tenths_of_their_tokens(squat, corpus, tmp_path):
    tokenizer = acton.Tokenizer.fit(corpus, device="cpu", lexicon={"sizes": [25]})
    copies = {kind: make_video(tmp_path / f"{kind}.mp4", "-i", squat, change) for kind, change in COPIES.items()}
    tag_turn(copies["turned"], PORTRAIT)
    actons, *others = (tokenizer.transcript(acton.load(one), 25).actons for one in (squat, *copies.values()))
    assert min(np.mean(other == actons) for other in others) >= 0.9


def test_a_trimmed_copy_starts_where_its_edit_list_says(squat, squatter, tmp_path):
    recording = acton.load(make_video(tmp_path / "trimmed.mp4", "-ss 0.6 -i", squat, "-c copy"))
    assert recording.frames == 12 and pixels_apart(joints(recording), joints(squatter)[18:]) < 5


def test_slow_motion_is_read_at_its_true_speed_and_told_in_its_own_seconds(squat, tmp_path, corpus):
    tags = "-movflags use_metadata_tags -metadata com.android.capture.fps=30"
    slow = make_video(tmp_path / "slow.mp4", "-itsscale 4 -i", squat, "-c copy", tags)
    recording = acton.load(slow)
    assert (recording.fps, recording.playback_fps) == (30, 7.5)
    assert acton.load(f"{slow}@0-2").frames == 15
    tokenizer = acton.Tokenizer.fit(corpus, method="raw", dims=2, device="cpu", lexicon={"sizes": [5]})
    assert tokenizer.tokenize(slow)["end_seconds"].max() == 4
    assert acton.SearchIndex.build(tokenizer, slow).search(squat, 1)["end_seconds"][0] > 3


def test_cuts_and_absences_break_the_motion_of_one_person(squat, clips, tmp_path):
    shots = (
        "[0]trim=end_frame=12,split[a][c];[1]fps=30,trim=end_frame=12,scale=202:360,pad=640:360:400,setsar=1[b];"
        "color=gray:640x360:30,trim=end_frame=20[empty];[a][b][empty][c]concat=4"
    )
    edited = make_video(
        tmp_path / "cut.mp4", "-i", squat, "-i", clips / "balance_camera1.mp4", "-filter_complex", shots
    )
    recording = acton.load(edited)
    assert recording.people == 1 and recording.cuts == (12, 24, 44)
    stretches = Body.fitting([recording], "core", 30, 2, repair=True).stretches(recording)
    assert [(stretch.start, stretch.end) for stretch in stretches] == [(0, 12), (12, 24), (44, 56)]
    assert recording.between(10, 30).cuts == (2, 14) and acton.load(edited).cuts == recording.cuts
    assert acton.load(acton.export(recording, tmp_path / "poses.csv")[0]).cuts == recording.cuts


def test_an_interrupted_video_resumes_to_the_same_poses_on_any_number_of_cores(
    squat, tmp_path, monkeypatch, pose_model
):
    from acton.video import estimation, weights

    monkeypatch.setattr(estimation, "SHORTEST_PART", 10)
    video = make_video(tmp_path / "long.mp4", "-stream_loop 1 -i", squat, "-g 10 -bf 2 -x264-params open-gop=1")

    def interrupt(done, total):
        if done > 20:
            raise KeyboardInterrupt

    def start_afresh(name, cores):
        monkeypatch.setenv("ACTON_CACHE", str(tmp_path / name))
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        weights.fetch_pose_model(str(pose_model))

    start_afresh("interrupted", "1")
    with pytest.raises(KeyboardInterrupt), showing_progress(lambda title: nullcontext(interrupt)):
        acton.load(video)
    kept = {entry.path: entry.path.stat().st_ino for entry in POSES.entries()}
    resumed = acton.load(video)
    assert len(kept) >= 3 and all(path.stat().st_ino == inode for path, inode in kept.items())
    shutil.rmtree(weights.model_folder())  # what is cached needs no model, even under another name and other hints
    video = video.rename(tmp_path / "moved.mp4")
    assert acton.load(video, person=0).fingerprint == resumed.fingerprint
    start_afresh("whole", "3")
    assert acton.load(video).fingerprint == resumed.fingerprint and not np.isnan(joints(resumed)[:, 0]).any()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", "-preset veryfast -x264-params open-gop=1"),
        ("a.mkv", "-preset veryfast"),
        ("browser.webm", "-c:v libvpx -deadline realtime -live 1"),
        ("a.avi", "-c:v mpeg4"),
    ],
)
def test_a_part_decodes_to_the_frames_that_the_whole_has(pose_model, tmp_path, name, options):
    from acton.video.container import decoded_frames, open_video, read_timeline

    timeline = read_timeline(
        video := make_video(tmp_path / name, "-f lavfi -i testsrc2=64x48:30000/1001:2 -g 12", options)
    )

    def decoded(start, end):
        with open_video(video) as opened:
            return [
                (number, frame.to_ndarray().sum()) for number, frame in decoded_frames(*opened, timeline, start, end)
            ]

    parts = [decoded(*span) for span in pairwise([*timeline.keyframes, 60])]
    assert len(parts) > 3 and sum(map(len, parts)) == 60 and [*chain(*parts)] == decoded(0, 60)
    assert timeline.is_even and timeline.fps == pytest.approx(29.97, abs=0.01)


def test_someone_whom_the_detector_misses_is_followed_into_the_next_part(squat):
    from dataclasses import replace
    from threading import Event

    from acton.video.blazepose import BlazePose
    from acton.video.estimation import timeline_of
    from acton.video.parts import Part

    model, part = BlazePose(), Part(squat, timeline_of(squat), 0, 4, np.ones(30, bool), np.zeros(30, bool), 1, Event())
    found = part.find_poses(model, lambda frame: None)
    empty = replace(found, pose_frames=found.pose_frames[:0])
    assert not found.missed(found) and len(missed := empty.missed(found)) == 1
    assert part.with_people(model, empty, missed).pose_frames.tolist() == [0, 1, 2, 3]


def test_unusable_videos_each_get_one_line(squat, clips, tmp_path, capfd):
    make_video(tmp_path / "bars.mp4", "-f lavfi -i testsrc2=d=0.5")
    make_video(
        tmp_path / "room.mp4", "-i", clips / "balance_camera3.mp4", "-t 0.5 -vf crop=1088:700:0:1220,scale=544:-2"
    )
    make_video(tmp_path / "sound.mp4", "-f lavfi -i sine=d=0.5")
    (tmp_path / "half.mp4").write_bytes(squat.read_bytes()[:50_000])
    for name, options in (("copying.mp4", "-movflags faststart"), ("copying.mkv", "")):
        os.truncate(
            whole := make_video(tmp_path / name, "-stream_loop 3 -i", squat, "-c copy", options),
            whole.stat().st_size // 2,
        )
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile bars.mp4\n")
    noisy = bytearray(squat.read_bytes())
    noisy[2000:-5000] = np.random.default_rng(0).bytes(len(noisy) - 7000)
    (tmp_path / "noise.mp4").write_bytes(noisy)
    causes = {
        "bars.mp4": "nobody", "room.mp4": "nobody", "sound.mp4": "sound but no picture", "half.mp4": "damaged",
        "copying.mp4": "cut short: it has 2", "copying.mkv": "cut short: it has", "list.mp4": "no video at all",
        "noise.mp4": "damaged",
    }  # fmt: skip
    for name, cause in causes.items():
        with pytest.raises(acton.ActonError, match=rf"^{tmp_path / name}: [^\n]*{cause}[^\n]*\Z"):
            acton.load(tmp_path / name)
    assert not capfd.readouterr().err


def test_a_folder_mixes_videos_with_other_files(squat, corpus, tmp_path, caplog):
    for name in ("filmed.mp4", "captured.mov"):
        shutil.copy2(squat, tmp_path / name)
    write_bvh(tmp_path / "captured.bvh", 30)
    write_motion(corpus.takes[0].recording.between(0, 5), tmp_path / "composed.mp4")
    assert tmp_path / "composed.mp4" not in find_motion(tmp_path)
    formats = {take.name: take.recording.source.format for take in acton.load_corpus(tmp_path)}
    assert formats == {"captured": "bvh", "filmed": "video"} and "captured.mov: this video was passed" in caplog.text
