from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from acton import ActonError
from acton.corpora.corpus import Take
from acton.evaluation.pooling import pooled_features
from acton.evaluation.protocols import Fold, split_corpus
from acton.evaluation.recognition import RecognitionConfig, check_labels, choose_penalty, score_recognition
from acton.methods.encoding import encode_in_pieces
from acton.methods.raw import Raw, RawConfig
from acton.motion.body import Body
from support import DEVICES

CPU = torch.device("cpu")


class Centred(Raw):
    """Its features depend on the whole of what it is given, so padding or a neighbouring clip would show."""

    chunk_frames, calls = 100, 0

    def encode(self, motion):
        self.calls += 1
        poses = super().encode(motion)
        return (poses - poses.mean(1, keepdim=True)).abs() + poses


@pytest.fixture
def method(corpus):
    return Centred(RawConfig(), Body.fitting([corpus.takes[0].recording], "core", None, None))


@pytest.fixture(scope="module")
def moves(corpus):
    (fold,) = split_corpus(corpus).folds
    return Fold("all", *(tuple(replace(take, label="") for take in takes) for takes in (fold.train, fold.test)))


def cut(recording, start, end):
    return replace(recording, positions=recording.positions[:, start:end])


def naive_mean(method, recording):
    motions = [stretch.motion for stretch in method.body.stretches(recording)]
    return np.concatenate([piece for motion in motions for piece in encode_in_pieces(method, motion, CPU)]).mean(0)


@pytest.mark.parametrize("device", DEVICES)
def test_batches_pool_as_one_clip_at_a_time_does(corpus, method, device):
    whole = corpus.takes[0].recording
    pair = np.concatenate([whole.positions[:, :50], whole.positions[:, 50:100]])
    pair[1, 20:30] = np.nan
    clips = [whole, replace(whole, positions=pair), *(cut(whole, at, at + 20 + at % 2 * 70) for at in range(100))]
    nobody = replace(whole, positions=pair[1:, 20:30])
    features, numbers = pooled_features(method, [nobody, *clips], torch.device(device))
    assert numbers.tolist() == list(range(1, len(clips) + 1)) and method.calls < 8
    np.testing.assert_allclose(features, [naive_mean(method, clip) for clip in clips], atol=1e-5)


def test_intervals_are_scored_as_a_naive_probe_scores_them(moves, method, caplog):
    first = moves.test[0]
    test = (replace(first, intervals=(first.intervals[0]._replace(label="unseen"),)), *moves.test[1:])
    (known, labels), (unknown, truth) = (
        map(np.array, zip(*clips, strict=True))
        for clips in (
            [
                (naive_mean(method, cut(t.recording, start, end)), label)
                for t in takes
                for start, end, label in t.intervals
            ]
            for takes in (moves.train, test)
        )
    )
    mean, scale = known.mean(0), known.std(0)
    probe = LogisticRegression(alpha=len(known)).fit((known - mean) / scale, labels)
    guessed = probe.predict((unknown - mean) / scale)
    lost = replace(first, recording=replace(first.recording, positions=first.recording.positions * np.nan))
    scores = score_recognition(
        method, Fold("all", moves.train, (lost, *test)), RecognitionConfig(penalties=[1]), CPU, 0
    )
    assert 0.5 < scores["recognition_accuracy"] == accuracy_score(truth, guessed) < 1
    assert scores["recognition_class_accuracy"] == pytest.approx(balanced_accuracy_score(truth, guessed))
    assert f"leaves out {len(first.intervals)} of" in caplog.text


def test_whole_recordings_are_the_clips_where_they_have_labels(corpus, method):
    (fold,) = split_corpus(corpus).folds
    fold = Fold("all", fold.train, tuple(replace(take, intervals=()) for take in fold.test))
    assert score_recognition(method, fold, RecognitionConfig(), CPU, 0)["recognition_accuracy"] >= 0.75


@pytest.mark.parametrize(("shared_cue", "strong"), [(True, False), (False, True)])
def test_the_penalty_is_chosen_on_other_performers(corpus, shared_cue, strong):
    rng, performers = np.random.default_rng(0), np.arange(300) % 3
    labels = rng.integers(2, size=300)
    # Unless it is shared, each performer's cue misleads about the others.
    cues = np.ones((3, 3)) if shared_cue else 3 * np.eye(3) - 1
    features = (2 * labels[:, None] - 1) * cues[performers] + rng.normal(0, 0.1, (300, 3))
    takes = [Take(corpus.takes[0].recording, f"p{performer}") for performer in performers]
    assert (choose_penalty(features, labels, takes, RecognitionConfig(penalties=[1e-3, 1]), 0) == 1) == strong


def test_too_few_labels_and_bad_settings_are_refused(moves):
    bare = tuple(replace(take, intervals=()) for take in moves.train)
    with pytest.raises(ActonError, match="dances: recognition needs two or more labels"):
        check_labels("dances", Fold("all", bare, moves.test))
    with pytest.raises(ActonError, match="dances: no scored recording has a label"):
        check_labels("dances", Fold("all", moves.train, bare))
    with pytest.raises(ActonError, match=r"recognition\.penalties"):
        RecognitionConfig(penalties=[0])
