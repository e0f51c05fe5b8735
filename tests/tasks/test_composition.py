import shlex
import shutil
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton.corpora.corpus import Corpus, Take
from acton.motion.geometry import hip_centre, leftward
from acton.motion.rigs.derived import COMMON_BODY, joints_for
from acton.motion.rigs.legs import Legs
from acton.motion.skeleton import Skeleton
from acton.tasks.composition import compose
from acton_platform.cli.app import app
from benchmarks.takes import write_bvh as write_take


@pytest.fixture(scope="module")
def fitted(corpus):
    return acton.Tokenizer.fit(corpus, device="cpu", lexicon={"sizes": [25]})


@pytest.fixture(scope="module")
def dance(fitted, corpus):
    return compose(fitted, corpus, 120)


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


def changed(corpus, change):
    return replace(corpus, takes=tuple(replace(take, recording=change(take.recording)) for take in corpus))


def speeds(poses, fps):
    return np.linalg.norm(np.diff(poses, axis=0), axis=-1) * fps


def join_steps(dance):
    ends, starts = dance.parts["end"][:-1], dance.parts["start"][1:]
    return np.concatenate([np.arange(end - 1, start) for end, start in zip(ends, starts, strict=True)])


def bones(poses, skeleton):
    pairs = [(joint, parent) for joint, parent in enumerate(skeleton.parents) if parent >= 0]
    return np.stack([poses[:, joint] - poses[:, parent] for joint, parent in pairs], 1)


def assert_sound(dance, corpus):
    """No join is faster than the corpus, and the bones have the corpus's lengths."""
    motion, recordings = dance.recording, [take.recording for take in corpus]
    tracks = [joints_for(motion.rig or motion.known_animation.rig, recording) for recording in recordings]
    usual = np.concatenate([speeds(track, each.fps) for track, each in zip(tracks, recordings, strict=True)])
    fastest = speeds(motion.positions[0], motion.fps)[join_steps(dance)].max(0)
    assert np.isfinite(motion.positions).all() and fastest.max() <= np.nanquantile(usual, 0.999)
    lengths = np.linalg.norm(bones(motion.positions[0], motion.skeleton), axis=-1)
    np.testing.assert_allclose(lengths, np.broadcast_to(lengths[0], lengths.shape), atol=1e-4)
    return fastest / np.nanquantile(usual, 0.999, axis=0), np.concatenate(tracks), lengths[0]


@pytest.mark.parametrize("settings", [{}, {"gap": np.inf}, {"chain": "transitions"}, {"fps": 50}, {"core": True}])
def test_joins_are_no_faster_than_the_corpus_and_bones_keep_its_lengths(fitted, corpus, settings):
    dance = compose(fitted, corpus, 60, **settings)
    assert dance.recording.frames == 60 * settings.get("fps", 30)
    of_own_limit, poses, lengths = assert_sound(dance, corpus)
    assert of_own_limit.max() <= 1
    theirs = np.median(np.linalg.norm(bones(poses, dance.recording.skeleton), axis=-1), 0)
    np.testing.assert_allclose(lengths, theirs, rtol=0.02)


@pytest.mark.parametrize("name", ["dance190", "precog", "formats/bvh"])
def test_real_corpora_give_sound_dances(fitted, shared, name, tmp_path):
    corpus = acton.load_corpus(shared / "data" / name)
    dance = compose(fitted, corpus := replace(corpus, takes=corpus.takes[:20]), 30)
    assert_sound(dance, corpus)
    dance.save(tmp_path / "dance.bvh")
    back = acton.load(tmp_path / "dance.bvh")
    joints = [back.skeleton.joints.index(name) for name in dance.recording.skeleton.joints]
    np.testing.assert_allclose(back.positions[:, :, joints], dance.recording.positions, atol=2e-4)


def test_each_part_is_an_instance_of_its_acton(dance, fitted, corpus):
    segments = set(fitted.tokenize(corpus)[["name", "start", "end", "acton"]].itertuples(index=False, name=None))
    recordings = {take.name: take.recording for take in corpus}
    for part in dance.parts[:-1].itertuples():
        assert (part.source, part.source_start, part.source_end, part.acton) in segments
        source = recordings[part.source].positions[0, part.source_start : part.source_end]
        pair = [
            bones(p, dance.recording.skeleton) for p in (source, dance.recording.positions[0, part.start : part.end])
        ]
        rises = [each[..., 1] / np.linalg.norm(each, axis=-1) for each in pair]
        np.testing.assert_allclose(*(each[:, :-4] for each in rises), atol=1e-3)  # pinning bends the legs
    assert dance.parts["acton"].nunique() > 20


def test_place_and_heading_carry_over_and_the_gap_is_the_poses_distance(dance):
    poses, skeleton = dance.recording.positions[0], dance.recording.skeleton
    last, first = poses[dance.parts["end"][:-1] - 1], poses[dance.parts["start"][1:]]
    headings = [(left := leftward(each, skeleton))[:, 0] + 1j * left[:, 2] for each in (last, first)]
    assert np.abs(np.angle(headings[0] / headings[1])).max() < 1e-3 < np.ptp(np.angle(headings[0]))
    moved = hip_centre(first - last, skeleton) * [1, 0, 1]
    assert np.linalg.norm(moved, axis=1).max() < 0.4
    gaps = np.sqrt(((first - last - moved[:, None]) ** 2).sum(-1).mean(1))
    np.testing.assert_allclose(gaps, dance.parts["gap"][1:], atol=0.02)


def test_the_threshold_bounds_the_gaps(fitted, corpus):
    tight, loose = (compose(fitted, corpus, 60, gap=gap).parts["gap"] for gap in (0.15, np.inf))
    assert (tight <= 0.15).mean() > 0.9 and (loose <= 0.15).mean() < 0.5


def test_given_actons_are_danced_once_or_repeated(fitted, corpus):
    assert list(compose(fitted, corpus, actons=np.array([3, 3, 0, 7])).parts["acton"]) == [3, 3, 0, 7]
    repeated = list(compose(fitted, corpus, 20, actons=[5, 1]).parts["acton"])
    assert len(repeated) > 4 and repeated == ([5, 1] * 50)[: len(repeated)]


def test_transitions_are_the_corpus_s_own(dance, fitted, corpus):
    def pairs(table):
        return {pair for _, ids in table.groupby("name")["acton"] for pair in pairwise(ids)}

    seen = pairs(fitted.tokenize(corpus))
    leading_on = {first for first, _ in seen}
    drawn = {pair for pair in pairs(compose(fitted, corpus, 120, chain="transitions").parts) if pair[0] in leading_on}
    assert len(drawn) > 5 and drawn <= seen and len(pairs(dance.parts) - seen) > 5


def test_the_seed_decides_the_dance(fitted, corpus):
    first, again, other = (compose(fitted, corpus, 5, seed=seed).recording.fingerprint for seed in (1, 1, 2))
    assert first == again != other


def test_skeletons_and_rates_may_be_mixed(fitted, corpus, tmp_path, caplog):
    others = [Take(acton.load(write_take(tmp_path / f"{fps}.bvh", 10 * fps, fps, fps))) for fps in (24, 100)]
    mixed = Corpus("mixed", (*corpus.takes[:3], *others))
    dance = compose(fitted, mixed, 60, gap=np.inf)
    assert dance.recording.skeleton == COMMON_BODY and dance.recording.fps == 30
    assert dance.parts["source"].nunique() == 5
    assert_sound(dance, mixed)
    assert "on the common body of 15 joints, since g0-c0-p00 and 24 have different skeletons" in caplog.text
    hero = acton.load(write_take(tmp_path / "hero.bvh", 1, fingers=True))
    assert compose(fitted, mixed, 5, rig=tmp_path / "hero.bvh").recording.rig.is_same(hero.rig)


def test_lost_frames_and_glitches_are_not_danced(fitted, corpus):
    def damaged(recording):
        positions = recording.positions.copy()
        positions[:, 40:70], positions[:, 100, 1] = np.nan, np.nan
        positions[:, 150, 9] += 0.6
        return replace(recording, positions=positions)

    dance = compose(fitted, broken := changed(corpus, damaged), 60)
    assert_sound(dance, broken)
    for frame in (50, 100, 150):
        assert dance.parts.query(f"source_start <= {frame} < source_end").empty


def test_joints_without_bones_give_way_to_the_common_body(fitted, corpus):
    markers = changed(corpus, lambda each: replace(each, skeleton=Skeleton.named(each.skeleton.joints)))
    assert compose(fitted, markers, 5).recording.skeleton == COMMON_BODY


def test_2d_motion_is_composed_but_is_no_bvh(corpus, tmp_path):
    flat = changed(corpus, lambda each: replace(each, positions=each.positions[..., :2]))
    dance = compose(acton.Tokenizer.fit(flat, method="raw", lexicon={"sizes": [10]}), flat, 5)
    assert_sound(dance, flat)
    dance.save(tmp_path / "flat.gif")
    with pytest.raises(ActonError, match=r"flat\.bvh: BVH holds 3D"):
        dance.save(tmp_path / "flat.bvh")
    assert [path.name for path in tmp_path.iterdir()] == ["flat.gif"]


def test_a_dance_has_the_rig_of_its_takes_and_keeps_a_foot_on_the_floor(shared, tmp_path):
    takes = acton.load_corpus(shared / "data/formats/bvh_martial_arts")
    dance, source = compose(acton.Tokenizer.fit(takes, sizes=[100]), takes, 60), takes[0].recording
    dance.save(tmp_path / "dance.bvh")
    back = acton.load(tmp_path / "dance.bvh")
    assert back.rig.is_same(source.rig) and back.rig.channels == source.rig.channels
    fingers = [node for node, name in enumerate(back.rig.names) if name.endswith("Index1")]
    frames = {take.name: take.recording.animation.rotations[:, fingers] for take in takes}
    for part in dance.parts[:-1].itertuples():
        own = back.animation.rotations[part.start : part.end, fingers]
        assert np.abs((own * frames[part.source][part.source_start : part.source_end]).sum(-1)).min() > 1 - 1e-5
    feet, slides = Legs.of(back.animation).feet(back.animation.pose()), []
    for end, start in zip(dance.parts["end"][:-1], dance.parts["start"][1:], strict=True):
        heights, ankles = feet[end - 1 : start + 1, ..., 1].min(-1), feet[end - 1 : start + 1, :, 0, ::2]
        slides.append(
            np.linalg.norm(np.diff(ankles, axis=0), axis=-1)[range(start - end + 1), heights[1:].argmin(1)].sum()
        )
        assert heights.min() > heights[[0, -1]].min() - 0.01
    assert np.median(slides) < 0.01 and max(slides) < 0.03


def test_tokens_are_performed_for_their_own_time_and_read_back(fitted, corpus, tmp_path):
    take, others = corpus.filter(split="test")[0].recording, corpus.filter(split="train")
    tokens = fitted.tokenize(take)
    dance = compose(fitted, others, tokens=tokens)
    assert dance.recording.frames == take.frames
    assert dance.agreement == (fitted.frame_actons(dance.recording) == fitted.frame_actons(take)).mean() > 0.8
    acton.write_segments(tokens[:3], tmp_path / "tokens.jsonl")
    assert (
        compose(fitted, others[:4], tokens=tmp_path / "tokens.jsonl", fps=60).recording.frames == 2 * tokens["end"][2]
    )
    (tmp_path / "typed.csv").write_text("Acton;Seconds\n3;0,04\n1;9,5\n1;0,46\n")
    assert compose(fitted, others[:4], tokens=tmp_path / "typed.csv").recording.frames == 300
    at_50 = pd.DataFrame({"acton": [0, 1], "start": [0, 33], "end": [33, 71], "end_seconds": [0.66, 1.42]})
    assert repr(compose(fitted, others[:4], tokens=at_50).recording).startswith(
        "Recording('dance', 71 frames at 50 fps"
    )
    for table, cause in [
        ({"acton": [1]}, "length"),
        ({"acton": [25], "seconds": [1]}, "0 to 24"),
        ({"acton": [1], "duration": [0]}, "row 0 does not last"),
    ]:
        with pytest.raises(ActonError, match=cause):
            compose(fitted, others, tokens=pd.DataFrame(table))


@pytest.fixture
def workplace(fitted, corpus_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(corpus_folder, "takes")
    fitted.save("model")


def test_the_command_writes_one_dance_in_any_format(workplace):
    for name in ("dance.npy", "dance.BVH", "dance.BVH"):
        assert "10.0 s at 30 fps" in run(f"compose model takes --seconds 10 --out {name} --parts parts.csv").output
    poses, back = np.load("dance.npy"), acton.load("dance.BVH")
    assert poses.shape == (300, 17, 3) and pd.read_csv("parts.csv")["start"][0] == 0
    np.testing.assert_allclose(back.positions[0, :, back.skeleton.joints.index("left_wrist")], poses[:, 9], atol=2e-4)
    run("compose model takes --actons '4, 2 9' --out dance.npy --parts parts.csv")
    assert list(pd.read_csv("parts.csv")["acton"]) == [4, 2, 9]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--out d.npy", "say how long"),
        ("--seconds 5 --out d.fbx", "must be one of"),
        ("--seconds nan --out d.npy", "seconds=nan"),
        ("--seconds 1e9 --out d.npy", "up to 7200"),
        ("--actons 1,x --out d.npy", "expected acton numbers"),
        ("--actons 1,25 --out d.npy", "has 0 to 24"),
        ("--actons 1 --chain transitions --out d.npy", "choose one"),
        ("--seconds 5 --core --rig capture.bvh --out d.npy", "choose one"),
        ("--seconds 5 --tokens takes/index.csv --out d.npy", "leave out seconds"),
        ("--seconds 5 --rig capture.bvh --out capture.bvh --overwrite", "this is an input"),
        ("--seconds 5 --out takes/d.bvh", "part of the corpus"),
        ("--seconds 5 --out model/d.npy", "inside the model"),
        ("--seconds 5 --out capture.bvh", "--overwrite"),
        ("--seconds 5 --out d.npy --parts takes/index.csv", "own files"),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(workplace, words, cause):
    write_take(Path("capture.bvh"), 10)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    with pytest.raises(ActonError, match=cause):
        run(f"compose model takes {words}")
    assert before == {path: path.read_bytes() for path in Path().rglob("*.*")}


def test_an_acton_that_the_data_lacks_is_named(fitted, corpus):
    one = replace(corpus, takes=corpus.takes[:1])
    absent = min(set(range(25)) - set(fitted.tokenize(one)["acton"]))
    with pytest.raises(ActonError, match=f"no instance to dance of acton {absent}"):
        compose(fitted, one, actons=[absent])


def test_a_large_corpus_lends_some_of_its_recordings_and_every_acton(fitted, corpus, monkeypatch):
    monkeypatch.setattr("acton.tasks.composition.library.ENOUGH_FRAMES", 500)
    monkeypatch.setattr("acton.tasks.composition.library.ENOUGH_INSTANCES", 1)
    actons = sorted(set(fitted.tokenize(corpus)["acton"]))
    parts = compose(fitted, corpus, actons=actons * 3).parts
    assert parts["acton"].tolist() == actons * 3 and parts["source"].nunique() < len(corpus) * 0.75


@pytest.mark.parametrize("name", ["tokens.csv", "tokens.jsonl"])
def test_tokens_are_danced_in_their_own_lexicon(fitted, corpus, tmp_path, name):
    both, takes = fitted.with_sizes(corpus, [8]), corpus[:4]
    tokens = both.tokenize(corpus[0].recording, 8)[:2]
    acton.write_segments(tokens, tmp_path / name)
    expected = compose(both, takes, k=8, tokens=tokens.drop(columns="k"))
    assert compose(both, takes, tokens=tmp_path / name).parts.equals(expected.parts)
    for tokenizer, k, cause in [(both, 25, "not k=25"), (fitted, None, "which this tokenizer lacks")]:
        with pytest.raises(ActonError, match=f"{name}: its tokens were made with k=8, {cause}"):
            compose(tokenizer, takes, k=k, tokens=tmp_path / name)
