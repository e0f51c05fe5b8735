"""The default on motion as people really have it: faulty, partial, brief, still or unlike its training."""

import logging
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

import acton
from acton import ActonError, Tokenizer
from acton.corpora.corpus import Take
from acton.evaluation.faults import FAULTS, with_fault
from acton.evaluation.steadiness import score_steadiness
from acton.metrics.stability import cohens_kappa
from acton.motion.body import resampled
from acton.motion.skeleton import Skeleton
from acton.tasks.composition.dance import compose
from support import ROOT, import_file

LEGS = ["left_knee", "right_knee", "left_ankle", "right_ankle"]


@pytest.fixture(scope="module")
def default(corpus):
    return Tokenizer.fit(corpus, "lexicon.sizes=[30]", device="cpu")


@pytest.fixture(scope="module")
def unseen(corpus):
    return [take for take in corpus if take.split == "test"]


def mapped(corpus, change):
    return replace(corpus, takes=tuple(replace(take, recording=change(take.recording)) for take in corpus))


def without(recording, names):
    kept = [joint for joint, name in enumerate(recording.skeleton.joints) if name not in names]
    joints = [recording.skeleton.joints[joint] for joint in kept]
    return acton.load(recording.positions[:, :, kept], name=recording.name, fps=30, joints=joints)


def actons(tokenizer, recording):
    return tokenizer.transcribe(recording, tokenizer.sizes[-1:])[tokenizer.sizes[-1]].actons[0]


def test_tokens_survive_each_fault_and_repair_is_why_glitches_do_not_matter(corpus, default, unseen):
    scores = {name: by_size[30] for name, by_size in score_steadiness(default, unseen, list(FAULTS)).items()}
    assert min(scores.values()) > 0.8 and min(scores["steady_glitches"], scores["steady_tilt"]) > 0.97
    unrepaired = Tokenizer.fit(corpus, "lexicon.sizes=[30]", repair=False, device="cpu")
    assert score_steadiness(unrepaired, unseen, ["glitches"])["steady_glitches"][30] < scores["steady_glitches"] - 0.02


def test_another_device_is_paired_by_name_and_must_have_the_same_frames(corpus, default, unseen):
    other = replace(corpus, takes=corpus.takes[::-1])
    assert score_steadiness(default, unseen, [], other) == {"steady_device": {30: 1.0}}
    with pytest.raises(ActonError, match="it has 9 frames, and its twin"):
        score_steadiness(default, unseen, [], mapped(other, lambda r: replace(r, positions=r.positions[:, :9])))


def test_kappa_matches_scikit_learns():
    rng = np.random.default_rng(0)
    first = rng.integers(5, size=300)
    second = np.where(rng.random(300) < 0.6, first, rng.integers(-1, 6, 300))
    assert cohens_kappa(first, second) == pytest.approx(cohen_kappa_score(first, second))
    assert cohens_kappa(first * 0, first * 0) == 0


def test_the_faults_are_as_large_as_the_yardsticks(shared):
    recording = acton.load_corpus(shared / "data/precog").takes[0].recording
    recording = replace(recording, positions=np.tile(recording.positions, (1, 5, 1, 1)))
    skeleton, core = recording.skeleton, [point[0] for point in recording.skeleton.core]
    theirs = import_file(shared / "steadiness.py").Faults(vars(skeleton) | {"fps": 30}, 0)
    rng, clean = np.random.default_rng(0), recording.positions[0]

    def size(positions):
        change = (positions - clean)[:, core]
        return (
            np.nanmean(np.linalg.norm(change - change[:, [7, 10]].mean(1, keepdims=True), axis=-1))
            + np.isnan(change).mean()
        )

    for fault in FAULTS:
        own = np.mean([size(with_fault(recording, fault, rng).positions[0]) for _ in range(40)])
        assert own == pytest.approx(np.mean([size(getattr(theirs, fault)(clean)) for _ in range(40)]), rel=0.3), fault


@pytest.mark.parametrize("lacking", [LEGS, [*LEGS, "left_hip", "right_hip"]], ids=["seated", "cut off"])
def test_a_partial_corpus_is_fitted_on_the_joints_that_it_has(corpus, unseen, lacking, tmp_path):
    Tokenizer.fit(mapped(corpus, lambda one: without(one, lacking)), "lexicon.sizes=[30]").save(tmp_path)
    model, whole = Tokenizer.load(tmp_path, "cpu"), unseen[0].recording
    tokens = actons(model, without(whole, lacking))
    assert tokens.min() >= 0 and len(set(tokens)) > 3
    assert np.array_equal(tokens, actons(model, whole))


def test_a_hidden_elbow_keeps_the_tokens_and_is_told_once(default, unseen, caplog):
    whole = [take.recording for take in unseen]
    partial = [without(one, ["left_elbow"]) for one in whole]
    same = np.concatenate([actons(default, a) == actons(default, b) for a, b in zip(whole, partial, strict=True)])
    assert same.mean() > 0.7
    caplog.clear()
    default.tokenize(acton.Corpus("", tuple(map(Take, partial))))
    assert sum("and 1 more: with no left_elbow" in line for line in caplog.messages) == 1


def test_new_motion_is_not_made_from_part_of_a_body(corpus, default):
    with pytest.raises(ActonError, match="made from whole bodies, and it lacks left_knee"):
        compose(default, mapped(corpus, lambda one: without(one, LEGS)), 5)


def test_too_little_of_a_body_is_refused(default, unseen):
    recording = unseen[0].recording
    with pytest.raises(ActonError, match="both shoulders or both hips"):
        default.tokenize(replace(recording, skeleton=Skeleton.named(recording.skeleton.joints[:6])))


@pytest.mark.parametrize(("seconds", "sizes"), [(2, [2]), (4, [4]), (25, [10, 20])])
def test_sizes_shrink_to_a_small_corpus(corpus, seconds, sizes):
    positions = np.concatenate([take.recording.positions for take in corpus], 1)[:, : 30 * seconds]
    alone = acton.Corpus("", (Take(replace(corpus.takes[0].recording, positions=positions)),))
    model = Tokenizer.fit(alone)
    assert model.sizes == sizes and model.tokenize(alone)["acton"].nunique() > 1


def test_a_body_that_never_moves_is_refused_and_is_one_segment_to_any_model(corpus, default, tokenizer):
    recording = corpus.takes[0].recording
    positions = recording.positions[:, [0] * 600] + np.random.default_rng(0).normal(0, 1e-4, (1, 600, 17, 3))
    still = replace(recording, positions=np.float32(positions))
    with pytest.raises(ActonError, match="nothing moves"):
        Tokenizer.fit(acton.Corpus("", (Take(still),)))
    for model in (default, tokenizer, *map(Tokenizer.load, sorted((ROOT / "tests/stored/v1").glob("*/")))):
        assert model.tokenize(still)[["start", "end"]].to_numpy().tolist() == [[0, 600]]


def test_the_duration_follows_the_corpus_and_can_be_overruled_both_ways(corpus):
    def seconds(corpus, *words):
        model = Tokenizer.fit(corpus, "lexicon.sizes=[60]", *words, device="cpu")
        segments = model.tokenize(replace(corpus, takes=corpus.training_takes()))
        assert model.lexicons[60].seconds == pytest.approx((segments.end - segments.start).median() / 30)
        return model.lexicons[60].seconds

    slow = mapped(corpus, lambda one: replace(one, positions=resampled(one.positions[0], 0.4)[None]))
    assert 1.7 < seconds(slow) / seconds(corpus) < 3
    for asked in (0.3, 1.0, 2.0):
        assert seconds(corpus, f"lexicon.seconds={asked}") == pytest.approx(asked, rel=0.25)


def test_unlikeness_is_calibrated_and_an_upside_down_take_is_named(corpus, default, unseen, caplog):
    upright = replace(corpus, takes=tuple(unseen))
    usual = default.tokenize(upright)["unlikeness"]
    assert 0.25 < usual.mean() < 0.75 and not caplog.messages
    flipped = default.tokenize(
        mapped(upright, lambda one: replace(one, positions=one.positions * np.float32([1, -1, -1])))
    )
    assert roc_auc_score([0] * len(usual) + [1] * len(flipped), [*usual, *flipped["unlikeness"]]) > 0.99
    (line,) = caplog.messages
    assert line.startswith(unseen[0].name) and f"and {len(unseen) - 3} more: 100% of it is unlike" in line
    assert {record.levelno for record in caplog.records} == {logging.WARNING}
