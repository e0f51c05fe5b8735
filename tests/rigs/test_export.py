import shlex
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton_platform.cli.app import app
from benchmarks.takes import write_bvh
from support import SHARED, require_program

HITS = 'name,start,end,label\na,10,20,kick\nb,0,60,"../up"\na,15,18,kick\n'


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


def words_and_values(path):
    hierarchy, _, motion = path.read_text().partition("MOTION")
    words = [word if word[0].isalpha() or word in "{}" else float(word) for word in hierarchy.split()]
    return words, np.loadtxt(motion.strip().splitlines()[2:])


@pytest.fixture
def takes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hits.csv").write_text(HITS)
    return {name: acton.load(write_bvh(Path(f"takes/{name}.bvh"), 60, seed=seed)) for seed, name in enumerate("abc")}


@pytest.mark.parametrize("file", sorted(SHARED.glob("data/formats/*/*.bvh")), ids=lambda file: file.name)
def test_a_clip_has_the_hierarchy_and_the_values_of_its_source(file, tmp_path):
    words, values = words_and_values(*acton.export(f"{file}@0f-40f", tmp_path / "clip.bvh"))
    theirs, all_values = words_and_values(file)
    assert words == theirs
    np.testing.assert_array_equal(values, all_values[:40])


@pytest.mark.parametrize("suffix", ["bvh", "glb", "npz"])
def test_each_row_becomes_a_clip(takes, suffix):
    said = run(f"export takes --rows hits.csv --out 'clips/{{label}}/{{name}}_{{row}}.{suffix}'").output
    assert "73 frames in 3 clips of 2 recordings" in said
    for file, name, start, end in [("kick/a_0", "a", 10, 20), ("_._up/b_1", "b", 0, 60), ("kick/a_2", "a", 15, 18)]:
        clip = acton.load(f"clips/{file}.{suffix}")
        joints = [clip.skeleton.joints.index(joint) for joint in takes[name].skeleton.joints]
        np.testing.assert_allclose(clip.positions[:, :, joints], takes[name].positions[:, start:end], atol=1e-5)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("takes --rows hits.csv --out '{name}.bvh'", "needs a file of its own"),
        ("takes/a.bvh --rows hits.csv --out '{row}.bvh'", "row 1 is of b, which is not among the inputs"),
        ("takes --rows hits.csv --out '{acton}.bvh'", "there is no {acton}"),
        ("takes --rows hits.csv --out 'takes/{row}.glb'", "part of the corpus"),
        ("takes/a.bvh --rows takes/b.bvh --out '{row}.bvh'", "no row is a header"),
        ("takes/a.bvh@0f-9f --out takes/a.bvh --overwrite", "this is an input"),
    ],
)
def test_a_bad_request_writes_nothing(takes, words, cause):
    before = sorted(Path().rglob("*"))
    with pytest.raises(ActonError, match=cause):
        run(f"export {words}")
    assert sorted(Path().rglob("*")) == before


def test_a_row_s_person_is_the_one_written(corpus, tmp_path):
    pair = np.stack([take.recording.positions[0, :40] for take in corpus[:2]])
    rows = pd.DataFrame({"name": ["pair"], "start": [5], "end": [9], "person": [1]})
    [file] = acton.export({"pair": pair}, tmp_path / "one.npy", rows, fps=30, layout="coco17")
    np.testing.assert_allclose(np.load(file), pair[1, 5:9], atol=1e-6)


def test_a_video_is_cut_at_its_frames_with_its_sound(clips, tmp_path):
    ffmpeg, source = require_program("ffmpeg"), tmp_path / "filmed.mp4"
    tone = f"-v error -i {clips / 'balance_camera1.mp4'} -f lavfi -i sine -shortest -vf scale=180:-2 -r 15 {source}"
    subprocess.run([ffmpeg, *shlex.split(tone)], check=True)
    [cut] = acton.export(f"{source}@10f-20f", tmp_path / "cut.mp4")

    def decoded(file, *options):
        return np.frombuffer(subprocess.check_output([ffmpeg, "-v", "error", "-i", file, *options, "-"]), np.uint8)

    whole, part = (
        decoded(x, "-s", "32x32", "-pix_fmt", "gray", "-f", "rawvideo").reshape(-1, 1024) for x in (source, cut)
    )
    assert np.abs(part[:, None].astype(int) - whole).sum(-1).argmin(1).tolist() == list(range(10, 20))
    assert len(decoded(cut, "-ar", "1000", "-f", "u8")) == pytest.approx(667, abs=50)
