import shlex
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton.corpora.corpus import Corpus, Take
from acton.evaluation.retargeting import RetargetingConfig, probe_accuracies, score_retargeting
from acton.motion.geometry import body_size, heading, hip_centre, turned
from acton.motion.recording import Recording
from acton.motion.rigs.derived import COMMON_BODY
from acton.motion.skeleton import CORE
from acton.tasks.retargeting import combine, move_along, performance, retarget
from acton.tasks.retargeting.latents import Latents
from acton.writers.animation import GIF_PIXELS
from acton.writers.formats import write_motion
from acton_platform.cli.app import app

WRISTS, ANKLES = [5, 8], [11, 14]
QUICK = {
    "method": "lac_generator",
    "size": "tiny",
    "device": "cpu",
    "model": {"encoder": [32, 32, 24], "decoder": [32, 32], "dropout": 0, "triplet": 0.05, "frames": 48, "pairs": 6},
    "train": {"steps": 300, "learning_rate": 8e-3},
    "lexicon": {"sizes": [4]},
}


def figure(arms=0.0, legs=0.0, seconds=4.0, fps=30.0, hertz=(0.7, 0.45), thigh=0.41):
    """Facing +Z, lifting its arms and its legs sideways by up to so many radians."""
    time, poses = np.arange(round(seconds * fps)) / fps, {}
    for side, sign in [("left", 1), ("right", -1)]:
        for joints, start, lengths, swing, rate in [
            (("shoulder", "elbow", "wrist"), (0.18, 1.4), (0, 0.28, 0.53), arms, hertz[0]),
            (("hip", "knee", "ankle"), (0.1, 0.9), (0, thigh, thigh + 0.41), legs, hertz[1]),
        ]:
            angle = swing * (1 - np.cos(2 * np.pi * rate * time)) / 2
            for joint, length in zip(joints, lengths, strict=True):
                x, y = start[0] + length * np.sin(angle), start[1] - length * np.cos(angle)
                poses[f"{side}_{joint}"] = np.c_[sign * x, y, 0 * x]
    poses["head"] = np.tile([0, 1.62, 0.08], (len(time), 1))
    return Recording("figure", np.stack([poses[name] for name in CORE.joints], 1)[None].astype(np.float32), CORE, fps)


def changed(recording, change):
    return replace(recording, positions=change(recording.positions.copy()).astype(np.float32))


def centred(recording):
    return recording.positions[0] - hip_centre(recording.positions[0], recording.skeleton)[:, None]


def swing(recording, joints):
    return centred(recording)[:, joints].std(0).max()


def figures(seed, count):
    settings = np.random.default_rng(seed).random((count, 4))
    return [Take(figure(2 * a, 0.9 * b, hertz=(0.3 + c / 2, 0.3 + d / 2))) for a, b, c, d in settings]


@pytest.fixture(scope="module")
def generators():
    return {dims: acton.Tokenizer.fit(Corpus("figures", tuple(figures(0, 24))), dims=dims, **QUICK) for dims in (2, 3)}


@pytest.mark.parametrize("dims", [2, 3])
def test_composing_arms_with_legs_moves_both(generators, dims):
    arms, legs = figure(arms=1.6), figure(legs=0.7, fps=50, seconds=5)
    both = combine(generators[dims], arms, legs)
    assert (both.recording.frames, both.recording.fps) == (120, 30)
    for source, joints in zip(both.inputs, (WRISTS, ANKLES), strict=True):
        assert swing(both.recording, joints) > 0.7 * swing(source, joints)
        wanted = np.interp(np.arange(120) / 30, np.arange(source.frames) / source.fps, centred(source)[:, joints[0], 0])
        assert np.corrcoef(centred(both.recording)[:, joints[0], 0], wanted)[0, 1] > 0.8
    assert swing(combine(generators[dims], arms, legs, 0).recording, ANKLES) < swing(both.recording, ANKLES) / 2
    assert swing(combine(generators[dims], arms, legs, 1).recording, WRISTS) < swing(both.recording, WRISTS) / 2


def test_retargeting_takes_the_build_size_and_view_of_the_other(generators):
    source = figure(arms=1.6)

    def onto(thigh):
        target = changed(figure(legs=0.5, thigh=thigh), lambda x: 0.7 * turned(x, 2.5))
        return retarget(generators[3], source, target).recording, body_size(target.positions, CORE).mean()

    (short, _), (long, size) = onto(0.32), onto(0.52)
    thighs = [np.linalg.norm(x.positions[0, :, 10] - x.positions[0, :, 9], axis=-1).mean() for x in (short, long)]
    assert thighs == pytest.approx([0.7 * 0.32, 0.7 * 0.52], rel=1e-3)
    assert body_size(long.positions, COMMON_BODY).mean() == pytest.approx(size, rel=0.03)
    assert heading(long.positions[0], COMMON_BODY).mean() == pytest.approx(2.5, abs=0.2)
    assert np.corrcoef(centred(long)[:, 5, 1], centred(source)[:, 3, 1])[0, 1] > 0.9


def test_a_2d_file_is_shown_from_another_view(generators):
    flat = changed(figure(arms=1.6), lambda x: x[..., :2])
    front, side = (retarget(generators[2], flat, view=view).recording.positions[0] for view in (0, 90))
    assert np.ptp(side[..., 0], axis=1).mean() < 0.4 * np.ptp(front[..., 0], axis=1).mean()


def test_turning_and_travel_are_kept_without_drift(generators):
    still = figure(arms=1, seconds=60)
    angle = np.linspace(0, 4 * np.pi, still.frames)
    path = np.c_[np.sin(angle), 0 * angle, np.linspace(0, 10, still.frames)]
    source = changed(still, lambda x: turned(x, angle) + path[:, None])
    source = changed(source, lambda x: x[:, :-200])
    result = retarget(generators[3], source, source).recording.positions[0]
    assert np.abs(np.unwrap(heading(result, COMMON_BODY)) - angle[:-200]).max() < 0.3
    assert np.abs(result[:, 0] - result[0, 0] - path[:-200]).max() < 0.25


@pytest.mark.parametrize(("frames", "fps"), [(1, 30), (2, 120), (7, 10), (100, 29.97), (203, 120)])
def test_any_length_and_rate(generators, frames, fps):
    source, model = figure(arms=1, seconds=frames / fps, fps=fps), generators[3]
    for made in (retarget(model, source, view=30), combine(model, source, figure()), move_along(model, source, 0)):
        assert made.recording.positions.shape == (1, frames, 15, 3) and made.recording.valid.all()


def test_lost_frames_stay_lost_and_are_drawn_empty(generators, tmp_path):
    source = figure(arms=1, seconds=1)
    source.positions[0, :4] = source.positions[0, 15:20, 3] = np.nan
    made = combine(generators[3], figure(legs=0.5), source)
    np.testing.assert_array_equal(made.recording.valid[0].any(1), source.valid[0].all(1))
    made.save(tmp_path / "gaps.gif")
    with Image.open(tmp_path / "gaps.gif") as gif:
        assert gif.n_frames == 20
        panels = np.hsplit(np.array(gif.convert("RGB")), 3)
    assert [(panel == [0, 114, 178]).all(-1).any() for panel in panels] == [True, False, False]
    assert all((panel[:24] < 100).any() for panel in panels), "each has a caption"
    with pytest.raises(ActonError, match="figure, first person: no frame has a whole body"):
        retarget(generators[3], changed(source, lambda x: x * np.nan), view=0)


def test_a_direction_moves_the_pose_as_far_as_asked(generators):
    ends = [centred(move_along(generators[2], figure(1, 0.5), n, 0.08, still=True).recording) for n in (0, 1)]
    for poses in ends:
        assert np.sqrt(np.square(poses[[0, -1]] - poses[60]).sum(-1).mean()) == pytest.approx(0.08, rel=0.3)
    assert np.abs(ends[0] - ends[1]).max() > 0.03
    moving = move_along(generators[2], figure(arms=1.6), 0, 0.01)
    assert swing(moving.recording, WRISTS) > 0.6 * swing(moving.inputs[0], WRISTS)


def test_scores_on_unseen_figures_beat_copying_and_are_repeatable(generators, tmp_path):
    config, takes = RetargetingConfig(pairs=40, motions=4, bodies=2), figures(1, 8)
    state = torch.get_rng_state()
    scores = score_retargeting(generators[2].method, takes, config, tmp_path)
    assert scores["retarget_mse"] < scores["copy_mse"] / 2 and scores["retarget_mse"] < scores["still_mse"]
    assert scores["same_view_directions_mse"] < scores["same_view_copy_mse"]
    assert torch.equal(state, torch.get_rng_state()) and (tmp_path / "latents.png").exists()
    torch.manual_seed(5)
    assert score_retargeting(generators[2].method, takes, config, tmp_path) == scores


def test_the_probes_find_what_each_part_holds_and_no_more():
    body, view, identity = np.indices((4, 7, 10)).reshape(3, -1)
    noise = np.random.default_rng(0).normal(0, 0.05, (280, 17))
    # Averaged over time, this motion part is nothing.
    motion = np.eye(10)[identity][:, None] * [[1], [-1]] + noise[:, None, :10]
    scores = probe_accuracies(Latents(motion, np.eye(7)[view] + noise[:, 10:], identity, body, view))
    assert scores["view_from_static"] == scores["identity_from_motion"] == 1
    assert max(scores["view_from_motion"], scores["identity_from_static"]) < 0.3


@pytest.fixture(scope="module")
def folder(generators, tokenizer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("retargeting")
    generators[3].save(folder / "gen")
    tokenizer.save(folder / "tan")
    write_motion(figure(arms=1.5, seconds=0.5, fps=60), folder / "arms.bvh")
    write_motion(figure(legs=0.6, seconds=1), folder / "legs.bvh")
    (folder / "theirs.bvh").write_text("HIERARCHY")
    (folder / "theirs.npy").write_text("an array")
    return folder


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


def test_the_commands_write_what_python_gives(generators, folder, corpus_folder, monkeypatch):
    monkeypatch.chdir(folder)
    arms, legs, model = acton.load("arms.bvh"), acton.load("legs.bvh"), generators[3]
    for command, made in {
        "retarget gen arms.bvh legs.bvh --view -40": retarget(model, arms, legs, -40),
        "combine gen arms.bvh legs.bvh --share 0.3": combine(model, arms, legs, 0.3),
        "direction gen legs.bvh --number 2 --reach 0.05 --still": move_along(model, legs, 2, 0.05, True),
    }.items():
        assert made.recording.rig.names == legs.rig.names
        assert "joints in 3D" in run(f"{command} --out made.npy --overwrite").output
        np.testing.assert_allclose(np.load("made.npy"), made.recording.positions[0], atol=1e-5)
    run(f"{command} --out made.bvh")
    np.testing.assert_allclose(acton.load("made.bvh").positions[0, :, 0], np.load("made.npy")[:, 0], atol=1e-3)
    run("retarget gen arms.bvh --view 90 --out made.gif")
    run(f"latents gen {corpus_folder} --out latents.png")
    with Image.open("made.gif") as gif, Image.open("latents.png") as plot:
        assert gif.size == (2 * GIF_PIXELS, GIF_PIXELS) and len(plot.getcolors(10**6)) > 100
    with pytest.raises(ActonError, match="read as part of the corpus"):
        run(f"direction gen arms.bvh --out {corpus_folder}/motion/new.npy")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("retarget gen arms.bvh --out x.gif", "give a recording to retarget onto, a view"),
        ("retarget gen arms.bvh --view nan --out x.gif", "expected degrees from -180 to 180"),
        ("retarget tan arms.bvh --view 0 --out x.gif", "tan: this model is not a generator"),
        ("retarget gen arms.bvh legs.bvh --out legs.bvh --overwrite", "this is an input"),
        ("retarget gen arms.bvh legs.bvh --out theirs.bvh", "add --overwrite"),
        ("retarget gen arms.bvh legs.bvh --out theirs.npy", "add --overwrite"),
        ("retarget gen arms.bvh legs.bvh --out gen/x.npy", "inside the model"),
        ("combine gen arms.bvh --out x.gif", "give two motion files, not 1"),
        ("combine gen arms.bvh none.bvh --out x.gif", "none.bvh: no such file"),
        ("combine gen arms.bvh legs.bvh --share 2 --out x.gif", "from 0 to 1"),
        ("direction gen arms.bvh --number 16 --out x.gif", "numbered from 0 to 15"),
        ("direction gen arms.bvh --out x.txt", "must be one of .bvh, .glb, .npy"),
        ("latents gen arms.bvh --out x.gif", "must be one of .png"),
    ],
)
def test_bad_commands_are_refused_and_write_nothing(folder, monkeypatch, command, message):
    monkeypatch.chdir(folder)
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    with pytest.raises(ActonError, match=message):
        run(command)
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


def test_a_recording_past_the_limit_is_refused(generators):
    slow = figure(seconds=2 + performance.MOST_FRAMES / 30, fps=1)
    with pytest.raises(ActonError, match="longer than the 278 minutes"):
        retarget(generators[3], slow, view=0)
