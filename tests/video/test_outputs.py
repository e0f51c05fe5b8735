"""The labelled video, subtitles, ELAN, exported poses and the report without a model."""

import shlex
import subprocess

import numpy as np
import pandas as pd
import pytest
from PIL import ImageColor
from pympi import Eaf
from typer.testing import CliRunner

import acton
from acton.colours import colour
from acton.motion.proportions import core_body
from acton.readers.formats import find_motion
from acton.report.names import lexicon_id
from acton_platform.cli.app import app
from benchmarks.videos import make_video, tag_turn
from support import require_program


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def succeed(*words):
    result = run(*words)
    assert result.exit_code == 0, (result.output, result.exception)
    return result.stdout


@pytest.fixture(scope="module")
def model(corpus, folder):
    acton.Tokenizer.fit(corpus, method="raw", dims=2, device="cpu", lexicon={"sizes": [25]}).save(folder / "model")
    return folder / "model"


def probe(video, stream, entries):
    options = f"-v error -select_streams {stream} -show_entries {entries} -of csv=p=0"
    return subprocess.check_output([require_program("ffprobe"), *options.split(), video], text=True).split()


def pictures(video):
    command = ["ffmpeg", "-v", "error", "-i", video, *"-fps_mode passthrough -f rawvideo -pix_fmt rgb24 -".split()]  # noqa: SIM905
    return np.frombuffer(subprocess.check_output(command), np.uint8).reshape(-1, 360, 640, 3).astype(int)


@pytest.mark.parametrize("sound", ["aac", "pcm_s16le"])
def test_the_labelled_video_is_upright_and_keeps_times_and_sound(model, squat, tmp_path, sound):
    uneven = r"-vf select=lt(n\,4)+mod(n\,3),transpose=clock -fps_mode passthrough -t 0.5"
    turned = make_video(tmp_path / "turned.mov", "-i", squat, "-f lavfi -i sine=d=0.5", uneven, f"-c:a {sound}")
    video = tag_turn(turned, (0, -1, 1, 0))
    succeed("tokenize", model, video, "--out", labelled := tmp_path / "labelled.mp4")
    times = [sorted(float(time.strip(",")) for time in probe(one, "v", "packet=pts_time")) for one in (video, labelled)]
    assert times[1] == pytest.approx(times[0], abs=1e-3) and labelled not in find_motion(tmp_path)
    assert float(probe(labelled, "a", "stream=duration")[0]) == pytest.approx(0.5, abs=0.05)
    before, after, recording = pictures(video)[-1], pictures(labelled)[-1], acton.load(video)
    assert np.abs(after - before)[:, 500:].mean() < 3
    x, y = core_body(recording.pixels()[0], recording.skeleton)[-1, [7, 8]].mean(0).round().astype(int)
    ink = ImageColor.getrgb(colour(acton.Tokenizer.load(model).tokenize(video)["acton"].iloc[-1]))
    on_thigh = [np.abs(each[y - 2 : y + 3, x - 2 : x + 3] - ink).max(-1).min() for each in (before, after)]
    assert on_thigh[1] < on_thigh[0] and np.abs(after - before)[y - 2 : y + 3, x - 2 : x + 3].max() > 40


def test_only_a_video_can_be_drawn_on_and_is_never_replaced(model, squat, corpus_folder, tmp_path):
    take = next(corpus_folder.rglob("*.npy"))
    assert "it is no video" in run("tokenize", model, take, "--out", tmp_path / "a.mp4").output
    assert "this is an input" in str(run("tokenize", model, squat, "--out", squat, "--overwrite").exception)
    assert "{name}.vtt" in str(run("tokenize", model, squat, take, "--out", tmp_path / "a.vtt").exception)
    assert not list(tmp_path.iterdir())


def test_subtitles_hold_names_as_text(tmp_path):
    rows = [("a", 3, "", 3661.5, 3662.0, 0), ("a", 7, "<b>hop</b> --> & turn", 0.0, 59.9996, 1)]
    segments = pd.DataFrame(rows, columns=["name", "acton", "acton_name", "start_seconds", "end_seconds", "person"])
    acton.write_segments(segments, tmp_path / "a.vtt")
    assert (tmp_path / "a.vtt").read_text() == (
        "WEBVTT\n\n00:00:00.000 --> 00:01:00.000\nperson 1: &lt;b&gt;hop&lt;/b&gt; --&gt; &amp; turn\n\n"
        "01:01:01.500 --> 01:01:02.000\nperson 0: acton 3\n"
    )
    assert probe(tmp_path / "a.vtt", "s", "packet=pts_time") == ["0.000000", "3661.500000"]
    with pytest.raises(acton.ActonError, match="of one recording"):
        acton.write_segments(segments.assign(name=["a", "b"]), tmp_path / "a.vtt")


def test_an_elan_file_links_its_video(model, squat, tmp_path):
    succeed("tokenize", model, squat, "--out", tmp_path / "notes" / "squat.eaf")
    (link,) = Eaf(str(tmp_path / "notes" / "squat.eaf")).get_linked_files()
    assert (link["MEDIA_URL"], link["MIME_TYPE"]) == (squat.as_uri(), "video/mp4")
    assert (tmp_path / "notes" / link["RELATIVE_MEDIA_URL"]).samefile(squat)


@pytest.mark.parametrize("suffix", [".npz", ".csv"])
def test_exported_poses_are_read_back_without_hints(clips, corpus_folder, tmp_path, suffix):
    video, take = clips / "two_people.mp4", next(corpus_folder.rglob("*.npy"))
    assert "2 recordings" in succeed("export", f"{video}@0.5-1.5", take, "--out", tmp_path / f"{{name}}{suffix}")
    filmed, captured = (acton.load(tmp_path / f"{source.stem}{suffix}") for source in (video, take))
    wanted = acton.load(video).pixels()[:, 30:90]
    np.testing.assert_allclose(filmed.pixels()[np.isfinite(wanted)], wanted[np.isfinite(wanted)], atol=0.02)
    np.testing.assert_allclose(captured.positions, acton.load(take).positions, atol=1e-4)
    assert (filmed.fps, filmed.source.layout, captured.fps) == (60, "mediapipe", acton.load(take).fps)


def test_export_refuses_what_would_lose_or_double_a_recording(corpus_folder, tmp_path):
    assert "needs a file" in str(run("export", corpus_folder, "--out", tmp_path / "all.npz").exception)
    assert "part of the corpus" in str(run("export", corpus_folder, "--out", corpus_folder / "{name}.csv").exception)
    assert (
        "lies outside"
        in run("export", f"{next(corpus_folder.rglob('*.npy'))}@900-", "--out", tmp_path / "a.npz").output
    )


def test_a_report_without_a_model_says_how_to_keep_it(corpus_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = succeed("report", corpus_folder, "method=raw", "--k", 12, "--out", "report.html")
    succeed(*shlex.split(said.partition("To keep it: acton ")[2]))
    assert lexicon_id(acton.Tokenizer.load("model"), 12) in (tmp_path / "report.html").read_text()
    assert "this is a model" in str(run("report", "model", "--out", "a.html").exception)


def test_a_default_fit_on_two_squats_without_feet_finds_both(clips):
    squats = acton.load(clips / "two_squats.mp4")
    actons = acton.Tokenizer.fit(squats).frame_actons(squats)[0]
    assert len(actons) == 210 and actons.min() >= 0
    assert actons[65] == actons[157] not in (actons[20], actons[120])  # low twice, and standing before each
