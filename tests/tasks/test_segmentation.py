import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score
from typer.testing import CliRunner

import acton
from acton.corpora.corpus import Interval
from acton.errors import ActonError
from acton.evaluation.segmentation import score_segmenter
from acton.tasks.labels import label_flags
from acton.tasks.segmentation.classifier import LabelledScenes, frame_losses
from acton.tasks.segmentation.config import SegmentationConfig
from acton.tasks.segmentation.events import events
from acton.tasks.segmentation.labels import labelled_share, window_for
from acton_platform.cli.app import app
from support import DEVICES, ROOT, assert_same_value_and_gradient

RANDOM = ["method=lac", "size=tiny", "model.views=none", "train.steps=0", "lexicon.sizes=[4]"]


@pytest.fixture(scope="module")
def encoder(corpus):
    return acton.Tokenizer.fit(corpus, *RANDOM, device="cpu")


@pytest.fixture(scope="module")
def segmenter(encoder, corpus):
    return acton.Segmenter.fit(encoder, corpus, "train.steps=120", windows=8)


def held_out(corpus):
    return [take for take in corpus if take.split == "test"]


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize("overlapping", [False, True])
def test_the_loss_equals_a_naive_loop(overlapping):
    labels = torch.tensor([[1, 0, 0], [0, 0, 0], [0, 1, 1]]).bool()

    def naive(logits):
        if overlapping:
            return -torch.where(labels, logits.sigmoid(), 1 - logits.sigmoid()).log().sum()
        logs = logits.softmax(1).log()
        return -logs[0, 0] - logs[1, 3] - (logs[2, 1] + logs[2, 2]) / 2

    logits = torch.randn(3, 3 + (not overlapping), generator=torch.Generator().manual_seed(0))
    assert_same_value_and_gradient(lambda logits: frame_losses(logits, labels, overlapping).sum(), naive, logits)


def test_it_learns_and_its_frame_ap_is_scikit_learns(segmenter, corpus):
    scores, per_class = score_segmenter(segmenter, takes := held_out(corpus))
    truth = np.concatenate([label_flags(take, segmenter.classes) for take in takes])
    found = np.concatenate([segmenter.probabilities(take.recording) for take in takes])
    expected = average_precision_score(truth[:, truth.any(0)], found[:, truth.any(0)], average=None)
    np.testing.assert_allclose(per_class["ap"], expected)
    assert scores["frame_map"] == pytest.approx(expected.mean())
    assert scores["frame_map"] > 3 * truth.mean()

    table = segmenter.segment(replace(corpus, takes=tuple(takes)))
    said = [
        replace(take, intervals=table.loc[table["name"] == take.name, ["start", "end", "label"]].to_numpy())
        for take in takes
    ]
    right = (np.concatenate([label_flags(take, segmenter.classes) for take in said]) == truth).all(1)
    assert scores["frame_accuracy"] == pytest.approx(right.mean())


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("method", ["lac", "tan", "smq", "invariant_statistics"])
def test_any_encoder_is_fine_tuned_as_a_copy_and_a_probe_leaves_it_alone(corpus, method, device):
    few = replace(corpus, takes=corpus.training_takes()[:2])
    words = RANDOM if method == "lac" else [f"method={method}", "size=tiny", "train.steps=0", "lexicon.sizes=[4]"]
    tokenizer = acton.Tokenizer.fit(few, *words, device=device)
    for mode in ("finetune", "probe"):
        tuned = acton.Segmenter.fit(tokenizer, few, "train.steps=3", mode=mode).classifier.encoder.state_dict()
        same = all(torch.equal(value, tuned[name]) for name, value in tokenizer.method.state_dict().items())
        assert same == (mode == "probe" or method == "invariant_statistics")


def test_overlapping_labels_are_found_together(encoder, corpus):
    def covered(take):
        return replace(take, intervals=(*take.intervals, Interval(0, take.recording.frames, "dancing")))

    segmenter = acton.Segmenter.fit(encoder, replace(corpus, takes=tuple(map(covered, corpus))), "train.steps=60")
    found = segmenter.probabilities(corpus.takes[0].recording)
    assert segmenter.overlapping
    assert found[:, segmenter.classes.index("dancing")].min() > 0.5
    assert found.sum(1).mean() > 1.1


def test_people_count_in_any_order_and_only_while_they_are_tracked(segmenter, corpus):
    one, other = (take.recording.positions[0, :200].copy() for take in corpus.takes[:2])
    other[:100] = one[190:] = other[190:] = np.nan
    alone, pair, swapped = (
        segmenter.probabilities(replace(corpus.takes[0].recording, positions=np.stack(people)))
        for people in ([one], [one, other], [other, one])
    )
    np.testing.assert_allclose(pair, swapped, atol=1e-5)
    np.testing.assert_allclose(pair[:100], alone[:100], atol=1e-5)
    assert abs(pair[100:190] - alone[100:190]).max() > 0.05
    assert pair[:190].any(1).all() and not pair[190:].any()


@given(st.sampled_from([10, 25, 30, 59.94, 120]), st.integers(1, 90))
def test_every_source_frame_gets_probabilities(segmenter, corpus, fps, frames):
    recording = corpus.takes[0].recording
    found = segmenter.probabilities(replace(recording, positions=recording.positions[:, :frames], fps=fps))
    assert len(found) == frames
    assert (found > 0).all() and (found.sum(1) < 1 + 1e-5).all()


def test_a_window_has_the_motion_and_labels_of_the_same_source_frames(encoder, segmenter, corpus):
    takes = [replace(take, recording=replace(take.recording, fps=60)) for take in corpus.takes[:2]]
    scenes = LabelledScenes(encoder.method.body, takes, segmenter.classes, 5, torch.device("cpu"))
    times = torch.arange(10, 90).double()[None] + scenes.origins[1]
    assert np.array_equal(scenes.labels(times)[0], label_flags(takes[1], segmenter.classes)[20:180:2])
    motion = encoder.method.body.stretches(takes[1].recording)[0].motion
    np.testing.assert_allclose(scenes.windows(times).clips, motion[None, 10:90])


def test_smoothing_mends_a_flicker_but_bridges_no_untracked_frames():
    probabilities = np.tile([0.9, 0.05], (60, 1))
    probabilities[10], probabilities[40:44] = [0.05, 0.9], 0
    found = events(probabilities, SegmentationConfig(overlapping=False, smoothing_seconds=0.1), 30)
    assert np.transpose(found[1:4]).tolist() == [[0, 40, 0], [44, 60, 0]]
    assert found.score[1] == pytest.approx(0.9)


def test_a_smaller_share_of_labels_is_part_of_a_larger(corpus):
    few, more = (labelled_share(corpus.takes, share, 3) for share in (0.05, 0.5))
    assert (len(few), len(more)) == (1, len(corpus) // 2)
    assert set(few) < set(more)


@pytest.mark.parametrize(("seconds", "frames"), [(0.1, 64), (1, 224), (3, 640), (20, 1024)])
def test_the_window_follows_the_labels_durations(corpus, seconds, frames):
    take = corpus.takes[0]
    labelled = replace(take, intervals=(Interval(0, round(seconds * take.recording.fps), "wave"),))
    assert window_for([labelled], 30) == frames


def test_the_commands_give_what_python_does(encoder, corpus_folder, tmp_path):
    encoder.save(tmp_path / "model")
    tuned = command("finetune", tmp_path / "model", corpus_folder, "train.steps=30", "--out", tmp_path / "tuned")
    assert "frame_accuracy" in tuned.output
    (tmp_path / "bad.bvh").write_text("HIERARCHY")
    result = command("segment", tmp_path / "tuned", corpus_folder, tmp_path / "bad.bvh", "--out", tmp_path / "a.csv")
    assert result.exit_code == 1 and "1 left out" in result.output
    corpus = acton.load_corpus(corpus_folder)
    expected = acton.Segmenter.fit(encoder, corpus, "train.steps=30").segment(corpus)
    assert len(expected)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "a.csv"), expected, check_dtype=False)
    with pytest.raises(ActonError, match="not a saved segmenter"):
        command("segment", tmp_path / "model", corpus_folder, "--out", tmp_path / "b.csv")
    with pytest.raises(ActonError, match="a segmenter is already there"):
        command("finetune", tmp_path / "model", corpus_folder, "--out", tmp_path / "tuned")


def test_a_corpus_without_labels_is_refused(encoder, corpus):
    with pytest.raises(ActonError, match="no training recording has labelled actions"):
        acton.Segmenter.fit(encoder, replace(corpus, takes=tuple(replace(take, intervals=()) for take in corpus)))


def test_a_stored_segmenter_still_finds_its_actions():
    stored = ROOT / "tests" / "stored"
    recording = acton.load(stored / "generated_dance.npy", fps=30, layout="coco17", units="m", up="y")
    found = acton.Segmenter.load(stored / "segmenter_v1", "cpu").segment(recording)
    expected = pd.read_csv(stored / "segmenter_v1.csv")
    assert list(found["label"]) == list(expected["label"])
    np.testing.assert_allclose(found[["start", "end"]], expected[["start", "end"]], atol=1)


def test_a_recording_in_which_nobody_is_tracked_is_named_alone_and_has_no_actions_in_a_corpus(segmenter, corpus):
    take = corpus.takes[0]
    empty = replace(take.recording, name="empty", positions=take.recording.positions * np.nan)
    with pytest.raises(ActonError, match="no frame has a whole body"):
        segmenter.segment(empty)
    found = segmenter.segment(replace(corpus, takes=(replace(take, recording=empty), take)))
    assert set(found["name"]) == {take.name}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda described: described.update(recipe=None), "segmenter.json"),
        (lambda described: described["body"].update(rate=0), "segmenter.json: its body's dims or rate"),
        (lambda described: described["body"].update(dims=None), "segmenter.json: its body's dims or rate"),
        (lambda described: described["classes"].pop(), "segmenter.safetensors: these weights do not fit .* head"),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(tmp_path, damage, message):
    path = shutil.copytree(ROOT / "tests" / "stored" / "segmenter_v1", tmp_path / "copy") / "segmenter.json"
    damage(described := json.loads(path.read_text()))
    path.write_text(json.dumps(described))
    with pytest.raises(ActonError, match=message):
        acton.Segmenter.load(path.parent, "cpu")


def test_statistics_are_trained_on_as_they_are_used_whatever_the_precision(corpus):
    tokenizer = acton.Tokenizer.fit(corpus, "lexicon.sizes=[4]", device="cpu")
    reduced, full = (
        acton.Segmenter.fit(tokenizer, corpus, "train.steps=1", f"train.precision={precision}").classifier.norm
        for precision in ("bfloat16", "float32")
    )
    assert torch.equal(reduced.running_mean, full.running_mean)
